import type { Code } from '../../../base/diagnostics/diagnostic.js';
import type { Located } from '../../../base/diagnostics/origin.js';
import { byText } from '../../../base/tree.js';
import { isTypeLabel } from '../../../catalog/type-labels.js';
import { allows, isSubset } from '../../../karpenter/constraint.js';
import { isWellKnownLabel, LABEL } from '../../../karpenter/labels.js';
import { isRetired, ORIGIN_POOL_LABEL } from '../../../karpenter/marks.js';
import { nodeChoice } from '../../../karpenter/pods/node-terms.js';
import { describeTaint } from '../../../karpenter/pods/taints.js';
import { requirementsId, type Requirements } from '../../../karpenter/requirements.js';
import { objectId, type NodePool } from '../../../karpenter/types.js';
import { knownWorkloads } from '../known-workloads.js';
import { toSilence, type Rule, type RuleContext } from '../rule.js';
import { firstUsers } from '../sites.js';
import type { PoolLaunch } from '../view.js';

export const codes = {
  shadowedPool: {
    name: 'shadowed-pool',
    severity: 'warning',
    summary: 'Another pool of equal weight takes every pod that a pool could. It is a note where that one has limits.',
  },
} as const satisfies Record<string, Code>;

interface Candidate extends PoolLaunch {
  readonly pool: Located<NodePool>;
  /** The labels of the user's own, by which a pod can ask for the pool. */
  readonly own: Requirements;
}

function candidateOf(pool: Located<NodePool>, { launchOf }: RuleContext): Candidate {
  const launch = launchOf(pool.value);
  const isOwn = (key: string): boolean =>
    !isWellKnownLabel(key) && !/^(karpenter\.k8s\.aws|eks\.amazonaws\.com)\//.test(key);
  return { ...launch, pool, own: new Map([...launch.requirements].filter(([key]) => isOwn(key))) };
}

/** Pools compete only where they agree in all that a pod cannot choose by a label. */
function rivalryOf({ spec: { weight = 0, template } }: NodePool): string {
  const { nodeClassRef, taints = [] } = template.spec;
  return JSON.stringify([weight, nodeClassRef.kind, nodeClassRef.name, taints.map(describeTaint).sort(byText)]);
}

/** Whether `outer` can launch each node that `inner` can, but for its name and further labels. */
function covers(outer: Candidate, inner: Candidate): boolean {
  if ((inner.types & ~outer.types) !== 0n) return false;
  return [...outer.requirements].every(([key, allowed]) => {
    if (key === LABEL.nodePool || isTypeLabel(key, outer.settings) || outer.own.has(key)) return true;
    const wanted = inner.requirements.get(key);
    // The class decides the system, and both pools have the same.
    return key === LABEL.os || (wanted !== undefined && isSubset(wanted, allowed));
  });
}

/** Whether a known workload tells the two apart by name, or spreads over pools. */
function isAskedFor(name: string, rival: string, context: RuleContext): boolean {
  return knownWorkloads(context).some(({ spec }) => {
    if (spec.topologySpreadConstraints?.some(({ topologyKey }) => topologyKey === LABEL.nodePool)) return true;
    const { terms, preferences } = nodeChoice(spec);
    return [...terms, ...preferences].some((term) => {
      const names = term.get(LABEL.nodePool) ?? term.get(ORIGIN_POOL_LABEL);
      return names !== undefined && allows(names, name) && !allows(names, rival);
    });
  });
}

/** The pools that take pending pods as they are written, in the order in which Karpenter tries those of one weight. */
function contenders({ declared, fleet }: RuleContext): Located<NodePool>[] {
  const isLowered = (pool: NodePool): boolean =>
    isRetired(pool) || pool.spec.template.metadata?.labels?.[ORIGIN_POOL_LABEL] !== undefined;
  const lowered = new Set(fleet.nodePools.flatMap(({ value }) => (isLowered(value) ? value.metadata.name : [])));
  return declared.nodePools
    .filter(({ value, written }) => !written && value.spec.replicas === undefined && !lowered.has(value.metadata.name))
    .filter(({ value }) => !Object.values(value.spec.limits ?? {}).some((limit) => Number(limit) === 0))
    .sort((a, b) => byText(b.value.metadata.name, a.value.metadata.name));
}

export const shadowedPool: Rule = {
  codes,
  config(context, report) {
    if (context.declared.nodePools.length < 2) return;
    const earlier = new Map<string, Candidate[]>();
    for (const pool of contenders(context)) {
      const inner = candidateOf(pool, context);
      if (inner.types === 0n) continue;
      const rivalry = rivalryOf(pool.value);
      const sameLabels = inner.own.size > 0 ? `${rivalry} ${requirementsId(inner.own)}` : rivalry;
      const rival = earlier.get(sameLabels)?.find((outer) => covers(outer, inner))?.pool.value;
      for (const id of new Set([rivalry, sameLabels])) if (!earlier.get(id)?.push(inner)) earlier.set(id, [inner]);
      const { name } = pool.value.metadata;
      if (!rival || isAskedFor(name, rival.metadata.name, context)) continue;
      const hasLimits = Object.keys(rival.spec.limits ?? {}).length > 0;
      report(codes.shadowedPool, {
        ...firstUsers(pool.locate(['metadata', 'name']), pool.locate(['spec'], 'key')),
        object: objectId(pool.value),
        severity: hasLimits ? 'note' : 'warning',
        message: `The pool "${name}" gets no node${hasLimits ? ` until "${rival.metadata.name}" reaches its limits` : ''}: "${rival.metadata.name}" can take the same pods, and at equal weight Karpenter tries the last pool by name first.`,
        fix: `Give "${name}" a higher weight, or a label or taint of its own. If pods ask for it by ${LABEL.nodePool}, ${toSilence(codes.shadowedPool)}`,
      });
    }
  },
};
