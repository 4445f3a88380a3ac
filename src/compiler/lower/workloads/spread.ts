import type { Report } from '../../../base/diagnostics/diagnostic.js';
import type { Site } from '../../../base/diagnostics/origin.js';
import { HOSTNAME_LABEL, LABEL } from '../../../karpenter/labels.js';
import { codes } from './codes.js';
import type { Spread, Strictness } from './schema.js';

/** A topology spread constraint that has yet to get its selector. */
export type BareConstraint = {
  maxSkew: number;
  minDomains?: number;
  topologyKey: string;
  whenUnsatisfiable: 'DoNotSchedule' | 'ScheduleAnyway';
};

/** Nodes come first: Karpenter drops soft constraints in list order, and the zones matter more. */
export function spreadConstraints({ zones, nodes }: Spread = {}, zoneCount = 0): BareConstraint[] {
  const on = (topologyKey: string, strictness: Strictness = 'soft', minDomains = 0): BareConstraint[] => {
    if (strictness === 'none') return [];
    if (strictness === 'soft') return [{ maxSkew: 1, topologyKey, whenUnsatisfiable: 'ScheduleAnyway' }];
    return [{ maxSkew: 1, ...(minDomains > 0 && { minDomains }), topologyKey, whenUnsatisfiable: 'DoNotSchedule' }];
  };
  return [...on(HOSTNAME_LABEL, nodes), ...on(LABEL.zone, zones, zoneCount)];
}

export function reportUnknownZones(site: Site, report: Report): void {
  report(codes.unknownZones, {
    ...site,
    message: 'A strict zone spread sets minDomains to the number of zones, and nothing here says which there are.',
    fix: `List the cluster's "zones" at the top of the config, or give each pool a requirement "${LABEL.zone} In [...]".`,
  });
}
