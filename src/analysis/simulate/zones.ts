import { regionOfZone } from '../../catalog/regions.js';
import type { Report } from '../../base/diagnostics/diagnostic.js';
import { listed } from '../../base/diagnostics/wording.js';
import { LABEL } from '../../karpenter/labels.js';
import { reachableZones } from '../../karpenter/zones.js';
import { nodeChoice } from '../../karpenter/pods/node-terms.js';
import type { Workload } from '../../karpenter/pods/workload.js';
import { byText } from '../../base/tree.js';
import { codes } from './codes.js';
import type { SimulatedConfig } from './input.js';

const USUAL_ZONES = ['a', 'b', 'c'];

/** The config's zones, or else those that every pool lists, or else a guess, which it reports. */
export function zonesOf({ config, launch }: SimulatedConfig, workloads: readonly Workload[], report: Report): string[] {
  if (config.zones) return [...new Set(config.zones)];
  const ofPools = launch.pools.map((pool) => reachableZones(pool, undefined));
  const named = new Set(ofPools.flatMap((zones) => zones ?? []));
  if (!ofPools.includes(undefined)) return [...named].sort(byText);

  const saved = launch.catalog.zones;
  for (const term of saved ? [] : workloads.flatMap(({ spec }) => nodeChoice(spec).terms)) {
    for (const zone of term.get(LABEL.zone)?.values ?? []) named.add(zone);
  }
  const region = config.region ?? [...named].map(regionOfZone).find(Boolean) ?? 'zone-';
  for (const zone of saved?.keys() ?? []) named.add(zone);
  for (const letter of saved ? [] : USUAL_ZONES) if (named.size < USUAL_ZONES.length) named.add(region + letter);
  const zones = [...named].sort(byText);
  report(codes.assumed, {
    message: `Nothing says which zones the cluster has, so this assumes ${listed(zones)}.`,
    fix: 'Pass --zones, or list "zones" in the config.',
  });
  return zones;
}
