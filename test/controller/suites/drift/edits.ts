import type { Json } from '../../../e2e/rig/kube-client.js';
import type { Scenario } from '../../scenario.js';
import { nodeClass, nodePool, pod, type Fields } from '../objects.js';

export const ZONE = 'topology.kubernetes.io/zone';
export const TYPE = 'node.kubernetes.io/instance-type';
export const CAPACITY = 'karpenter.sh/capacity-type';

/** The labels of each node that a scenario runs. No two fit one node. */
export type Nodes = Record<string, string>[];

export const ONE_NODE: Nodes = [{ [TYPE]: 'm5.large', [ZONE]: 'eu-west-1a', [CAPACITY]: 'on-demand' }];

/** They differ in zone, architecture, category, size, generation and capacity type, and one has a GPU and a local disk. */
export const THREE_NODES: Nodes = [
  ...ONE_NODE,
  { [TYPE]: 'c6g.xlarge', [ZONE]: 'eu-west-1b', [CAPACITY]: 'spot' },
  { [TYPE]: 'g4dn.xlarge', [ZONE]: 'eu-west-1c', [CAPACITY]: 'on-demand' },
];

/** Fields of the plain pool and class. */
export interface State {
  pool?: Fields;
  class?: Fields;
}

export function documentsOf(name: string, state: State = {}): Json[] {
  return [nodePool(name, state.pool), nodeClass(name, state.class)];
}

/** One pool and its class. `edit` is laid over `from`. */
export function edited(name: string, from: State, edit: State, nodes = ONE_NODE): Scenario {
  const to = { pool: { ...from.pool, ...edit.pool }, class: { ...from.class, ...edit.class } };
  return {
    name,
    config: { documents: documentsOf(name, from) },
    workloads: nodes.map((labels, index) => pod(`app-${index}`, name, labels)),
    edit: { documents: documentsOf(name, to) },
  };
}

/** For an edit that `render` refuses. */
export function unchecked(scenario: Scenario): Scenario {
  return { ...scenario, edit: { ...scenario.edit, unchecked: true } };
}

export function slug(text: string) {
  return text
    .replace(/([a-z])([A-Z])/g, '$1-$2')
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-');
}
