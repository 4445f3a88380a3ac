import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { listed } from '../../../base/diagnostics/wording.js';
import { labelIndex } from '../../../catalog/match.js';
import { LABEL } from '../../../karpenter/labels.js';
import { listedValues } from '../conditions.js';
import type { Rule } from '../rule.js';
import { knowsTypes } from '../unknowns.js';

export const codes = {
  familyVariants: {
    name: 'family-variants-allowed',
    severity: 'note',
    summary: 'A pool excludes a family such as m5, and still allows its variants, such as m5a.',
  },
} as const satisfies Record<string, Code>;

/** `m5` for `m5ad`. */
const stemOf = (family: string): string | undefined => /^[a-z]+\d+/.exec(family)?.[0];

export const familyVariants: Rule = {
  codes,
  pool(pool, { catalog, launchOf }, report) {
    const excluded = listedValues(pool, (key) => key === LABEL.family).filter(({ operator }) => operator === 'NotIn');
    // Whoever lists one variant knows that they are families of their own.
    if (!excluded[0] || excluded.some(({ value }) => stemOf(value) !== value) || !knowsTypes(pool.value)) return;
    const { types, settings } = launchOf(pool.value);
    const families = labelIndex(catalog, excluded[0].label, settings);
    const stems = excluded.filter(({ value }) => families?.has(value));
    const left = [...(families ?? [])].flatMap(([family = '', set]) =>
      (set & types) !== 0n && stems.some(({ value }) => value === stemOf(family)) ? family : [],
    );
    const first = stems.find(({ value }) => left.some((family) => stemOf(family) === value));
    if (!first) return;
    report(codes.familyVariants, {
      ...first.site(),
      message: `"${first.value}" excludes only the family of that very name. The pool "${pool.value.metadata.name}" still launches ${listed(left, 'and', 5)}.`,
      fix: `List those too, or exclude older types by ${LABEL.generation}.`,
    });
  },
};
