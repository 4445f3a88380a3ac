import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster } from '../cluster.js';
import type { Json } from '../kube-client.js';
import { defer } from '../lifetime.js';
import { holds, type View } from './watch.js';

const UNREGISTERED = { key: 'karpenter.sh/unregistered', effect: 'NoExecute' };

function ready(type: string) {
  return { type, status: 'True', lastTransitionTime: new Date().toISOString() };
}

function readyNode(name: string, labels: object, spec: object, { capacity, allocatable }: Json) {
  const metadata = { name, labels: { 'kubernetes.io/os': 'linux', ...labels, 'kubernetes.io/hostname': name } };
  return {
    apiVersion: 'v1',
    kind: 'Node',
    metadata,
    spec,
    status: { capacity, allocatable, conditions: [ready('Ready')] },
  };
}

/** A node outside Karpenter, for the chart's own pods. */
function systemNode(zone: string) {
  const capacity = { cpu: '8', memory: '32Gi', pods: '50' };
  const taints = [{ key: 'CriticalAddonsOnly', effect: 'NoSchedule' }];
  return readyNode(
    `system-${zone}`,
    { 'topology.kubernetes.io/zone': zone },
    { taints },
    { capacity, allocatable: capacity },
  );
}

/**
 * Stands in for every kubelet. A launched NodeClaim gets a Ready Node after `bootSeconds`, which loses its startup taints
 * once Karpenter has registered it. A bound pod runs at once, and a deleted one stops at once.
 */
export async function startKubelet(cluster: Cluster, view: View, bootSeconds: number) {
  const done = new Set<string>();
  let isStopped = false;
  defer(() => (isStopped = true));

  /** Takes a step once for an object. The object may be gone by then. */
  function once(step: string, { metadata }: Json, work: () => Promise<unknown>) {
    if (done.has(step + metadata.uid)) return;
    done.add(step + metadata.uid);
    work().catch((error) => (isStopped || / gave 404/.test(error.message) ? undefined : Promise.reject(error)));
  }

  async function join({ metadata, spec, status }: Json) {
    await sleep(bootSeconds * 1000);
    const claim = view.claims.get(metadata.name);
    if (!claim || claim.metadata.deletionTimestamp) return;
    const taints = [...(spec.taints ?? []), ...(spec.startupTaints ?? []), UNREGISTERED];
    const node = readyNode(metadata.name, claim.metadata.labels, { providerID: status.providerID, taints }, status);
    await cluster.must('POST', '/api/v1/nodes', node);
  }

  async function removeStartupTaints({ metadata, spec }: Json) {
    const path = `/api/v1/nodes/${metadata.name}`;
    const stays = ({ key }: Json) => !spec.startupTaints.some((taint: Json) => taint.key === key);
    for (let status = 409; status === 409;) {
      const node = await cluster.must('GET', path);
      const patch = {
        metadata: { resourceVersion: node.metadata.resourceVersion },
        spec: { taints: node.spec.taints?.filter(stays) },
      };
      ({ status } = await cluster.request('PATCH', path, patch));
    }
  }

  view.claims.on((claim, _, isGone) => {
    if (isGone) return;
    if (claim.status?.providerID) once('join', claim, () => join(claim));
    if (claim.spec.startupTaints?.length && holds(claim, 'Registered'))
      once('start', claim, () => removeStartupTaints(claim));
  });

  view.pods.on((pod, _, isGone) => {
    if (isGone || !pod.spec.nodeName) return;
    const path = `/api/v1/namespaces/${pod.metadata.namespace}/pods/${pod.metadata.name}`;
    const conditions = ['PodScheduled', 'Initialized', 'ContainersReady', 'Ready'].map(ready);
    if (pod.metadata.deletionTimestamp) once('stop', pod, () => cluster.must('DELETE', `${path}?gracePeriodSeconds=0`));
    else once('run', pod, () => cluster.must('PATCH', `${path}/status`, { status: { phase: 'Running', conditions } }));
  });

  for (const zone of ['eu-west-1a', 'eu-west-1b']) await cluster.must('POST', '/api/v1/nodes', systemNode(zone));
}
