// What each scenario must give is worked out from Kubernetes' and Karpenter's rules. The end-to-end suite also puts
// each placement to a real kube-scheduler.

import { expect } from 'vitest';
import { among, asks, daemonSet, HOST, nodeAffinity, ofApp, only, podsBy, pool, required, spread } from './support.js';
import { TYPE, workload, ZONE, ZONES, type Input, type Result } from './support.js';

export interface Scenario extends Input {
  name: string;
  /** The number of unschedulable pods, and what their reason says. */
  pending?: [number, RegExp];
  check: (result: Result) => void;
}

const [A, B, C] = ZONES;
const even = (each: number) => ({ [A]: each, [B]: each, [C]: each });
const sizes = ({ nodes }: Result) => nodes.map(({ pods }) => pods.length);
const types = ({ nodes }: Result) => nodes.map(({ instanceType }) => instanceType);
const spreading = (...topologySpreadConstraints: object[]) => ({ topologySpreadConstraints });
const cpu = (amount: string | number) => ({ containers: [asks({ cpu: amount })] });
/** 2 vCPUs, of which 1930m are allocatable, and 29 pods. */
const large = among(TYPE, 'm5.large');
const softPair = spreading(spread('web', HOST, 'soft'), spread('web', ZONE, 'soft'));
const apart = (app: string, key = HOST) => ({ affinity: { podAntiAffinity: required(app, key) } });
const placed = (placementStrategy: object) => ({ ec2NodeClasses: { default: { placementStrategy } } });

export const SCENARIOS: Scenario[] = [
  {
    name: 'soft spreads over nodes and zones give each pod a node',
    // Karpenter counts each planned node as its largest type, which would use up the default limit.
    values: { nodePools: { default: { limits: { cpu: 2000, memory: '20000Gi' } } } },
    objects: [workload('web', 30, softPair)],
    check: (result) => {
      expect(sizes(result)).toEqual(Array(30).fill(1));
      expect(podsBy(result.nodes, 'zone')).toEqual(even(10));
      expect(result.workloads).toMatchObject([{ running: 30, afterZoneLoss: 20, afterNodeLoss: 29 }]);
    },
  },
  {
    name: 'a zone spread alone gives each zone one node',
    objects: [workload('web', 30, spreading(spread('web', ZONE, 'soft')))],
    check: (result) => {
      expect(sizes(result)).toEqual([10, 10, 10]);
      // 5120m need more than 4 vCPUs, and of those with 8 this costs the least.
      for (const type of types(result)) expect(type).toBe('t4g.2xlarge');
    },
  },
  {
    name: 'minDomains above the zones leaves one pod a zone',
    objects: [
      workload('web', 30, spreading(spread('web', HOST, 'soft'), spread('web', ZONE, 'strict', { minDomains: 4 }))),
    ],
    pending: [27, /minDomains 4, but the pools reach only 3 zones/],
    check: ({ nodes }) => expect(podsBy(nodes, 'zone')).toEqual(even(1)),
  },
  {
    name: 'preferencePolicy Ignore packs a soft spread',
    objects: [workload('web', 12, softPair)],
    controller: { settings: { preferencePolicy: 'Ignore' } },
    check: (result) => expect(sizes(result)).toEqual([12]),
  },
  {
    name: 'a limit drops the node spread first, and keeps the zones even',
    values: only({ small: pool([large], { limits: { cpu: 6 } }) }),
    objects: [workload('web', 10, softPair)],
    pending: [1, /limit of cpu 6/],
    check: ({ nodes }) => expect(podsBy(nodes, 'zone')).toEqual(even(3)),
  },
  {
    name: 'the scheduler doubles up a strict node spread once no node can be added',
    values: only({ small: pool([large], { limits: { cpu: 4 } }) }),
    objects: [workload('web', 7, spreading(spread('web', HOST, 'strict')))],
    pending: [1, /limit of cpu 4/],
    check: (result) => expect(sizes(result)).toEqual([3, 3]),
  },
  {
    name: 'anti-affinity by zone leaves the fourth pod pending',
    objects: [workload('db', 4, apart('db', ZONE), 'StatefulSet')],
    pending: [1, /anti-affinity rules out every topology.kubernetes.io\/zone/],
    check: ({ nodes }) => expect(podsBy(nodes, 'zone')).toEqual(even(1)),
  },
  {
    name: "one pod's anti-affinity keeps others off its node",
    objects: [workload('db', 1, { ...cpu(1), ...apart('web') }), workload('web', 3)],
    check: (result) => expect(sizes(result)).toEqual([1, 3]),
  },
  {
    name: 'a pod waits for the smaller one that it has an affinity for',
    objects: [
      workload('web', 2, { ...cpu(1), affinity: { podAffinity: required('cache', HOST) } }),
      workload('cache', 2, apart('cache')),
      workload('lost', 1, { affinity: { podAffinity: required('nobody', ZONE) } }),
    ],
    pending: [1, /pod affinity finds no matching pod/],
    check: (result) => expect(sizes(result)).toEqual([2, 2]),
  },
  {
    name: 'weights choose a pool until its limit',
    values: only({ first: pool([large], { weight: 50, limits: { cpu: 4 } }), second: pool([large], { weight: 1 }) }),
    objects: [workload('web', 5, cpu(1))],
    check: ({ nodes }) => expect(podsBy(nodes, 'nodePool')).toEqual({ first: 2, second: 3 }),
  },
  {
    name: 'taints keep pods off, and GPUs count from limits',
    values: only({
      gpu: pool([among(TYPE, 'g4dn.xlarge', 'g4dn.2xlarge')], { taints: [{ key: 'gpu', effect: 'NoSchedule' }] }),
    }),
    objects: [
      workload('train', 2, {
        tolerations: [{ key: 'gpu', operator: 'Exists' }],
        containers: [{ name: 'main', image: 'app', resources: { limits: { 'nvidia.com/gpu': 1 } } }],
      }),
      workload('web', 1),
    ],
    pending: [1, /does not tolerate the taint gpu:NoSchedule/],
    check: (result) => expect(types(result)).toEqual(['g4dn.xlarge', 'g4dn.xlarge']),
  },
  {
    name: 'a PreferNoSchedule taint is the last resort',
    values: only({
      shy: pool([large], { weight: 9, taints: [{ key: 'spare', effect: 'PreferNoSchedule' }] }),
      plain: pool([large], { limits: { cpu: 2 } }),
    }),
    objects: [workload('web', 3, cpu(1))],
    check: ({ nodes }) => expect(nodes.map(({ nodePool }) => nodePool)).toEqual(['plain', 'shy', 'shy']),
  },
  {
    name: 'sidecars add up, and an init container counts with those before it',
    values: only({ small: pool([large], { limits: { cpu: 4 } }) }),
    objects: [
      workload('web', 5, {
        containers: [asks({ cpu: '100m' })],
        initContainers: [
          asks({ cpu: '300m' }, { name: 'proxy', restartPolicy: 'Always' }),
          asks({ cpu: '400m' }, { name: 'migrate' }),
        ],
      }),
    ],
    pending: [1, /limit of cpu 4/],
    check: ({ nodes }) => expect(nodes.map(({ requested }) => requested.cpu)).toEqual(['1400m', '1400m']),
  },
  {
    name: 'DaemonSets take room and pod slots where they run',
    values: only(
      { small: pool([large], { limits: { cpu: 4 } }) },
      { ec2NodeClasses: { default: { kubelet: { maxPods: 4 } } } },
    ),
    objects: [
      workload('web', 7, cpu('100m')),
      daemonSet('logs', cpu('200m')),
      daemonSet('arm', { ...cpu(1), nodeSelector: { 'kubernetes.io/arch': 'arm64' } }),
    ],
    pending: [1, /limit of cpu 4/],
    check: ({ nodes }) =>
      expect(nodes).toMatchObject(Array(2).fill({ daemonSets: ['logs'], requested: { cpu: '500m', pods: '4' } })),
  },
  {
    name: 'node affinity terms are alternatives, and preferences go heaviest first',
    objects: [
      workload('web', 2, {
        affinity: nodeAffinity([among('team', 'none')], [among(ZONE, B), among('kubernetes.io/arch', 'arm64')]),
      }),
      workload('api', 1, {
        affinity: {
          nodeAffinity: {
            preferredDuringSchedulingIgnoredDuringExecution: [
              { weight: 1, preference: { matchExpressions: [among(ZONE, A)] } },
              { weight: 90, preference: { matchExpressions: [among(ZONE, 'eu-west-1z')] } },
              { weight: 50, preference: { matchExpressions: [among(ZONE, C)] } },
            ],
          },
        },
      }),
      workload('huge', 1, cpu(64)),
    ],
    pending: [1, /no instance type has room for cpu 64/],
    check: ({ nodes }) => {
      expect(podsBy(nodes, 'zone')).toEqual({ [B]: 2, [C]: 1 });
      expect(nodes[0]?.instanceType).toBe('t4g.xlarge');
    },
  },
  {
    name: 'a zone that only another pool reaches stalls a strict spread',
    values: { nodePools: { two: pool([large, among(ZONE, A, B)]) } },
    objects: [
      workload('web', 8, {
        nodeSelector: { 'karpenter.sh/nodepool': 'two' },
        ...spreading(spread('web', ZONE, 'strict')),
      }),
    ],
    // Karpenter launches for two pods. The scheduler, which sees two zones, then fills those nodes.
    pending: [2, /the next pod must go to eu-west-1c/],
    check: ({ nodes }) => expect(podsBy(nodes, 'zone')).toEqual({ [A]: 3, [B]: 3 }),
  },
  {
    name: "the config's own workloads spread over just their pool's zones",
    values: {
      nodePools: {
        two: pool([large, among(ZONE, A, B)], { taints: [{ key: 'team', value: 'web', effect: 'NoExecute' }] }),
      },
      workloads: { web: { image: 'app', replicas: 8, pool: 'two', spread: { zones: 'strict' } } },
    },
    check: ({ nodes }) => {
      expect(podsBy(nodes, 'zone')).toEqual({ [A]: 4, [B]: 4 });
      expect(podsBy(nodes, 'nodePool')).toEqual({ two: 8 });
    },
  },
  {
    name: 'a spread placement group holds seven nodes a zone',
    values: only({ racks: pool([large, among(ZONE, A)]) }, placed({ spread: {} })),
    objects: [workload('db', 9, apart('db'))],
    pending: [2, /spread placement group is full/],
    check: ({ nodes }) => expect(nodes).toHaveLength(7),
  },
  {
    name: 'a cluster placement group stays in its first zone',
    values: only({ hpc: pool([among(TYPE, 'c5n.large')]) }, placed({ cluster: {} })),
    objects: [
      workload('mpi', 2, { ...cpu(1), nodeSelector: { [ZONE]: B } }),
      workload('far', 1, { nodeSelector: { [ZONE]: C } }),
    ],
    pending: [1, /cluster placement group lies in eu-west-1b/],
    check: ({ nodes }) => expect(podsBy(nodes, 'zone')).toEqual({ [B]: 2 }),
  },
  {
    name: 'pods spread over partitions and capacity types',
    values: only({ parts: pool([large]) }, placed({ partition: { count: 2 } })),
    objects: [
      workload(
        'log',
        4,
        spreading(
          spread('log', 'karpenter.k8s.aws/placement-group-partition', 'strict'),
          spread('log', 'karpenter.sh/capacity-type', 'strict'),
        ),
      ),
    ],
    check: ({ nodes }) => {
      const values = (key: string) => nodes.flatMap(({ labels, pods }) => pods.map(() => labels[key] as string)).sort();
      expect(values('karpenter.k8s.aws/placement-group-partition')).toEqual(['1', '1', '2', '2']);
      expect(values('karpenter.sh/capacity-type')).toEqual(['on-demand', 'on-demand', 'spot', 'spot']);
    },
  },
  {
    name: 'a host port takes a node',
    values: only({ small: pool([large], { limits: { cpu: 4 } }) }),
    objects: [workload('edge', 3, { containers: [asks({}, { ports: [{ containerPort: 80, hostPort: 80 }] })] })],
    pending: [1, /limit of cpu 4/],
    check: (result) => expect(sizes(result)).toEqual([1, 1]),
  },
  {
    name: 'a static pool fills first, and never grows',
    values: only({ fixed: pool([large], { replicas: 2 }), extra: pool([large]) }),
    objects: [workload('web', 3, cpu(1))],
    check: ({ nodes }) => expect(podsBy(nodes, 'nodePool')).toEqual({ fixed: 2, extra: 1 }),
  },
  {
    name: "a spread counts another workload's pods that its selector takes",
    objects: [
      workload('old', 2, { ...cpu(1), nodeSelector: { [ZONE]: A } }),
      workload(
        'new',
        4,
        spreading(spread('new', ZONE, 'strict', { labelSelector: { matchExpressions: [among('app', 'old', 'new')] } })),
      ),
    ],
    check: ({ nodes }) => expect(podsBy(nodes, 'zone', 'new')).toEqual({ [B]: 2, [C]: 2 }),
  },
  {
    name: 'preferred anti-affinity gives way at a limit',
    values: only({ small: pool([large], { limits: { cpu: 4 } }) }),
    objects: [
      workload('web', 4, {
        affinity: {
          podAntiAffinity: {
            preferredDuringSchedulingIgnoredDuringExecution: [
              { weight: 1, podAffinityTerm: { topologyKey: HOST, labelSelector: ofApp('web') } },
            ],
          },
        },
      }),
    ],
    check: (result) => expect(sizes(result)).toEqual([2, 2]),
  },
];
