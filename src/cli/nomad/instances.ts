import type { Catalog } from '../../catalog/catalog.js';
import type { Listing } from '../../catalog/listing.js';
import { nodeSettings } from '../../catalog/settings.js';
import { shippedCatalog } from '../../catalog/store.js';
import { diagnostic } from '../../base/diagnostics/diagnostic.js';
import { listed } from '../../base/diagnostics/wording.js';
import { formatQuantity, quantityOf } from '../../karpenter/quantity.js';
import { codes } from '../../nomad/codes.js';
import { fitPool, labelsOf, usableMemoryMiB, whyNothingFits, type Fit } from '../../nomad/fit.js';
import { writeJson } from '../../base/json.js';
import type { ValueMap } from '../../base/tree.js';
import { compileOptions, printDiagnostics, type CompileFlags } from '../compiling.js';
import type { Io } from '../io.js';
import { formatTable } from '../table.js';
import { formatPools, formatRemovals, headline, instancesJson } from '../views/instances.js';
import { choosePools, loadPools, refuseConfigOptions } from './load.js';

interface Flags extends CompileFlags {
  readonly pool?: string;
  readonly format: 'text' | 'json';
}

function listingOf({ pool, types, removals, newer }: Fit): Listing {
  const settings = nodeSettings(undefined);
  const instances = types.map((type) => ({ type, settings, zones: undefined }));
  return { pool: pool.name, instances, removals, newer, starved: [], shortfalls: [] };
}

/** The document of a Kubernetes pool, with what Nomad can allocate in place of the kubelet's figures. */
function fitsJson(fits: readonly Fit[], catalog: Catalog): ValueMap {
  const instances = fits.flatMap(({ pool, types }) =>
    types.map((type) => ({
      ...{ name: type.name, pool: pool.name, variant: pool.name, settings: {} },
      labels: labelsOf(type),
      allocatable: {
        cpu: String(type.vcpus),
        memory: formatQuantity(quantityOf(usableMemoryMiB(type) * 2 ** 20, 'binary')),
      },
      zones: null,
    })),
  );
  const withoutTypes = fits.map((fit) => listingOf({ ...fit, types: [] }));
  return { ...instancesJson(withoutTypes, catalog), instances };
}

function printText([fit, ...others]: readonly Fit[], catalog: Catalog, io: Io): void {
  if (!fit) return;
  if (others.length > 0) {
    io.err.write("Add --pool NAME for one pool's types.\n");
    io.out.write(formatPools([fit, ...others].map(listingOf)));
  } else if (fit.types.length === 0) {
    io.out.write(`${headline(listingOf(fit), catalog)}\n\n${formatRemovals(fit.removals)}`);
  } else {
    io.err.write(`${headline(listingOf(fit), catalog)} MEM is 97.5% of RAM.\n`);
    const rows = fit.types.map((type) => [
      ...[type.name, type.arch, String(type.vcpus)],
      ...[type.memoryMiB, usableMemoryMiB(type)].map((size) => `${size}Mi`),
    ]);
    io.out.write(formatTable([['NAME', 'ARCH', 'VCPUS', 'RAM', 'MEM'], ...rows]));
  }
}

/** `instances` for a pool file. */
export function poolInstances(path: string, flags: Flags, io: Io): void {
  const options = compileOptions(path, flags);
  refuseConfigOptions(options);
  const catalog = shippedCatalog();
  const pools = choosePools(loadPools(path, { ...options, checks: false }, io), flags.pool);
  const fits = pools.map((pool) => fitPool(catalog, pool));
  for (const fit of fits) {
    if (fit.newer.length > 0) {
      io.err.write(
        `Pool "${fit.pool.name}" asks for ${listed(fit.newer, 'and', 5)}, which may be newer than the table.\n`,
      );
    } else if (fit.types.length === 0) {
      const problem = whyNothingFits(catalog, fit);
      // One pool's text ends with a table of the same conditions.
      const fix = fits.length === 1 && flags.format === 'text' ? undefined : problem.fix;
      printDiagnostics([diagnostic(codes.nothingFits, { ...problem, fix })], io);
      io.exitCode = 1;
    }
  }
  if (flags.format === 'json') io.out.write(writeJson(fitsJson(fits, catalog)));
  else printText(fits, catalog, io);
}
