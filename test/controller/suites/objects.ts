// Plain pools, classes and workloads for scenarios, in the account of `test/e2e/rig/living/world.ts`.

import type { Json } from '../../e2e/rig/kube-client.js';
import { DISCOVERY, RELEASES } from '../../e2e/rig/living/world.js';

/** Values by their dotted path in a spec. `undefined` removes a field. */
export type Fields = Record<string, Json>;

export const NO_DISRUPTION = { nodes: '0' };

function withFields(spec: Json, fields: Fields) {
  for (const [path, value] of Object.entries(fields)) {
    const keys = path.split('.');
    const parent = keys
      .slice(0, -1)
      .reduce((tree, key) => (value === undefined ? tree?.[key] : (tree[key] ??= {})), spec);
    if (value === undefined) delete parent?.[keys.at(-1)!];
    else parent[keys.at(-1)!] = structuredClone(value);
  }
  return spec;
}

export function requirement(key: string, operator: string, ...values: string[]) {
  return values.length > 0 ? { key, operator, values } : { key, operator };
}

export const LINUX = requirement('kubernetes.io/os', 'In', 'linux');

/** A pool of the class of its name. Its budget keeps drifted nodes where they are. */
export function nodePool(name: string, fields: Fields = {}) {
  const nodeClassRef = { group: 'karpenter.k8s.aws', kind: 'EC2NodeClass', name };
  const spec = {
    disruption: { consolidateAfter: 'Never', budgets: [{ ...NO_DISRUPTION }] },
    template: { spec: { nodeClassRef, requirements: [LINUX] } },
  };
  return { apiVersion: 'karpenter.sh/v1', kind: 'NodePool', metadata: { name }, spec: withFields(spec, fields) };
}

export function nodeClass(name: string, fields: Fields = {}) {
  const spec = {
    instanceProfile: 'nodes',
    amiSelectorTerms: [{ alias: `al2023@${RELEASES.eks[1]}` }],
    subnetSelectorTerms: [{ tags: { ...DISCOVERY } }],
    securityGroupSelectorTerms: [{ tags: { ...DISCOVERY } }],
  };
  return {
    apiVersion: 'karpenter.k8s.aws/v1',
    kind: 'EC2NodeClass',
    metadata: { name },
    spec: withFields(spec, fields),
  };
}

/** It tolerates only the taints that scenarios use, whose key is `dedicated` or `team`. */
function podSpec(nodeSelector: Json, requests: Json) {
  const tolerations = ['dedicated', 'team'].map((key) => ({ key, operator: 'Exists' }));
  return { nodeSelector, tolerations, containers: [{ name: 'app', image: 'app', resources: { requests } }] };
}

export function pod(name: string, pool: string, nodeSelector: Json = {}, requests: Json = { cpu: '100m' }) {
  const spec = podSpec({ 'karpenter.sh/nodepool': pool, ...nodeSelector }, requests);
  return { apiVersion: 'v1', kind: 'Pod', metadata: { name }, spec };
}

/** For pods that move, `nodeSelector` should hold a label that only the scenario's own pools give. */
export function deployment(name: string, replicas: number, nodeSelector: Json, requests: Json = { cpu: '100m' }) {
  const labels = { app: name };
  const template = { metadata: { labels }, spec: podSpec(nodeSelector, requests) };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name },
    spec: { replicas, selector: { matchLabels: labels }, template },
  };
}
