import { Option, type Command } from 'commander';
import type { Catalog } from '../../catalog/catalog.js';
import { codes } from '../../catalog/codes.js';
import { listEveryType, type Listing } from '../../catalog/listing.js';
import { nodeSettings } from '../../catalog/settings.js';
import { shippedCatalog } from '../../catalog/store.js';
import { findConfig } from '../../compiler/config/find.js';
import { isPoolFile } from '../../compiler/config/input-kind.js';
import { diagnostic, failure } from '../../base/diagnostics/diagnostic.js';
import { didYouMean, listed } from '../../base/diagnostics/wording.js';
import type { NodePool } from '../../karpenter/types.js';
import { resolveVersion } from '../../karpenter/version.js';
import type { Lowered } from '../../compiler/lower/fleet.js';
import { launchOf } from '../../compiler/lower/launch.js';
import { listPools } from '../../compiler/lower/settings/listing.js';
import { writeJson } from '../../base/json.js';
import {
  addCompileOptions,
  compileAndReport,
  compileOptions,
  printDiagnostics,
  type CompileFlags,
} from '../compiling.js';
import type { Io } from '../io.js';
import { addExamples, formatOption } from '../options.js';
import { formatInstances, formatPools, formatRemovals, headline, instancesJson, remarks } from '../views/instances.js';

interface Flags extends CompileFlags {
  readonly pool?: string;
  readonly all?: boolean;
  readonly format: 'text' | 'json';
}

interface Found {
  readonly catalog: Catalog;
  readonly listings: readonly Listing[];
}

const PLAIN_CLASS = { amiFamily: 'AL2023' } as const;

/** The pools as they were declared, or the one pool or variant of a name. */
function choosePools({ declared, fleet }: Lowered, name: string | undefined): NodePool[] {
  const pools = [...declared.nodePools, ...(name === undefined ? [] : fleet.nodePools)].map(({ value }) => value);
  const chosen = name === undefined ? pools : pools.filter(({ metadata }) => metadata.name === name).slice(0, 1);
  if (chosen.length > 0) return chosen;
  const names = [...new Set(pools.map(({ metadata }) => metadata.name))];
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

function everyShippedType(version: string | undefined, io: Io): Found {
  const origin = { kind: 'flag', flag: `--karpenter-version ${version}` } as const;
  const { minor } = resolveVersion(version, { origin }, (code, problem) =>
    printDiagnostics([diagnostic(code, problem)], io),
  );
  const catalog = shippedCatalog();
  return { catalog, listings: [listEveryType(catalog, nodeSettings(PLAIN_CLASS, { minor }))] };
}

async function find(config: string | undefined, flags: Flags, io: Io): Promise<Found> {
  const options = compileOptions(config, flags);
  if (flags.all && (!findConfig(config) || isPoolFile(config ?? '.')))
    return everyShippedType(options.karpenterVersion, io);
  // The rules are off, because this command is how a user finds out why one of them fails.
  const compilation = await compileAndReport({ ...options, checks: false }, io);
  const { fleet } = compilation;
  const { catalog, settingsFor } = launchOf(fleet, compilation);
  if (flags.all) return { catalog, listings: [listEveryType(catalog, settingsFor(PLAIN_CLASS))] };
  return { catalog, listings: listPools(choosePools(compilation, flags.pool), compilation) };
}

function printText({ catalog, listings }: Found, io: Io): void {
  const [listing, ...others] = listings;
  if (!listing || others.length > 0) {
    io.err.write("Add --pool NAME for one pool's types, or for why it has none.\n");
    io.out.write(formatPools(listings));
  } else if (listing.instances.length === 0) {
    io.out.write(`${headline(listing, catalog)}\n\n${formatRemovals(listing.removals)}`);
  } else {
    io.err.write(`${headline(listing, catalog)} CPU, MEMORY, PODS and STORAGE are allocatable.\n`);
    io.out.write(formatInstances(listing.instances, catalog));
  }
}

export function define(command: Command, io: Io): void {
  command
    .argument('[config]', "a config's file or folder, or a Nomad pool file (default: the current folder's)")
    .option('--pool <name>', 'the pool to list (default: the only pool, or a summary of all)')
    .addOption(new Option('--all', 'list every type as an AL2023 node; needs no config').conflicts('pool'))
    .addOption(formatOption('text', 'json'));
  addCompileOptions(command);
  addExamples(command, 'karpctl instances --pool default', 'karpctl instances --all --format json');
  command.action(async (config: string | undefined, flags: Flags) => {
    if (config !== undefined && !flags.all && isPoolFile(config)) {
      return (await import('../nomad/instances.js')).poolInstances(config, flags, io);
    }
    const found = await find(config, flags, io);
    for (const remark of found.listings.flatMap(remarks)) io.err.write(`${remark}\n`);
    if (flags.format === 'json') io.out.write(writeJson(instancesJson(found.listings, found.catalog)));
    else printText(found, io);
    if (found.listings.some(({ instances, newer }) => instances.length + newer.length === 0)) io.exitCode = 1;
  });
}
