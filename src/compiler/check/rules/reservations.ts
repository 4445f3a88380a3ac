import type { InstanceType } from '../../../catalog/instance-type.js';
import { newerThanTable } from '../../../catalog/names.js';
import { allocatable, isStarved, starvedTypes } from '../../../catalog/resources.js';
import type { NodeSettings } from '../../../catalog/settings.js';
import type { Code, Severity } from '../../../base/diagnostics/diagnostic.js';
import type { Path } from '../../../base/diagnostics/path.js';
import { listed } from '../../../base/diagnostics/wording.js';
import { fixedMaxPods } from '../../../karpenter/kubelet-expressions.js';
import { LABEL } from '../../../karpenter/labels.js';
import { parseQuantity, milliValue } from '../../../karpenter/quantity.js';
import type { EC2NodeClassSpec, StringMap } from '../../../karpenter/types.js';
import { getPath } from '../../../base/tree.js';
import type { Rule, RuleContext } from '../rule.js';
import type { PoolLaunch } from '../view.js';

export const codes = {
  reservationsTooLarge: {
    name: 'reservations-too-large',
    severity: 'warning',
    summary:
      "A class's kubelet settings leave no room for pods on some of a pool's types. It is an error where that is all of them, and a note where it is only types of at most 1 GiB that the pool does not ask for by name, family or size.",
  },
} as const satisfies Record<string, Code>;

const TINY_MIB = 1024;
const SIGNALS = { memory: 'memory.available', 'ephemeral-storage': 'nodefs.available', cpu: '' } as const;
type Shortage = keyof typeof SIGNALS | 'pods';

function shortageOn(type: InstanceType, settings: NodeSettings): Shortage {
  const left = allocatable(type, settings);
  return (['memory', 'cpu', 'ephemeral-storage'] as const).find((resource) => left[resource] < 0) ?? 'pods';
}

/** The largest reservation of the resource, or else the setting from which Karpenter works one out. */
function causeOf(shortage: Shortage, spec: EC2NodeClassSpec): Path {
  const amount = (path: Path): number => {
    const value = getPath(spec, path);
    const quantity = typeof value === 'string' ? parseQuantity(value) : undefined;
    return quantity ? milliValue(quantity) : 0;
  };
  const reserved: Path[] =
    shortage === 'pods'
      ? []
      : [
          ['kubelet', 'kubeReserved', shortage],
          ['kubelet', 'systemReserved', shortage],
          ['kubelet', 'evictionHard', SIGNALS[shortage]],
          ['kubelet', 'evictionSoft', SIGNALS[shortage]],
        ];
  const fallback = shortage === 'ephemeral-storage' ? ['blockDeviceMappings'] : ['kubelet', 'maxPods'];
  const candidates = [...reserved.sort((a, b) => amount(b) - amount(a)), fallback, ['kubelet']];
  return candidates.find((path) => getPath(spec, path) !== undefined) ?? [];
}

function severityOf(
  starved: bigint,
  { requirements, settings, types }: PoolLaunch,
  { catalog }: RuleContext,
): Severity {
  if (starved === types) return newerThanTable(catalog, requirements, settings).length > 0 ? 'warning' : 'error';
  const tiny = catalog.remember('tiny', () => catalog.where(({ memoryMiB }) => memoryMiB <= TINY_MIB));
  const isListed = [LABEL.instanceType, LABEL.family, LABEL.size].some(
    (key) => requirements.get(key)?.complement === false,
  );
  return (starved & ~tiny) !== 0n || isListed ? 'warning' : 'note';
}

function roundedUp(amounts: StringMap | undefined): StringMap {
  const round = (text: string): string => {
    const quantity = parseQuantity(text);
    return quantity && quantity.nanos > 0n ? String(2 ** Math.ceil(Math.log2(milliValue(quantity))) / 1000) : text;
  };
  return Object.fromEntries(Object.entries(amounts ?? {}).map(([resource, text]) => [resource, round(text)]));
}

/** Settings that starve at least the same types. Many classes share them, so most need no walk of the table. */
function harsher(spec: EC2NodeClassSpec): EC2NodeClassSpec {
  const { kubeReserved, systemReserved } = spec.kubelet ?? {};
  const maxPods = fixedMaxPods(spec.kubelet);
  const rounded = { kubeReserved: roundedUp(kubeReserved), systemReserved: roundedUp(systemReserved) };
  const pods = maxPods ? { maxPods: 2 ** Math.ceil(Math.log2(maxPods)) } : {};
  return { ...spec, kubelet: { ...spec.kubelet, ...rounded, ...pods } };
}

export const reservations: Rule = {
  codes,
  renderedClass(nodeClass, context, report) {
    const { catalog } = context;
    const { spec } = nodeClass.value;
    const hasDefaults = Object.keys(spec.kubelet ?? {}).length === 0;
    let atRisk: bigint | undefined;
    const affected = new Map<Severity, { pools: string[]; types: bigint }>();
    for (const { value: pool } of context.poolsOf(nodeClass.value)) {
      const launch = context.launchOf(pool);
      // Types that Karpenter's own defaults rule out are not the user's doing, unless that is all of them.
      const sample = catalog.first(launch.types);
      if (!sample || (hasDefaults && !isStarved(sample, launch.settings))) continue;
      atRisk ??= starvedTypes(catalog, context.settingsFor(harsher(spec)));
      if ((launch.types & atRisk) === 0n) continue;
      const starved = launch.types & starvedTypes(catalog, launch.settings);
      if (starved === 0n) continue;
      const severity = severityOf(starved, launch, context);
      if (severity !== 'error' && hasDefaults) continue;
      const entry = affected.get(severity) ?? { pools: [], types: 0n };
      entry.pools.push(`"${pool.metadata.name}"`);
      affected.set(severity, { pools: entry.pools, types: entry.types | starved });
    }
    for (const [severity, { pools, types }] of affected) {
      const list = catalog.list(types);
      const largest = list.reduce((a, b) => (b.memoryMiB > a.memoryMiB ? b : a));
      const shortage = shortageOn(largest, context.settingsFor(spec));
      const names = listed(
        [largest, ...list.filter((type) => type !== largest)].map(({ name }) => name),
        'and',
        3,
      );
      const subject = `the ${pools.length === 1 ? 'pool' : 'pools'} ${listed(pools, 'and', 3)}`;
      const effect = severity === 'error' ? `No type is left for ${subject}` : `They are lost to ${subject}`;
      report(codes.reservationsTooLarge, {
        ...nodeClass.locate(['spec', ...causeOf(shortage, spec)]),
        severity,
        message: `The class leaves no ${shortage === 'pods' ? 'room' : `allocatable ${shortage}`} for pods on these types: ${names}. ${effect}.`,
        fix: 'Reserve less, or require larger types. "karpctl instances" shows what each type has left.',
      });
    }
  },
};
