import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { byText } from '../../../base/tree.js';
import { AMI_TRAITS } from '../../../karpenter/ami.js';
import { objectId, type NodePool } from '../../../karpenter/types.js';
import type { Rule } from '../rule.js';

export const codes = {
  windowsFirst: {
    name: 'windows-pool-first',
    severity: 'note',
    summary: 'A Windows pool without a taint comes before the Linux pools, so it takes pods that name no system.',
  },
} as const satisfies Record<string, Code>;

function takesAnyPod({ spec }: NodePool): boolean {
  return spec.replicas === undefined && !spec.template.spec.taints?.length;
}

/** By weight, and then from the last name to the first. */
function asKarpenterTries(a: NodePool, b: NodePool): number {
  return (b.spec.weight ?? 0) - (a.spec.weight ?? 0) || byText(b.metadata.name, a.metadata.name);
}

export const windowsFirst: Rule = {
  codes,
  config({ declared, settingsOf }, report) {
    const systemOf = (pool: NodePool): string | undefined => {
      const { family } = settingsOf(pool);
      return family && AMI_TRAITS[family].os;
    };
    if (declared.nodePools.some(({ written }) => written)) return;
    const open = declared.nodePools.filter(({ value }) => takesAnyPod(value));
    const [first, ...rest] = open.sort((a, b) => asKarpenterTries(a.value, b.value));
    if (!first || systemOf(first.value) !== 'windows' || !rest.some(({ value }) => systemOf(value) === 'linux')) return;
    report(codes.windowsFirst, {
      ...first.locate(['metadata', 'name']),
      object: objectId(first.value),
      message: `Karpenter tries the pool "${first.value.metadata.name}" first, so a pod that does not select kubernetes.io/os gets a Windows node, where a Linux image cannot run.`,
      fix: 'Give the pool a taint that only Windows pods tolerate.',
    });
  },
};
