// Which instance types a setting selects.

import type { Catalog, TypeSet } from '../../../catalog/catalog.js';
import { nameParts } from '../../../catalog/instance-type.js';
import { labelIndex } from '../../../catalog/match.js';
import { judgeName } from '../../../catalog/names.js';
import { nodeSettings } from '../../../catalog/settings.js';
import type { Report } from '../../../base/diagnostics/diagnostic.js';
import type { Located, Site } from '../../../base/diagnostics/origin.js';
import { LABEL } from '../../../karpenter/labels.js';
import { codes } from './codes.js';
import type { SettingSpec } from './schema.js';

/** One family or one type that a selector names. A pool gets a variant for each. */
export interface SettingTarget {
  readonly key: typeof LABEL.family | typeof LABEL.instanceType;
  readonly value: string;
  /** Empty where the value is newer than the table. */
  readonly types: TypeSet;
  readonly site: Site;
}

/** `all`, or the targets by their value. No family is spelt like a type, which has a dot. */
export type SettingScope = 'all' | ReadonlyMap<string, SettingTarget>;

type Selector = SettingSpec['selectors'][number];

function matches(pattern: string, value: string): boolean {
  const pieces = pattern.split(/\*+/).map((piece) => piece.replace(/[^\w-]/g, '\\$&'));
  return pieces.length === 1 ? pattern === value : new RegExp(`^${pieces.join('.*')}$`).test(value);
}

function selects({ key, values }: Selector, target: SettingTarget): boolean {
  const value = key === target.key ? target.value : (nameParts(target.value).family ?? '');
  return values.some((pattern) => matches(pattern, value));
}

function targetsOf(
  pattern: string,
  key: SettingTarget['key'],
  site: Site,
  catalog: Catalog,
  report: Report,
): SettingTarget[] {
  const index = labelIndex(catalog, key, nodeSettings(undefined));
  const target = (value: string): SettingTarget => ({ key, value, types: index?.get(value) ?? 0n, site });
  const what = key === LABEL.family ? 'family' : 'type';
  if (pattern.includes('*')) {
    const found = [...(index?.keys() ?? [])].flatMap((value) =>
      value && matches(pattern, value) ? target(value) : [],
    );
    if (found.length === 0)
      report(codes.unknownValue, { ...site, message: `"${pattern}" matches no instance ${what}.` });
    return found;
  }
  const { kind, suggestion } = judgeName(catalog, what, pattern);
  if (kind === 'misspelt') {
    const fix = suggestion ? `Did you mean "${suggestion}"?` : 'List the real ones with "karpctl instances --all".';
    report(codes.unknownValue, {
      ...site,
      message: `"${pattern}" is no instance ${what}, so it selects nothing.`,
      fix,
    });
  }
  return kind === 'known' || kind === 'unlisted' || kind === 'plausible' ? [target(pattern)] : [];
}

/** The types that pass all of a setting's selectors: single types where one names types, and otherwise families. */
export function scopeOf(
  { value: selectors, locate }: Located<readonly Selector[]>,
  catalog: Catalog,
  report: Report,
): SettingScope {
  const narrowing = selectors.filter(({ values }) => !values.some((value) => /^\*+(\.\*+)?$/.test(value)));
  if (narrowing.length === 0) return 'all';
  const key = narrowing.some((each) => each.key === LABEL.instanceType) ? LABEL.instanceType : LABEL.family;
  const named = selectors.flatMap((selector, index) =>
    selector.values.flatMap((pattern, at) =>
      narrowing.includes(selector)
        ? targetsOf(pattern, selector.key as SettingTarget['key'], locate([index, 'values', at]), catalog, report)
        : [],
    ),
  );
  const targets = named.filter(
    (target) => target.key === key && narrowing.every((selector) => selects(selector, target)),
  );
  return new Map(targets.map((target) => [target.value, target]));
}

/** Whether a scope holds all the types of a family, or a single type. With no value, whether it holds every type. */
export function covers(scope: SettingScope, value: string | undefined): boolean {
  return scope === 'all' || (value !== undefined && (scope.has(value) || scope.has(nameParts(value).family ?? '')));
}

export function typesIn(scope: SettingScope, catalog: Catalog): TypeSet {
  return scope === 'all' ? catalog.all : [...scope.values()].reduce((set, { types }) => set | types, 0n);
}
