// Every field of a pool and a class but the requirements and selectors, with values that it can take.

import type { Json } from '../../../e2e/rig/kube-client.js';
import { NO_DISRUPTION, type Fields } from '../objects.js';
import { edited, slug } from './edits.js';

export interface Field {
  kind: 'pool' | 'class';
  path: string;
  /** A field's own scenario goes from the first to the second. */
  values: Json[];
  /** What else must be set for the field to be valid. */
  needs?: Fields;
  since?: number;
}

const field =
  (kind: Field['kind']) =>
  (path: string, values: Json[], more: Partial<Field> = {}): Field => ({ kind, path, values, ...more });
const ofPool = field('pool');
const ofClass = field('class');

export const TAINT = { key: 'dedicated', value: 'web', effect: 'NoSchedule' };
export const OTHER_TAINT = { key: 'team', effect: 'NoExecute' };
export const DISK = { deviceName: '/dev/xvda', ebs: { volumeSize: '40Gi', volumeType: 'gp3' } };
export const OTHER_DISK = { deviceName: '/dev/xvdb', ebs: { volumeSize: '10Gi' } };
const STARTUP_TAINT = { key: 'example.com/starting', effect: 'NoSchedule' };
const PRIMARY = { networkCardIndex: 0, deviceIndex: 0, interfaceType: 'interface' };
const disk = { needs: { blockDeviceMappings: [DISK] } };
const ebs = (name: string, values: Json[]) => ofClass(`blockDeviceMappings.0.ebs.${name}`, values, disk);
const soft = {
  needs: {
    'kubelet.evictionSoft': { 'memory.available': '5%' },
    'kubelet.evictionSoftGracePeriod': { 'memory.available': '1m' },
  },
};

export const FIELDS: Field[] = [
  ofPool('template.metadata.labels', [{ team: 'a' }, { team: 'b' }, {}, undefined, { team: 'a', tier: 'web' }]),
  ofPool('template.metadata.annotations', [undefined, { note: 'a' }, { note: 'b' }, {}]),
  ofPool('template.spec.taints', [
    undefined,
    [TAINT],
    [],
    [TAINT, OTHER_TAINT],
    [OTHER_TAINT, TAINT],
    [{ ...TAINT, value: 'db' }],
  ]),
  ofPool('template.spec.startupTaints', [[STARTUP_TAINT], undefined, [], [{ ...STARTUP_TAINT, value: '' }]]),
  ofPool('template.spec.expireAfter', ['720h', '168h', undefined, '43200m', 'Never', '167h60m']),
  ofPool('template.spec.terminationGracePeriod', [undefined, '1h', '60m', '48h', '0s']),
  ofPool('disruption.consolidationPolicy', [undefined, 'WhenEmpty', 'WhenEmptyOrUnderutilized']),
  ofPool('disruption.consolidateAfter', ['Never', '1h', '30m']),
  ofPool('disruption.budgets', [
    [NO_DISRUPTION],
    [NO_DISRUPTION, { nodes: '5', reasons: ['Drifted'], schedule: '0 9 * * *', duration: '1h' }],
    [{ nodes: '0%' }],
  ]),
  ofPool('limits', [{ cpu: '100' }, { cpu: '200', memory: '1000Gi' }, undefined]),
  ofPool('weight', [undefined, 10, 50]),

  ofClass('userData', ['#!/bin/bash\necho a', '#!/bin/bash\necho b', '#!/bin/bash\necho a\n', '', undefined]),
  ofClass('instanceProfile', ['nodes', 'other-nodes']),
  ofClass('tags', [{ team: 'a' }, { team: 'a', cost: '1' }, {}, undefined, { team: '' }]),
  ofClass('amiFamily', [undefined, 'AL2023', 'Custom']),
  ofClass('associatePublicIPAddress', [undefined, true, false]),
  ofClass('detailedMonitoring', [undefined, true, false]),
  ofClass('context', [undefined, 'one', 'two', '']),
  ofClass('instanceStorePolicy', [undefined, 'RAID0']),
  ofClass('ipPrefixCount', [undefined, 1, 2]),
  ofClass('networkInterfaces', [undefined, [PRIMARY]]),
  ofClass('placementGroupSelector', [undefined, { name: 'racks' }, { id: 'pg-03' }]),
  ofClass('cpuOptions.nestedVirtualization', [undefined, 'disabled'], { since: 14 }),
  ofClass('connectionTracking.tcpEstablishedTimeout', [undefined, 300, 600], { since: 14 }),
  ofClass('connectionTracking.udpStreamTimeout', [60, 120, undefined], { since: 14 }),
  ofClass('connectionTracking.udpTimeout', [30, undefined, 60], { since: 14 }),
  ofClass('metadataOptions.httpEndpoint', [undefined, 'disabled', 'enabled']),
  ofClass('metadataOptions.httpProtocolIPv6', [undefined, 'enabled', 'disabled']),
  ofClass('metadataOptions.httpPutResponseHopLimit', [undefined, 2, 1]),
  ofClass('metadataOptions.httpTokens', [undefined, 'optional', 'required']),
  ofClass('blockDeviceMappings.0.deviceName', ['/dev/xvda', '/dev/xvdc'], disk),
  ofClass('blockDeviceMappings.0.rootVolume', [undefined, true, false], disk),
  ebs('volumeSize', ['40Gi', '80Gi', '1Ti', '40G']),
  ebs('volumeType', ['gp3', 'gp2', undefined]),
  ebs('deleteOnTermination', [undefined, true, false]),
  ebs('encrypted', [undefined, true, false]),
  ebs('iops', [undefined, 3000, 4000]),
  ebs('throughput', [125, 250, undefined]),
  ebs('kmsKeyID', [undefined, 'alias/disks']),
  ebs('snapshotID', [undefined, 'snap-01', 'snap-02']),
  ofClass('blockDeviceMappings.0.ebs.volumeInitializationRate', [undefined, 100, 200], {
    needs: { ...disk.needs, 'blockDeviceMappings.0.ebs.snapshotID': 'snap-01' },
  }),
  ofClass('kubelet.clusterDNS', [['10.0.0.10'], ['10.0.0.10', '10.0.0.11'], ['10.0.0.11', '10.0.0.10'], [], undefined]),
  ofClass('kubelet.cpuCFSQuota', [undefined, false, true]),
  ofClass('kubelet.maxPods', [20, 25, undefined]),
  ofClass('kubelet.podsPerCore', [undefined, 8, 0]),
  ofClass('kubelet.evictionHard', [{ 'memory.available': '5%' }, { 'memory.available': '10%' }, {}, undefined]),
  ofClass('kubelet.evictionSoft', [{ 'memory.available': '5%' }, { 'memory.available': '500Mi' }], soft),
  ofClass(
    'kubelet.evictionSoftGracePeriod',
    [{ 'memory.available': '1m' }, { 'memory.available': '2m' }, { 'memory.available': '60s' }],
    soft,
  ),
  ofClass('kubelet.evictionMaxPodGracePeriod', [undefined, 60, 0]),
  ofClass('kubelet.imageGCHighThresholdPercent', [undefined, 90, 95]),
  ofClass('kubelet.imageGCLowThresholdPercent', [50, 60, undefined]),
  ofClass('kubelet.kubeReserved', [{ memory: '1Gi' }, { memory: '2Gi' }, { memory: '1024Mi' }, undefined]),
  ofClass('kubelet.systemReserved', [undefined, { cpu: '100m' }, { cpu: '0.1' }, {}]),
];

export const fieldScenarios = FIELDS.map(({ kind, path, values: [was, is], needs, since }) => ({
  ...edited(
    `${kind}-${slug(path.split('.').at(-1)!)}`,
    { [kind]: { ...needs, [path]: was } },
    { [kind]: { [path]: is } },
  ),
  since,
}));
