import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { listed } from '../../../base/diagnostics/wording.js';
import { LABEL, normalizeLabel } from '../../../karpenter/labels.js';
import { objectId } from '../../../karpenter/types.js';
import { reachableZones } from '../../../karpenter/zones.js';
import { REQUIREMENTS } from '../conditions.js';
import type { Rule } from '../rule.js';
import { groupOf, hasOneSubnet } from './groups.js';

export const codes = {
  clusterZones: {
    name: 'placement-cluster-zones',
    severity: 'error',
    summary:
      'A cluster placement group lies in one zone, and its pools name several. It is a warning where a pool names none, since its subnets may all be in one.',
  },
} as const satisfies Record<string, Code>;

const FIX = `Give every pool of the class the requirement {key: ${LABEL.zone}, operator: In, values: [ONE-ZONE]}.`;

export const clusterZones: Rule = {
  codes,
  nodeClass(nodeClass, context, report) {
    if (groupOf(nodeClass.value, context)?.strategy !== 'cluster' || hasOneSubnet(nodeClass)) return;
    let first: { pool: string; zone: string } | undefined;
    for (const pool of context.poolsOf(nodeClass.value)) {
      const { name } = pool.value.metadata;
      const ids = context.launchOf(pool.value).requirements.get(LABEL.zoneId);
      if (ids && !ids.complement && ids.values.size === 1) continue;
      const index = pool.value.spec.template.spec.requirements.findIndex(
        ({ key }) => normalizeLabel(key) === LABEL.zone,
      );
      const about = {
        ...pool.locate(index < 0 ? REQUIREMENTS : [...REQUIREMENTS, index]),
        object: objectId(pool.value),
        fix: FIX,
      };
      const zones = reachableZones(pool.value, context.config.zones);
      const [zone] = zones ?? [];
      if (!zones || zones.length > 1) {
        report(codes.clusterZones, {
          ...about,
          severity: index < 0 || !zones ? 'warning' : 'error',
          message: `The pool "${name}" can launch in ${zones ? listed(zones) : 'any zone'}, but its cluster placement group lies in the zone of its first instance. Launches in the others fail.`,
        });
      } else if (first && zone !== undefined && zone !== first.zone) {
        const message = `The pool "${name}" is in ${zone} and "${first.pool}" in ${first.zone}, but they share a cluster placement group, which lies in one zone.`;
        report(codes.clusterZones, { ...about, message });
      } else if (zone !== undefined) first ??= { pool: name, zone };
    }
  },
};
