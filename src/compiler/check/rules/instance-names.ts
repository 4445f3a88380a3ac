import { judgeName, mayBeNewer } from '../../../catalog/names.js';
import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { listed } from '../../../base/diagnostics/wording.js';
import { LABEL } from '../../../karpenter/labels.js';
import { listedValues, wastedEffect, type ListedValue } from '../conditions.js';
import type { Rule } from '../rule.js';

export const codes = {
  unknownInstanceType: {
    name: 'unknown-instance-type',
    severity: 'warning',
    summary: 'A requirement lists an instance type or family that does not exist, or that Karpenter never launches.',
  },
  newerInstanceType: {
    name: 'newer-instance-type',
    severity: 'note',
    summary: "A requirement lists a type or family that karpctl's table lacks, and that may be newer than the table.",
  },
  notOffered: {
    name: 'instance-type-not-offered',
    severity: 'note',
    summary: "A requirement lists a type or family that the region's refreshed table does not hold.",
  },
} as const satisfies Record<string, Code>;

/** Lists of old families to keep out are passed around, and hold names that AWS has long dropped. */
const OLD_FAMILY = /^[a-z]{1,2}[12]$/;

export const instanceNames: Rule = {
  codes,
  pool(pool, { catalog, launchOf }, report) {
    const newer: ListedValue[] = [];
    const elsewhere: ListedValue[] = [];
    for (const each of listedValues(pool, (key) => key === LABEL.instanceType || key === LABEL.family)) {
      const { key, value, operator } = each;
      const what = key === LABEL.family ? 'family' : 'type';
      const verdict = judgeName(catalog, what, value);
      if (verdict.kind === 'misspelt' && (operator === 'In' || !OLD_FAMILY.test(value))) {
        const isOther = judgeName(catalog, what === 'type' ? 'family' : 'type', value).kind === 'known';
        const guess = verdict.suggestion
          ? `Did you mean "${verdict.suggestion}"?`
          : '"karpctl instances --all" lists the types.';
        report(codes.unknownInstanceType, {
          ...each.site(),
          message: `There is no instance ${what} "${value}", ${wastedEffect(each)}.`,
          fix: isOther ? `List it under ${what === 'type' ? LABEL.family : LABEL.instanceType}.` : guess,
        });
      } else if (operator !== 'In') continue;
      else if (verdict.kind === 'unsupported') {
        const message = `Karpenter does not launch Mac instances, so "${value}" is never used.`;
        report(codes.unknownInstanceType, { ...each.site(), message, fix: 'Remove it.' });
      } else if (verdict.kind === 'not-offered') elsewhere.push(each);
      else if (mayBeNewer(verdict)) newer.push(each);
    }
    const names = (list: ListedValue[]): string => listed([...new Set(list.map(({ value }) => value))], 'or', 6);
    // A pool with no type at all has a diagnostic of its own, which names these.
    if (newer[0] && launchOf(pool.value).types !== 0n) {
      report(codes.newerInstanceType, {
        ...newer[0].site(),
        message: `karpctl's table does not have ${names(newer)}, which may be new or retired.`,
        fix: 'Run "karpctl catalog refresh" to check against your account.',
      });
    }
    if (elsewhere[0]) {
      report(codes.notOffered, {
        ...elsewhere[0].site(),
        message: `${catalog.region ?? 'The region'} did not offer ${names(elsewhere)} when the table was last refreshed.`,
      });
    }
  },
};
