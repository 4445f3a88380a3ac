// Follows the rolls of a whole cluster to their end, which for a blocked one is that the controller does no more.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Json } from '../../e2e/rig/kube-client.js';
import { holds } from '../../e2e/rig/living/watch.js';
import type { Rendered } from '../scenario.js';
import { launchFailure } from './settle.js';
import type { Stage } from './stage.js';

/** They are ten seconds apart, so together they outlast a node's nomination and the wait for an instance to end. */
const IDLE_PASSES = 6;
const PATIENCE = 1_500_000;
/** The disruption loop ends a pass at the first method that acts, so it times its last only where drift found nothing to do. */
const LAST_METHOD =
  /^karpenter_voluntary_disruption_decision_evaluation_duration_seconds_count\{.*"single".*\} (\S+)$/m;

const LISTS = [
  ['v1', 'PersistentVolumeClaim', 'persistentvolumeclaims'],
  ['v1', 'PersistentVolume', 'persistentvolumes'],
  ['apps/v1', 'DaemonSet', 'daemonsets'],
  ['policy/v1', 'PodDisruptionBudget', 'poddisruptionbudgets'],
  ['v1', 'Event', 'events?fieldSelector=source%3Dkarpenter'],
];
const NOISE = /^(managedFields|uid|resourceVersion|finalizers|observedGeneration|lastProbeTime|terminationMessage.*)$/;

export async function untilRollsRest({ view, controller }: Stage) {
  const started = Date.now();
  let last = { state: '', passes: 0 };
  for (; Date.now() - started < PATIENCE; await sleep(2000)) {
    const passes = Number(LAST_METHOD.exec(await controller.metrics())?.[1] ?? 0);
    const claims = view.claims.list();
    const state = JSON.stringify([
      claims.map((claim) => [claim.metadata.name, claim.metadata.deletionTimestamp, holds(claim, 'Drifted')]),
      view.pods.list().map(({ metadata, spec, status }) => [metadata.uid, spec.nodeName, status.phase]),
    ]);
    const isStarting = claims.some((claim) => !holds(claim, 'Initialized') && !launchFailure(claim));
    if (state !== last.state || isStarting) last = { state, passes };
    if (passes - last.passes < IDLE_PASSES) continue;
    return void process.stderr.write(`  rolls: ${Math.round((Date.now() - started) / 1000)} s\n`);
  }
  throw new Error('The rolls did not come to rest.');
}

/** Reads the cluster, and gives each scenario's objects as kubectl would, with the hourly price of each NodeClaim. */
export async function dumpCluster(stage: Stage) {
  const others: Json[] = [];
  for (const [apiVersion, kind, path] of LISTS) {
    const { items } = await stage.cluster.must('GET', `/${apiVersion === 'v1' ? 'api' : 'apis'}/${apiVersion}/${path}`);
    others.push(...items.map((item: Json) => ({ apiVersion, kind, ...item })));
  }
  const takenAt = new Date().toISOString();
  return (rendered: Rendered) => {
    const { name } = rendered.scenario;
    const { pools, classes, claims, pods } = stage.partOf(rendered);
    const nodes = claims.flatMap(({ metadata }): Json[] => stage.view.nodes.get(metadata.name) ?? []);
    const names = claims.map(({ metadata }) => metadata.name);
    const isOwn = ({ kind, metadata, spec, involvedObject: about, reason }: Json) =>
      kind === 'Event'
        ? about.kind === 'NodeClaim' && names.includes(about.name) && reason === 'DisruptionBlocked'
        : (metadata.namespace ?? spec.claimRef?.namespace) === name;
    const typed = (kind: string, objects: Json[]) => objects.map((object) => ({ apiVersion: 'v1', kind, ...object }));
    const objects = [
      ...pools,
      ...classes,
      ...claims,
      ...typed('Node', nodes),
      ...typed('Pod', pods),
      ...others.filter(isOwn),
    ];
    const priceOf = ({ status }: Json) => {
      const { type, zone, isSpot } = stage.aws.instances.get(status.providerID.split('/').at(-1))!;
      return stage.aws.priceOf(type, zone, isSpot);
    };
    return {
      takenAt,
      objects: JSON.parse(JSON.stringify(objects, (key, value) => (NOISE.test(key) ? undefined : value))) as Json[],
      hourly: Object.fromEntries(
        claims.filter(({ status }) => status?.providerID).map((claim) => [claim.metadata.name, priceOf(claim)]),
      ),
    };
  };
}
export type Dump = ReturnType<Awaited<ReturnType<typeof dumpCluster>>>;
