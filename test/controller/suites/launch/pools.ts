// Pools with a mistake, each followed by its near miss.

import { requirement } from '../objects.js';
import { requiring, WINDOWS, type LaunchCase } from './case.js';

const TYPE = 'node.kubernetes.io/instance-type';
const FAMILY = 'karpenter.k8s.aws/instance-family';
const ZONE = 'topology.kubernetes.io/zone';
const CAPACITY = 'karpenter.sh/capacity-type';
const CPU = 'karpenter.k8s.aws/instance-cpu';
const taint = (effect: string) => [{ key: 'team', effect }];
const types = (...names: string[]) => requirement(TYPE, 'In', ...names);
const arch = (name: string) => requirement('kubernetes.io/arch', 'In', name);
const os = (name: string) => requirement('kubernetes.io/os', 'In', name);

export const POOLS: Record<string, LaunchCase> = {
  'class-missing': { pool: { 'template.spec.nodeClassRef.name': 'elsewhere' } },
  'class-present': {},
  'value-wildcard': requiring(requirement(FAMILY, 'In', 'm5', 'c*')),
  'value-plain': requiring(requirement(FAMILY, 'In', 'm5', 'c5')),
  'label-malformed': { pool: { 'template.metadata.labels': { 'team name': 'web' } } },
  'label-wellformed': { pool: { 'template.metadata.labels': { team_name: 'web' } } },
  'taint-twice': {
    pool: { 'template.spec.taints': taint('NoSchedule'), 'template.spec.startupTaints': taint('NoSchedule') },
  },
  'taint-two-effects': { pool: { 'template.spec.taints': [...taint('NoSchedule'), ...taint('NoExecute')] } },
  'arch-contradicts': requiring(types('m5.large'), arch('arm64')),
  'arch-agrees': requiring(types('m6g.large'), arch('arm64')),
  'windows-on-arm': { ...requiring(os('windows'), arch('arm64')), nodeClass: WINDOWS },
  'windows-on-amd': { ...requiring(os('windows'), arch('amd64')), nodeClass: WINDOWS },
  'linux-of-windows': { nodeClass: WINDOWS },
  'capacity-misspelt': requiring(requirement(CAPACITY, 'In', 'ondemand')),
  'capacity-partly-misspelt': requiring(requirement(CAPACITY, 'In', 'ondemand', 'spot')),
  'reserved-without-terms': requiring(requirement(CAPACITY, 'In', 'reserved')),
  'reserved-with-terms': {
    ...requiring(requirement(CAPACITY, 'In', 'reserved')),
    nodeClass: { capacityReservationSelectorTerms: [{ id: 'cr-0a' }] },
  },
  'families-too-few': requiring(types('m5.large', 'm5.xlarge', 'c5.large'), {
    ...requirement(FAMILY, 'Exists'),
    minValues: 3,
  }),
  'families-enough': requiring(types('m5.large', 'm5.xlarge', 'c5.large'), {
    ...requirement(FAMILY, 'Exists'),
    minValues: 2,
  }),
  'zones-too-few': requiring({ ...requirement(ZONE, 'Exists'), minValues: 4 }),
  'zones-enough': requiring({ ...requirement(ZONE, 'Exists'), minValues: 3 }),
  'zone-foreign': requiring(requirement(ZONE, 'In', 'us-east-1a')),
  'zone-partly-foreign': requiring(requirement(ZONE, 'In', 'us-east-1a', 'eu-west-1a')),
  'zones-all-excluded': requiring(requirement(ZONE, 'NotIn', 'eu-west-1a', 'eu-west-1b', 'eu-west-1c')),
  'zones-two-excluded': requiring(requirement(ZONE, 'NotIn', 'eu-west-1a', 'eu-west-1b')),
  'region-foreign': requiring(requirement('topology.kubernetes.io/region', 'In', 'us-east-1')),
  'region-own': requiring(requirement('topology.kubernetes.io/region', 'In', 'eu-west-1')),
  'zone-id-foreign': requiring(requirement('topology.k8s.aws/zone-id', 'In', 'use1-az1')),
  'zone-id-own': requiring(requirement('topology.k8s.aws/zone-id', 'In', 'euw1-az1')),
  'tenancy-misspelt': requiring(requirement('karpenter.k8s.aws/instance-tenancy', 'In', 'shared')),
  'tenancy-dedicated': requiring(requirement('karpenter.k8s.aws/instance-tenancy', 'In', 'dedicated')),
  'windows-of-linux': requiring(os('windows')),
  'arch-by-label': {
    pool: { ...requiring(types('m5.large')).pool, 'template.metadata.labels': { 'kubernetes.io/arch': 'arm64' } },
  },
  'own-label-contradicts': {
    pool: { ...requiring(requirement('team', 'In', 'a')).pool, 'template.metadata.labels': { team: 'b' } },
  },
  'own-label-too-few': requiring({ ...requirement('team', 'In', 'a', 'b'), minValues: 2 }),
  'capacities-too-few': requiring({ ...requirement(CAPACITY, 'Exists'), minValues: 3 }),
  'capacities-enough': requiring({ ...requirement(CAPACITY, 'Exists'), minValues: 2 }),
  'capacities-excluded': requiring(requirement(CAPACITY, 'NotIn', 'spot', 'on-demand')),
  'zone-ids-too-few': requiring({ ...requirement('topology.k8s.aws/zone-id', 'Exists'), minValues: 4 }),
  'zone-ids-enough': requiring({ ...requirement('topology.k8s.aws/zone-id', 'Exists'), minValues: 2 }),
  'region-excluded': requiring(requirement('topology.kubernetes.io/region', 'NotIn', 'eu-west-1')),
  'reservation-unselected': requiring(requirement('karpenter.k8s.aws/capacity-reservation-id', 'In', 'cr-0a')),
  'partition-without-group': requiring(requirement('karpenter.k8s.aws/placement-group-partition', 'In', '1')),
  'bounds-cross': requiring(requirement(CPU, 'Gt', '4'), requirement(CPU, 'Lt', '5')),
  'bounds-meet': requiring(requirement(CPU, 'Gt', '3'), requirement(CPU, 'Lt', '5')),
};
