import { allows } from '../../karpenter/constraint.js';
import type { SelectorField } from '../../karpenter/fields.js';
import { LABEL } from '../../karpenter/labels.js';
import { poolRequirements } from '../../karpenter/requirements.js';
import type { EC2NodeClass, NodePool, StringMap } from '../../karpenter/types.js';
import { getKey } from '../../base/tree.js';
import { differences } from './differences.js';
import { BEHIND_PLACEHOLDER, differenceAt, finding, type Finding, type Pair, type Verdict } from './finding.js';
import { imageVerdict } from './images.js';
import { hasPlaceholder } from './spelling.js';
import type { ImpactOptions, NodeClaim, ResolvedSelectors } from './types.js';

type Term = { id?: string; tags?: StringMap };

/** One side's terms, and the ids that they match where that is known. */
interface Selection {
  readonly terms: readonly Term[];
  readonly ids: readonly string[] | undefined;
}

function selection(terms: readonly Term[] = [], resolved: readonly string[] | undefined): Selection {
  const ids = terms.flatMap(({ id }) => id || []);
  return { terms, ids: resolved ?? (ids.length === terms.length ? ids : undefined) };
}

/** Whether `wide` matches all that `narrow` does, in any account: it asks for nothing that `narrow` does not. */
function includes({ tags = {}, ...wide }: Term, { tags: narrowTags = {}, ...narrow }: Term): boolean {
  const has = (key: string, value: string): boolean =>
    value === '*' ? Object.hasOwn(narrowTags, key) : getKey(narrowTags, key) === value;
  return (
    Object.entries(wide).every(([field, value]) => !value || getKey<string>(narrow, field) === value) &&
    Object.entries(tags).every(([key, value]) => has(key, value))
  );
}

/** Whether `outer` selects all that `inner` does. Nothing where that depends on the account. */
function covers(outer: Selection, inner: Selection): boolean | undefined {
  if (inner.terms.every((narrow) => outer.terms.some((wide) => includes(wide, narrow)))) return true;
  const { ids } = outer;
  return ids && inner.ids?.every((id) => ids.includes(id));
}

/** Without any subnet or security group, Karpenter can neither launch a node nor judge a running one. */
const MATCHES_NOTHING: Verdict = {
  impact: 'unknown',
  reason: 'The new terms match nothing, so the class stops working.',
};

function subnetVerdict(before: Selection, after: Selection, { subnetOfClaim }: ImpactOptions): Verdict {
  const covered = covers(after, before);
  if (after.ids?.length === 0) return MATCHES_NOTHING;
  if (covered) return { impact: 'none', reason: 'Every subnet that was selected before is still selected.' };
  const hits = ({ metadata }: NodeClaim): boolean | undefined => {
    const subnet = subnetOfClaim?.get(metadata.name);
    return subnet === undefined ? undefined : after.ids && !after.ids.includes(subnet);
  };
  const reason = 'A node drifts if its subnet is no longer selected.';
  if (covered === undefined) return { impact: 'unknown', reason, hits };
  return { impact: before.ids?.some((id) => after.ids?.includes(id)) ? 'some' : 'all', reason, hits };
}

function securityGroupVerdict(before: Selection, after: Selection): Verdict {
  const both = [covers(after, before), covers(before, after)];
  if (after.ids?.length === 0) return MATCHES_NOTHING;
  if (both.every(Boolean)) return { impact: 'none', reason: 'The terms select the same security groups.' };
  return both.includes(false)
    ? { impact: 'all', reason: 'Any change to the set of security groups drifts every node, even adding a group.' }
    : { impact: 'unknown', reason: 'Every node drifts if the terms select other security groups, or even one more.' };
}

function reservationVerdict(before: Selection, after: Selection): Verdict {
  const covered = after.terms.length === 0 && before.terms.length > 0 ? false : covers(after, before);
  if (covered)
    return { impact: 'none', reason: 'Every capacity reservation that was selected before is still selected.' };
  const hits = ({ metadata: { labels = {} } }: NodeClaim): boolean | undefined => {
    const id = labels[LABEL.reservationId];
    if (id !== undefined) return after.ids && !after.ids.includes(id);
    return (labels[LABEL.capacityType] ?? 'reserved') === 'reserved' ? undefined : false;
  };
  const reason = 'A node drifts if its capacity reservation is no longer selected.';
  return { impact: covered === undefined ? 'unknown' : 'some', reason, hits };
}

/** A class's findings for one of its pools. A pool that launched into no reservation loses no node with one. */
export function givenCapacityTypes(pool: NodePool, findings: readonly Finding[]): readonly Finding[] {
  const isOfReservations = ({ field }: Finding): boolean => field.startsWith('spec.capacityReservationSelectorTerms');
  if (!findings.some(isOfReservations) || hasPlaceholder(pool.spec.template)) return findings;
  const types = poolRequirements(pool).get(LABEL.capacityType);
  if (!types || allows(types, 'reserved')) return findings;
  const reason = 'The pool does not allow the capacity type reserved, so none of its nodes is in a reservation.';
  return findings.map((each) => (isOfReservations(each) && each.hits ? { ...each, impact: 'none', reason } : each));
}

/** What each side's selectors match. */
export interface Resolutions {
  readonly before: ResolvedSelectors;
  readonly after: ResolvedSelectors;
}

/** The edits of a class's selector terms. Karpenter does not hash these: it compares what they match with each node. */
export function selectorFindings(pair: Pair<EC2NodeClass>, resolved: Resolutions, options: ImpactOptions): Finding[] {
  const was = pair.before.value.spec;
  const is = pair.after.value.spec;
  // A live class with an empty list in its status has not resolved yet.
  const known = <T>(list: readonly T[] | undefined): readonly T[] | undefined => (list?.length ? list : undefined);
  const verdicts: Record<SelectorField, () => Verdict> = {
    amiSelectorTerms: () => imageVerdict(was, is, known(resolved.before.amis), resolved.after.amis),
    subnetSelectorTerms: () =>
      subnetVerdict(
        selection(was.subnetSelectorTerms, known(resolved.before.subnets)),
        selection(is.subnetSelectorTerms, resolved.after.subnets),
        options,
      ),
    securityGroupSelectorTerms: () =>
      securityGroupVerdict(
        selection(was.securityGroupSelectorTerms, known(resolved.before.securityGroups)),
        selection(is.securityGroupSelectorTerms, resolved.after.securityGroups),
      ),
    capacityReservationSelectorTerms: () =>
      reservationVerdict(
        selection(was.capacityReservationSelectorTerms, known(resolved.before.capacityReservations)),
        selection(is.capacityReservationSelectorTerms, resolved.after.capacityReservations),
      ),
  };
  return Object.entries(verdicts).flatMap(([field, judge]) => {
    const whole = differenceAt(pair, ['spec', field]);
    const parts = differences(whole.before, whole.after);
    if (parts.length === 0) return [];
    const verdict = hasPlaceholder([whole.before.value, whole.after.value]) ? BEHIND_PLACEHOLDER : judge();
    return [finding(pair, whole, verdict, parts.find(({ after }) => after.value !== undefined) ?? parts[0])];
  });
}
