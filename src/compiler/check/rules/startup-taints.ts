import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { closest, listed } from '../../../base/diagnostics/wording.js';
import { getPath } from '../../../base/tree.js';
import { isAutoModePool } from '../../../karpenter/auto-mode.js';
import { AMI_TRAITS } from '../../../karpenter/ami.js';
import { untolerated } from '../../../karpenter/pods/taints.js';
import type { Workload } from '../../../karpenter/pods/workload.js';
import { objectId, type NodePool } from '../../../karpenter/types.js';
import { knownWorkloads } from '../known-workloads.js';
import { toSilence, type Rule } from '../rule.js';

export const codes = {
  undeclaredTaint: {
    name: 'undeclared-startup-taint',
    severity: 'note',
    summary: 'Cilium taints new nodes, and a pool does not declare that taint, so Karpenter may launch too many.',
  },
  misplacedTaint: {
    name: 'misplaced-startup-taint',
    severity: 'warning',
    summary: "An add-on's startup taint stands under taints, or startupTaints holds one that nothing removes.",
  },
} as const satisfies Record<string, Code>;

const CILIUM = 'node.cilium.io/agent-not-ready';

/** The taints that an add-on removes once it runs on a node. */
const REMOVED_BY_ADD_ON = [
  CILIUM,
  'cni.istio.io/not-ready',
  ...['ebs', 'efs', 'fsx', 'fsx.openzfs', 's3'].map((driver) => `${driver}.csi.aws.com/agent-not-ready`),
];

/** The keys by which nodes are kept for some pods, for good. */
const LASTING = ['CriticalAddonsOnly', 'dedicated', 'nvidia.com/gpu', 'aws.amazon.com/neuron'];

const TEMPLATE = ['spec', 'template', 'spec'] as const;

function runsCilium({ kind, source, specPath }: Workload): boolean {
  const containers = kind === 'DaemonSet' ? getPath(source.value, [...specPath, 'containers']) : undefined;
  const images = Array.isArray(containers) ? containers.map((each) => getPath(each, ['image'])) : [];
  return images.some((image) => typeof image === 'string' && /(^|\/)cilium(:|@|$)/.test(image));
}

/** Cilium's key can be changed, and is then usually given a prefix. */
function namesCilium({ spec: { template } }: NodePool): boolean {
  const { startupTaints = [], taints = [] } = template.spec;
  return [...startupTaints, ...taints].some(({ key }) => key.includes('cilium'));
}

export const startupTaints: Rule = {
  codes,
  config(context, report) {
    const pools = context.declared.nodePools.filter(({ value, written }) => !written && !isAutoModePool(value));
    const agent = knownWorkloads(context).find(runsCilium);
    const example = pools.find(({ value }) => namesCilium(value));
    if (!agent && !example) return;
    const lacking = pools.filter(({ value }) => {
      const { family = 'Custom' } = context.settingsOf(value);
      const isKeptOff = agent && untolerated(value.spec.template.spec.taints, agent.spec.tolerations);
      return !namesCilium(value) && !isKeptOff && AMI_TRAITS[family].os === 'linux';
    });
    const [first] = lacking;
    if (!first) return;
    const names = lacking.map(({ value }) => `"${value.metadata.name}"`);
    const sign = agent ? `The DaemonSet "${agent.name}" runs` : `The pool "${example?.value.metadata.name}" waits for`;
    report(codes.undeclaredTaint, {
      ...(agent?.source ?? first).locate(['metadata', 'name']),
      object: objectId(first.value),
      message: `${sign} Cilium, which taints each new node until it is ready. ${names.length > 1 ? 'The pools' : 'The pool'} ${listed(names, 'and', 4)} ${names.length > 1 ? 'do' : 'does'} not declare that taint, so Karpenter may launch more nodes for the pods that wait.`,
      fix: `Add {key: ${CILIUM}, value: "true", effect: NoExecute} to startupTaints.`,
    });
  },
  pool(pool, _context, report) {
    const { metadata, spec } = pool.value.spec.template;
    spec.taints?.forEach(({ key, effect }, index) => {
      if (!REMOVED_BY_ADD_ON.includes(key) || effect === 'PreferNoSchedule') return;
      report(codes.misplacedTaint, {
        ...pool.locate([...TEMPLATE, 'taints', index, 'key']),
        message: `An add-on removes ${key} once it is ready. Under taints, Karpenter takes it to stay, and launches no node for a pod that does not tolerate it.`,
        fix: 'Move it to startupTaints.',
      });
    });
    spec.startupTaints?.forEach(({ key, value }, index) => {
      if (REMOVED_BY_ADD_ON.includes(key)) return;
      // Another driver's key differs from these only in its first word.
      const meant = /^[\w.]+\.csi\.aws\.com\/agent-not-ready$/.test(key) ? undefined : closest(key, REMOVED_BY_ADD_ON);
      const isLasting = LASTING.includes(key) || (value !== undefined && metadata?.labels?.[key] === value);
      if (!meant && !isLasting) return;
      report(codes.misplacedTaint, {
        ...pool.locate([...TEMPLATE, 'startupTaints', index, 'key']),
        message: `Karpenter does not remove a startup taint, and no well-known add-on removes ${key}. While it stays, the node is not initialized, and is never consolidated or replaced.`,
        fix: meant
          ? `Did you mean "${meant}"?`
          : `Move it to taints. If something of yours removes it, ${toSilence(codes.misplacedTaint)}`,
      });
    });
  },
};
