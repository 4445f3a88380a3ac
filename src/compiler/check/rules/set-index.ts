import type { Code, Report } from '../../../base/diagnostics/diagnostic.js';
import { describeOrigin, type Site } from '../../../base/diagnostics/origin.js';
import { formatPath, type Path } from '../../../base/diagnostics/path.js';
import { listed } from '../../../base/diagnostics/wording.js';
import { CHART_DEFAULTS } from '../../lower/values/chart-defaults.js';
import { objectAt } from '../../lower/values/entries.js';
import type { Layer, MergedValues } from '../../../formats/helm-values/layer.js';
import { getPath, isMap, type Value } from '../../../base/tree.js';
import type { Rule } from '../rule.js';

export const codes = {
  setDropsDefaults: {
    name: 'set-drops-defaults',
    severity: 'warning',
    summary:
      "A set with an index points into a list that only the chart's defaults hold. Helm starts a new list, so the rest of the default one is lost.",
  },
} as const satisfies Record<string, Code>;

const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';
/** The lists of maps in the defaults of the controller's chart, with the keys that a whole first item has. */
const CONTROLLER_LISTS: readonly (readonly [Path, readonly string[]])[] = [
  [['tolerations'], []],
  [['topologySpreadConstraints'], ['maxSkew', 'topologyKey', 'whenUnsatisfiable']],
  [['affinity', 'podAntiAffinity', REQUIRED], ['topologyKey']],
  [
    ['affinity', 'nodeAffinity', REQUIRED, 'nodeSelectorTerms', 0, 'matchExpressions'],
    ['key', 'operator'],
  ],
];

function listsIn(value: Value, path: Path = []): Path[] {
  if (isMap(value)) return Object.entries(value).flatMap(([key, item]) => listsIn(item, [...path, key]));
  return Array.isArray(value) && value.length > 0 ? [path] : [];
}

/** The parts of a default that are gone, and not just changed. */
function lostParts(before: Value, after: Value | undefined, path: Path): Path[] {
  if (after === undefined || after === null) return [path];
  const parts = Array.isArray(before) ? [...before.entries()].filter(([, item]) => isMap(item)) : [];
  return (isMap(before) ? Object.entries(before) : parts).flatMap(([step, item]) =>
    lostParts(item, getPath(after, [step]), [...path, step]),
  );
}

/** A whole item goes by what it is for, such as a requirement's key, and a part of one by its path. */
function nameOf(list: readonly Value[], part: Path): string {
  const names = part.length === 1 ? ['key', 'deviceName', 'alias'].map((key) => getPath(list, [...part, key])) : [];
  return names.find((name) => typeof name === 'string') ?? formatPath(part);
}

/** The set that started a list by an index, unless a later layer replaced the list. */
function startedByIndex(path: Path, merged: MergedValues, layers: readonly Layer[]): Site | undefined {
  const name = `,${formatPath(path)}[`;
  const origins = layers.flatMap((each) => (each.kind === 'set' && `,${each.text}`.includes(name) ? each : []));
  if (!origins[0]) return undefined;
  const { origin, keyOrigin = origin } = origins[0];
  const [first, ...later] = merged.trace(path).filter(({ action }) => action !== 'default');
  const isFirst = first?.origin && describeOrigin(first.origin) === describeOrigin(origin);
  return isFirst && later.every(({ action }) => action === 'merged') ? { origin: keyOrigin, path } : undefined;
}

function reportLoss(site: Site, path: Path, lost: readonly string[], report: Report): void {
  report(codes.setDropsDefaults, {
    ...site,
    object: objectAt(path),
    message: `Only the chart's defaults hold the list ${formatPath(path)}. An index does not edit it: Helm starts a new list, which lacks ${listed(lost)}.`,
    fix: 'Write the whole list in a values file. A set can then change one item of it.',
  });
}

export const setIndex: Rule = {
  codes,
  config({ config, merged, controller }, report) {
    for (const path of listsIn(CHART_DEFAULTS)) {
      const site = startedByIndex(path, merged, config.layers.resources);
      const before = site && merged.trace(path).find(({ action }) => action === 'default')?.value;
      if (!site || !Array.isArray(before)) continue;
      const after = getPath(merged.value, path);
      // Whoever sets the only item of a list means to replace it.
      if (before.length === 1 && getPath(after, [0]) !== null) continue;
      const lost = lostParts(before, after, []).map((part) => nameOf(before, part));
      if (lost.length > 0) reportLoss(site, path, lost, report);
    }
    for (const [path, keys] of CONTROLLER_LISTS) {
      const site = startedByIndex(path, controller, config.layers.controller);
      const item = getPath(controller.value, [...path, 0]);
      const lost = isMap(item) ? keys.filter((key) => item[key] === undefined).map((key) => [0, key]) : [[0]];
      if (site && lost.length > 0)
        reportLoss(
          site,
          path,
          lost.map((part) => formatPath(part)),
          report,
        );
    }
  },
};
