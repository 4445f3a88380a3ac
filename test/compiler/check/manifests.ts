import { stringify } from 'yaml';
import { validate } from './support.js';

type Fields = Record<string, unknown>;

export const AWS = 'karpenter.k8s.aws/';
export const TYPE = 'node.kubernetes.io/instance-type';
export const CAPACITY = 'karpenter.sh/capacity-type';
export const ZONE = 'topology.kubernetes.io/zone';

export const among = (key: string, ...values: string[]) => ({ key, operator: 'In', values });

/** A pool of the class `nodeClass()`. The template's fields stand beside the pool's own, as in the chart's values. */
export function pool({
  name = 'web',
  metadata,
  labels,
  annotations,
  disruption,
  limits,
  weight,
  replicas,
  ...spec
}: Fields = {}) {
  const nodeClassRef = { group: 'karpenter.k8s.aws', kind: 'EC2NodeClass', name: 'main' };
  const template = { metadata: { labels, annotations }, spec: { nodeClassRef, requirements: [], ...spec } };
  return {
    apiVersion: 'karpenter.sh/v1',
    kind: 'NodePool',
    metadata: { name, ...(metadata as Fields) },
    spec: {
      template,
      disruption: disruption ? { consolidateAfter: '1m', ...(disruption as Fields) } : undefined,
      ...{ limits, weight, replicas },
    },
  };
}

export function nodeClass({ name = 'main', alias = 'al2023@v20260801', ...spec }: Fields = {}) {
  const terms = [{ tags: { cluster: 'demo' } }];
  return {
    apiVersion: 'karpenter.k8s.aws/v1',
    kind: 'EC2NodeClass',
    metadata: { name },
    spec: {
      role: 'nodes',
      amiSelectorTerms: [{ alias }],
      subnetSelectorTerms: terms,
      securityGroupSelectorTerms: terms,
      ...spec,
    },
  };
}

export function deployment(spec: Fields, requests: Fields = { cpu: 1 }) {
  const labels = { app: 'api' };
  const containers = [{ name: 'main', image: 'app:1', resources: { requests } }];
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'api' },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers, ...spec } } },
  };
}

export const disk = (deviceName: string, volumeSize: string, ebs: Fields = {}, more: Fields = {}) => ({
  deviceName,
  ebs: { volumeSize, ...ebs },
  ...more,
});

export const asYaml = (objects: unknown[]) =>
  objects.map((each) => stringify(each, { aliasDuplicateObjects: false })).join('---\n');

/** A list stands for plain manifests, and a map for a config. */
export type Input = unknown[] | Fields;

export function filesOf(input: Input): Record<string, string> {
  if (Array.isArray(input)) return { 'all.yaml': asYaml(input) };
  const { values = {}, nodeClass: entry, pools: nodePools = {}, version = '1.14.1', ...rest } = input;
  const karpenter_resources = { values: [{ nodePools, ec2NodeClasses: { default: entry ?? {} } }] };
  const karpenter = { version, values: [values], karpenter_resources };
  return { 'karpctl.yaml': asYaml([{ name: 'demo', ...rest, karpenter }]) };
}

/** What `validate` finds, each as `severity code`. */
export async function verdict(input: Input) {
  const found = await validate(filesOf(input), ...(Array.isArray(input) ? ['all.yaml'] : []));
  return found.map(({ severity, code }) => `${severity} ${code}`);
}
