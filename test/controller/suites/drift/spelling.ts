// Edits that may or may not be a change to Karpenter's hash.

import type { Json } from '../../../e2e/rig/kube-client.js';
import type { Fields } from '../objects.js';
import { edited } from './edits.js';
import { DISK, OTHER_DISK, OTHER_TAINT, TAINT } from './fields.js';

const spelt =
  (kind: 'pool' | 'class') =>
  (name: string, path: string, was: Json, is: Json, needs: Fields = {}) =>
    edited(`spelling-${name}`, { [kind]: { ...needs, [path]: was } }, { [kind]: { [path]: is } });
const ofPool = spelt('pool');
const ofClass = spelt('class');

const disk = { blockDeviceMappings: [DISK] };
const soft = { 'kubelet.evictionSoft': { 'memory.available': '5%' } };
const METADATA_DEFAULTS = {
  httpEndpoint: 'enabled',
  httpProtocolIPv6: 'disabled',
  httpPutResponseHopLimit: 1,
  httpTokens: 'required',
};

export const spellingScenarios = [
  edited('spelling-unchanged', {}, {}),
  ofPool('taint-order', 'template.spec.taints', [TAINT, OTHER_TAINT], [OTHER_TAINT, TAINT]),
  ofPool('taint-empty-value', 'template.spec.taints', [OTHER_TAINT], [{ ...OTHER_TAINT, value: '' }]),
  ofPool('taint-effect', 'template.spec.taints', [TAINT], [{ ...TAINT, effect: 'NoExecute' }]),
  ofPool(
    'taint-time-added',
    'template.spec.taints',
    [OTHER_TAINT],
    [{ ...OTHER_TAINT, timeAdded: '2025-01-01T00:00:00Z' }],
  ),
  ofPool('minutes', 'template.spec.expireAfter', '720h', '43200m'),
  ofPool('default-expiry', 'template.spec.expireAfter', undefined, '720h'),
  ofPool('never-expires', 'template.spec.expireAfter', undefined, 'Never'),
  ofPool('never-and-zero-grace', 'template.spec.terminationGracePeriod', undefined, '0s'),
  ofPool('grace-in-minutes', 'template.spec.terminationGracePeriod', '1h', '60m'),
  ofPool('empty-labels', 'template.metadata.labels', undefined, {}),
  ofPool('empty-annotations', 'template.metadata.annotations', undefined, {}),
  ofPool('empty-metadata', 'template.metadata', undefined, {}),
  ofPool('empty-taints', 'template.spec.taints', undefined, []),
  ofPool('empty-startup-taints', 'template.spec.startupTaints', [], undefined),
  ofClass('disk-order', 'blockDeviceMappings', [DISK, OTHER_DISK], [OTHER_DISK, DISK]),
  ofClass('dns-order', 'kubelet.clusterDNS', ['10.0.0.10', '10.0.0.11'], ['10.0.0.11', '10.0.0.10']),
  ofClass('root-volume-false', 'blockDeviceMappings.0.rootVolume', undefined, false, disk),
  ofClass('encrypted-false', 'blockDeviceMappings.0.ebs.encrypted', undefined, false, disk),
  ofClass('disk-in-tebibytes', 'blockDeviceMappings.0.ebs.volumeSize', '1024Gi', '1Ti', disk),
  ofClass('metadata-defaults', 'metadataOptions', undefined, METADATA_DEFAULTS),
  ofClass('empty-metadata-options', 'metadataOptions', undefined, {}),
  ofClass('empty-tags', 'tags', undefined, {}),
  ofClass('empty-kubelet', 'kubelet', undefined, {}),
  ofClass('empty-disks', 'blockDeviceMappings', undefined, []),
  ofClass('empty-user-data', 'userData', undefined, ''),
  ofClass('monitoring-false', 'detailedMonitoring', undefined, false),
  ofClass('public-address-false', 'associatePublicIPAddress', undefined, false),
  ofClass('trailing-newline', 'userData', '#!/bin/bash\necho a', '#!/bin/bash\necho a\n'),
  ofClass('reserved-in-mebibytes', 'kubelet.kubeReserved', { memory: '1Gi' }, { memory: '1024Mi' }),
  ofClass(
    'soft-grace-in-seconds',
    'kubelet.evictionSoftGracePeriod',
    { 'memory.available': '1m' },
    { 'memory.available': '60s' },
    soft,
  ),
  ofClass('group-by-id', 'placementGroupSelector', { name: 'racks' }, { id: 'pg-03' }),
];
