import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { getPath } from '../../../base/tree.js';
import { has } from '../../../karpenter/features.js';
import type { Rule } from '../rule.js';

export const codes = {
  conflictingControllerValues: {
    name: 'conflicting-controller-values',
    severity: 'error',
    summary: "The controller's chart refuses two of its values together, so the release fails.",
  },
} as const satisfies Record<string, Code>;

const pathOf = (name: string): string[] => ['settings', ...name.split('.')];

/** The settings that `enableDRA` decides. The chart refuses them beside it even where they agree with it. */
const DRA_SETTINGS = ['awsFeatureGates.draNVIDIAGPU', 'awsFeatureGates.draEFA', 'ignoreDRARequests'];
const TERMINATE_FIRST = 'featureGates.terminateFirstRepair';

export const controllerConflicts: Rule = {
  codes,
  config({ controller, version }, report) {
    if (!has(version, 'draDrivers')) return;
    const setting = (name: string): unknown => getPath(controller.value, pathOf(name));
    const refuse = (name: string, other: string): void =>
      report(codes.conflictingControllerValues, {
        ...controller.locate(pathOf(name), 'key'),
        message: `The controller's chart fails where settings.${name} is set beside settings.${other}.`,
        fix: 'Remove one of the two.',
      });
    if (setting('enableDRA')) for (const name of DRA_SETTINGS) if (setting(name) != null) refuse(name, 'enableDRA');
    if (setting('legacyNodeRepair') && setting(TERMINATE_FIRST)) refuse(TERMINATE_FIRST, 'legacyNodeRepair');
  },
};
