import type { EC2NodeClassSpec, StringMap } from '../types.js';
import { amiFamily, familyRules } from './ami-alias.js';
import { anyText, choice, flag, int32, int64, mapOf, notEmpty, object, rule, text } from './build.js';
import { codes } from './codes.js';
import { blockDeviceMappings, networkInterfaces } from './devices.js';
import { needsOneOf, notBoth } from './field-rules.js';
import { kubelet } from './kubelet.js';
import { resourceId } from './patterns.js';
import * as selectors from './selector-terms.js';

const SWITCH = ['enabled', 'disabled'];
const OWN_TAGS = [
  'eks:eks-cluster-name',
  'karpenter.sh/nodepool',
  'karpenter.sh/nodeclaim',
  'karpenter.k8s.aws/ec2nodeclass',
];

const ownTags = rule<StringMap>('own-tags', (tags) =>
  Object.keys(tags).map((key) => {
    const place = { at: [key], part: 'key', fix: 'Remove it.' } as const;
    if (key === '') return { ...place, message: "A tag's key cannot be empty." };
    return (
      (OWN_TAGS.includes(key) || key.startsWith('kubernetes.io/cluster')) && {
        ...place,
        code: codes.reservedKey,
        message: `The tag "${key}" is reserved for those that Karpenter sets itself.`,
      }
    );
  }),
);

const metadataOptions = object<EC2NodeClassSpec['metadataOptions']>(
  'How the instance metadata service can be reached.',
  {
    httpEndpoint: choice('Whether it answers at all.', SWITCH, { default: 'enabled' }),
    httpProtocolIPv6: choice('Whether it answers over IPv6.', SWITCH, { default: 'disabled' }),
    httpPutResponseHopLimit: int64("1 keeps it from pods outside the host's network.", {
      default: 1,
      minimum: 1,
      maximum: 64,
    }),
    httpTokens: choice('"required" allows only IMDSv2.', ['required', 'optional'], { default: 'required' }),
  },
  {
    default: {
      httpEndpoint: 'enabled',
      httpProtocolIPv6: 'disabled',
      httpPutResponseHopLimit: 1,
      httpTokens: 'required',
    },
  },
);

const TIMEOUTS = {
  tcpEstablishedTimeout: int32('For an established TCP connection.', { minimum: 60, maximum: 432_000 }),
  udpStreamTimeout: int32('For a UDP flow with more than one exchange.', { minimum: 60, maximum: 180 }),
  udpTimeout: int32('For any other UDP flow.', { minimum: 30, maximum: 60 }),
};

const connectionTracking = object<EC2NodeClassSpec['connectionTracking']>(
  'The seconds for which an idle connection stays tracked.',
  TIMEOUTS,
  {
    since: 'connectionTracking',
    rules: [needsOneOf('some-timeout', '"connectionTracking"', Object.keys(TIMEOUTS))],
  },
);

const placementGroupSelector = object<EC2NodeClassSpec['placementGroupSelector']>(
  'The placement group that nodes are launched in.',
  { name: text("The group's name.", { minLength: 1 }), id: text("The group's ID.", resourceId('pg', 'whole')) },
  {
    since: 'placementGroups',
    rules: [
      needsOneOf('name-or-id', '"placementGroupSelector"', ['name', 'id']),
      notBoth('not-name-and-id', 'name', 'id'),
    ],
  },
);

export const nodeClassSpec = object<EC2NodeClassSpec>(
  'How the EC2 instances of a pool are set up.',
  {
    amiFamily,
    amiSelectorTerms: selectors.amiSelectorTerms,
    subnetSelectorTerms: selectors.subnetSelectorTerms,
    securityGroupSelectorTerms: selectors.securityGroupSelectorTerms,
    capacityReservationSelectorTerms: selectors.capacityReservationSelectorTerms,
    placementGroupSelector,
    role: text("The name of the nodes' IAM role. Karpenter makes an instance profile for it.", { rules: [notEmpty] }),
    instanceProfile: text('The name of an existing instance profile, in place of "role".', { rules: [notEmpty] }),
    associatePublicIPAddress: flag("Whether nodes get a public address. The default is the subnet's setting."),
    blockDeviceMappings,
    connectionTracking,
    context: text('A value that AWS reserves, passed on to EC2 Fleet.'),
    cpuOptions: object<EC2NodeClassSpec['cpuOptions']>(
      "The processor's settings.",
      { nestedVirtualization: choice('Whether a node can run virtual machines.', SWITCH) },
      { since: 'cpuOptions' },
    ),
    detailedMonitoring: flag('Whether CloudWatch gets instance metrics every minute.'),
    enclaveOptions: object<EC2NodeClassSpec['enclaveOptions']>(
      'The settings of Nitro Enclaves.',
      { enabled: flag('Whether a node can run enclaves. Only the types that support them are then launched.') },
      { since: 'enclaveOptions', required: ['enabled'] },
    ),
    instanceStorePolicy: choice("RAID0 joins an instance's local disks into the pods' storage.", ['RAID0']),
    ipPrefixCount: int32('How many address prefixes the primary interface starts with.', {
      since: 'ipPrefixCount',
      minimum: 0,
    }),
    kubelet,
    metadataOptions,
    networkInterfaces,
    tags: mapOf('Tags for the instances, volumes and launch templates.', anyText, { rules: [ownTags] }),
    userData: text("Merged with Karpenter's own user data, in the AMI family's format."),
  },
  {
    hints: {
      placementStrategy:
        'Only karpctl reads it: in a document under "resources" in a config, or in values beside "spec", not inside it.',
    },
    required: ['amiSelectorTerms', 'subnetSelectorTerms', 'securityGroupSelectorTerms'],
    rules: [
      needsOneOf(
        'role-or-profile',
        'An EC2NodeClass',
        ['role', 'instanceProfile'],
        'Set "role" to the name of the nodes\' IAM role.',
      ),
      notBoth('not-role-and-profile', 'role', 'instanceProfile'),
      ...familyRules,
    ],
  },
);
