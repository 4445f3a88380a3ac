import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { effectiveAmiFamily } from '../../../karpenter/ami.js';
import type { Rule } from '../rule.js';
import { isSmall } from '../volumes.js';

export const codes = {
  bottlerocketVolume: {
    name: 'bottlerocket-root-volume',
    severity: 'warning',
    summary:
      "rootVolume marks Bottlerocket's system disk, which Karpenter then takes for the pods' storage. It is a note where that disk is only large, or left unencrypted.",
  },
} as const satisfies Record<string, Code>;

const SYSTEM_DISK = '/dev/xvda';
const DATA_DISK = '/dev/xvdb';

export const bottlerocketVolumes: Rule = {
  codes,
  renderedClass(nodeClass, _context, report) {
    const { spec } = nodeClass.value;
    if (effectiveAmiFamily(spec) !== 'Bottlerocket') return;
    const mappings = spec.blockDeviceMappings ?? [];
    const index = mappings.findIndex(({ deviceName }) => deviceName === SYSTEM_DISK);
    const { rootVolume, ebs: { volumeSize: size } = {} } = mappings[index] ?? {};
    const data = mappings.find(({ deviceName }) => deviceName === DATA_DISK);
    if (index < 0 && data?.ebs?.encrypted) {
      return report(codes.bottlerocketVolume, {
        ...nodeClass.locate(['spec', 'blockDeviceMappings'], 'key'),
        severity: 'note',
        message: `This list replaces both of Karpenter's default volumes. So ${SYSTEM_DISK} is as the image has it, and is encrypted only if the account encrypts every volume.`,
        fix: `Add ${SYSTEM_DISK} with {volumeSize: 6Gi, volumeType: gp3, encrypted: true}.`,
      });
    }
    if (size === undefined) return;
    if (rootVolume && size !== data?.ebs?.volumeSize) {
      report(codes.bottlerocketVolume, {
        ...nodeClass.locate(['spec', 'blockDeviceMappings', index, 'rootVolume']),
        message: `Karpenter takes this system disk of ${size} for the pods' storage, but Bottlerocket keeps that on ${DATA_DISK}.${isSmall(size) ? ' No type fits a pod that asks for more.' : ''}`,
        fix: `Remove rootVolume, or move it to ${DATA_DISK}.`,
      });
    } else if (!data && !isSmall(size)) {
      report(codes.bottlerocketVolume, {
        ...nodeClass.locate(['spec', 'blockDeviceMappings', index, 'deviceName']),
        severity: 'note',
        message: `Bottlerocket keeps only its system on ${SYSTEM_DISK}, so these ${size} give images and pods no more room.`,
        fix: `Give the size to ${DATA_DISK}.`,
      });
    }
  },
};
