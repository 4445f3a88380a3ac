import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { getKey } from '../../../base/tree.js';
import { threshold, type Threshold } from '../../../catalog/resource-plan.js';
import type { EC2NodeClass } from '../../../karpenter/types.js';
import type { Rule, RuleContext } from '../rule.js';

export const codes = {
  softEvictionUnreached: {
    name: 'soft-eviction-unreached',
    severity: 'warning',
    summary: 'A hard eviction threshold is met before the soft one. It is a note where that depends on the type.',
  },
} as const satisfies Record<string, Code>;

const MIB = 2 ** 20;

/** A type of the class's pools on which a share of the memory and an amount of it change places. */
function typeWhereHardIsFirst(
  nodeClass: EC2NodeClass,
  [soft, hard]: readonly [Threshold, Threshold],
  { catalog, poolsOf, launchOf }: RuleContext,
): string | undefined {
  const bytesOn = (memoryMiB: number, { bytes, percent }: Threshold): number =>
    bytes + (memoryMiB * MIB * percent) / 100;
  const affected = catalog.remember(`hard first ${JSON.stringify([soft, hard])}`, () =>
    catalog.where(({ memoryMiB }) => bytesOn(memoryMiB, soft) < bytesOn(memoryMiB, hard)),
  );
  const types = poolsOf(nodeClass).reduce((set, { value }) => set | launchOf(value).types, 0n);
  return catalog.first(types & affected)?.name;
}

export const softEviction: Rule = {
  codes,
  renderedClass(nodeClass, context, report) {
    const { evictionSoft = {}, evictionHard = {} } = nodeClass.value.spec.kubelet ?? {};
    for (const [signal, softText] of Object.entries(evictionSoft)) {
      const hardText = getKey(evictionHard, signal);
      const [soft] = threshold(softText);
      const [hard] = threshold(hardText);
      // A threshold of zero is switched off.
      if (!soft || !hard || soft.bytes + soft.percent === 0) continue;
      const isAlways = soft.bytes <= hard.bytes && soft.percent <= hard.percent;
      const isMixed = signal === 'memory.available' && soft.bytes > 0 !== hard.bytes > 0;
      const type = isMixed ? typeWhereHardIsFirst(nodeClass.value, [soft, hard], context) : undefined;
      if (!isAlways && type === undefined) continue;
      report(codes.softEvictionUnreached, {
        ...nodeClass.locate(['spec', 'kubelet', 'evictionSoft', signal]),
        severity: isAlways ? 'warning' : 'note',
        message: `${isAlways ? 'The' : `On types such as ${type}, the`} soft threshold of ${softText} for ${signal} is not above the hard one of ${hardText}, so pods are evicted without a grace period.`,
        fix: 'Give both thresholds the same unit, and make the soft one the larger.',
      });
    }
  },
};
