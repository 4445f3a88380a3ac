// What the values of the controller's chart do to running nodes. Most shape only the controller's own pods.

import type { Path } from '../../base/diagnostics/path.js';
import { equal, getPath, type Value, type ValueMap } from '../../base/tree.js';
import { CHART_VALUES } from '../../karpenter/controller-chart.js';
import { isNewerThanKnown } from '../../karpenter/features.js';
import { literalDifferences, type Difference, type Spot } from './differences.js';
import { cautious, differenceAt, finding, unknown, type Finding, type Pair, type Verdict } from './finding.js';
import type { Side } from './types.js';

/** Nothing for a value that is harmless, and needs no word. */
type Judge = (difference: Difference, after: Side) => Verdict | undefined;

const OTHER_IMAGE = unknown('The image may be another version of Karpenter than the one that was compared.');
const KEENER = cautious('No node drifts, but Karpenter may now remove or replace nodes that it left alone.');

const isOn = ({ value }: Spot): boolean => value === true || value === 'true';
const ifOn: Judge = ({ after }) => (isOn(after) ? KEENER : undefined);
const keener: Judge = () => KEENER;

const reservedCapacity: Judge = (_, { nodeClasses }) =>
  nodeClasses.some(({ value }) => value.spec.capacityReservationSelectorTerms?.length)
    ? unknown(
        "The nodes in capacity reservations may drift when Karpenter's support for reservations is switched on or off.",
      )
    : undefined;

/** By the value's name. Those of controller-env.ts have rules of their own, and the chart's others are harmless. */
const VALUES: Readonly<Record<string, Judge>> = {
  'controller.image.tag': () => OTHER_IMAGE,
  'controller.image.digest': () => OTHER_IMAGE,
  // The chart names its image by digest, so a mirror holds the same one.
  'controller.image.repository': (_, { controller }) =>
    getPath(controller?.value, ['controller', 'image', 'digest']) === '' ? OTHER_IMAGE : undefined,
  replicas: ({ after }) =>
    after.value === 0 || after.value === '0'
      ? cautious('The controller stops, so no node launches or terminates.')
      : undefined,
  'settings.featureGates.reservedCapacity': reservedCapacity,
  'settings.featureGates.nodeRepair': ifOn,
  'settings.featureGates.nodeOverlay': keener,
  'settings.featureGates.spotToSpotConsolidation': ifOn,
  'settings.featureGates.staticCapacity': keener,
  'settings.featureGates.capacityBuffer': keener,
  'settings.preferencePolicy': keener,
  'settings.minValuesPolicy': keener,
  'settings.vmMemoryOverheadPercent': keener,
};

/** The variables that can drift or remove nodes. Apart from those of controller-env.ts, the others tune the process, or only new nodes. */
const VARIABLES: readonly (readonly [RegExp, Judge])[] = [
  [/^(AWS_)?FEATURE_GATES$/, (difference, after) => reservedCapacity(difference, after) ?? KEENER],
  [/^(PREFERENCE_POLICY|MIN_VALUES_POLICY|VM_MEMORY_OVERHEAD_PERCENT)$/, keener],
  [
    /^AWS_(ROLE_ARN|PROFILE|ACCESS_KEY_ID|ENDPOINT_URL(_EC2)?)$/,
    () =>
      unknown(
        'The controller may now see another account, and delete the NodeClaims whose instances it does not find there.',
      ),
  ],
];

const ENV = ['controller', 'env'];

/** The last entry of a name is the one that counts. */
function variablesOf(list: Value | undefined): Map<Value | undefined, Spot> {
  const items = Array.isArray(list) ? list : [];
  return new Map(items.map((value, index) => [getPath(value, ['name']), { value, path: [...ENV, index] }]));
}

function variableFindings(pair: Pair<ValueMap>, after: Side): Finding[] {
  const was = variablesOf(getPath(pair.before.value, ENV));
  const is = variablesOf(getPath(pair.after.value, ENV));
  const absent: Spot = { value: undefined, path: ENV };
  return [...new Set([...is.keys(), ...was.keys()])].flatMap((name) => {
    const difference = { before: was.get(name) ?? absent, after: is.get(name) ?? absent };
    if (equal(difference.before.value, difference.after.value)) return [];
    const judge = VARIABLES.find(([pattern]) => typeof name === 'string' && pattern.test(name))?.[1];
    const verdict = judge?.(difference, after);
    return verdict ? [finding(pair, difference, verdict)] : [];
  });
}

function isRead(path: Path): boolean {
  const name = `${path.join('.')}.`;
  return CHART_VALUES.some((value) => name.startsWith(`${value.name}.`) || value.name.startsWith(name));
}

/** A value that Karpenter's chart does not read does nothing, unless the chart is one that karpctl does not know. */
function unreadFindings(pair: Pair<ValueMap>, { version, settings }: Side): Finding[] {
  const isOwnChart = getPath(settings?.value, ['terraform', 'charts', 'controller']) !== undefined;
  if (!isOwnChart && !(version && isNewerThanKnown(version.release))) return [];
  const verdict = unknown('karpctl does not know this chart, nor what the value does in it.');
  const leaves = ({ before, after }: Difference): Difference[] =>
    literalDifferences({ ...before, value: before.value ?? {} }, { ...after, value: after.value ?? {} });
  return ['', 'settings', 'settings.featureGates', 'controller']
    .flatMap((map) => leaves(differenceAt(pair, map ? map.split('.') : [])))
    .filter(({ after }, index, all) => all.findIndex((each) => equal(each.after.path, after.path)) === index)
    .flatMap((difference) => (isRead(difference.after.path) ? [] : [finding(pair, difference, verdict)]));
}

/** The changed values that can cost nodes, or that need a word of caution. */
export function notableValues(pair: Pair<ValueMap>, after: Side): Finding[] {
  const named = Object.entries(VALUES).flatMap(([name, judge]) => {
    const difference = differenceAt(pair, name.split('.'));
    if (equal(difference.before.value, difference.after.value)) return [];
    const verdict = judge(difference, after);
    return verdict ? [finding(pair, difference, verdict)] : [];
  });
  return [...named, ...variableFindings(pair, after), ...unreadFindings(pair, after)];
}
