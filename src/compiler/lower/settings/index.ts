import type { Catalog } from '../../../catalog/catalog.js';
import { matchTypes } from '../../../catalog/match.js';
import type { Report } from '../../../base/diagnostics/diagnostic.js';
import type { Located } from '../../../base/diagnostics/origin.js';
import { isRetired } from '../../../karpenter/marks.js';
import { poolRequirements } from '../../../karpenter/requirements.js';
import { objectId, type NodePool } from '../../../karpenter/types.js';
import { byText } from '../../../base/tree.js';
import type { Pass } from '../fleet.js';
import { launchOf } from '../launch.js';
import { checkRetirement, retirePool } from '../retire.js';
import { reportOn } from '../values/entries.js';
import { Classes, reportTaken, type Wanted } from './classes.js';
import { codes } from './codes.js';
import { overheadValues } from './overhead.js';
import { typesIn } from './scope.js';
import { readSettings, settingId, SETTINGS_KEY, type Setting } from './setting.js';
import { canLaunch, remainder, variant } from './split.js';
import { warnOfSplit, type Launching } from './split-warnings.js';

/** Karpenter's CRD allows 100 requirements, and a split adds up to two. */
const MOST_REQUIREMENTS = 98;

function wantedTargets(settings: readonly Setting[]): Wanted[] {
  const wanted = new Map<string, Wanted>();
  // `vmReservedMemory` alone changes nothing on a node, so it needs no variant. A retired setting may have had more.
  for (const { scope, retired } of settings.filter(({ fields, retired }) => fields.size > 0 || retired)) {
    for (const [value, target] of scope === 'all' ? [] : scope) {
      if (!wanted.has(value) || (wanted.get(value)?.retired && !retired)) wanted.set(value, { ...target, retired });
    }
  }
  return [...wanted.values()].sort((a, b) => byText(a.value, b.value));
}

function canSplit(
  { value: { metadata, spec }, locate }: Located<NodePool>,
  { value }: Wanted,
  report: Report,
): boolean {
  const isStatic = spec.replicas !== undefined;
  if (!isStatic && spec.template.spec.requirements.length <= MOST_REQUIREMENTS) return true;
  report(codes.cannotSplit, {
    ...locate(isStatic ? ['spec', 'replicas'] : ['spec', 'template', 'spec', 'requirements']),
    message: `A setting selects ${value}, which the pool "${metadata.name}" can launch, but ${isStatic ? 'a static pool cannot be split: each part would run all its replicas' : 'a split needs room for two more requirements'}.`,
    fix: `Keep ${value} out of the pool, or put the settings in the kubelet of a class of its own.`,
  });
  return false;
}

/** The pool that keeps the name, and then its variants. */
function split(
  launching: Launching,
  wanted: readonly Wanted[],
  classes: Classes,
  catalog: Catalog,
  report: Report,
): Located<NodePool>[] {
  const { pool, types, requirements } = launching;
  const { replicas, template } = pool.value.spec;
  const targets = wanted.filter(
    (target) => canLaunch(target, types, requirements) && !(target.retired && replicas !== undefined),
  );
  const live = targets.filter(({ retired }) => !retired);
  if (live[0] && !canSplit(pool, live[0], report)) return [pool];
  if (live.length > 0 && !isRetired(pool.value)) warnOfSplit(launching, live, catalog, report);
  const variants = targets.flatMap((target) => {
    const nodeClass = classes.variantOf(template.spec.nodeClassRef.name, target);
    if (nodeClass === undefined) return [];
    const made = variant(pool, target, live, nodeClass);
    return target.retired && checkRetirement(made, target.retired, report) ? retirePool(made, target.retired) : made;
  });
  return [live.length > 0 ? remainder(pool, live) : pool, ...variants];
}

/** Lowers `instanceTypeSettings`. Karpenter has kubelet settings only for a class, so pools are split by type. */
export const applySettings: Pass = (fleet, context, report) => {
  if (context.values.value[SETTINGS_KEY] === undefined || fleet.refused.has(SETTINGS_KEY)) return fleet;
  const { catalog, settingsOf } = launchOf(fleet, context);
  const settings = readSettings(context.values, catalog, report);
  const wanted = wantedTargets(settings);
  const classes = new Classes(fleet, settings, context, report);
  const pools = fleet.nodePools.map((pool): Launching => {
    const requirements = poolRequirements(pool.value);
    const own = settingsOf(pool.value);
    return { pool, requirements, settings: own, types: matchTypes(catalog, requirements, own) };
  });

  const names = new Set(fleet.nodePools.map(({ value }) => value.metadata.name));
  const nodePools = pools.flatMap((launching) => {
    const about = reportOn(objectId(launching.pool.value), report);
    const parts = split(launching, wanted, classes, catalog, about);
    for (const { value, locate } of parts.slice(1)) {
      if (names.has(value.metadata.name)) reportTaken('pool', value.metadata.name, locate(['metadata', 'name']), about);
      names.add(value.metadata.name);
    }
    return parts;
  });

  const active = settings.filter(({ retired }) => !retired);
  const launchable = pools.reduce((set, { types }) => set | types, 0n);
  for (const { name, scope, site } of fleet.refused.size === 0 ? active : []) {
    const isUsed =
      (typesIn(scope, catalog) & launchable) !== 0n ||
      scope === 'all' ||
      [...scope.values()].some(({ types }) => types === 0n);
    if (!isUsed)
      report(codes.unused, {
        ...site,
        object: settingId(name),
        message: `No pool can launch a type that "${name}" selects.`,
      });
  }
  const overhead = overheadValues(active, launchable, catalog, context.controller.value, report);
  return {
    ...fleet,
    nodePools,
    nodeClasses: [...classes.byName.values()],
    controllerValues: { ...fleet.controllerValues, ...overhead },
    settingsByClass: classes.winners,
  };
};
