import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { effectiveAmiFamily } from '../../../karpenter/ami.js';
import type { Rule } from '../rule.js';
import { isSmall } from '../volumes.js';

export const codes = {
  bottlerocketVolume: {
    name: 'bottlerocket-root-volume',
    severity: 'warning',
    summary:
      "rootVolume marks Bottlerocket's system disk, which Karpenter then takes for the pods' storage. It is a note where that disk is only large, although pods cannot use it.",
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
    if (size === undefined) return;
    const data = mappings.find(({ deviceName }) => deviceName === DATA_DISK);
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
