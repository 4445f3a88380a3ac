import { readFileSync } from 'node:fs';
import { stringify } from 'yaml';

const FAMILIES = ['c5', 'c6i', 'c7i', 'm5', 'm6i', 'm7i', 'r5', 'r6i', 'r7i', 'c6a', 'm6a', 'r6a'];
const SELECTED = ['c5', 'c6i', 'c7i', 'm5', 'm6i', 'm7i', 'r5', 'r6i', 'r7i', 'c6a'];

function pool(index: number, nodeClass: string) {
  const families = FAMILIES.filter((_, bit) => (((index * 37 + 11) % 4095) + 1) & (1 << bit));
  return {
    nodeClassRef: { group: 'karpenter.k8s.aws', kind: 'EC2NodeClass', name: nodeClass },
    labels: { 'example.com/team': `team-${index}` },
    taints: [{ key: 'example.com/team', value: `team-${index}`, effect: 'NoSchedule' }],
    requirements: [
      { key: 'karpenter.k8s.aws/instance-family', operator: 'In', values: families },
      { key: 'karpenter.k8s.aws/instance-cpu', operator: 'In', values: ['4', '8', '16'] },
      { key: 'karpenter.sh/capacity-type', operator: 'In', values: ['spot', 'on-demand'] },
      { key: 'kubernetes.io/arch', operator: 'In', values: ['amd64'] },
    ],
    disruption: {
      consolidationPolicy: 'WhenEmptyOrUnderutilized',
      consolidateAfter: '5m',
      budgets: [{ nodes: '10%' }],
    },
    limits: { cpu: 100 + index },
  };
}

function nodeClass(index: number) {
  return {
    amiSelectorTerms: [{ alias: 'al2023@v20240807' }],
    blockDeviceMappings: [
      { deviceName: '/dev/xvda', ebs: { volumeSize: `${50 + (index % 50)}Gi`, volumeType: 'gp3', encrypted: true } },
    ],
    tags: { team: `team-${index}` },
  };
}

/** Values of distinct pools, each with a class of its own. They set what the module layer would, for Helm's sake. */
export function poolValues(count: number) {
  const each = <T>(make: (index: number) => T) =>
    Object.fromEntries(Array.from({ length: count }, (_, index) => [`pool-${index}`, make(index)]));
  return stringify({
    global: { role: 'KarpenterNodeRole-demo', eksDiscovery: { enabled: true, clusterName: 'demo' } },
    nodePools: { default: { enabled: false }, ...each((index) => pool(index, `pool-${index}`)) },
    ec2NodeClasses: { default: { enabled: false }, ...each(nodeClass) },
  });
}

/** Twenty settings, two for each of ten families. A pool allows about half of those, and gets a variant for each. */
export function settingValues() {
  const selectors = (family: string) => [{ key: 'karpenter.k8s.aws/instance-family', values: [family] }];
  const settings = SELECTED.flatMap((family, index) => [
    [`pods-${family}`, { weight: 50, selectors: selectors(family), maxPods: 20 + index }],
    [
      `reserve-${family}`,
      {
        selectors: selectors(family),
        kubeletConfiguration: { extraArguments: [`--kube-reserved=memory=${500 + index}Mi`] },
      },
    ],
  ]);
  return stringify({ instanceTypeSettings: Object.fromEntries(settings) });
}

export function config(values: string[], environments = 0) {
  const overlay = (index: number) => ({
    name: `cluster-${index}`,
    karpenter: { karpenter_resources: { values: [`env-${index}.yaml`] } },
  });
  return stringify({
    name: 'demo',
    region: 'eu-west-1',
    karpenter: { karpenter_resources: { values } },
    ...(environments > 0 && {
      environments: Object.fromEntries(
        Array.from({ length: environments }, (_, index) => [`env-${index}`, overlay(index)]),
      ),
    }),
  });
}

export function environmentValues(index: number) {
  return stringify({
    global: { role: `KarpenterNodeRole-cluster-${index}`, eksDiscovery: { clusterName: `cluster-${index}` } },
  });
}

export function helmfile(releases: number) {
  const release = (index: number) => ({
    name: `env-${index}`,
    chart: './chart',
    values: ['5.yaml', `env-${index}.yaml`],
  });
  return stringify({ releases: Array.from({ length: releases }, (_, index) => release(index)) });
}

export function deployment(replicas: number) {
  const labels = { app: 'web' };
  const spread = (topologyKey: string) => ({
    maxSkew: 1,
    topologyKey,
    whenUnsatisfiable: 'ScheduleAnyway',
    labelSelector: { matchLabels: labels },
  });
  const spec = {
    containers: [{ name: 'web', image: 'web', resources: { requests: { cpu: '512m', memory: '512Mi' } } }],
    topologySpreadConstraints: [spread('kubernetes.io/hostname'), spread('topology.kubernetes.io/zone')],
  };
  return stringify({
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'web' },
    spec: { replicas, selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  });
}

/** Services of ten files each, all of kinds that could hold a Karpenter object, and one folder that does. */
export function repository(size: number) {
  const code = 'export const value = 1; // A line of an ordinary program.\n'.repeat(60);
  const service = {
    'deploy/deployment.yaml': deployment(2),
    'deploy/service.yaml': 'apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec: {ports: [{port: 80}]}\n',
    'deploy/kustomization.yaml': 'resources: [deployment.yaml, service.yaml]\n',
    'main.tf': 'resource "aws_s3_bucket" "data" {\n  bucket = "data"\n}\n',
    'package.json': '{"name": "service"}\n',
    ...Object.fromEntries([0, 1, 2, 3, 4].map((index) => [`src/${index}.ts`, code])),
  };
  const pools = new URL('../fixtures/sources/unrelated-file/pools.yaml', import.meta.url);
  const files = { 'repository/karpenter/pools.yaml': readFileSync(pools, 'utf8') } as Record<string, string>;
  for (let index = 0; index < size / 10; index++)
    for (const [name, text] of Object.entries(service)) files[`repository/services/${index}/${name}`] = text;
  return files;
}

/** Deployments that each avoid all the others, so that the pairs grow with the square of their number. */
export function avoiding(deployments: number) {
  return Array.from({ length: deployments }, (_, index) => {
    const labels = { app: `app-${index}` };
    const labelSelector = { matchExpressions: [{ key: 'app', operator: 'NotIn', values: [labels.app] }] };
    const apart = [{ topologyKey: 'kubernetes.io/hostname', labelSelector }];
    const affinity = { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: apart } };
    const spec = { containers: [{ name: 'app', image: 'app', resources: { requests: { cpu: '100m' } } }], affinity };
    const template = { metadata: { labels }, spec };
    const deployment = { replicas: 2, selector: { matchLabels: labels }, template };
    return JSON.stringify({
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata: { name: labels.app },
      spec: deployment,
    });
  }).join('\n---\n');
}
