import type { ClusterPod, ClusterState } from '../../karpenter/cluster-state.js';
import type { SimulatedConfig } from '../simulate/input.js';
import { reschedule } from '../simulate/running.js';
import { latestEvents, startingProblem } from './condition.js';
import type { Clue, Diagnosis } from './types.js';
import { unknownsOf } from './unknowns.js';

/** Why each pool refuses a pending pod. Where one would take it, what else is known to stand in the way. */
export function whyPod(pod: ClusterPod, config: SimulatedConfig, state: ClusterState): Diagnosis {
  if (pod.node !== undefined)
    return { state: 'running', summary: `It is not pending: it is on the node ${pod.node}.`, findings: [] };
  const pending = (summary: string, findings: Clue[] = []): Diagnosis => ({ state: 'pending', summary, findings });
  if (pod.workload.kind === 'DaemonSet')
    return pending("It is a DaemonSet's pod, which waits for room on its own node. Karpenter launches nothing for it.");
  const missing = state.volumes && pod.claims.find((claim) => !state.volumes?.has(claim));
  if (missing)
    return pending(`Its PersistentVolumeClaim ${missing} does not exist, so Karpenter launches nothing for it.`);

  const asked = { ...pod, isUnschedulable: true };
  const pods = state.pods?.map((each) => (each === pod ? asked : each));
  const { landed, stranded } = reschedule(config, { ...state, pods });
  const said = latestEvents(state, 'FailedScheduling').get(`Pod/${pod.id}`);
  const notes = [
    ...(pod.isUnschedulable
      ? []
      : [
          'The scheduler has not marked it as unschedulable, as with a scheduling gate. Until then Karpenter does nothing.',
        ]),
    ...unknownsOf({ ...state, unread: state.unread.filter((kind) => ['Node', 'DaemonSet'].includes(kind)) }, [pod]),
  ].map((text) => ({ text }));
  const stranding = stranded.find((each) => each.pod === asked);
  if (stranding) {
    const refusals = stranding.refusals.map(({ pool, reason, site }) => ({ pool, text: reason, site: site() }));
    const summary = refusals.length > 0 ? 'No running node can take it, and every pool refuses it.' : stranding.reason;
    return pending(summary, [...refusals, ...notes]);
  }
  const { node, newNode } = landed.find((each) => each.pod === asked) ?? {};
  const host = state.nodes?.find(({ name }) => name === node);
  const poolName = newNode?.nodePool ?? host?.pool;
  const pool = state.pools?.find(({ value }) => value.metadata.name === poolName);
  const nodeClass = state.classes?.find(
    ({ value }) => value.metadata.name === pool?.value.spec.template.spec.nodeClassRef.name,
  );
  const unready = [nodeClass, pool].flatMap((each) => {
    const cause = each?.conditions.find(({ type, status }) => type !== 'Ready' && status === 'False');
    return each && cause
      ? {
          pool: poolName,
          text: `${each.value.kind}/${each.value.metadata.name} has ${cause.type} False: ${cause.message || cause.reason}`,
        }
      : [];
  });
  const failures = (state.nodes ?? []).filter((each) => each.pool === poolName && (newNode ?? each === host));
  const problem = failures.map(startingProblem).find(Boolean);
  const findings = [
    ...unready,
    ...(problem
      ? [
          {
            pool: poolName,
            text: `a new node is not ${problem.condition.toLowerCase()}. ${problem.reason}: ${problem.message}`,
          },
        ]
      : []),
    ...(said ? [{ text: `Karpenter last said: ${said.message}` }] : []),
    ...notes,
  ];
  if (newNode)
    return pending(
      `The pool "${newNode.nodePool}" can launch a node for it, such as ${newNode.instanceType} in ${newNode.zone}.`,
      findings,
    );
  return pending(
    `It fits on the node ${node}${host?.isInitialized === false ? ', which is not up yet' : ''}.`,
    findings,
  );
}
