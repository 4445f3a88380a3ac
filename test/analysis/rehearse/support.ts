import { stringify } from 'yaml';
import { nodeClass, nodePool, requirement, type Fields } from '../../controller/suites/objects.js';
import type { Json } from '../../e2e/rig/kube-client.js';
import { karpctl, project } from '../../support/cli.js';
import { liveNode, livePod, snapshotOf } from '../../support/cluster.js';

export const ROLLED = { 'template.metadata.annotations.release': '2' };

/** The pool "web" and its class. */
export function fleet(fields: Fields = {}, types = ['m5.large']) {
  const requirements = [
    requirement('karpenter.sh/capacity-type', 'In', 'on-demand'),
    requirement('node.kubernetes.io/instance-type', 'In', ...types),
  ];
  const all = { 'template.spec.requirements': requirements, 'disruption.budgets': [{ nodes: '1' }], ...fields };
  return [nodeClass('web'), nodePool('web', all)];
}

export const yaml = (objects: Json[]) =>
  objects
    .flat(2)
    .map((each) => stringify(each))
    .join('---\n');

/** The nodes n1, n2 and so on, each filled by the pod web-1, web-2 and so on. */
export function fullNodes(amount: number, node: Json = {}, pod: Json = {}) {
  return Array.from({ length: amount }, (_, index) => [
    ...liveNode(`n${index + 1}`, 'web', node),
    livePod(`web-${index + 1}`, `n${index + 1}`, { requests: { cpu: '1500m' }, ...pod }),
  ]).flat();
}

export function drifted(reason: string) {
  return {
    conditions: [
      { type: 'Drifted', status: 'True', reason, message: reason, lastTransitionTime: '2026-01-05T11:00:00Z' },
    ],
  };
}

/** Runs `diff --snapshot` on an edit of the fleet, in a cluster that has the old one. */
export function rehearsal(before: Json[], after: Json[], cluster: Json[] | string, ...flags: string[]) {
  const snapshot = typeof cluster === 'string' ? cluster : snapshotOf([...before, ...cluster]);
  const folder = project({ 'old.yaml': yaml(before), 'new.yaml': yaml(after), 'cluster.json': snapshot });
  return karpctl(folder, ['diff', 'old.yaml', 'new.yaml', '--snapshot', 'cluster.json', ...flags]);
}

/** What JSON says of the pool "web". */
export async function rehearsedPool(before: Json[], after: Json[], cluster: Json[] | string) {
  const { stdout, stderr } = await rehearsal(before, after, cluster, '--format', 'json');
  const pool = JSON.parse(stdout || '{}').pools?.find(({ name }: Json) => name === 'web');
  if (!pool) throw new Error(stdout + stderr);
  return pool;
}
