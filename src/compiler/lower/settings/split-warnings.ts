// Where a split changes what a pool means.

import type { Catalog, TypeSet } from '../../../catalog/catalog.js';
import { unmetMinValues } from '../../../catalog/match.js';
import type { NodeSettings } from '../../../catalog/settings.js';
import type { Report } from '../../../base/diagnostics/diagnostic.js';
import type { Located } from '../../../base/diagnostics/origin.js';
import { listed } from '../../../base/diagnostics/wording.js';
import { LABEL, normalizeLabel } from '../../../karpenter/labels.js';
import { ORIGIN_POOL_LABEL } from '../../../karpenter/marks.js';
import type { Requirements } from '../../../karpenter/requirements.js';
import type { NodePool } from '../../../karpenter/types.js';
import { codes } from './codes.js';
import type { SettingTarget } from './scope.js';
import { variantName } from './split.js';

/** A pool as the user wrote it, with what it can launch. */
export interface Launching {
  readonly pool: Located<NodePool>;
  readonly requirements: Requirements;
  readonly settings: NodeSettings;
  readonly types: TypeSet;
}

function warnOfMinValues(
  { pool, requirements, settings, types }: Launching,
  targets: readonly SettingTarget[],
  catalog: Catalog,
  report: Report,
): void {
  const { metadata, spec } = pool.value;
  const written = spec.template.spec.requirements;
  if (written.every(({ minValues }) => minValues === undefined)) return;
  const union = (some: readonly SettingTarget[]): TypeSet => some.reduce((set, target) => set | target.types, 0n);
  const single = union(targets.filter(({ key }) => key === LABEL.instanceType));
  const parts: [name: string, types: TypeSet][] = [
    [metadata.name, ~union(targets)],
    ...targets.map((target): [string, TypeSet] => [
      variantName(metadata.name, target),
      target.key === LABEL.family ? target.types & ~single : target.types,
    ]),
  ];
  const missedBy = (set: TypeSet): string[] =>
    unmetMinValues(catalog, set, requirements, settings).map(({ key }) => key);
  const missed = parts.map(([name, set]) => ({ name, keys: (set & types) === 0n ? [] : missedBy(set & types) }));
  const already = missedBy(types);
  for (const [index, { key, minValues }] of written.entries()) {
    const names = missed.filter(({ keys }) => keys.includes(normalizeLabel(key))).map(({ name }) => name);
    if (minValues === undefined || names.length === 0 || already.includes(normalizeLabel(key))) continue;
    report(codes.splitMinValues, {
      ...pool.locate(['spec', 'template', 'spec', 'requirements', index, 'minValues']),
      message: `After the split by instance type, ${listed(names, 'and', 5)} cannot meet minValues ${minValues} of ${key}, and so cannot launch.`,
      fix: "Lower or remove minValues, or set the controller's settings.minValuesPolicy to BestEffort.",
    });
  }
}

export function warnOfSplit(
  launching: Launching,
  targets: readonly SettingTarget[],
  catalog: Catalog,
  report: Report,
): void {
  const { metadata, spec } = launching.pool.value;
  const names = targets.map((target) => variantName(metadata.name, target));
  report(codes.split, {
    ...launching.pool.locate(spec.limits ? ['spec', 'limits'] : [], 'key'),
    message:
      `Instance type settings split ${listed(names, 'and', 4)} off the pool "${metadata.name}". ` +
      `Karpenter tries the variants first, so it launches their types wherever they fit, whatever the price. ` +
      `The ${spec.limits ? 'limits and budgets count' : 'budgets count'} for each of the ${names.length + 1} pools, and pods that select ${LABEL.nodePool}=${metadata.name} miss the variants.`,
    fix: `Move types that should not come first to a pool of lower weight. Let pods select a label of the pool's own, or also ${ORIGIN_POOL_LABEL}=${metadata.name}. Then add ${codes.split.name} to "ignore".`,
  });
  warnOfMinValues(launching, targets, catalog, report);
}
