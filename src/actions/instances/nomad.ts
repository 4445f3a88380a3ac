import { listed } from '../../base/diagnostics/wording.js';
import type { Listing } from '../../catalog/listing.js';
import { nodeSettings } from '../../catalog/settings.js';
import { loadPrices, shippedCatalog } from '../../catalog/store.js';
import { codes } from '../../nomad/codes.js';
import { fitPool, whyNothingFits, type Fit } from '../../nomad/fit.js';
import { reporter, type Host } from '../host.js';
import { choosePools, loadPools, refuseConfigOptions } from '../pool/load.js';
import type { Inventory, InventoryOptions } from './index.js';

function listingOf({ pool, types, removals, newer }: Fit): Listing {
  const settings = nodeSettings(undefined);
  const instances = types.map((type) => ({ type, settings, zones: undefined }));
  return { pool: pool.name, instances, removals, newer, starved: [], shortfalls: [] };
}

/** `instances` for a pool file. */
export function poolInstances(path: string, options: InventoryOptions, host: Host): Inventory {
  refuseConfigOptions(options);
  const catalog = shippedCatalog();
  const pools = choosePools(loadPools(path, { ...options, checks: false }, host), options.pool);
  const fits = pools.map((pool) => fitPool(catalog, pool));
  for (const fit of fits) {
    if (fit.newer.length > 0) {
      host.progress(
        `Pool "${fit.pool.name}" asks for ${listed(fit.newer, 'and', 5)}, which may be newer than the table.`,
      );
    } else if (fit.types.length === 0) {
      const problem = whyNothingFits(catalog, fit);
      const fix = fits.length === 1 && options.showsRemovals ? undefined : problem.fix;
      reporter(host)(codes.nothingFits, { ...problem, fix });
    }
  }
  const failed = fits.some(({ types, newer }) => types.length + newer.length === 0);
  return { catalog, prices: loadPrices(catalog, undefined), listings: fits.map(listingOf), isNomad: true, failed };
}
