// An EC2NodeClass's volumes and network interfaces.

import type { BlockDeviceMapping, EC2NodeClassSpec } from '../types.js';
import { choice, flag, int32, int64, list, object, rule, text } from './build.js';
import { codes } from './codes.js';
import { needsOneOf } from './field-rules.js';
import { volumeSize } from './patterns.js';

type Interfaces = NonNullable<EC2NodeClassSpec['networkInterfaces']>;

const rateNeedsSnapshot = rule<NonNullable<BlockDeviceMapping['ebs']>>(
  'rate-needs-snapshot',
  ({ volumeInitializationRate, snapshotID }) =>
    volumeInitializationRate !== undefined &&
    !snapshotID && {
      code: codes.missingField,
      at: ['volumeInitializationRate'],
      part: 'key',
      message: '"volumeInitializationRate" applies only to a volume that is made from a snapshot.',
      fix: 'Set "snapshotID", or remove the rate.',
    },
  { since: 'volumeInitializationRate' },
);

const ebs = object<BlockDeviceMapping['ebs']>(
  'The EBS volume.',
  {
    volumeSize: text('Its size, such as 100Gi.', volumeSize),
    volumeType: choice('Its type.', ['gp3', 'gp2', 'io1', 'io2', 'st1', 'sc1', 'standard']),
    iops: int64('The operations a second to provision.'),
    throughput: int64('The MiB a second to provision, for gp3.'),
    encrypted: flag('Whether it is encrypted.'),
    kmsKeyID: text('The KMS key that encrypts it.'),
    deleteOnTermination: flag('Whether it is deleted with its instance.'),
    snapshotID: text('The snapshot that it is made from.'),
    volumeInitializationRate: int32('The MiB a second at which the snapshot is loaded.', {
      since: 'volumeInitializationRate',
      minimum: 100,
      maximum: 300,
    }),
  },
  { rules: [needsOneOf('size-or-snapshot', 'A volume', ['volumeSize', 'snapshotID']), rateNeedsSnapshot] },
);

const oneRootVolume = rule<BlockDeviceMapping[]>('one-root-volume', (mappings) =>
  mappings
    .flatMap(({ rootVolume }, index) => (rootVolume ? [index] : []))
    .slice(1)
    .map((index) => ({
      code: codes.conflictingFields,
      at: [index, 'rootVolume'],
      message: 'Only one volume can have "rootVolume: true".',
      fix: "Keep it on the volume that holds the pods' storage.",
    })),
);

export const blockDeviceMappings = list(
  "The nodes' volumes, in place of the AMI family's defaults.",
  object<BlockDeviceMapping>('One volume.', {
    deviceName: text('Its device, such as /dev/xvda.'),
    rootVolume: flag("Whether it holds the kubelet's folder, and so the pods' storage."),
    ebs,
  }),
  { maxItems: 50, rules: [oneRootVolume] },
);

const hasPrimary = rule<Interfaces>(
  'primary-interface',
  (all) =>
    all.length > 0 &&
    !all.some(
      (each) => each.networkCardIndex === 0 && each.deviceIndex === 0 && each.interfaceType === 'interface',
    ) && {
      code: codes.missingField,
      part: 'key',
      message: 'The network interfaces lack the primary one.',
      fix: 'Add {networkCardIndex: 0, deviceIndex: 0, interfaceType: interface}.',
    },
);

const distinct = rule<Interfaces>('distinct-interfaces', (all) =>
  all.map(({ networkCardIndex, deviceIndex, interfaceType }, index) => {
    const earlier = all.slice(0, index).filter((other) => other.networkCardIndex === networkCardIndex);
    const place = { code: codes.conflictingFields, at: [index], fix: 'Remove it, or move it to another card.' };
    if (earlier.some((other) => other.deviceIndex === deviceIndex)) {
      return { ...place, message: 'An earlier interface has the same network card and device index.' };
    }
    return (
      interfaceType === 'efa-only' &&
      earlier.some((other) => other.interfaceType === 'efa-only') && {
        ...place,
        message: 'A network card can have only one efa-only interface.',
      }
    );
  }),
);

export const networkInterfaces = list(
  'The network interfaces that a node is launched with.',
  object<Interfaces>(
    'One interface.',
    {
      networkCardIndex: int32('Its network card.', { minimum: 0 }),
      deviceIndex: int32('Its position on that card.', { minimum: 0 }),
      interfaceType: choice('An ordinary interface, or an EFA without an address.', ['interface', 'efa-only']),
    },
    { required: ['networkCardIndex', 'deviceIndex', 'interfaceType'] },
  ),
  { since: 'networkInterfaces', maxItems: 150, rules: [hasPrimary, distinct] },
);
