import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { AMI_TRAITS } from '../../../karpenter/ami.js';
import { diskFamily } from '../images.js';
import type { Rule } from '../rule.js';
import { firstUsers, isUsers } from '../sites.js';
import { isSmall, snapshotGibibytes } from '../volumes.js';

export const codes = {
  smallRootVolume: {
    name: 'small-root-volume',
    severity: 'warning',
    summary:
      "An Amazon Linux or Windows class has a root disk of under 20 GB, or has kept the default class's two Bottlerocket volumes.",
  },
} as const satisfies Record<string, Code>;

export const rootVolume: Rule = {
  codes,
  renderedClass(nodeClass, _context, report) {
    const { spec } = nodeClass.value;
    const { family, isAws } = diskFamily(spec);
    const { storageDevice } = AMI_TRAITS[family];
    const mappings = spec.blockDeviceMappings ?? [];
    if (family === 'Bottlerocket' || storageDevice === undefined || mappings.length === 0) return;
    const index = mappings.findIndex(({ deviceName }) => deviceName === storageDevice);
    const size = mappings[index]?.ebs?.volumeSize;
    if (index >= 0 && !isSmall(size)) return;
    const snapshot = isAws && size ? snapshotGibibytes(family) : undefined;
    const refusal = snapshot ? ` The image's snapshot has ${snapshot}Gi, so EC2 refuses to launch a node.` : '';
    const fix = `Set blockDeviceMappings to one ${storageDevice} of ${AMI_TRAITS[family].defaultStorage} or more.`;
    if (!isUsers(nodeClass.locate(['spec', 'blockDeviceMappings']))) {
      const effect = size ? `gets a root disk of ${size}, and a second disk that it never uses` : 'uses neither';
      report(codes.smallRootVolume, {
        ...firstUsers(nodeClass.locate(['spec', 'amiFamily']), nodeClass.locate(['spec', 'amiSelectorTerms'])),
        message: `The class still has the two Bottlerocket volumes of the chart's defaults, so ${family} ${effect}.${refusal}`,
        fix,
      });
    } else if (size && (isAws || !mappings.some((each, place) => each.rootVolume && place !== index))) {
      report(codes.smallRootVolume, {
        ...nodeClass.locate(['spec', 'blockDeviceMappings', index, 'ebs', 'volumeSize']),
        message: `${family} keeps the system, the images and the pods' storage on ${storageDevice}, which has only ${size}.${refusal}`,
        fix,
      });
    }
  },
};
