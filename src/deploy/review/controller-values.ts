// Which of the controller's values a plan changes.

import type { Cause } from '../../analysis/impact/types.js';
import { formatPath, type Path } from '../../base/diagnostics/path.js';
import { byText, equal, getPath, isMap, withPath, type Value, type ValueMap } from '../../base/tree.js';
import { findRelease } from '../live.js';
import { isDeploying } from '../plan/releases.js';
import type { ForecastInput } from './forecast.js';

/** Terraform gives these, in a layer under the config's values. */
const WIRED = /^(serviceAccount\.(name|annotations\..*role-arn)|podAnnotations\.karpctl\/identity)$/;

/** Any other value may hold a password that nothing marks, so only its name is shown. */
const SHOWN = /^(settings\.(?!clusterCABundle)|controller\.(resources|image)\.|(replicas|logLevel)$)/;

function changedPaths(was: Value | undefined, is: Value | undefined, path: Path): Path[] {
  const [before, after] = [was ?? {}, is ?? {}];
  if (!isMap(before) || !isMap(after)) return equal(was, is) ? [] : [path];
  const keys = Object.keys({ ...before, ...after }).sort(byText);
  return keys.flatMap((key) => changedPaths(getPath(before, [key]), getPath(after, [key]), [...path, key]));
}

/** The values besides those that reach nodes directly, by which a change of the controller is judged. */
export function withSwitches(part: ValueMap, all: ValueMap | undefined): ValueMap {
  const paths = [
    ...['featureGates', 'awsFeatureGates', 'isolatedVPC', 'enableZonalShift', 'legacyNodeRepair'].map((key) => [
      'settings',
      key,
    ]),
    ['serviceMonitor', 'enabled'],
    ['podAnnotations', 'prometheus.io/scrape'],
    ['service', 'annotations', 'prometheus.io/scrape'],
  ];
  const list = (values: ValueMap | undefined): Value[] => [getPath(values, ['controller', 'env']) ?? []].flat();
  const gates = list(all).filter((entry) =>
    /^(AWS_)?FEATURE_GATES$/.test(JSON.stringify(getPath(entry, ['name']) ?? '').slice(1, -1)),
  );
  return paths.reduce(
    (result, path) => (getPath(all, path) === undefined ? result : withPath(result, path, getPath(all, path))),
    withPath(part, ['controller', 'env'], [...list(part), ...gates]),
  );
}

/** One edit for each value that differs from the running release's. */
export function valueChanges({ target, live, changes: { controller: change } }: ForecastInput): Cause[] {
  const before = findRelease(live.releases, change?.from)?.values.at(-1)?.user;
  const after = target.controllerSetup?.values;
  if (!before || !after || !isDeploying(change)) return [];
  return changedPaths(before, after, [])
    .filter((path) => getPath(after, path) !== undefined || !WIRED.test(path.join('.')))
    .map((path) => {
      const isShown = SHOWN.test(path.join('.')) && !change?.hasSecrets;
      const [old, next] = [before, after].map((values) => getPath(values, path));
      const deed = old === undefined ? 'added' : next === undefined ? 'removed' : 'changed';
      const edit = isShown
        ? { object: 'Karpenter', field: formatPath(path), old, new: next, reason: `The controller's value is ${deed}.` }
        : { object: `Karpenter ${formatPath(path)}`, field: '', old: undefined, new: undefined, reason: deed };
      return { ...edit, impact: 'none', site: {}, side: 'new' };
    });
}
