import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { listed } from '../../../base/diagnostics/wording.js';
import type { Rule } from '../rule.js';

export const codes = {
  mixedSelectorTerm: {
    name: 'mixed-selector-term',
    severity: 'warning',
    summary: 'A selector term has an id or a name beside other fields, which Karpenter then ignores.',
  },
} as const satisfies Record<string, Code>;

/** The fields that Karpenter uses alone, in the order in which it looks for them. */
const EXCLUSIVE = [
  ['subnetSelectorTerms', ['id']],
  ['securityGroupSelectorTerms', ['id', 'name']],
  ['amiSelectorTerms', ['id', 'ssmParameter']],
  ['capacityReservationSelectorTerms', ['id']],
] as const;

export const mixedSelector: Rule = {
  codes,
  isLocal: true,
  nodeClass(nodeClass, _context, report) {
    for (const [field, exclusive] of EXCLUSIVE) {
      nodeClass.value.spec[field]?.forEach((term, index) => {
        const given = Object.entries(term).flatMap(([key, value]) => (value === '' ? [] : key));
        const winner = exclusive.find((key) => given.includes(key));
        const ignored = given.filter((key) => key !== winner);
        if (winner === undefined || ignored[0] === undefined) return;
        report(codes.mixedSelectorTerm, {
          ...nodeClass.locate(['spec', field, index, ignored[0]], 'key'),
          message: `Karpenter selects by this term's ${winner} alone, and ignores its ${listed(ignored)}.`,
          fix: 'Remove what is ignored, or make it a term of its own to select that as well.',
        });
      });
    }
  },
};
