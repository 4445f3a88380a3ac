// The values of a topology key that Karpenter knows of: those of every pool, and those of the nodes that run.

import { cached } from '../../base/cached.js';
import { labelIndex } from '../../catalog/match.js';
import { allows } from '../../karpenter/constraint.js';
import { LABEL } from '../../karpenter/labels.js';
import { untolerated } from '../../karpenter/pods/taints.js';
import { poolRequirements } from '../../karpenter/requirements.js';
import { countedZonesOf } from '../../karpenter/zones.js';
import type { RunningNodes } from './nodes.js';
import type { SimulatedPool } from './pool.js';
import type { TopologyGroup } from './topology-group.js';

/** Judged by that label alone. A value that the pool lists counts, whether or not a node can have it. */
function valuesIn({ value, requirements, catalog, settings, selected }: SimulatedPool, key: string): string[] {
  if (key === LABEL.zone) return countedZonesOf(value, selected.zones) ?? [];
  const own = poolRequirements(value).get(key);
  const constraint = own && !own.complement ? own : requirements.get(key);
  if (constraint && !constraint.complement) return [...constraint.values];
  const index = labelIndex(catalog, key, settings);
  const known = index && [...index].flatMap(([each, types]) => (each !== undefined && types ? each : []));
  if (key === LABEL.region && !known) return ['unknown'];
  return (known ?? []).filter((each) => !constraint || allows(constraint, each));
}

export class Domains {
  private readonly ofPools = new Map<string, (readonly [SimulatedPool, string[]])[]>();
  private readonly known = new Map<string | TopologyGroup, string[]>();
  private shapeChanges = 0;

  constructor(
    private readonly pools: readonly SimulatedPool[],
    private readonly nodes: RunningNodes,
  ) {}

  /** All of a key's, or those over which a spread is measured. Static pools give only their nodes'. */
  of(key: string, spread?: TopologyGroup): readonly string[] {
    if (this.shapeChanges !== this.nodes.shapeChanges) this.known.clear();
    this.shapeChanges = this.nodes.shapeChanges;
    return cached(this.known, spread ?? key, () => {
      const { terms = [], tolerations } = spread?.owner ?? {};
      const honorsTaints = spread?.term.spread?.nodeTaintsPolicy === 'Honor';
      const ofPools = cached(this.ofPools, key, () =>
        this.pools.filter(({ isStatic }) => !isStatic).map((pool) => [pool, valuesIn(pool, key)] as const),
      );
      const found = new Set(
        ofPools.flatMap(([{ taints }, values]) => (honorsTaints && untolerated(taints, tolerations) ? [] : values)),
      );
      for (const shape of this.nodes.shapes) {
        const value = shape.valueOf(key);
        if (value !== undefined && !found.has(value) && shape.size > 0 && spread?.covers(shape) !== false)
          found.add(value);
      }
      const isAllowed = (domain: string): boolean =>
        terms.map((each) => each.get(key)).some((wanted) => !wanted || allows(wanted, domain));
      return spread ? [...found].filter(isAllowed) : [...found];
    });
  }
}
