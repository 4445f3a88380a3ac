// How the recorder knows that the controller has done all that it will do.

import { NODE_CLAIMS } from '../../e2e/rig/cluster.js';
import type { Json } from '../../e2e/rig/kube-client.js';
import { waitFor } from '../../e2e/rig/lifetime.js';
import { conditionOf, holds } from '../../e2e/rig/living/watch.js';
import type { Verdict } from '../recording.js';
import { idOf, type Rendered } from '../scenario.js';
import { nodeClass, nodePool } from '../suites/objects.js';
import { COLLECTIONS, HASHES, rewrite, type Applied } from './apply.js';
import type { Stage } from './stage.js';
import { POOL_LABEL } from './timeline.js';

/** A class and a pool that no pod tolerates. */
export const WITNESSES = [
  nodeClass('witness'),
  nodePool('witness', { 'template.spec.taints': [{ key: 'witness', effect: 'NoSchedule' }] }),
];

const NOT_LOOKED_AT = 'NotLookedAt';
const revisionOf = (object: Json) => Number(object?.metadata.resourceVersion ?? 0);

/** The controller sees each kind's changes in order. So once it has hashed the witnesses again, it has seen all earlier ones. */
export async function catchUp({ cluster, view }: Stage) {
  for (const { kind, metadata } of WITNESSES) {
    const patch = { metadata: { annotations: { [HASHES[kind]]: null } } };
    const written = await cluster.must('PATCH', `${COLLECTIONS[kind]}/${metadata.name}`, patch);
    await waitFor('the controller to catch up', () => {
      const live = (kind === 'NodePool' ? view.pools : view.classes).get(metadata.name);
      return revisionOf(live) >= revisionOf(written) && live.metadata.annotations?.[HASHES[kind]];
    });
  }
}

/** The last error of one of the controller's loops about an object, among the entries from `since` on. */
export function errorOf({ controller }: Stage, loop: string, name: string, since = 0): string | undefined {
  return controller.errors.slice(since).findLast((entry) => entry.controller === loop && entry.name === name)?.error;
}

function isCurrent(object: Json, type: string) {
  return conditionOf(object, type)?.observedGeneration === object.metadata.generation;
}

function missingOfClass(stage: Stage, object: Json) {
  if (!object.status?.conditions?.some(({ type }: Json) => isCurrent(object, type))) return 'its status';
  const isDecided =
    conditionOf(object, 'Ready').status !== 'Unknown' || errorOf(stage, 'nodeclass', object.metadata.name);
  return isDecided ? undefined : 'its readiness';
}

function missingOfPool({ view }: Stage, pool: Json) {
  if (!isCurrent(pool, 'ValidationSucceeded') || !isCurrent(pool, 'NodeClassReady')) return 'its status';
  const itsClass = view.classes.get(pool.spec.template.spec.nodeClassRef.name);
  const isClassReady = holds(itsClass, 'Ready') && !itsClass.metadata.deletionTimestamp;
  return holds(pool, 'NodeClassReady') === isClassReady ? undefined : "its class's readiness";
}

/** What the controller has yet to do for the pools and classes that were written. */
export function missingOfObjects(stage: Stage, { revisions }: Applied) {
  for (const [id, revision] of revisions) {
    const [kind, name] = id.split('/');
    if (!(kind in HASHES)) continue;
    const live = (kind === 'NodePool' ? stage.view.pools : stage.view.classes).get(name);
    if (revisionOf(live) < revision || !live.metadata.annotations?.[HASHES[kind]]) return `${id} to get its hash`;
    const missing = kind === 'NodePool' ? missingOfPool(stage, live) : missingOfClass(stage, live);
    if (missing) return `${id} to get ${missing}`;
  }
  return undefined;
}

export function launchFailure(claim: Json): string | undefined {
  const { status = 'True', reason, message } = conditionOf(claim, 'Launched') ?? {};
  return status === 'True' || reason === 'AwaitingReconciliation' ? undefined : `${reason}: ${message}`;
}

export function refusalOf({ view }: Stage, pod: Json): string | undefined {
  return view.refusals.list().findLast(({ involvedObject }) => involvedObject.uid === pod.metadata.uid)?.message;
}

/** What is still to happen before the scheduler has seen each of a scenario's pods. */
export function missingOfBatch(stage: Stage, rendered: Rendered) {
  const { workloads, name } = rendered.scenario;
  const seen = stage.partOf(rendered).pods.filter((pod) => conditionOf(pod, 'PodScheduled')).length;
  const wanted = workloads.reduce((sum, { spec }) => sum + (spec.replicas ?? 0), 0);
  return seen < wanted ? `${wanted - seen} pods of ${name}` : undefined;
}

/** What is still to happen before every node is up or gone, and every pod runs or is refused. */
export function missingOfNodes(stage: Stage, rendered: Rendered, isEdited: boolean) {
  const { claims, pods } = stage.partOf(rendered);
  const wanted = (isEdited && rendered.after) || rendered.before;
  const { workloads, untilReplaced, name } = rendered.scenario;
  for (const claim of claims) {
    const { labels, deletionTimestamp } = claim.metadata;
    const hasPool = wanted.some((object) => idOf(object) === `NodePool/${labels[POOL_LABEL]}`);
    if (deletionTimestamp || !hasPool || (untilReplaced && holds(claim, 'Drifted')))
      return `${claim.metadata.name} to go`;
    if (!holds(claim, 'Initialized') && !launchFailure(claim)) return `${claim.metadata.name} to start`;
  }
  for (const pool of stage
    .partOf(rendered)
    .pools.filter((each) => each.spec.replicas !== undefined && holds(each, 'Ready'))) {
    const own = claims.filter(({ metadata }) => metadata.labels[POOL_LABEL] === pool.metadata.name);
    if (own.length !== pool.spec.replicas) return `the replicas of ${pool.metadata.name}`;
  }
  // A bare pod does not come back after an eviction.
  const lasting = workloads.filter(
    ({ kind }) => ['Deployment', 'StatefulSet'].includes(kind) || (kind === 'Pod' && !isEdited),
  );
  if (pods.length < lasting.reduce((sum, { spec }) => sum + (spec.replicas ?? 1), 0)) return `the pods of ${name}`;
  const isSettled = (pod: Json) =>
    pod.spec.nodeName
      ? pod.status.phase === 'Running' && !pod.metadata.deletionTimestamp
      : refusalOf(stage, pod) || claims.some(launchFailure);
  const pod = pods.find((each) => !isSettled(each));
  return pod && `the pod ${pod.metadata.name}`;
}

/**
 * Asks the controller about every launched NodeClaim that stays. Each gets a `Drifted` condition of unknown status, which only the
 * controller's check for drift removes or makes true. So a claim that it has not looked at has no verdict.
 */
export async function askVerdicts(stage: Stage) {
  const asked = new Map<string, { revision: number; errors: number }>();
  const lastTransitionTime = new Date().toISOString();
  const question = { type: 'Drifted', status: 'Unknown', reason: NOT_LOOKED_AT, message: '', lastTransitionTime };
  const claimsOf = new Map<Rendered, string[]>();
  await stage.each(async (rendered) => {
    const names = stage
      .partOf(rendered)
      .claims.filter((claim) => holds(claim, 'Launched') && !claim.metadata.deletionTimestamp)
      .map(({ metadata }) => metadata.name);
    claimsOf.set(rendered, names);
    for (const name of names) {
      const errors = stage.controller.errors.length;
      const { status, body } = await rewrite(stage.cluster, `${NODE_CLAIMS}/${name}/status`, ({ status }) => {
        status.conditions = [...status.conditions.filter(({ type }: Json) => type !== 'Drifted'), question];
      });
      if (status !== 200 && status !== 404) throw new Error(`Asking about ${name} gave ${status}: ${body.message}`);
      asked.set(name, { revision: revisionOf(body), errors });
    }
  });

  function verdictOf(name: string): Verdict | undefined {
    const claim = stage.view.claims.get(name);
    const { revision, errors } = asked.get(name)!;
    if (!claim) return { is: 'removed' };
    if (revisionOf(claim) < revision) return undefined;
    const condition = conditionOf(claim, 'Drifted');
    if (!condition) return { is: 'kept' };
    if (condition.status === 'True') return { is: 'drifted', why: condition.reason };
    const why = errorOf(stage, 'nodeclaim.disruption', name, errors);
    return why ? { is: 'undecided', why } : undefined;
  }

  await stage.until('verdicts', (rendered) => {
    const name = claimsOf.get(rendered)!.find((each) => !verdictOf(each));
    return name && `a verdict on ${name}`;
  });
  return new Map([...asked.keys()].map((name) => [name, verdictOf(name)]));
}
