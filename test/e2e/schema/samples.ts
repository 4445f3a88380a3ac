// What the generator of manifests draws from. Nothing here says whether a value is valid: the API server does.

const words = (text: string) => text.split(' ');

const QUANTITIES = words('1 100m 1.5 64Gi 1e3 1E-2 .5 5. +1 -1 0 1Ki 1K 1gi 1e1.5 10% 100% 100.00% 101% 5.123%');
const DURATIONS = words('0s 30m 720h 1h30m 1h30m0s 90s 1d 1h30 1.5h Never never NotNever -1h 0 10m0s 30m1h');
const TIMES = [
  ...words('2025-01-31T09:00:00Z 2024-02-29T23:59:59.5+02:00 2025-02-29T00:00:00Z 2025-01-31t09:00:00z 2025-01-31'),
  ...words('2025-01-31T24:00:00Z 2025-01-31T09:00:60Z 2025-01-31T09:00:00,5Z 2025-01-31T09:00:00+99:99'),
  ...words('2025-01-31T9:00:00Z 2025-01-31T09:00:00+24:60 2025-01-31T09:00:00 0000-01-01T00:00:00Z'),
];
export const KEYS = [
  ...words('team example.com/team a/b/c /a a/ Example.com/a a_b.c-d -a node.kubernetes.io/x x.node.kubernetes.io/x'),
  ...words('node-role.kubernetes.io/x node-restriction.kubernetes.io/x kops.k8s.io/x x.k8s.io/x notkarpenter.sh/x'),
  ...words('karpenter.sh/x karpenter.k8s.aws/x topology.k8s.aws/zone-id kubernetes.io/cluster/x constructor __proto__'),
  '',
  'a'.repeat(63),
  'a'.repeat(64),
  `${'a'.repeat(253)}/${'b'.repeat(62)}`,
  `${'a'.repeat(254)}/${'b'.repeat(62)}`,
];
const NAMES = [
  ...words('web a.b a..b Web web- a_b a_- a.- -a 1'),
  'a'.repeat(253),
  'a'.repeat(254),
  `${'a'.repeat(57)}.b`,
];

/** Texts by the name of their field. The first of each is an ordinary one. */
export const TEXTS: [RegExp, string[]][] = [
  [/^(expireAfter|consolidateAfter|terminationGracePeriod|evictionSoftGracePeriod)$/, DURATIONS],
  [/^duration$/, ['8h', ...DURATIONS]],
  [/^(limits|capacity|requests|resources|allocatable|.*Reserved|eviction.*)$/, QUANTITIES],
  [/(^time|Time$|Timestamp$)/, TIMES],
  [/^(key|value|finalizers|labels)$/, KEYS],
  [/^finalizers$/, words('orphan foregroundDeletion')],
  [/^(name|generateName|namespace)$/, NAMES],
  [/^values$/, words('4 amd64 0 -0 +4 -1 007 1.5 0x10 1_0 9223372036854775807 9223372036854775808')],
  [/^nodes$/, words('10% 0 5 100% 101% 1.5% 007 -1 %')],
  [/^schedule$/, ['0 9 * * mon-fri', '@daily', '@dailyish', '@every 1h', '* * * *', '* * * * * *', '*\t*\n*\r*\f*']],
  [/^schedule$/, ['* * * * *\n', '*\u00a0* * * *', '*\v* * * *', '* * * * \r', '* * * * \u2028', '         ']],
  [/^alias$/, words('al2023@latest al2@v20240807 bottlerocket@1.2.3 windows2019@latest windows2022@v1 AL2@latest')],
  [/^alias$/, [...words('windows2025@latest windows2022@latest@x ubuntu@latest al2023 al2023@ @latest'), 'al2@\r']],
  [/^alias$/, [`al2@${'😀'.repeat(26)}`, `al2@${'😀'.repeat(27)}`, 'al2@a\n']],
  [/^ownerID$/, words('111122223333 11112222333')],
  [/^volumeSize$/, words('100Gi 0Gi 59000Gi 59001Gi 64000G 64001G 18Ti 17Ti 58Ti Ti 64T 65T 1.5Gi 100Mi 100')],
  [/^(price|priceAdjustment)$/, words('0.25 +10% -10% -100% -101% +0.5 -.5 5 1. +200% -99.9%')],
  [/^(group|apiVersion)$/, words('karpenter.k8s.aws karpenter.k8s.aws/v1 v1 /v1 apps/ a/b/c /')],
  [/^kind$/, words('EC2NodeClass Event')],
];

export const CHARACTERS = [...'aZ09-_./@%:+ \n\tésmh', '😀'];
export const ODD_VALUES = [
  null,
  true,
  false,
  0,
  1,
  -1,
  1.5,
  2 ** 31,
  2 ** 53,
  1e19,
  '',
  'x',
  '1',
  [],
  [null],
  ['x'],
  [{}],
  {},
  { x: 1 },
];

const text = { type: 'string' };
const fields = (names: string) => Object.fromEntries(words(names).map((name) => [name, text]));
const listOf = (items: object) => ({ type: 'array', items });

/** CRDs leave `metadata` undescribed. */
export const METADATA = {
  type: 'object',
  properties: {
    ...fields('name generateName namespace uid selfLink resourceVersion creationTimestamp deletionTimestamp'),
    generation: { type: 'integer' },
    deletionGracePeriodSeconds: { type: 'integer' },
    labels: { type: 'object', additionalProperties: { type: 'string', maxLength: 63 } },
    annotations: { type: 'object', additionalProperties: { type: 'string', maxLength: 256 * 1024 - 'team'.length } },
    finalizers: listOf(text),
    managedFields: listOf({
      type: 'object',
      properties: {
        ...fields('manager operation apiVersion time fieldsType subresource'),
        fieldsV1: { type: 'object' },
      },
    }),
    ownerReferences: listOf({
      type: 'object',
      required: words('apiVersion kind name uid'),
      properties: {
        ...fields('apiVersion kind name uid'),
        controller: { type: 'boolean' },
        blockOwnerDeletion: { type: 'boolean' },
      },
    }),
  },
};

const node = {
  nodeClassRef: { group: 'karpenter.k8s.aws', kind: 'EC2NodeClass', name: 'default' },
  requirements: [{ key: 'kubernetes.io/arch', operator: 'In', values: ['amd64'] }],
};
const network = {
  subnetSelectorTerms: [{ tags: { team: 'web' } }],
  securityGroupSelectorTerms: [{ id: 'sg-0123' }],
};

/** The specs that edits start from. */
export const SPECS: Record<string, object[]> = {
  NodePool: [
    { template: { spec: node } },
    { template: { spec: node }, replicas: 2 },
    {
      template: {
        metadata: { labels: { team: 'web' } },
        spec: {
          ...node,
          requirements: [
            { key: 'karpenter.k8s.aws/instance-generation', operator: 'Gt', values: ['4'] },
            { key: 'team', operator: 'In', values: ['1', '2'], minValues: 2 },
          ],
          taints: [{ key: 'team', value: 'web', effect: 'NoSchedule' }],
        },
      },
      disruption: {
        consolidateAfter: '1m',
        budgets: [{ nodes: '0', schedule: '@daily', duration: '8h', reasons: ['Empty'] }],
      },
      limits: { cpu: 100 },
    },
  ],
  EC2NodeClass: [
    { ...network, role: 'node', amiSelectorTerms: [{ alias: 'al2023@latest' }] },
    { ...network, role: 'node', amiFamily: 'Bottlerocket', amiSelectorTerms: [{ alias: 'bottlerocket@latest' }] },
    {
      ...network,
      instanceProfile: 'node',
      amiFamily: 'AL2',
      amiSelectorTerms: [{ id: 'ami-0123' }, { name: 'image-*', owner: 'self' }],
      blockDeviceMappings: [{ deviceName: '/dev/xvda', rootVolume: true, ebs: { volumeSize: '20Gi' } }],
      kubelet: {
        evictionSoft: { 'memory.available': '5%' },
        evictionSoftGracePeriod: { 'memory.available': '1m' },
        imageGCHighThresholdPercent: 1,
        imageGCLowThresholdPercent: 0,
      },
    },
  ],
  NodeClaim: [node],
  NodeOverlay: [{ requirements: node.requirements, priceAdjustment: '-10%' }],
  CapacityBuffer: [
    { podTemplateRef: { name: 'web' }, replicas: 1 },
    { scalableRef: { kind: 'Deployment', name: 'web' } },
  ],
};
