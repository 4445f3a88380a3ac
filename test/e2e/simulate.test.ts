// kube-scheduler as the judge of `simulate`. Each node has a taint of its own, and a pod tolerates only that of the node
// that it was given. That is cordoning all the others, without a race between the cordon and the pod: a spread still
// counts every node, since it ignores taints by default.

import { beforeAll, expect, it } from 'vitest';
import { SCENARIOS } from '../analysis/simulate/scenarios.js';
import {
  HOST,
  simulated,
  spread,
  workload,
  ZONE,
  type Input,
  type Json,
  type Node,
} from '../analysis/simulate/support.js';
import { karpctl } from '../support/cli.js';
import { objectsIn } from '../support/render.js';
import { describeWith, startCluster, waitFor, type Cluster } from './rig/index.js';

const OWN_TAINT = 'test/node';
const NODES = '/api/v1/nodes';
const PODS = '/api/v1/namespaces/default/pods';

let cluster: Cluster;
let round = 0;

/** Simulates, and reads the nodes' labels and resources from `instances`, as a user would. */
async function prepare(input: Input) {
  const result = await simulated(input);
  const listings = new Map<string, Json[]>();
  for (const name of new Set(result.nodes.map(({ nodePool }) => nodePool))) {
    const { stdout } = await karpctl(result.folder, ['instances', '--pool', name, '--format', 'json']);
    listings.set(name, JSON.parse(stdout).instances);
  }
  const objects =
    input.objects ?? Object.values(objectsIn((await karpctl(result.folder, ['render', '--stdout'])).stdout));
  const templates = new Map<string, Json>(objects.map(({ metadata, spec }) => [metadata.name, spec.template]));
  const instanceOf = (node: Node) => listings.get(node.nodePool)?.find(({ name }) => name === node.instanceType);
  return { ...result, templates, instanceOf };
}

/** The node that the scheduler binds each pod to, or null where it finds none. */
async function schedule(
  { nodes, unschedulable, templates, instanceOf }: Awaited<ReturnType<typeof prepare>>,
  mustBind = true,
) {
  await cluster.must('DELETE', `${PODS}?gracePeriodSeconds=0`);
  await cluster.must('DELETE', NODES);
  const prefix = `r${++round}-`;
  const create = (name: string, owner: string, node?: Node, more = {}) => {
    const { metadata, spec } = templates.get(owner) ?? expect.unreachable(owner);
    const toleration = node ? { key: OWN_TAINT, value: node.name } : { key: OWN_TAINT, operator: 'Exists' };
    const tolerations = [...(spec.tolerations ?? []), toleration];
    return cluster.must('POST', PODS, {
      metadata: { ...metadata, name: prefix + name },
      spec: { ...spec, tolerations, ...more },
    });
  };
  const ownerOf = (pod: string) => pod.replace(/-\d+$/, '');
  const verdicts = async (isSettled: (pod: Json) => boolean) => {
    let items: Json[] = [];
    await waitFor(
      'the scheduler',
      async () => (items = (await cluster.must('GET', PODS)).items).every(isSettled),
      60_000,
    ).catch(() => undefined);
    const short = (name?: string) => name?.slice(prefix.length);
    return Object.fromEntries(
      items.map((pod) => [short(pod.metadata.name), short(pod.spec.nodeName) ?? (isRefused(pod) ? null : 'undecided')]),
    );
  };
  const isBound = (pod: Json) => Boolean(pod.spec.nodeName);
  const isRefused = (pod: Json) => pod.status.conditions?.some(({ reason }: Json) => reason === 'Unschedulable');
  const isJudged = (pod: Json) => isBound(pod) || isRefused(pod);

  for (const node of nodes) {
    const { labels, allocatable } = instanceOf(node) ?? expect.unreachable(node.instanceType);
    const name = prefix + node.name;
    await cluster.must('POST', NODES, {
      metadata: { name, labels: { ...labels, ...node.labels, [ZONE]: node.zone, [HOST]: name } },
      spec: { taints: [...node.taints, { key: OWN_TAINT, value: node.name, effect: 'NoSchedule' }] },
      status: { capacity: allocatable, allocatable },
    });
  }
  for (const node of nodes) {
    for (const daemon of node.daemonSets) await create(`${daemon}-on-${node.name}`, daemon, node);
    for (const pod of node.pods) await create(pod, ownerOf(pod), node);
  }
  // A pod that comes before its turn is tried again once another is bound.
  await verdicts(mustBind ? isBound : isJudged);
  for (const { pod } of unschedulable) await create(pod, ownerOf(pod));
  return verdicts(isJudged);
}

describeWith(['cluster', 'kube-scheduler'], 'kube-scheduler', () => {
  beforeAll(async () => void (cluster = await startCluster({ crds: false, scheduler: true })));

  it.each(SCENARIOS)('agrees that $name', async (scenario) => {
    const plan = await prepare(scenario);
    const expected = [
      ...plan.nodes.flatMap(({ name, pods, daemonSets }) =>
        [...pods, ...daemonSets.map((daemon) => `${daemon}-on-${name}`)].map((pod) => [pod, name]),
      ),
      ...plan.unschedulable.map(({ pod }) => [pod, null]),
    ];
    expect(await schedule(plan)).toEqual(Object.fromEntries(expected));
  });

  it('refuses a placement that breaks a spread', async () => {
    const plan = await prepare({
      objects: [workload('web', 3, { topologySpreadConstraints: [spread('web', ZONE, 'strict')] })],
    });
    const nodes = plan.nodes.map((node, index) => ({ ...node, pods: index === 0 ? ['web-0', 'web-1', 'web-2'] : [] }));
    expect(Object.values(await schedule({ ...plan, nodes }, false)).filter((node) => node === null)).toHaveLength(2);
  });
});
