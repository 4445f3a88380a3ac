import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { regionOfZone, isRegionName } from '../../../catalog/regions.js';
import { LABEL } from '../../../karpenter/labels.js';
import { objectId, type NodePool } from '../../../karpenter/types.js';
import { listedValues, type ListedValue } from '../conditions.js';
import type { Rule } from '../rule.js';

export const codes = {
  twoRegions: {
    name: 'pools-in-two-regions',
    severity: 'warning',
    summary: "One cluster's pools name zones of several regions, and nothing says which is the cluster's.",
  },
} as const satisfies Record<string, Code>;

interface Mention extends ListedValue {
  readonly pool: NodePool;
  readonly region: string;
}

/** A zone's id starts with a short form of its region, so ids are compared only with each other. */
const REGION_OF: readonly ((value: ListedValue) => string | undefined)[] = [
  ({ key, value }) =>
    key === LABEL.zone ? regionOfZone(value) : key === LABEL.region && isRegionName(value) ? value : undefined,
  ({ key, value }) => (key === LABEL.zoneId ? /^([a-z]+\d+)-(.+-)?(az|wlz)\d+$/.exec(value)?.[1] : undefined),
];
const PLACES: readonly string[] = [LABEL.zone, LABEL.zoneId, LABEL.region];

/** The first mention of the region that is named most often. */
function likeliest(mentions: readonly Mention[]): Mention | undefined {
  const counts = new Map<string, number>();
  for (const { region } of mentions) counts.set(region, (counts.get(region) ?? 0) + 1);
  const most = Math.max(...counts.values());
  return mentions.find(({ region }) => counts.get(region) === most);
}

export const twoRegions: Rule = {
  codes,
  config({ config, declared }, report) {
    // With a region to go by, each foreign zone is reported as such.
    if (config.region !== undefined || config.zones?.length) return;
    const values = declared.nodePools.flatMap((pool) =>
      listedValues(pool, (key) => PLACES.includes(key)).map((each) => ({ ...each, pool: pool.value })),
    );
    for (const regionOf of REGION_OF) {
      const mentions = values.flatMap((each) => {
        const region = each.operator === 'In' ? regionOf(each) : undefined;
        return region === undefined ? [] : { ...each, region };
      });
      const usual = likeliest(mentions);
      const reported = new Set<NodePool>();
      for (const { pool, region, value, site } of mentions) {
        if (!usual || region === usual.region || reported.has(pool)) continue;
        reported.add(pool);
        const other = usual.pool === pool ? 'it also' : `the pool "${usual.pool.metadata.name}"`;
        report(codes.twoRegions, {
          ...site(),
          object: objectId(pool),
          message: `The pool "${pool.metadata.name}" names ${value}, and ${other} names ${usual.value}. A cluster lies in one region, so no node launches in one of the two.`,
          fix: "Name only zones of the cluster's region. If the pools are for different clusters, check each cluster's files on their own.",
        });
      }
    }
  },
};
