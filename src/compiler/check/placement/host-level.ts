import type { Code } from '../../../base/diagnostics/diagnostic.js';
import type { Rule } from '../rule.js';
import { groupOf } from './groups.js';

export const codes = {
  hostLevel: {
    name: 'placement-host-level',
    severity: 'warning',
    summary: 'A host-level spread works only on AWS Outposts.',
  },
} as const satisfies Record<string, Code>;

export const hostLevel: Rule = {
  codes,
  nodeClass({ value }, context, report) {
    if (groupOf(value, context)?.spreadLevel !== 'host') return;
    report(codes.hostLevel, {
      ...context.values.locate(['ec2NodeClasses', value.metadata.name, 'placementStrategy', 'spread', 'spreadLevel']),
      message: 'EC2 offers a spread over hosts only on Outposts. In a region, no instance launches into this group.',
      fix: `Use spreadLevel: rack. On an Outpost, add ${codes.hostLevel.name} to "ignore".`,
    });
  },
};
