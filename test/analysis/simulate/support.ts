import { expect } from 'vitest';
import { karpctl, project } from '../../support/cli.js';
import { withValues } from '../../support/render.js';

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- tests build and read free-form Kubernetes objects
export type Json = Record<string, any>;

export const ZONE = 'topology.kubernetes.io/zone';
export const HOST = 'kubernetes.io/hostname';
export const TYPE = 'node.kubernetes.io/instance-type';
export const ZONES = ['eu-west-1a', 'eu-west-1b', 'eu-west-1c'] as const;

export const among = (key: string, ...values: string[]) => ({ key, operator: 'In', values });
export const ofApp = (app: string) => ({ matchLabels: { app } });
export const asks = (requests: Json, more: Json = {}) => ({
  name: 'main',
  image: 'app',
  resources: { requests },
  ...more,
});

export function spread(app: string, topologyKey: string, strictness: 'soft' | 'strict', more: Json = {}) {
  const whenUnsatisfiable = strictness === 'soft' ? 'ScheduleAnyway' : 'DoNotSchedule';
  return { maxSkew: 1, topologyKey, whenUnsatisfiable, labelSelector: ofApp(app), ...more };
}

export function required(app: string, topologyKey: string) {
  return { requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey, labelSelector: ofApp(app) }] };
}

export function nodeAffinity(...terms: Json[][]) {
  const nodeSelectorTerms = terms.map((matchExpressions) => ({ matchExpressions }));
  return { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } };
}

/** Its pods ask for 512m and 512Mi, unless `spec` has containers of its own. */
export function workload(name: string, replicas: number | undefined, spec: Json = {}, kind = 'Deployment'): Json {
  const containers = [asks({ cpu: '512m', memory: '512Mi' })];
  const template = { metadata: { labels: { app: name } }, spec: { containers, ...spec } };
  return { apiVersion: 'apps/v1', kind, metadata: { name }, spec: { replicas, selector: ofApp(name), template } };
}

export const daemonSet = (name: string, spec: Json) => workload(name, undefined, spec, 'DaemonSet');

export function pool(requirements: Json[], more: Json = {}, nodeClass = 'default') {
  return { nodeClassRef: { group: 'karpenter.k8s.aws', kind: 'EC2NodeClass', name: nodeClass }, requirements, ...more };
}

/** Values with these pools in place of the default one. */
export function only(nodePools: Json, more: Json = {}) {
  return { nodePools: { default: { enabled: false }, ...nodePools }, ...more };
}

export interface Input {
  objects?: Json[];
  values?: Json;
  /** Values of the controller's release. */
  controller?: Json;
}

export function filesOf({ objects = [], values = {}, controller }: Input) {
  const config = {
    name: 'demo',
    region: 'eu-west-1',
    zones: ZONES,
    karpenter: { values: controller && [controller], karpenter_resources: { values: ['values.yaml'] } },
  };
  return {
    ...withValues(JSON.stringify(values, undefined, 2)),
    'karpctl.yaml': JSON.stringify(config),
    'objects.yaml': objects.map((object) => JSON.stringify(object)).join('\n---\n'),
  };
}

export interface Node {
  name: string;
  instanceType: string;
  zone: string;
  nodePool: string;
  pods: string[];
  daemonSets: string[];
  labels: Json;
  taints: Json[];
  requested: Json;
  allocatable: Json;
}

export interface Result {
  nodes: Node[];
  unschedulable: { pod: string; reason: string }[];
  workloads: Json[];
  ignored: { feature: string; objects: string[] }[];
}

export async function simulated(input: Input, ...args: string[]) {
  const folder = project(filesOf(input));
  const files = input.objects ? ['objects.yaml'] : [];
  const { exitCode, stdout, stderr } = await karpctl(folder, ['simulate', ...files, '--format', 'json', ...args]);
  expect(stdout, stderr).not.toBe('');
  return { ...(JSON.parse(stdout) as Result), exitCode, stderr, folder };
}

/** How many pods each value of a node's field has. */
export function podsBy(nodes: Node[], field: 'zone' | 'nodePool' | 'instanceType', prefix = '') {
  const counts: Record<string, number> = {};
  for (const node of nodes) {
    const { length } = node.pods.filter((name) => name.startsWith(prefix));
    if (length > 0) counts[node[field]] = (counts[node[field]] ?? 0) + length;
  }
  return counts;
}
