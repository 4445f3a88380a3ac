// Splits one pool into pools over disjoint sets of types: a variant for each target, and the original for the rest.

import type { TypeSet } from '../../../catalog/catalog.js';
import { nameParts } from '../../../catalog/instance-type.js';
import { NAME_LABELS } from '../../../catalog/type-labels.js';
import { fitName } from '../../../base/aws-names.js';
import type { Locate, Located, Site } from '../../../base/diagnostics/origin.js';
import { startsWith } from '../../../base/diagnostics/path.js';
import { allows } from '../../../karpenter/constraint.js';
import { LABEL } from '../../../karpenter/labels.js';
import { ORIGIN_POOL_LABEL } from '../../../karpenter/marks.js';
import type { Requirements } from '../../../karpenter/requirements.js';
import type { NodePool, Requirement } from '../../../karpenter/types.js';
import { byText } from '../../../base/tree.js';
import type { SettingTarget } from './scope.js';

const REQUIREMENTS = ['spec', 'template', 'spec', 'requirements'];

/** A pool's name and a class's are also label values. */
const LONGEST_NAME = 63;

/** Clusters store this name: it must never change. */
export function variantName(original: string, { value }: SettingTarget): string {
  return fitName(`${original}-${value}`, LONGEST_NAME);
}

/** Whether a pool can launch a type of a target. Of one that is newer than the table, only its name can tell. */
export function canLaunch(
  { key, value, types }: SettingTarget,
  launchable: TypeSet,
  requirements: Requirements,
): boolean {
  if (types !== 0n) return (types & launchable) !== 0n;
  const listed = requirements.get(LABEL.instanceType);
  const isType = key === LABEL.instanceType;
  const allowed = listed?.complement === false ? [...listed.values] : undefined;
  const names = isType ? [value] : allowed?.filter((name) => nameParts(name).family === value);
  const decided = [...NAME_LABELS].filter(
    ([label]) => names !== undefined || (label !== LABEL.instanceType && label !== LABEL.size),
  );
  return (names ?? [`${value}.large`]).some((name) =>
    decided.every(([label, valueOf]) => {
      const constraint = requirements.get(label);
      return !constraint || allows(constraint, valueOf(name));
    }),
  );
}

function excluding(key: SettingTarget['key'], targets: readonly SettingTarget[]): Requirement[] {
  const values = targets.filter((target) => target.key === key).map(({ value }) => value);
  return values.length > 0 ? [{ key, operator: 'NotIn', values: values.sort(byText) }] : [];
}

function narrowed(
  pool: Located<NodePool>,
  added: readonly Requirement[],
  siteOf: (index: number, item: unknown) => Site | undefined,
): Located<NodePool> {
  const { spec } = pool.value;
  const own = spec.template.spec.requirements;
  const locate: Locate = (path, part) => {
    const index = startsWith(path, REQUIREMENTS) ? path[REQUIREMENTS.length] : undefined;
    const site =
      typeof index === 'number' && index >= own.length && siteOf(index - own.length, path[REQUIREMENTS.length + 2]);
    return site || pool.locate(path, part);
  };
  const template = { ...spec.template, spec: { ...spec.template.spec, requirements: [...own, ...added] } };
  return { value: { ...pool.value, spec: { ...spec, template } }, locate };
}

/** The original pool without its variants' types. It only narrows, so its other nodes stay. */
export function remainder(pool: Located<NodePool>, targets: readonly SettingTarget[]): Located<NodePool> {
  const added = [...excluding(LABEL.family, targets), ...excluding(LABEL.instanceType, targets)];
  return narrowed(pool, added, (index, item) => {
    const value = added[index]?.values?.[typeof item === 'number' ? item : 0];
    return targets.find((target) => target.value === value)?.site;
  });
}

/** The pool for one target. A family's variant leaves out those of its types that have variants of their own. */
export function variant(
  pool: Located<NodePool>,
  target: SettingTarget,
  targets: readonly SettingTarget[],
  nodeClass: string,
): Located<NodePool> {
  const ownTypes =
    target.key === LABEL.family ? targets.filter(({ value }) => value.startsWith(`${target.value}.`)) : [];
  const added: Requirement[] = [
    { key: target.key, operator: 'In', values: [target.value] },
    ...excluding(LABEL.instanceType, ownTypes),
  ];
  const { value, locate } = narrowed(pool, added, () => target.site);
  const { metadata, spec } = value;
  const origin = { [ORIGIN_POOL_LABEL]: metadata.name };
  const template = {
    metadata: { ...spec.template.metadata, labels: { ...spec.template.metadata?.labels, ...origin } },
    spec: { ...spec.template.spec, nodeClassRef: { ...spec.template.spec.nodeClassRef, name: nodeClass } },
  };
  return {
    value: {
      ...value,
      metadata: { ...metadata, name: variantName(metadata.name, target), labels: { ...metadata.labels, ...origin } },
      spec: { ...spec, template },
    },
    locate: (path, part) =>
      path.at(-1) === ORIGIN_POOL_LABEL || (path[0] === 'metadata' && path[1] === 'name')
        ? target.site
        : locate(path, part),
  };
}
