import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { isUnknownAt } from '../../../base/gaps.js';
import { getPath } from '../../../base/tree.js';
import { seesControllerValues } from '../controller-switches.js';
import type { Rule } from '../rule.js';

export const codes = {
  brokenRelease: {
    name: 'broken-karpenter-release',
    severity: 'warning',
    summary: "The controller of this patch release does not start with its chart's defaults.",
  },
} as const satisfies Record<string, Code>;

/** Each release with the values of which its controller needs one. Kubernetes takes a limit for a missing request. */
const NEEDS = new Map([
  ['1.7.0', ['controller.resources.requests.cpu', 'controller.resources.limits.cpu']],
  ['1.8.0', ['settings.featureGates.staticCapacity']],
]);

export const brokenRelease: Rule = {
  codes,
  config({ config, controller, fleet, version: { release } }, report) {
    const names = NEEDS.get(release);
    if (!names || !seesControllerValues(config)) return;
    const isSet = (path: string[]): boolean =>
      [controller.value, fleet.controllerValues].some((each) => getPath(each, path) != null || isUnknownAt(each, path));
    if (names.some((name) => isSet(name.split('.')))) return;
    report(codes.brokenRelease, {
      ...config.locate(['karpenter', 'version']),
      message: `The controller of Karpenter ${release} panics at its start unless its values set ${names[0]}.`,
      fix: 'Use a later patch release, or set that value.',
    });
  },
};
