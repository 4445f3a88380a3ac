import { failure } from '../../base/diagnostics/diagnostic.js';
import { count, didYouMean, listed } from '../../base/diagnostics/wording.js';
import { allAsWritten, asWritten } from '../../base/unknown.js';
import { Catalog } from '../../catalog/catalog.js';
import { codes } from '../../catalog/codes.js';
import { cheapestFirst, listEveryType, type Listing } from '../../catalog/listing.js';
import type { Prices } from '../../catalog/prices.js';
import { nodeSettings } from '../../catalog/settings.js';
import { loadPrices, shippedCatalog } from '../../catalog/store.js';
import { unknownFields } from '../../catalog/unknowns.js';
import { findConfig } from '../../compiler/config/find.js';
import { isPoolFile } from '../../compiler/config/input-kind.js';
import type { Lowered } from '../../compiler/lower/fleet.js';
import { launchOf } from '../../compiler/lower/launch.js';
import { listPools } from '../../compiler/lower/settings/listing.js';
import { isAutoModePool } from '../../karpenter/auto-mode.js';
import type { NodePool } from '../../karpenter/types.js';
import { resolveVersion } from '../../karpenter/version.js';
import { compileAndReport } from '../compiling.js';
import { poolsUnder } from '../finding.js';
import { reporter, type Host } from '../host.js';
import type { InstancesOptions } from '../options.js';

export interface Inventory {
  readonly catalog: Catalog;
  readonly prices: Prices;
  readonly listings: readonly Listing[];
  /** The pools are Nomad's, whose instances have no kubelet. */
  readonly isNomad: boolean;
  /** A pool can launch nothing. */
  readonly failed: boolean;
}

export interface InventoryOptions extends InstancesOptions {
  /** The caller shows a single pool's conditions as a table, so a fix need not list them. */
  readonly showsRemovals?: boolean;
}

const PLAIN_CLASS = { amiFamily: 'AL2023' } as const;

/** The pools as they were declared, or the one pool or variant of a name. */
function choosePools({ declared, fleet }: Lowered, name: string | undefined): NodePool[] {
  const pools = [...declared.nodePools, ...(name === undefined ? [] : fleet.nodePools)].map(({ value }) => value);
  const chosen =
    name === undefined ? pools : pools.filter(({ metadata }) => asWritten(metadata.name) === name).slice(0, 1);
  if (chosen.length > 0) return chosen;
  const names = [...new Set(pools.map(({ metadata }) => asWritten(metadata.name)))];
  if (name === undefined || names.length === 0) {
    throw failure(codes.unknownPool, {
      message: 'The config has no pool that is switched on.',
      fix: 'Add one under nodePools, or list every type with --all.',
    });
  }
  throw failure(codes.unknownPool, {
    origin: { kind: 'flag', flag: `--pool ${name}` },
    message: `The config has no pool "${name}" that is switched on.`,
    fix: didYouMean(name, names) ?? `Use ${listed(names, 'or', 10)}.`,
  });
}

/** What a reader of the list would otherwise miss. */
function remarks({ pool, instances, starved, shortfalls, newer }: Listing): string[] {
  const lines: string[] = [];
  if (starved.length > 0) {
    const names = starved.map(({ name }) => name);
    lines.push(`Pool "${pool}" also allows ${listed(names, 'and', 5)}, where reservations leave no room for a pod.`);
  }
  for (const { key, wanted, found } of instances.length > 0 ? shortfalls : []) {
    lines.push(`Pool "${pool}" misses minValues: its types have ${count(found, 'value')} of ${key}, not ${wanted}.`);
  }
  if (newer.length > 0) {
    const names = listed(newer, 'and', 5);
    lines.push(`Pool "${pool}" asks for ${names}, which may be newer than the table. Try \`karpctl catalog refresh\`.`);
  }
  return lines;
}

/** What the list of a pool had to do without. */
function doubts(pool: NodePool, { fleet }: Lowered): string[] {
  const objects = [
    ...fleet.nodePools.filter(({ value }) => value === pool),
    ...[...fleet.nodeClasses, ...fleet.extras].filter(
      ({ value }) => value.metadata.name === pool.spec.template.spec.nodeClassRef.name,
    ),
  ];
  const fields = objects.flatMap(unknownFields).map(({ description }) => description);
  const name = asWritten(pool.metadata.name);
  const lines = isAutoModePool(pool)
    ? [`Pool "${name}" is for EKS Auto Mode, which offers only some of these families. Its resources are estimates.`]
    : [];
  if (fields.length === 0) return lines;
  return [
    ...lines,
    `Pool "${name}" may launch fewer types or other nodes than these, since karpctl does not know ${listed(fields, 'or', 4)}. --var NAME=VALUE fills a placeholder.`,
  ];
}

function listingAsWritten(listing: Listing): Listing {
  const removals = listing.removals.map((each) => ({ ...each, filter: allAsWritten(each.filter) }));
  return { ...listing, pool: allAsWritten(listing.pool), removals };
}

async function find(
  options: InstancesOptions,
  host: Host,
): Promise<Pick<Inventory, 'catalog' | 'prices' | 'listings'>> {
  const { config, all, karpenterVersion: version } = options;
  if (all && (!findConfig(config) || isPoolFile(config ?? '.'))) {
    const origin = { kind: 'flag', flag: `--karpenter-version ${version}` } as const;
    const { minor } = resolveVersion(version, { origin }, reporter(host));
    const catalog = shippedCatalog();
    return {
      catalog,
      prices: loadPrices(catalog, undefined),
      listings: [listEveryType(catalog, nodeSettings(PLAIN_CLASS, { minor }))],
    };
  }
  // The rules are off, because this command is how a user finds out why one of them fails.
  const compilation = await compileAndReport(await poolsUnder({ ...options, checks: false }, host), host);
  const launch = launchOf(compilation.fleet, compilation);
  const { catalog, settingsFor } = launch;
  const prices = launch.prices();
  if (all) return { catalog, prices, listings: [listEveryType(catalog, settingsFor(PLAIN_CLASS))] };
  const pools = choosePools(compilation, options.pool);
  for (const remark of pools.flatMap((pool) => doubts(pool, compilation))) host.progress(remark);
  return { catalog, prices, listings: listPools(pools, compilation).map(listingAsWritten) };
}

export async function instances(options: InventoryOptions, host: Host): Promise<Inventory> {
  const { config, all } = options;
  if (config !== undefined && !all && isPoolFile(config))
    return (await import('./nomad.js')).poolInstances(config, options, host);
  const { catalog, prices, listings } = await find(options, host);
  for (const remark of listings.flatMap(remarks)) host.progress(remark);
  const failed = listings.some(({ instances, newer }) => instances.length + newer.length === 0);
  const sorted = options.sort === 'name' ? listings : listings.map((each) => cheapestFirst(each, prices));
  return { catalog, prices, listings: sorted, isNomad: false, failed };
}
