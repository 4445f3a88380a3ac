import type { Code } from '../../../base/diagnostics/diagnostic.js';
import type { Catalog, TypeSet } from '../../../catalog/catalog.js';
import { amiAlias } from '../../../karpenter/ami.js';
import { diskFamily, namedImages } from '../images.js';
import type { Rule } from '../rule.js';
import { deviceOf, gibibytesOf, isSmall, rootDevice, snapshotGibibytes } from '../volumes.js';

export const codes = {
  volumeBelowImage: {
    name: 'volume-smaller-than-image',
    severity: 'error',
    summary:
      "A root volume is smaller than its image's snapshot. It is a warning where only some types get that image.",
  },
} as const satisfies Record<string, Code>;

/** The size in GiB of Bottlerocket's system disk, and of that of its NVIDIA variant. */
const PLAIN_GIB = 2;
const NVIDIA_GIB = 4;

/** What Karpenter 1.15 gives that disk so that newer images fit. */
const NEWEST_GIB = 6;

function nvidiaTypes(catalog: Catalog): TypeSet {
  return catalog.remember('nvidia types', () =>
    catalog.where(({ gpus }) => gpus?.some(({ manufacturer }) => manufacturer === 'nvidia') ?? false),
  );
}

export const imageSize: Rule = {
  codes,
  renderedClass(nodeClass, { catalog, poolsOf, launchOf }, report) {
    const { spec } = nodeClass.value;
    const { family, isAws } = diskFamily(spec);
    const mappings = spec.blockDeviceMappings ?? [];
    const index = mappings.findIndex((each) => deviceOf(each) === rootDevice(family));
    const size = gibibytesOf(mappings[index]);
    if (size === undefined) return;
    const path = ['spec', 'blockDeviceMappings', index, 'ebs', 'volumeSize'];
    // A root that is too small for any use has a diagnostic of its own.
    const snapshot = isAws ? snapshotGibibytes(family) : undefined;
    if (snapshot !== undefined && size < snapshot && !isSmall(mappings[index]?.ebs?.volumeSize)) {
      return report(codes.volumeBelowImage, {
        ...nodeClass.locate(path),
        severity: 'warning',
        message: `The snapshot of EKS's ${family} images has ${snapshot}Gi, so EC2 refuses to launch a node with ${size}Gi.`,
        fix: `Set volumeSize to ${snapshot}Gi or more.`,
      });
    }
    if (family !== 'Bottlerocket' || size >= NVIDIA_GIB) return;
    const alias = amiAlias(spec);
    const types = alias ? poolsOf(nodeClass.value).reduce((set, { value }) => set | launchOf(value).types, 0n) : 0n;
    const gpus = types & nvidiaTypes(catalog);
    const isNamed = namedImages(spec).some(({ text, isOfficial }) => isOfficial && text.includes('nvidia'));
    const isOnlyNvidia = isNamed ? spec.amiSelectorTerms.length === 1 : gpus !== 0n && gpus === types;
    const fix = `Set volumeSize to ${NEWEST_GIB}Gi, which is the default of Karpenter 1.15.`;
    if (size < PLAIN_GIB || isNamed || gpus !== 0n) {
      const [image, least] = size < PLAIN_GIB ? ['image', PLAIN_GIB] : ['NVIDIA image', NVIDIA_GIB];
      const isSure = size < PLAIN_GIB ? isAws : isOnlyNvidia;
      const example = isSure || gpus === 0n ? '' : ` of a type such as ${catalog.first(gpus)?.name}`;
      report(codes.volumeBelowImage, {
        ...nodeClass.locate(path),
        severity: isSure ? 'error' : 'warning',
        message: `The snapshot of Bottlerocket's ${image} needs at least ${least}Gi, so EC2 refuses to launch a node${example} with ${size}Gi.`,
        fix,
      });
    }
  },
};
