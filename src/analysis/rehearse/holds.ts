// What keeps Karpenter from draining a node, apart from its pods' need of another: the checks of its disruption
// controller for a candidate, and of its terminator for an eviction.

import { cached } from '../../base/cached.js';
import type { Located } from '../../base/diagnostics/origin.js';
import { count, listed } from '../../base/diagnostics/wording.js';
import { allowedDisruptions, budgetsOf, nextOpening } from '../../karpenter/budgets.js';
import { DO_NOT_DISRUPT } from '../../karpenter/cluster-state.js';
import type { ClusterBudget, ClusterNode, ClusterPod } from '../../karpenter/cluster-state.js';
import { durationMs } from '../../karpenter/duration.js';
import { has } from '../../karpenter/features.js';
import { untolerated } from '../../karpenter/pods/taints.js';
import type { NodePool, Taint } from '../../karpenter/types.js';
import type { Tenants } from './tenants.js';
import type { Hold } from './types.js';

const DISRUPTED: Taint = { key: 'karpenter.sh/disrupted', effect: 'NoSchedule' };
const BUDGETS = ['spec', 'disruption', 'budgets'];

/** What stands between a node and its end. */
export interface Drain {
  /** Empty where it can go. */
  readonly holds: readonly Hold[];
  /** The pods that cannot be evicted. Where the node goes all the same, they are deleted, with no node launched first. */
  readonly pinned: ReadonlySet<ClusterPod>;
  /** The time before which a pod's protection keeps it. */
  readonly notBefore: number;
  /** The terminationGracePeriod that has to run out. */
  readonly graceMs: number;
}

/** Kubernetes rounds a percentage up. */
function share(amount: number | string, total: number): number {
  return typeof amount === 'number' ? amount : Math.ceil((Number.parseInt(amount) * total) / 100);
}

/** How many of its pods a budget lets go at once, when all are ready. */
export function mostEvictions({ minAvailable, maxUnavailable }: ClusterBudget, pods: number): number {
  return maxUnavailable === undefined ? pods - share(minAvailable ?? 0, pods) : share(maxUnavailable, pods);
}

function budgetId({ namespace, name }: ClusterBudget): string {
  return `${namespace}/${name}`;
}

function budgetHold(budget: ClusterBudget, selected: readonly ClusterPod[]): Hold | undefined {
  const pods = selected.filter(({ isDeleting }) => !isDeleting);
  const most = mostEvictions(budget, pods.length);
  const unready = pods.filter(({ isReady, node }) => isReady === false || node === undefined).length;
  if ((budget.disruptionsAllowed ?? most - unready) > 0) return undefined;
  // A pod on its way out has used the budget up, and its successor gives it back.
  if (most > unready - (selected.length - pods.length) && pods.length < selected.length) return undefined;
  const hold = { kind: 'pod-disruption-budget', object: `PodDisruptionBudget/${budgetId(budget)}` } as const;
  const subject = `The PodDisruptionBudget ${budgetId(budget)} allows no eviction`;
  if (most > 0) {
    const cause = unready > 0 ? ` while ${count(unready, 'of its pods is', 'of its pods are')} not ready` : ' now';
    return { ...hold, reason: `${subject}${cause}.`, fix: 'Get all its pods running and ready.' };
  }
  return budget.maxUnavailable === undefined
    ? {
        ...hold,
        reason: `${subject}: minAvailable is ${budget.minAvailable}, of ${count(pods.length, 'pod')}.`,
        fix: 'Lower minAvailable, or add a replica.',
      }
    : { ...hold, reason: `${subject}: maxUnavailable is ${budget.maxUnavailable}.`, fix: 'Raise maxUnavailable to 1.' };
}

function overlapHold({ workload }: ClusterPod, budgets: readonly ClusterBudget[]): Hold {
  const names = budgets.map(budgetId);
  return {
    kind: 'pod-disruption-budget',
    object: `PodDisruptionBudget/${names[0]}`,
    reason: `The PodDisruptionBudgets ${listed(names)} cover the same pods of ${workload.name}, and Kubernetes evicts no pod that has more than one.`,
    fix: 'Change or delete PodDisruptionBudgets so that only one selects these pods.',
  };
}

function protectionHold({ id, workload: { kind, namespace, name, replicas } }: ClusterPod): Hold {
  const isOne = replicas === 1;
  return {
    kind: 'do-not-disrupt',
    object: isOne ? `Pod/${id}` : `${kind}/${namespace}/${name}`,
    reason: `${isOne ? `The pod ${id} has` : `Pods of the ${kind} ${namespace}/${name} have`} the annotation ${DO_NOT_DISRUPT}.`,
    fix: `Remove the annotation, or wait until ${isOne ? 'the pod ends' : 'they end'}.`,
  };
}

export class Holds {
  private readonly ofBudget = new Map<ClusterBudget, Hold | undefined>();

  constructor(
    private readonly tenants: Tenants,
    private readonly minor: number,
    private readonly now: Date,
  ) {}

  /** A node that is deleted, as with its pool, is not asked about: only its pods can still hold it. */
  drainOf(node: ClusterNode, isDeleted: boolean): Drain {
    const ofPods = new Map<string, Hold>();
    const pinned = new Set<ClusterPod>();
    let notBefore = 0;
    for (const pod of this.tenants.podsOn(node).filter(({ isDeleting }) => !isDeleting)) {
      const isEvicted = pod.workload.kind !== 'Node' && untolerated([DISRUPTED], pod.workload.spec.tolerations);
      const until = isDeleted && !isEvicted ? 0 : this.protectedUntil(pod);
      if (until < Infinity) notBefore = Math.max(notBefore, until);
      const hold = until === Infinity ? protectionHold(pod) : isEvicted && this.budgetHoldOf(pod);
      if (!hold) continue;
      ofPods.set(hold.reason, hold);
      pinned.add(pod);
    }
    const grace = durationMs(node.claim?.terminationGracePeriod ?? '');
    const own = isDeleted ? [] : this.nodeHolds(node);
    if (grace === undefined) return { holds: [...own, ...ofPods.values()], pinned, notBefore, graceMs: 0 };
    const wait = pinned.size > 0 ? Infinity : notBefore - this.now.getTime();
    return { holds: own, pinned, notBefore: 0, graceMs: Math.max(0, Math.min(grace, wait)) };
  }

  /** Why the pool's own budgets never let a drifted node go. Nodes that are not ready count against them. */
  ofPool({ value, locate }: Located<NodePool>): Hold | undefined {
    const { name } = value.metadata;
    const hold = { kind: 'disruption-budget', object: `NodePool/${name}`, site: locate(BUDGETS, 'key') } as const;
    const budgets = budgetsOf(value);
    if (!nextOpening(budgets, 'Drifted', this.now)) {
      const reason = `The budgets of the pool "${name}" never let a drifted node go.`;
      return { ...hold, reason, fix: 'Allow at least one node for the reason Drifted.' };
    }
    const nodes = this.tenants.nodesOf(name).filter(({ isInitialized }) => isInitialized);
    const down = nodes.filter((node) => (node.isDeleting ? this.drainOf(node, true).holds[0] : !node.isReady));
    const always = budgets.filter(({ schedule }) => schedule === undefined);
    const most = allowedDisruptions(always, 'Drifted', nodes.length, this.now);
    if (down.length === 0 || down.length < most) return undefined;
    const names = down.map((node) => node.name);
    return {
      ...hold,
      reason: `The pool "${name}" lets ${count(most, 'node')} go at a time, and that is used up by ${listed(names, 'and', 3)}, which ${down.length === 1 ? 'is' : 'are'} not ready or cannot drain.`,
      fix: 'Repair or delete those nodes, or raise the budget.',
    };
  }

  private nodeHolds({ name, doNotDisrupt, isInitialized, claim }: ClusterNode): Hold[] {
    const object = `Node/${name}`;
    if (doNotDisrupt) {
      const fix = `Remove it from the node: kubectl annotate node ${name} ${DO_NOT_DISRUPT}-`;
      return [
        { kind: 'do-not-disrupt', object, reason: `The node ${name} has the annotation ${DO_NOT_DISRUPT}.`, fix },
      ];
    }
    // One that has not registered by then is deleted, and a younger one may just be starting.
    const isLate = this.now.getTime() - (claim?.created?.getTime() ?? Infinity) > 20 * 60_000;
    if (isInitialized || !isLate) return [];
    const cause = claim?.conditions.find(({ type }) => type === 'Initialized')?.message;
    const reason = `The node ${name} has never become initialized${cause ? ` (${cause})` : ''}, and Karpenter disrupts no such node.`;
    return [
      { kind: 'not-initialized', object, reason, fix: `Delete its NodeClaim: kubectl delete nodeclaim ${claim?.name}` },
    ];
  }

  private protectedUntil({ doNotDisrupt, started }: ClusterPod): number {
    if (doNotDisrupt === 'true') return Infinity;
    const length = doNotDisrupt && has(this.minor, 'timedDoNotDisrupt') ? (durationMs(doNotDisrupt) ?? 0) : 0;
    return length > 0 ? (started ?? this.now).getTime() + length : 0;
  }

  private budgetHoldOf(pod: ClusterPod): Hold | undefined {
    const budgets = this.tenants.budgetsOf(pod);
    const [budget] = budgets;
    if (budgets.length > 1) return overlapHold(pod, budgets);
    if (!budget || (budget.evictsUnhealthy && pod.isReady === false)) return undefined;
    return cached(this.ofBudget, budget, () => budgetHold(budget, this.tenants.podsUnder(budget)));
  }
}
