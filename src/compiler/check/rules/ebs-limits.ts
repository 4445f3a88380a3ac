// What EC2's API reference allows of a volume. Karpenter's CRD checks none of it, and passes each figure on.

import type { Code, Severity } from '../../../base/diagnostics/diagnostic.js';
import { count } from '../../../base/diagnostics/wording.js';
import type { BlockDeviceMapping } from '../../../karpenter/types.js';
import { diskFamily } from '../images.js';
import type { Rule } from '../rule.js';
import { deviceOf, gibibytesOf, rootDevice } from '../volumes.js';

export const codes = {
  invalidVolume: {
    name: 'invalid-volume',
    severity: 'error',
    summary:
      "EC2 refuses a volume's device, size, IOPS, throughput or key. It is a warning for a limit that AWS may raise.",
  },
} as const satisfies Record<string, Code>;

interface Fault {
  /** From the mapping. */
  readonly at: readonly string[];
  readonly message: string;
  readonly fix: string;
  readonly severity?: Severity;
}

interface VolumeLimits {
  readonly gibibytes: readonly [least: number, most: number];
  /** Absent where the type takes no `iops`. `included` comes with any size, and without it the field is required. */
  readonly iops?: { readonly most: number; readonly perGibibyte: number; readonly included?: number };
}

const LIMITS: Readonly<Record<string, VolumeLimits>> = {
  gp2: { gibibytes: [1, 16_384] },
  gp3: { gibibytes: [1, 65_536], iops: { most: 80_000, perGibibyte: 500, included: 3000 } },
  io1: { gibibytes: [4, 16_384], iops: { most: 64_000, perGibibyte: 50 } },
  io2: { gibibytes: [4, 65_536], iops: { most: 256_000, perGibibyte: 1000 } },
  st1: { gibibytes: [125, 16_384] },
  sc1: { gibibytes: [125, 16_384] },
  standard: { gibibytes: [1, 1024] },
};
const THROUGHPUT = { least: 125, most: 2000, iopsEach: 4 } as const;

function fault(field: string, reason: string, fix: string, severity?: Severity): Fault {
  return { at: ['ebs', field], message: `EC2 refuses this volume: ${reason}.`, fix, ...(severity && { severity }) };
}

function iopsFault(type: string, { iops: limits }: VolumeLimits, iops = 0, size = Infinity): Fault | undefined {
  if (!limits) return iops ? fault('iops', `${type} takes no iops`, 'Remove iops, or use gp3.', 'warning') : undefined;
  if (!iops) return limits.included ? undefined : fault('volumeType', `${type} needs iops`, 'Set iops, or use gp3.');
  const most = Math.min(limits.most, Math.max(limits.included ?? 0, size * limits.perGibibyte));
  if (iops <= most) return undefined;
  const [of, fix] = most < limits.most ? [` of ${size}Gi`, 'Lower iops, or raise volumeSize.'] : ['', 'Lower iops.'];
  return fault('iops', `${type}${of} takes at most ${count(most, 'IOPS', 'IOPS')}`, fix, 'warning');
}

function throughputFault(type: string, throughput = 0, iops = 0): Fault | undefined {
  if (!throughput) return undefined;
  if (type !== 'gp3') return fault('throughput', 'only gp3 takes a throughput', 'Remove throughput, or use gp3.');
  const { least, most, iopsEach } = THROUGHPUT;
  if (throughput < least || throughput > most) {
    return fault('throughput', `gp3 takes ${least} to ${most} MiB/s`, 'Set a throughput in that range.', 'warning');
  }
  const needed = throughput * iopsEach;
  return needed > Math.max(iops, LIMITS.gp3?.iops?.included ?? 0)
    ? fault('throughput', `${throughput} MiB/s need ${needed} IOPS`, 'Raise iops, or lower throughput.', 'warning')
    : undefined;
}

function typeFaults(mapping: BlockDeviceMapping, isRoot: boolean): (Fault | undefined)[] {
  const { volumeType: type, iops, throughput } = mapping.ebs ?? {};
  const limits = type === undefined ? undefined : LIMITS[type];
  if (type === undefined || !limits) return [];
  const size = gibibytesOf(mapping);
  const [least, most] = limits.gibibytes;
  const isOutside = size !== undefined && (size < least || size > most);
  return [
    isOutside
      ? fault('volumeSize', `${type} has ${least} to ${most} GiB`, 'Change volumeSize, or use gp3.', 'warning')
      : iopsFault(type, limits, iops, size),
    throughputFault(type, throughput, iops),
    isRoot && ['st1', 'sc1'].includes(type) ? fault('volumeType', `no node boots from ${type}`, 'Use gp3.') : undefined,
  ];
}

function faultsOf(mapping: BlockDeviceMapping, isRepeated: boolean, isRoot: boolean): (Fault | undefined)[] {
  const { deviceName, ebs } = mapping;
  if (!ebs) {
    const message = 'This volume has no "ebs", which Karpenter reads without a check, so it launches no node.';
    return [{ at: [], message, fix: 'Add ebs with a volumeSize, or remove the entry.' }];
  }
  const refused = (at: string[], reason: string, fix: string): Fault => ({ ...fault('', reason, fix, 'warning'), at });
  return [
    deviceName ? undefined : refused([], 'it has no deviceName', 'Set deviceName, such as /dev/xvda.'),
    isRepeated ? refused(['deviceName'], `an earlier one is on ${deviceName}`, 'Give each its own device.') : undefined,
    ebs.kmsKeyID && !ebs.encrypted
      ? fault('kmsKeyID', 'a kmsKeyID needs "encrypted: true"', 'Set encrypted to true.', 'warning')
      : undefined,
    ...typeFaults(mapping, isRoot),
  ];
}

export const ebsLimits: Rule = {
  codes,
  renderedClass(nodeClass, _context, report) {
    const { spec } = nodeClass.value;
    const mappings = spec.blockDeviceMappings ?? [];
    const devices = mappings.map(deviceOf);
    const root = rootDevice(diskFamily(spec).family);
    mappings.forEach((mapping, index) => {
      const device = devices[index];
      const isRepeated = device !== undefined && devices.indexOf(device) < index;
      for (const found of faultsOf(mapping, isRepeated, device !== undefined && device === root)) {
        if (!found) continue;
        const { at, ...problem } = found;
        report(codes.invalidVolume, { ...nodeClass.locate(['spec', 'blockDeviceMappings', index, ...at]), ...problem });
      }
    });
  },
};
