// Edits of whole objects, of several, and of configs in the chart's values.

import type { Json } from '../../../e2e/rig/kube-client.js';
import { RELEASES } from '../../../e2e/rig/living/world.js';
import type { Scenario } from '../../scenario.js';
import { deployment, LINUX, NO_DISRUPTION, nodeClass, nodePool, pod } from '../objects.js';
import { documentsOf, edited, ONE_NODE, unchecked } from './edits.js';

const CLASS_NAME = 'template.spec.nodeClassRef.name';
const withRole = (role: string) => ({ class: { instanceProfile: undefined, role } });

/** A pod runs in each pool of the first documents. */
function between(name: string, documents: (name: string) => [Json[], Json[]]): Scenario {
  const [was, is] = documents(name);
  const pools = was.filter(({ kind }) => kind === 'NodePool');
  const workloads = pools.map(({ metadata }) => pod(metadata.name, metadata.name, ONE_NODE[0]));
  return { name, config: { documents: was }, workloads, edit: { documents: is } };
}

function twoPools(name: string, fields = {}) {
  return [nodePool(name), nodePool(`${name}-b`, { [CLASS_NAME]: name }), nodeClass(name, fields)];
}

function withMetadata(object: Json) {
  return { ...object, metadata: { ...object.metadata, labels: { owner: 'web' }, annotations: { note: 'new' } } };
}

function ofValues(name: string, poolEdit: Json, classEdit: Json = {}): Scenario {
  const values = (pool: Json, itsClass: Json) => ({
    global: { role: 'nodes' },
    nodePools: {
      [name]: {
        nodeClassRef: nodePool(name).spec.template.spec.nodeClassRef,
        requirements: [LINUX],
        disruption: { consolidateAfter: 'Never', budgets: [NO_DISRUPTION] },
        ...pool,
      },
    },
    ec2NodeClasses: {
      [name]: { amiSelectorTerms: [{ alias: `bottlerocket@v${RELEASES.bottlerocket[0]}` }], ...itsClass },
    },
  });
  return {
    name,
    config: { values: values({}, {}) },
    workloads: [pod('app', name)],
    edit: { values: values(poolEdit, classEdit) },
  };
}

/** Its budget lets the drifted node go. */
function replaced(name: string): Scenario {
  const scenario = edited(
    name,
    { pool: { 'disruption.budgets': [{ nodes: '1' }] } },
    { class: { tags: { team: 'a' } } },
  );
  return { ...scenario, workloads: [deployment('app', 2, { 'karpenter.sh/nodepool': name })], untilReplaced: true };
}

export const wholeScenarios = [
  replaced('within-budget'),
  edited('class-role', withRole('nodes'), withRole('other-nodes')),
  edited('class-role-to-profile', withRole('nodes'), { class: { role: undefined, instanceProfile: 'nodes' } }),
  between('own-metadata', (name) => [documentsOf(name), documentsOf(name).map(withMetadata)]),
  between('shared-class', (name) => [twoPools(name), twoPools(name, { tags: { team: 'a' } })]),
  between('other-class', (name) => [
    [...documentsOf(name), nodeClass(`${name}-b`)],
    [...documentsOf(name, { pool: { [CLASS_NAME]: `${name}-b` } }), nodeClass(`${name}-b`)],
  ]),
  between('unused-class', (name) => [
    [...documentsOf(name), nodeClass(`${name}-b`)],
    [...documentsOf(name), nodeClass(`${name}-b`, { tags: { team: 'a' } })],
  ]),
  between('pool-removed', (name) => [twoPools(name), documentsOf(name)]),
  between('pool-and-class-removed', (name) => [[...documentsOf(name), ...documentsOf(`${name}-b`)], documentsOf(name)]),
  between('pool-added', (name) => [documentsOf(name), twoPools(name)]),
  between('pool-renamed', (name) => [documentsOf(name), twoPools(name).slice(1)]),
  unchecked(edited('refused-class-kind', {}, { pool: { 'template.spec.nodeClassRef.kind': 'NodeClass' } })),
  unchecked(edited('refused-class-group', {}, { pool: { 'template.spec.nodeClassRef.group': 'eks.amazonaws.com' } })),
  ofValues('values-pool-disabled', { enabled: false }),
  ofValues('values-both-disabled', { enabled: false }, { enabled: false }),
  ofValues('values-limits', { limits: { cpu: 50 } }),
  ofValues('values-labels', { labels: { team: 'a' } }),
  ofValues('values-empty-maps', { labels: {}, taints: [] }, { tags: {}, kubelet: {} }),
  ofValues('values-max-pods', {}, { kubelet: { maxPods: 20 } }),
];
