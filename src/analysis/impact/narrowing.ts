import { countTypes, type Catalog, type TypeSet } from '../../catalog/catalog.js';
import { labelIndex, matchTypes, typesAllowed } from '../../catalog/match.js';
import { newerThanTable } from '../../catalog/names.js';
import type { NodeSettings } from '../../catalog/settings.js';
import { isTypeLabel } from '../../catalog/type-labels.js';
import { count, listed } from '../../base/diagnostics/wording.js';
import { stockLabel } from '../../karpenter/auto-mode.js';
import {
  allows,
  constraintOf,
  intersect,
  isEmpty,
  isSubset,
  overlaps,
  type Constraint,
} from '../../karpenter/constraint.js';
import { firstMinor } from '../../karpenter/features.js';
import { isWellKnownLabel, LABEL, labelSince } from '../../karpenter/labels.js';
import { poolRequirements, type Requirements } from '../../karpenter/requirements.js';
import type { NodePool } from '../../karpenter/types.js';
import type { Verdict } from './finding.js';
import type { Side } from './types.js';

/** What is known of the nodes that a pool may have launched, without seeing them. */
export interface Population {
  readonly requirements: Requirements;
  readonly settings: NodeSettings;
  readonly zones: readonly string[] | undefined;
  readonly region: string | undefined;
  /** Absent where there is no table, or the pool asks for types that it lacks. */
  readonly table: { readonly catalog: Catalog; readonly types: TypeSet } | undefined;
}

export function populationOf(
  pool: NodePool,
  settings: NodeSettings,
  { zones, cluster }: Pick<Side, 'zones' | 'cluster'>,
  catalog: Catalog | undefined,
): Population {
  const requirements = poolRequirements(pool);
  const isKnown = catalog && newerThanTable(catalog, requirements, settings).length === 0;
  const types = isKnown ? matchTypes(catalog, requirements, settings) : 0n;
  const region = cluster?.region;
  return {
    requirements,
    settings,
    zones,
    region,
    table: catalog && types !== 0n ? { catalog, types } : undefined,
  };
}

const ON_EVERY_NODE: readonly string[] = [LABEL.zone, LABEL.zoneId, LABEL.region, LABEL.os, LABEL.capacityType];

const NONE: Verdict = {
  impact: 'none',
  reason: 'Every node that the pool could launch before meets the new requirements.',
};
const SOME: Verdict = { impact: 'some', reason: 'Nodes drift if their label does not meet the new requirement.' };
const ALL: Verdict = { impact: 'all', reason: 'No node that the pool could launch before meets the new requirements.' };

/** Judges by the values that the pool's instance types have. */
function byTable(key: string, wanted: Constraint, { requirements, settings, table }: Population): Verdict | undefined {
  const index = table && labelIndex(table.catalog, key, settings);
  if (!table || !index) return undefined;
  const had = requirements.get(key);
  const values = [...index].filter(([value, types]) => types & table.types && (!had || allows(had, value)));
  const lost = values.filter(([value]) => !allows(wanted, value));
  if (lost.length === 0) return NONE;
  if (lost.length === values.length) return ALL;
  let reason = `The nodes with ${listed(
    lost.map(([value]) => value ?? 'no such label'),
    'or',
    4,
  )} drift.`;
  if (isTypeLabel(key, settings)) {
    const types = lost.reduce((set, [, each]) => set | each, 0n) & table.types;
    const names = listed(
      table.catalog.list(types).map(({ name }) => name),
      'and',
      3,
    );
    const share = `${count(countTypes(types), 'instance type')} of ${countTypes(table.types)}`;
    reason = `It excludes ${share}, whose nodes drift: ${names}.`;
  }
  return { ...SOME, reason, plainReason: SOME.reason };
}

/** The values that a node's label may have. Nothing where it may have any, or none. */
function possibleValues(key: string, { requirements, settings, zones, region }: Population): Constraint | undefined {
  const required = requirements.get(key);
  if (key === LABEL.zone && zones?.length)
    return intersect(constraintOf('In', zones), required ?? constraintOf('Exists'));
  if (key === LABEL.region && region !== undefined) return constraintOf('In', [region]);
  if (required) return required;
  if (ON_EVERY_NODE.includes(key)) return constraintOf('Exists');
  // Only the pool itself gives a node a label that Karpenter does not know.
  return isWellKnownLabel(stockLabel(key, settings), settings.minor) ? undefined : constraintOf('DoesNotExist');
}

function byAlgebra(key: string, wanted: Constraint, population: Population): Verdict {
  const had = possibleValues(key, population);
  if (!had) return SOME;
  const wantsOnlyPresence = ON_EVERY_NODE.includes(key) && isSubset(constraintOf('Exists'), wanted);
  if (wantsOnlyPresence || isSubset(had, wanted)) return NONE;
  if (overlaps(had, wanted)) return SOME;
  return isEmpty(had) ? { impact: 'all', reason: 'No running node has this label, so every one drifts.' } : ALL;
}

/** A node gets its labels once, at its launch, so one that an older release launched lacks those that came later. */
function withOlderNodes(verdict: Verdict, key: string, wanted: Constraint, { requirements }: Population): Verdict {
  const since = labelSince(key) ?? 'v1';
  const had = requirements.get(key);
  const mayBeLacking = since !== 'v1' && (!had || allows(had, undefined));
  if (!mayBeLacking || allows(wanted, undefined) || verdict.impact === 'all') return verdict;
  const older = `Nodes that were launched before Karpenter 1.${firstMinor(since)} lack this label, and drift.`;
  if (verdict.impact === 'none') return { impact: 'some', reason: older };
  return { ...verdict, reason: `${verdict.reason} ${older}`, plainReason: `${SOME.reason} ${older}` };
}

/** What tighter requirements on some labels do to a pool's nodes, by label. */
export function narrowingVerdicts(narrowed: Requirements, population: Population): Map<string, Verdict> {
  const { table, settings } = population;
  const verdicts = new Map<string, Verdict>();
  let left = table?.types;
  for (const [key, wanted] of narrowed) {
    const verdict = byTable(key, wanted, population) ?? byAlgebra(key, wanted, population);
    verdicts.set(key, withOlderNodes(verdict, key, wanted, population));
    if (table && left && isTypeLabel(key, settings)) left &= typesAllowed(table.catalog, key, wanted, settings);
  }
  if (left !== 0n || [...verdicts.values()].some(({ impact }) => impact === 'all')) return verdicts;
  const together: Verdict = {
    impact: 'all',
    reason: 'Together, the new requirements exclude every type that the pool could launch.',
  };
  return new Map(
    [...verdicts].map(([key, each]) => [key, each.impact === 'some' && isTypeLabel(key, settings) ? together : each]),
  );
}
