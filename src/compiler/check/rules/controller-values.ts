import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { formatPath } from '../../../base/diagnostics/path.js';
import { closest } from '../../../base/diagnostics/wording.js';
import { CHART_VALUES, type ChartValue } from '../../../karpenter/controller-chart.js';
import { isAtLeast, isNewerThanKnown } from '../../../karpenter/features.js';
import { NEWEST_MINOR } from '../../../karpenter/version.js';
import { isMap, type ValueMap } from '../../../base/tree.js';
import type { Rule } from '../rule.js';

export const codes = {
  unknownControllerValue: {
    name: 'unknown-controller-value',
    severity: 'warning',
    summary:
      "The controller's chart, at this Karpenter version, does not read a value, so it has no effect. It is a note for a version newer than karpctl knows.",
  },
} as const satisfies Record<string, Code>;

/** Keys of charts before 1.0, and keys of other charts, whose counterpart has another name. */
const RENAMED = new Map([
  ['interruptionQueueName', 'interruptionQueue'],
  ['replicaCount', 'replicas'],
]);
const RESOURCES_KEYS = ['nodePools', 'ec2NodeClasses'];

function under(name: string, values: readonly ChartValue[]): ChartValue[] {
  return values.filter((each) => each.name === name || each.name.startsWith(`${name}.`));
}

/** The paths that no template reads. Below an unknown map that has a known key, that key is the better clue. */
function unread(map: ValueMap, known: readonly ChartValue[], above: readonly string[] = []): string[][] {
  return Object.entries(map).flatMap(([key, value]) => {
    const path = [...above, key];
    const below = key.includes('.') ? [] : under(path.join('.'), known);
    if (value === null || below[0]?.name === path.join('.')) return [];
    if (!isMap(value)) return below.length > 0 ? [] : [path];
    const isOldSection = key === 'aws' && above.length < 2;
    return below.length > 0 || isOldSection ? unread(value, known, path) : [path];
  });
}

function advice(path: readonly string[], known: readonly ChartValue[], release: string): string {
  const key = path.at(-1) ?? '';
  if (key.includes('.') && under(path.join('.'), known)[0])
    return 'Write it as nested maps: only a set splits at dots.';
  if (RESOURCES_KEYS.includes(path[0] ?? '')) return 'Move it to the values of karpenter_resources.';
  const [other] = under(path.join('.'), CHART_VALUES);
  if (other && !isAtLeast(release, other.since)) return `It needs Karpenter ${other.since} or later.`;
  if (other?.until) return `Remove it: the chart dropped it in ${other.until}.`;
  const prefixes = [
    ...new Set(known.flatMap(({ name }) => name.split('.').map((_, at, keys) => keys.slice(0, at + 1).join('.')))),
  ];
  const lastKey = (name: string): string => name.slice(name.lastIndexOf('.') + 1);
  const siblings = prefixes.filter((name) => name === [...path.slice(0, -1), lastKey(name)].join('.'));
  const wanted = RENAMED.get(key) ?? key;
  const near = closest(wanted, siblings.map(lastKey));
  const moved = prefixes.filter((name) => lastKey(name) === wanted);
  const guess = siblings.find((name) => lastKey(name) === near) ?? (moved.length === 1 ? moved[0] : undefined);
  if (moved.length === 1 && moved[0] === key) return 'Move it to the top level of the values.';
  return guess ? `Did you mean "${guess}"?` : 'Remove it.';
}

export const controllerValues: Rule = {
  codes,
  config({ controller, version: { release } }, report) {
    const known = CHART_VALUES.filter(
      ({ since, until }) => isAtLeast(release, since) && !(until && isAtLeast(release, until)),
    );
    const isNewer = isNewerThanKnown(release);
    for (const path of unread(controller.supplied, known)) {
      const chart = `The chart of Karpenter ${isNewer ? `1.${NEWEST_MINOR}` : release}`;
      report(codes.unknownControllerValue, {
        ...controller.locate(path, 'key'),
        severity: isNewer ? 'note' : 'warning',
        message: `${chart} does not read ${formatPath(path)}, so it ${isNewer ? 'may have' : 'has'} no effect.`,
        fix: advice(path, known, release),
      });
    }
  },
};
