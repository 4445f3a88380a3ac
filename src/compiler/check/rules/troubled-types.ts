// The instance types that Karpenter's troubleshooting guide names.

import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { listed } from '../../../base/diagnostics/wording.js';
import { labelIndex } from '../../../catalog/match.js';
import { LABEL } from '../../../karpenter/labels.js';
import { listedValues } from '../conditions.js';
import type { Rule } from '../rule.js';

export const codes = {
  troubledType: {
    name: 'troubled-instance-type',
    severity: 'warning',
    summary:
      'A pool lists a type that has swap on. It is a note for a type whose fractional GPU Karpenter does not count.',
  },
} as const satisfies Record<string, Code>;

/** EC2 gives these a swap volume, with which the kubelet does not start. */
const WITH_SWAP = ['c1.medium', 'm1.small'];

export const troubledTypes: Rule = {
  codes,
  pool(pool, { catalog, declared, launchOf }, report) {
    const { types, settings } = launchOf(pool.value);
    let hasNote = declared.extras.some(({ value }) => value.kind === 'NodeOverlay');
    for (const each of listedValues(pool, (key) => key === LABEL.instanceType || key === LABEL.family)) {
      if (each.operator !== 'In' || !/^([cm]1|gr?\df)\b/.test(each.value)) continue;
      const named = catalog.list(types & (labelIndex(catalog, each.label, settings)?.get(each.value) ?? 0n));
      const swapping = named.map(({ name }) => name).filter((name) => WITH_SWAP.includes(name));
      if (swapping.length > 0) {
        report(codes.troubledType, {
          ...each.site(),
          message: `EC2 gives ${listed(swapping)} a swap volume, with which the kubelet does not start.`,
          fix: 'Use a newer type.',
        });
      } else if (!hasNote && named.some(({ gpus }) => gpus?.every(({ count }) => count === 0))) {
        hasNote = true;
        report(codes.troubledType, {
          ...each.site(),
          severity: 'note',
          message: `EC2 reports the fractional GPU of ${each.value} as 0 GPUs, so Karpenter never launches it for a pod that requests nvidia.com/gpu.`,
          fix: 'Add a NodeOverlay that gives these types the capacity nvidia.com/gpu: 1.',
        });
      }
    }
  },
};
