import type { Code } from '../../diagnostics/diagnostic.js';
import { AMI_TRAITS, effectiveAmiFamily } from '../../karpenter/ami.js';
import type { AmiFamily } from '../../karpenter/types.js';
import type { Rule } from '../rule.js';
import { isUsers } from '../sites.js';

export const codes = {
  amiFamilyMismatch: {
    name: 'ami-family-mismatch',
    severity: 'error',
    summary:
      "An AMI's name or SSM parameter is that of another family than amiFamily, so nodes get user data that they cannot read. It is a warning where the name only hints at the family.",
  },
} as const satisfies Record<string, Code>;

/** The names and parameters of AWS's own images, and then the words by which users name theirs. */
const SIGNS: readonly (readonly [AmiFamily, official: RegExp, hint: RegExp])[] = [
  ['AL2023', /^amazon-eks-node-al2023-|^\/aws\/service\/eks\/.*\/amazon-linux-2023\//, /\b(al|amazon-?linux-?)2023\b/i],
  [
    'AL2',
    /^amazon-eks-(gpu-|arm64-)?node-1\.|^\/aws\/service\/eks\/.*\/amazon-linux-2(-\w+)?\//,
    /\b(al|amazon-?linux-?)2\b/i,
  ],
  ['Bottlerocket', /^bottlerocket-aws-|^\/aws\/service\/bottlerocket\//, /\bbottlerocket\b/i],
  ['Windows2019', /(^|\/)Windows_Server-2019-/, /\bwindows-?2019\b/i],
  ['Windows2022', /(^|\/)Windows_Server-2022-/, /\bwindows-?2022\b/i],
  ['Windows2025', /(^|\/)Windows_Server-2025-/, /\bwindows-?2025\b/i],
];

export const amiMismatch: Rule = {
  codes,
  nodeClass(nodeClass, _context, report) {
    const { spec } = nodeClass.value;
    const family = effectiveAmiFamily(spec);
    if (family === 'Custom') return;
    spec.amiSelectorTerms.forEach((term, index) => {
      const field = term.ssmParameter ? 'ssmParameter' : 'name';
      const text = term[field];
      if (text === undefined) return;
      const official = SIGNS.find(([, pattern]) => pattern.test(text))?.[0];
      const hinted = SIGNS.filter(([, , pattern]) => pattern.test(text)).map(([each]) => each);
      const other = official ?? (hinted.includes(family) ? family : hinted[0]);
      if (other === undefined || other === family) return;
      const areWindows = AMI_TRAITS[other].os === 'windows' && AMI_TRAITS[family].os === 'windows';
      const effect = areWindows
        ? 'Its nodes get the wrong windows-build label'
        : 'Its nodes cannot read their user data, and never join';
      const source = isUsers(nodeClass.locate(['spec', 'amiFamily'])) ? '' : ", from the chart's defaults";
      report(codes.amiFamilyMismatch, {
        ...nodeClass.locate(['spec', 'amiSelectorTerms', index, field]),
        severity: official && !areWindows ? 'error' : 'warning',
        message: `"${text}" ${official ? 'is' : 'looks like'} an image of ${other}, but amiFamily is ${family}${source}. ${effect}.`,
        fix: `Set amiFamily to ${other}, or select an image of ${family}.`,
      });
    });
  },
};
