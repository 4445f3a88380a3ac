import { iamTagFault, tagFault } from '../../../base/aws-names.js';
import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { holdsUnknown } from '../../../base/unknown.js';
import type { Rule } from '../rule.js';

export const codes = {
  invalidClassTag: {
    name: 'invalid-class-tag',
    severity: 'error',
    summary: "EC2 refuses a class's tags. It is a warning where only IAM does, for the class's instance profile.",
  },
} as const satisfies Record<string, Code>;

const MOST_TAGS = 50;

/** The cluster's two, the pool's and the class's. */
const KARPENTERS_TAGS = 4;

export const classTags: Rule = {
  codes,
  isLocal: true,
  nodeClass(nodeClass, _context, report) {
    const { tags = {}, role } = nodeClass.value.spec;
    const keys = Object.keys(tags);
    const folded = new Map<string, string>();
    for (const key of keys) {
      const value = tags[key] ?? '';
      if (holdsUnknown([key, value])) continue;
      const twin = folded.get(key.toLowerCase());
      folded.set(key.toLowerCase(), key);
      const ofEc2 = tagFault(key, value);
      const ofIam = twin ? `To IAM, it is the same key as "${twin}"` : iamTagFault(key, value);
      if (ofEc2 === undefined && !(role && ofIam)) continue;
      report(codes.invalidClassTag, {
        ...nodeClass.locate(['spec', 'tags', key]),
        // A class that already has its instance profile goes on working.
        severity: ofEc2 ? 'error' : 'warning',
        message: ofEc2
          ? `EC2 refuses the tag ${JSON.stringify(key)}, so no node launches.`
          : `Karpenter copies a class's tags to the instance profile that it creates, and IAM refuses the tag ${JSON.stringify(key)}. Without a profile the class is not ready.`,
        fix: `${ofEc2 ?? ofIam}.`,
      });
    }
    if (keys.length + KARPENTERS_TAGS <= MOST_TAGS) return;
    report(codes.invalidClassTag, {
      ...nodeClass.locate(['spec', 'tags'], 'key'),
      message: `EC2 takes ${MOST_TAGS} tags, and Karpenter adds ${KARPENTERS_TAGS} to these ${keys.length}, so no node launches.`,
      fix: `Keep at most ${MOST_TAGS - KARPENTERS_TAGS - 2}: Karpenter adds two more once an instance runs.`,
    });
  },
};
