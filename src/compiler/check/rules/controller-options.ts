// The chart passes any text on, and the controller checks its options only when it starts.

import type { Code, Severity } from '../../../base/diagnostics/diagnostic.js';
import { listed } from '../../../base/diagnostics/wording.js';
import { getPath, isMap } from '../../../base/tree.js';
import { CHART_VALUES } from '../../../karpenter/controller-chart.js';
import { durationMs } from '../../../karpenter/duration.js';
import { isAtLeast } from '../../../karpenter/features.js';
import type { Rule } from '../rule.js';

export const codes = {
  invalidControllerValue: {
    name: 'invalid-controller-value',
    severity: 'error',
    summary: 'The controller cannot start or work with one of its values. It is a warning where it goes on without it.',
  },
} as const satisfies Record<string, Code>;

interface ControllerOption {
  readonly accepts: (text: string) => boolean;
  /** What to set it to. */
  readonly form: string;
  readonly effect?: string;
  readonly severity?: Severity;
}

function oneOf(...choices: string[]): ControllerOption {
  return { accepts: (text) => choices.includes(text), form: listed(choices, 'or') };
}

const INTERVAL: ControllerOption = {
  // A text that is no duration gives the default.
  accepts: (text) => (durationMs(text) ?? Infinity) >= 60_000,
  form: '1m or more',
};
const WINDOW: ControllerOption = {
  accepts: (text) => durationMs(text) !== undefined,
  form: 'a duration with a unit, such as 10s',
  effect: 'keeps its default',
  severity: 'warning',
};
const GATE: ControllerOption = {
  accepts: (text) => /^([01tf]|true|false|True|False|TRUE|FALSE|T|F)$/.test(text),
  form: 'true or false',
};

const OPTIONS: Readonly<Record<string, ControllerOption>> = {
  logLevel: oneOf('debug', 'info', 'error'),
  'settings.preferencePolicy': oneOf('Respect', 'Ignore'),
  'settings.minValuesPolicy': oneOf('Strict', 'BestEffort'),
  'settings.clusterEndpoint': {
    accepts: (text) => /^[a-z][a-z\d+.-]*:\/\/[^/\s]/i.test(text),
    form: 'a URL with https://',
  },
  'settings.interruptionQueue': {
    accepts: (text) => !/^(arn:|https?:\/\/)/.test(text),
    form: "the queue's name, without its ARN or URL",
    effect: 'finds no queue',
  },
  'settings.vmMemoryOverheadPercent': {
    accepts: (text) => !(Number(text) < 0 || Number(text) >= 1),
    form: 'a fraction: 0.075 stands for 7.5%',
    effect: 'can launch no node',
  },
  'settings.reservedENIs': { accepts: (text) => !(Number(text) < 0), form: '0 or more' },
  'settings.amiRefreshInterval': INTERVAL,
  'settings.subnetRefreshInterval': INTERVAL,
  'settings.securityGroupRefreshInterval': INTERVAL,
  'settings.batchIdleDuration': WINDOW,
  'settings.batchMaxDuration': WINDOW,
};

function isRead(name: string, release: string): boolean {
  return CHART_VALUES.some(
    (each) => each.name === name && isAtLeast(release, each.since) && !(each.until && isAtLeast(release, each.until)),
  );
}

export const controllerOptions: Rule = {
  codes,
  config({ controller, version: { release } }, report) {
    const gates = getPath(controller.supplied, ['settings', 'featureGates']);
    const ofGates = Object.keys(isMap(gates) ? gates : {}).map(
      (key) => [`settings.featureGates.${key}`, GATE] as const,
    );
    for (const [name, { accepts, form, effect, severity }] of [...Object.entries(OPTIONS), ...ofGates]) {
      const path = name.split('.');
      const value = getPath(controller.supplied, path);
      // The chart leaves out an empty value, and renders some values as templates.
      if (!value || typeof value === 'object' || String(value).includes('{{')) continue;
      if (accepts(String(value)) || !isRead(name, release)) continue;
      report(codes.invalidControllerValue, {
        ...controller.locate(path),
        severity,
        message: `With ${name} set to ${JSON.stringify(String(value))}, the controller ${effect ?? 'does not start'}.`,
        fix: `Set it to ${form}.`,
      });
    }
  },
};
