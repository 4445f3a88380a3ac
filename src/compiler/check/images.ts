// What the name or SSM parameter in an AMI selector term tells of its images.

import { amiAlias, effectiveAmiFamily } from '../../karpenter/ami.js';
import type { AmiFamily, EC2NodeClassSpec } from '../../karpenter/types.js';

export interface NamedImage {
  /** The term's place in `amiSelectorTerms`. */
  readonly index: number;
  readonly field: 'name' | 'ssmParameter';
  readonly text: string;
  /** The families that the images may be of. None where the text does not tell. */
  readonly families: readonly AmiFamily[];
  /** Whether AWS names its own images so. Anything else is only a hint. */
  readonly isOfficial: boolean;
}

/** The names and parameters of AWS's own images, and then the words by which users name theirs. */
const SIGNS: readonly (readonly [AmiFamily, official: RegExp, hint: RegExp])[] = [
  ['AL2023', /^amazon-eks-node-al2023|^\/aws\/service\/eks\/.*\/amazon-linux-2023\//, /\b(al|amazon-?linux-?)2023\b/i],
  [
    'AL2',
    /^amazon-eks-(node-1\.|(gpu|arm64)-node-)|^\/aws\/service\/eks\/.*\/amazon-linux-2(-\w+)?\//,
    /\b(al|amazon-?linux-?)2\b/i,
  ],
  ['Bottlerocket', /^bottlerocket-aws-|^\/aws\/service\/bottlerocket\//, /\bbottlerocket\b/i],
  ['Windows2019', /(^|\/)Windows_Server-2019-/, /\bwindows-?2019\b/i],
  ['Windows2022', /(^|\/)Windows_Server-2022-/, /\bwindows-?2022\b/i],
  ['Windows2025', /(^|\/)Windows_Server-2025-/, /\bwindows-?2025\b/i],
];
/** Images that read a script or a MIME archive, with no sign of which kind of bootstrap they expect. */
const GENERAL_LINUX = /^amazon-eks-(node-|\*)|\bubuntu\b/i;

function familiesOf(text: string): Pick<NamedImage, 'families' | 'isOfficial'> {
  const official = SIGNS.find(([, pattern]) => pattern.test(text));
  if (official) return { families: [official[0]], isOfficial: true };
  const words = text.replaceAll('_', '-');
  const hinted = SIGNS.filter(([, , pattern]) => pattern.test(words)).map(([family]) => family);
  return { families: hinted.length === 0 && GENERAL_LINUX.test(words) ? ['AL2023', 'AL2'] : hinted, isOfficial: false };
}

export function namedImages({ amiSelectorTerms }: EC2NodeClassSpec): NamedImage[] {
  return amiSelectorTerms.flatMap((term, index) => {
    const field = term.ssmParameter ? 'ssmParameter' : 'name';
    const text = term[field];
    return text === undefined ? [] : { index, field, text, ...familiesOf(text) };
  });
}

/** The family that decides a node's disks, and whether the image is known to be AWS's. That outranks `Custom`. */
export function diskFamily(spec: EC2NodeClassSpec): { family: AmiFamily; isAws: boolean } {
  const stated = effectiveAmiFamily(spec);
  const awsImage = amiAlias(spec)?.family ?? namedImages(spec).find(({ isOfficial }) => isOfficial)?.families[0];
  return { family: stated === 'Custom' ? (awsImage ?? stated) : stated, isAws: awsImage !== undefined };
}
