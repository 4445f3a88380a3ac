import { diagnostic, type Code, type Diagnostic } from '../../base/diagnostics/diagnostic.js';
import { count, listed } from '../../base/diagnostics/wording.js';
import type { FleetImpact, PoolImpact } from '../impact/types.js';
import { grouped } from './tenants.js';
import type { Blocker, PoolRehearsal, StrandedPod } from './types.js';

export const codes = {
  podStranded: {
    name: 'pod-stranded',
    severity: 'warning',
    summary: 'A running pod would fit on no node after the change, or has no controller to recreate it.',
  },
  rollBlocked: {
    name: 'roll-blocked',
    severity: 'warning',
    summary: 'A PodDisruptionBudget, `do-not-disrupt`, a budget or a limit keeps nodes that should go.',
  },
} as const satisfies Record<string, Code>;

/** A warning is for a tired reader. `--verbose` and JSON have the rest. */
const MOST_SHOWN = 3;

/** The rehearsal of a pool that the change touches. Another's nodes drift with or without it. */
export function ownRehearsal({ impact, harmless, rehearsal }: PoolImpact): PoolRehearsal | undefined {
  return impact !== 'none' || harmless.length > 0 ? rehearsal : undefined;
}

/** Those of one reason and one fate together. The ones that end up pending come first. */
export function strandedGroups({ pods }: PoolRehearsal): StrandedPod[][] {
  const groups = [...grouped(pods?.stranded ?? [], ({ isEvicted, reason }) => `${isEvicted} ${reason}`).values()];
  return groups.sort((a, b) => Number(b[0]?.isEvicted) - Number(a[0]?.isEvicted) || b.length - a.length);
}

/** A pod that fits nowhere is told as stranded, and not again as a blocker. */
export function otherBlockers({ blockers }: PoolRehearsal): Blocker[] {
  return blockers.filter(({ kind }) => kind !== 'pod-fits-nowhere');
}

export function describeStranded(pods: readonly StrandedPod[], most = 2): string {
  const { isEvicted, reason = '' } = pods[0] ?? {};
  const nodes = new Set(pods.map(({ node }) => node)).size;
  const names = listed(
    pods.map(({ pod }) => pod),
    'and',
    most,
  );
  const fate = isEvicted ? 'be evicted and stay pending' : `fit nowhere else, so ${count(nodes, 'node')} cannot go`;
  return `${names} would ${fate}. ${reason}`;
}

export function describeLost(pods: readonly string[], most = 2): string {
  return `${listed(pods, 'and', most)} would be evicted, and no controller would recreate ${pods.length === 1 ? 'it' : 'them'}.`;
}

function warningsOf(pool: PoolImpact): Diagnostic[] {
  const rehearsal = ownRehearsal(pool);
  if (!rehearsal) return [];
  const { name } = pool;
  const object = `NodePool/${name}`;
  const isSure = rehearsal.assumed < rehearsal.going.length + rehearsal.stuck.length;
  const start = isSure ? `In the pool "${name}"` : `If nodes of the pool "${name}" go`;
  const stranded = strandedGroups(rehearsal).map((pods) =>
    diagnostic(codes.podStranded, {
      ...pods[0]?.site,
      object,
      message: `${start}, ${describeStranded(pods)}`,
      fix: 'Before you apply this, let a pool launch a node that these pods fit on, or change their requests or scheduling constraints.',
    }),
  );
  const lost = rehearsal.pods?.lost ?? [];
  const fix = 'Run such a pod from a Deployment or a Job, or be ready to create it again.';
  const blocked = otherBlockers(rehearsal).map(({ site, nodes, reason, fix }) =>
    diagnostic(codes.rollBlocked, {
      ...site,
      object,
      message: `${start}, ${count(nodes.length, 'node')} cannot go. ${reason}`,
      fix,
    }),
  );
  return [
    ...stranded.slice(0, MOST_SHOWN),
    ...(lost.length > 0
      ? [diagnostic(codes.podStranded, { object, message: `${start}, ${describeLost(lost)}`, fix })]
      : []),
    ...blocked.slice(0, MOST_SHOWN),
  ];
}

export function rehearsalWarnings({ pools }: FleetImpact): Diagnostic[] {
  return pools.flatMap(warningsOf);
}
