// Corners that a generator seldom reaches. The end-to-end tests hold each verdict against a real API server.

import type { Value, ValueMap } from '../../../src/base/tree.js';
import { nodeClass, overlay, pool } from './objects.js';

const owner = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'a', uid: '1', controller: true };
const compare = (value: string) => pool({ 'T.requirements': [{ key: 'a', operator: 'Gt', values: [value] }] });
const scheduled = (schedule: string) =>
  pool({ 'spec.disruption': { consolidateAfter: '0s', budgets: [{ schedule, duration: '1h' }] } });
const addedAt = (timeAdded: Value) => pool({ 'T.taints': [{ key: 'a', effect: 'NoSchedule', timeAdded }] });
const interfaces = (amount: number, at: (index: number) => [number, number, string]) =>
  nodeClass({
    'spec.networkInterfaces': Array.from({ length: amount }, (_, index) => {
      const [networkCardIndex, deviceIndex, interfaceType] = at(index);
      return { networkCardIndex, deviceIndex, interfaceType };
    }),
  });
const mixed = { id: 'subnet-1', tags: { a: 'b' } };

export const EDGE_CASES: [name: string, accepted: boolean, manifest: ValueMap][] = [
  ['a class without a spec', true, nodeClass({ spec: undefined })],
  ['a pool with a null spec', false, pool({ spec: null })],
  ['no metadata', false, pool({ metadata: undefined })],
  ['only a generateName', true, pool({ metadata: { generateName: 'web-' } })],
  ['a generateName that ends in a dot', false, pool({ metadata: { generateName: 'web.' } })],
  ['a generateName whose fault Kubernetes overlooks', true, pool({ 'metadata.generateName': 'a_-' })],
  ['such a generateName, when it is used', false, pool({ metadata: { generateName: 'a_-' } })],
  ['a namespace on a cluster-wide object', true, pool({ 'metadata.namespace': 'No Such' })],
  ['a null label', true, pool({ 'metadata.labels': { a: null } })],
  ['a null label with a bad key', false, pool({ 'metadata.labels': { 'a b': null } })],
  [
    'a null template label with a reserved key',
    true,
    pool({ 'spec.template.metadata.labels': { 'karpenter.sh/x': null } }),
  ],
  ['an annotation prefix in upper case', true, pool({ 'metadata.annotations': { 'Example.com/a': 'b' } })],
  ['annotations over 256 KiB in bytes only', false, pool({ 'metadata.annotations': { a: 'é'.repeat(131_072) } })],
  ['contradictory finalizers', false, pool({ 'metadata.finalizers': ['orphan', 'foregroundDeletion'] })],
  ['one controlling owner, twice', true, pool({ 'metadata.ownerReferences': [owner, owner] })],
  ['two controlling owners', false, pool({ 'metadata.ownerReferences': [owner, { ...owner, uid: '2' }] })],
  [
    'an Event as the owner',
    false,
    pool({ 'metadata.ownerReferences': [{ ...owner, apiVersion: 'v1', kind: 'Event' }] }),
  ],
  ['managed fields of any content', true, pool({ 'metadata.managedFields': [null, { fieldsV1: [{ a: 1 }] }] })],
  ['an invalid status', true, pool({ status: { nodes: 'many', conditions: [{ type: 1 }] } })],
  ['an unknown field in the status', false, pool({ status: { conditions: [{ colour: 'red' }] } })],
  ['an unknown field that is null', false, pool({ 'spec.colour': null })],
  ['a null where there is a default', true, pool({ 'T.expireAfter': null, 'spec.disruption': null })],
  ['a null in a list', false, pool({ 'T.taints': [null] })],
  ['a disruption without consolidateAfter', false, pool({ 'spec.disruption': {} })],
  ['a limit that is a fraction', false, pool({ 'spec.limits': { cpu: 1.5 } })],
  ['a limit past 53 bits', true, pool({ 'spec.limits': { memory: 2 ** 60 } })],
  ['a limit past 64 bits', false, pool({ 'spec.limits': { memory: 1e19 } })],
  ['replicas past the range of a scale', false, pool({ 'spec.replicas': 2 ** 31 })],
  ['a null limit beside replicas', true, pool({ 'spec.replicas': 1, 'spec.limits': { cpu: null } })],
  ['a comparison with -0', true, compare('-0')],
  ['a comparison with the largest int64', true, compare('9223372036854775807')],
  ['a comparison past int64', false, compare('9223372036854775808')],
  ['a comparison with a padded number', false, compare(' 4')],
  ['In without a values field', false, pool({ 'T.requirements': [{ key: 'a', operator: 'In' }] })],
  [
    'a value that no label could have',
    true,
    pool({ 'T.requirements': [{ key: 'a', operator: 'In', values: ['a b'] }] }),
  ],
  ['NotIn without values in an overlay', false, overlay({ 'spec.requirements': [{ key: 'a', operator: 'NotIn' }] })],
  ['a schedule with a final line feed', false, scheduled('0 9 * * *\n')],
  ['a schedule with a final carriage return', true, scheduled('0 9 * * *\r')],
  ['a schedule with a no-break space', false, scheduled('0\u00a09 * * *')],
  ['a time with any decimal mark', true, addedAt('2025-01-31t09:00:00x5z')],
  ['a list as a time', true, addedAt(['x', null])],
  ['a list of fields as a time', false, addedAt([{ a: 1 }])],
  ['a day that does not exist', false, addedAt('2025-02-29T09:00:00Z')],
  ['an alias of 30 code points', true, nodeClass({ 'spec.amiSelectorTerms': [{ alias: `al2@${'😀'.repeat(26)}` }] })],
  ['an alias of 31 code points', false, nodeClass({ 'spec.amiSelectorTerms': [{ alias: `al2@${'😀'.repeat(27)}` }] })],
  ['only a mixed subnet term', false, nodeClass({ 'spec.subnetSelectorTerms': [mixed] })],
  [
    'a mixed subnet term beside a plain one',
    true,
    nodeClass({ 'spec.subnetSelectorTerms': [mixed, { id: 'subnet-2' }] }),
  ],
  ['an empty list of reservation terms', false, nodeClass({ 'spec.capacityReservationSelectorTerms': [] })],
  ['an empty evictionSoft', true, nodeClass({ 'spec.kubelet': { evictionSoft: {} } })],
  ['evictionSoft alone', false, nodeClass({ 'spec.kubelet': { evictionSoft: { 'pid.available': '5%' } } })],
  ['150 interfaces on one card', true, interfaces(150, (index) => [0, index, 'interface'])],
  ['150 EFA interfaces', true, interfaces(150, (index) => [index, 0, index === 0 ? 'interface' : 'efa-only'])],
  [
    'two EFA interfaces on one card',
    false,
    interfaces(3, (index) => [0, index, index === 0 ? 'interface' : 'efa-only']),
  ],
];
