// An unknown value equals itself. Against anything else, or where it decides what another edit does, so is the impact.

import type { Located } from '../../base/diagnostics/origin.js';
import { formatPath, startsWith, type Path } from '../../base/diagnostics/path.js';
import { listed } from '../../base/diagnostics/wording.js';
import { ifKnown } from '../../base/gaps.js';
import { byText, equal, getPath, type Value, type ValueMap } from '../../base/tree.js';
import { holdsUnknown, knownParts, unknownNames, allAsWritten, asWritten } from '../../base/unknown.js';
import { effectiveAmiFamily } from '../../karpenter/ami.js';
import { entryPath, type EntryKind } from '../../karpenter/fields.js';
import type { EC2NodeClass } from '../../karpenter/types.js';
import { differences, type Difference } from './differences.js';
import { differenceAt, finding, type Finding, type Pair, type Verdict } from './finding.js';
import type { Cause, FleetImpact } from './types.js';

export function dependsOn(value: unknown): Verdict {
  const names = unknownNames(value).map((name) => `\${${name}}`);
  return {
    impact: 'unknown',
    reason: `What this does depends on ${listed(names, 'and', 3)}, which karpctl does not know.`,
    plainReason: 'What this does depends on a value that karpctl does not know.',
  };
}

function asItWasWritten({ value, written, locate }: Located<ValueMap>): Located<ValueMap> {
  return { value: written ?? value, locate };
}

export function writtenPair({ id, before, after }: Pair<ValueMap>): Pair<ValueMap> {
  return { id, before: asItWasWritten(before), after: asItWasWritten(after) };
}

/** Texts with the same unknown values differ for certain if their other characters do, as after an edit of a script. */
function surelyDiffer({ before: { value: was }, after: { value: is } }: Difference): boolean {
  if (typeof was !== 'string' || typeof is !== 'string' || !equal(unknownNames(was), unknownNames(is))) return false;
  const characters = (text: string): string => [...knownParts(text).join('')].sort(byText).join('');
  return knownParts(was).length === knownParts(is).length && characters(was) !== characters(is);
}

function partsOf({ before, after }: Difference): unknown[] {
  return [before.value, after.value, before.path, after.path];
}

/** An unknown key may be any of the fields beside it. */
function scopeOf({ before, after }: Difference): Path {
  const { path } = after.value === undefined ? before : after;
  const index = path.findIndex(holdsUnknown);
  return index < 0 ? path : path.slice(0, index);
}

function isWithin(field: string, scope: string): boolean {
  return field.startsWith(scope) && /^([.[]|$)/.test(field.slice(scope.length));
}

const SELECTOR = /SelectorTerms$/;
const REQUIREMENTS = ['spec', 'template', 'spec', 'requirements'];

/** Requirements are judged label by label, unless a whole list of them is unknown. */
function isOneRequirement({ before, after }: Difference): boolean {
  return [before, after].every(({ path, value }) => {
    return startsWith(path, REQUIREMENTS) && (path.length > REQUIREMENTS.length || typeof value !== 'string');
  });
}

/** No value of these fields drifts a node. */
function neverDrifts({ after: { path } }: Difference, kind: EntryKind): boolean {
  const effect = kind.effects.get(String(entryPath(kind, path.slice(1))?.[0]));
  return effect === 'newNodesOnly' || effect === 'disruption';
}

/** More subnets or reservations drift no node, whatever the terms hold. */
function onlyAddsTerms(pair: Pair<ValueMap>, field: string): boolean {
  if (field !== 'subnetSelectorTerms' && field !== 'capacityReservationSelectorTerms') return false;
  const {
    before: { value: was = [] },
    after: { value: is },
  } = differenceAt(writtenPair(pair), ['spec', field]);
  return Array.isArray(was) && Array.isArray(is) && was.every((term) => is.some((other) => equal(term, other)));
}

/** The edits to or from an unknown value. */
export function uncertainEdits(pair: Pair<ValueMap>): Difference[] {
  if (!pair.before.written && !pair.after.written) return [];
  const { before, after } = differenceAt(writtenPair(pair), ['spec']);
  return differences(before, after).filter((each) => holdsUnknown(partsOf(each)) && !isOneRequirement(each));
}

export function touches({ field }: Pick<Finding, 'field'>, edit: Difference): boolean {
  const scope = formatPath(scopeOf(edit));
  return isWithin(field, scope) || isWithin(scope, field);
}

/** `findings` are those of the known parts. Each that touches an edit of an unknown value gives way to that edit. */
export function withUnknowns(pair: Pair<ValueMap>, kind: EntryKind, findings: readonly Finding[]): readonly Finding[] {
  const edits = uncertainEdits(pair);
  const verdictOn = (edit: Difference): Verdict => {
    if (onlyAddsTerms(pair, String(edit.after.path[1])))
      return {
        impact: 'none',
        reason: 'Terms are only added, so everything that was selected before is still selected.',
      };
    if (neverDrifts(edit, kind)) return { impact: 'none', reason: 'No value of this field drifts a node.' };
    const isHashed = kind.effects.get(String(entryPath(kind, edit.after.path.slice(1))?.[0])) === 'hashed';
    const isFreeText = /^(role|instanceProfile|tags|userData|labels|annotations)$/;
    if (isHashed && edit.after.path.some((step) => isFreeText.test(String(step))) && surelyDiffer(edit)) {
      return {
        impact: 'all',
        reason: 'The text changes regardless of the values that karpctl does not know, so every node drifts.',
      };
    }
    return dependsOn(partsOf(edit));
  };
  return [
    ...findings.filter((each) => !edits.some((edit) => touches(each, edit))),
    ...edits.map((edit) => finding(writtenPair(pair), edit, verdictOn(edit))),
  ];
}

export function knowsFamily({ spec }: EC2NodeClass): boolean {
  return ifKnown(() => effectiveAmiFamily(spec)) !== undefined;
}

/** An unknown value that stays still decides what selector terms match, and which AMI family a class has. */
export function withUnchangedUnknowns(pair: Pair<EC2NodeClass>, findings: readonly Finding[]): readonly Finding[] {
  const { before, after } = writtenPair(pair);
  const both = (...fields: string[]): (Value | undefined)[] =>
    [before, after].flatMap(({ value }) => fields.map((field) => getPath(value, ['spec', field])));
  const doubted = (each: Finding, values: unknown): Finding => {
    const { impact, reason } = dependsOn(values);
    return { ...each, impact, reason, hits: undefined };
  };
  const hasFamily = knowsFamily(pair.before.value) && knowsFamily(pair.after.value);
  const images = both('amiFamily', 'amiSelectorTerms');
  const judged = findings.map((each) => {
    const field = each.field.split('.')[1] ?? '';
    if (!hasFamily && field.startsWith('ami')) return doubted(each, images);
    const isInDoubt = SELECTOR.test(field) && !onlyAddsTerms(pair, field) && holdsUnknown(both(field));
    return isInDoubt ? doubted(each, both(field)) : each;
  });
  const family = differenceAt(writtenPair(pair), ['spec', 'amiFamily']);
  const isUnsaid = family.before.value !== family.after.value && !judged.some((each) => touches(each, family));
  return !hasFamily && isUnsaid ? [...judged, finding(pair, family, dependsOn(images))] : judged;
}

/** A comparison for the user, with each unknown value as `${name}`. */
export function impactAsWritten(impact: FleetImpact): FleetImpact {
  const shown = <T extends Pick<Cause, 'site'>>(cause: T): T => {
    const { origin, ...rest } = cause.site;
    return { ...allAsWritten({ ...cause, site: {} }), site: { ...cause.site, ...allAsWritten(rest) } };
  };
  const pools = impact.pools.map((pool) => ({
    ...pool,
    name: asWritten(pool.name),
    ...(pool.advice && { advice: asWritten(pool.advice) }),
    causes: pool.causes.map(shown),
    harmless: pool.harmless.map(shown),
  }));
  return { ...impact, pools, refusals: impact.refusals.map(shown), others: impact.others.map(shown) };
}
