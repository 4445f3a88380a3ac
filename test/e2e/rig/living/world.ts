// What the living cluster's AWS account holds. Every id is fixed, so that a scenario can name it.

export const CLUSTER_NAME = 'demo';
export const VPC = 'vpc-0000000000000001';
export const DISCOVERY = { 'karpenter.sh/discovery': CLUSTER_NAME };

export const ZONE_IDS: Record<string, string> = {
  'eu-west-1a': 'euw1-az3',
  'eu-west-1b': 'euw1-az1',
  'eu-west-1c': 'euw1-az2',
};

export const SUBNETS = [
  { id: 'subnet-0a1', zone: 'eu-west-1a', tags: { ...DISCOVERY, tier: 'private', zone: 'a' } },
  { id: 'subnet-0b1', zone: 'eu-west-1b', tags: { ...DISCOVERY, tier: 'private', zone: 'b' } },
  { id: 'subnet-0c1', zone: 'eu-west-1c', tags: { ...DISCOVERY, tier: 'private', zone: 'c' } },
  { id: 'subnet-0a2', zone: 'eu-west-1a', tags: { tier: 'spare', zone: 'a' } },
  { id: 'subnet-0b2', zone: 'eu-west-1b', tags: { tier: 'spare', zone: 'b' } },
];

export const SECURITY_GROUPS = [
  { id: 'sg-01', name: 'nodes', tags: { ...DISCOVERY, use: 'nodes' } },
  { id: 'sg-02', name: 'databases', tags: { use: 'databases' } },
  { id: 'sg-03', name: 'monitoring', tags: { use: 'monitoring' } },
];

export const RESERVATIONS = [
  { id: 'cr-0a', type: 'm5.large', zone: 'eu-west-1a', match: 'targeted', size: 500, tags: { team: 'web', lot: 'a' } },
  { id: 'cr-0b', type: 'c5.xlarge', zone: 'eu-west-1b', match: 'open', size: 500, tags: { team: 'web', lot: 'b' } },
  { id: 'cr-0c', type: 'r5.large', zone: 'eu-west-1c', match: 'targeted', size: 1, tags: { team: 'data' } },
];

export const PLACEMENT_GROUPS = [
  { id: 'pg-01', name: 'close', strategy: 'cluster' },
  { id: 'pg-02', name: 'apart', strategy: 'spread', spreadLevel: 'rack' },
  { id: 'pg-03', name: 'racks', strategy: 'partition', partitionCount: 3 },
];

export interface Image {
  id: string;
  name: string;
  arch: string;
  created: string;
  deprecated?: string;
  owner?: string;
  tags?: Record<string, string>;
}

/** The account's own images. */
export const OWN_IMAGES: Image[] = [
  { id: 'ami-0a1', name: 'team-1-amd64', arch: 'x86_64', created: '2025-01-01', tags: { team: 'web', release: '1' } },
  { id: 'ami-0b1', name: 'team-1-arm64', arch: 'arm64', created: '2025-01-01', tags: { team: 'web', release: '1' } },
  { id: 'ami-0a2', name: 'team-2-amd64', arch: 'x86_64', created: '2025-02-01', tags: { team: 'web', release: '2' } },
  { id: 'ami-0b2', name: 'team-2-arm64', arch: 'arm64', created: '2025-02-01', tags: { team: 'web', release: '2' } },
  { id: 'ami-0a3', name: 'team-3-amd64', arch: 'x86_64', created: '2025-03-01', deprecated: '2025-04-01' },
];
export const OWN_PARAMETERS: Record<string, string> = { '/team/image/1': 'ami-0a1', '/team/image/2': 'ami-0a2' };

/** The releases that an alias can name, oldest first. The last is also `latest`. */
export const RELEASES = {
  eks: ['v20250915', 'v20251007', 'v20251103'],
  bottlerocket: ['1.47.0', '1.48.0', '1.49.0'],
};

/** Roles for nodes, each with an instance profile of its name. */
export const ROLES = ['nodes', 'other-nodes'];

/** For the controller's `settings.interruptionQueue`. */
export const QUEUE = 'interruptions';

/** Few enough to be cheap, with both architectures, local disks, GPUs, Neuron, Xen and bare metal among them. */
export const FEW_TYPES =
  `t3.small t3.xlarge t4g.medium m4.xlarge m5.large m5.xlarge m5.2xlarge m5d.large m5.metal m6i.large
  m6a.xlarge m6g.large m7g.xlarge c5.large c5.xlarge c5n.18xlarge c6g.xlarge c6i.2xlarge c7i.large r5.large r5.2xlarge
  r6g.large i3.large g4dn.xlarge g5g.xlarge inf1.xlarge inf2.xlarge`.split(/\s+/);
