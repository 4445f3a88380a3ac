// The cluster before and after a plan, and what the plan does to it that a comparison of the two would not show.

import { doubt } from '../../../analysis/impact/doubts.js';
import type { Cause } from '../../../analysis/impact/types.js';
import type { Located } from '../../../base/diagnostics/origin.js';
import { getPath, type ValueMap } from '../../../base/tree.js';
import { holdsUnknown } from '../../../base/unknown.js';
import type { ClusterSources } from '../../../sources/clusters.js';
import { identityOf } from '../../../sources/plain.js';
import type { Holding } from '../../../sources/plan/holdings.js';

/** A cause, and the pools that it reaches. */
export interface Effect {
  readonly cause: Cause;
  /** The pools and classes as `Kind/name`. Without it, every pool. */
  readonly reaches?: readonly string[];
  /** It is about pools whose names the plan does not hold. */
  readonly isUnlisted?: boolean;
}

export interface PlanSides {
  readonly before: ClusterSources;
  readonly after: ClusterSources;
  /** The objects that are destroyed and then made again, each with the resource that destroys it. */
  readonly remade: ReadonlyMap<string, string>;
  readonly effects: readonly Effect[];
}

const AT_ONCE = 'deleted at once: disruption budgets do not apply, and no replacement is launched first';

export function idsOf(documents: readonly Located<ValueMap>[] = []): string[] {
  return documents.flatMap((each) => identityOf(each) ?? []);
}

function isOpaque({ resource, before, after }: Holding): boolean {
  const { value } = resource.after ?? {};
  const hasUnknownBody =
    holdsUnknown(value?.yaml_body) || (typeof value?.manifest === 'string' && before.documents?.length);
  return Boolean(after.opaque ?? after.doubt ?? hasUnknownBody);
}

/** `apply_only` and Helm's resource policy leave an object in the cluster. */
function outlives({ value }: Located<ValueMap>, { resource }: Holding): boolean {
  if (resource.type !== 'helm_release') return resource.before?.value.apply_only === true;
  return getPath(value, ['metadata', 'annotations', 'helm.sh/resource-policy']) === 'keep';
}

/** The objects that a resource deletes. */
function destroyedBy(holding: Holding): string[] {
  const { resource, before, after } = holding;
  const mortal = idsOf(before.documents?.filter((each) => !outlives(each, holding)));
  if (resource.isDestroyed) return mortal;
  return isOpaque(holding) ? [] : mortal.filter((id) => !idsOf(after.documents).includes(id));
}

function removalEffects({ resource, before, after }: Holding): Effect[] {
  const about = (reason: string, impact: Cause['impact']): Cause => ({ ...doubt(resource.address, reason), impact });
  if (!resource.isDestroyed || resource.before?.value.apply_only === true) return [];
  if (before.hasCrds)
    return [
      {
        cause: about(`Destroying Karpenter's CRDs deletes all their objects, so the nodes are ${AT_ONCE}.`, 'deleted'),
      },
    ];
  if (before.opaque) {
    const cause = about(`Destroying it deletes the pools that it holds, whose nodes are ${AT_ONCE}.`, 'deleted');
    return [{ cause, isUnlisted: true }];
  }
  if (before.controller && after.controller) {
    const reason = 'The controller is uninstalled and installed again. Nodes stay, and none launches meanwhile.';
    return [{ cause: { ...about(reason, 'none'), caution: true } }];
  }
  const reason =
    'The controller is uninstalled. Its nodes keep running, but nothing launches, replaces or removes one.';
  if (before.controller) return [{ cause: about(reason, 'unknown') }];
  return before.doubt ? [{ cause: about(before.doubt, 'unknown') }] : [];
}

function doubtEffects(holding: Holding): Effect[] {
  const { resource, before, after } = holding;
  if (!resource.isChanged || !resource.after) return [];
  const own = idsOf([...(before.documents ?? []), ...(after.documents ?? [])]);
  const isOtherChart = before.chart !== undefined && after.chart !== undefined && before.chart !== after.chart;
  const reason = [
    after.opaque ?? after.doubt ?? before.opaque ?? before.doubt,
    isOpaque(holding) && 'Its manifest is known only after apply.',
    isOtherChart && own.length > 0 && 'Its chart changes, and the plan does not hold the templates of either version.',
    before.hasCrds && !after.hasCrds && "It no longer installs Karpenter's CRDs. Removing the CRDs deletes every pool.",
  ].find(Boolean);
  if (!reason) return [];
  const cause = doubt(resource.address, reason);
  if (before.controller ?? after.controller ?? before.hasCrds) return resource.before ? [{ cause }] : [];
  return [own.length > 0 ? { cause, reaches: own } : { cause, isUnlisted: true }];
}

export function sidesOf(holdings: readonly Holding[]): PlanSides {
  const destroyed = new Map(
    holdings.flatMap((each) => destroyedBy(each).map((id) => [id, each.resource.address] as const)),
  );
  const byId = (documents: readonly Located<ValueMap>[]): Located<ValueMap>[] => [
    ...new Map(documents.map((each) => [identityOf(each), each])).values(),
  ];
  // An object that two resources hold ends as the one that changes leaves it.
  const inOrder = holdings.toSorted((a, b) => Number(a.resource.isChanged) - Number(b.resource.isChanged));
  const was = byId(inOrder.flatMap(({ before }) => before.documents ?? []));
  const made = inOrder.flatMap(({ after }) => after.documents ?? []);
  const is = byId([...was, ...made]).filter((each) => !destroyed.has(identityOf(each) ?? ''));
  const isMade = new Set(idsOf(made));
  return {
    before: { documents: was, controller: holdings.find(({ before }) => before.controller)?.before.controller },
    after: { documents: is, controller: holdings.find(({ after }) => after.controller)?.after.controller },
    remade: new Map([...destroyed].filter(([id]) => isMade.has(id))),
    effects: holdings.flatMap((each) => [...removalEffects(each), ...doubtEffects(each)]),
  };
}
