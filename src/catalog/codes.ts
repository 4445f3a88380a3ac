import type { Code } from '../base/diagnostics/diagnostic.js';

export const codes = {
  unreadableCatalog: {
    name: 'unreadable-catalog',
    severity: 'error',
    summary: 'The table that `catalog refresh` saved is damaged, or was written by a newer karpctl.',
  },
  refreshFailed: {
    name: 'catalog-refresh-failed',
    severity: 'error',
    summary: "EC2's answer held no usable table, or the table could not be saved. The old table is kept.",
  },
  noZoneIds: {
    name: 'catalog-without-zone-ids',
    severity: 'warning',
    summary: 'The ids of the zones could not be read, so requirements on `topology.k8s.aws/zone-id` filter nothing.',
  },
  noPrices: {
    name: 'catalog-without-prices',
    severity: 'warning',
    summary: 'On-demand or Spot prices could not be fetched, so the earlier ones stay.',
  },
  unusedCatalog: {
    name: 'unused-catalog',
    severity: 'warning',
    summary: "A table was saved for a region that is not the config's `region`, so no command reads it.",
  },
  unknownPool: {
    name: 'unknown-pool',
    severity: 'error',
    summary: 'The config has no pool of the name that `--pool` gives, or no pool at all.',
  },
} as const satisfies Record<string, Code>;
