// The add-ons that Karpenter's troubleshooting guide names, where they are among the workloads that karpctl was given.

import type { Code, Report } from '../../../base/diagnostics/diagnostic.js';
import type { Site } from '../../../base/diagnostics/origin.js';
import { getPath } from '../../../base/tree.js';
import { AMI_TRAITS } from '../../../karpenter/ami.js';
import { isAutoModePool } from '../../../karpenter/auto-mode.js';
import { allows } from '../../../karpenter/constraint.js';
import { LABEL } from '../../../karpenter/labels.js';
import { workloadId, type Workload } from '../../../karpenter/pods/workload.js';
import type { NodePool } from '../../../karpenter/types.js';
import { seesControllerValues } from '../controller-switches.js';
import { knownWorkloads } from '../known-workloads.js';
import type { Rule, RuleContext } from '../rule.js';

export const codes = {
  unreservedEni: {
    name: 'eni-not-reserved',
    severity: 'warning',
    summary: "The VPC CNI keeps a network interface from pods, and the controller's `reservedENIs` is 0.",
  },
  rebalanceLoop: {
    name: 'rebalance-draining',
    severity: 'note',
    summary: 'Node Termination Handler drains Spot nodes that Karpenter may launch again.',
  },
} as const satisfies Record<string, Code>;

const TAKES_AN_ENI = new Map([
  ['AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG', 'Custom networking'],
  ['ENABLE_POD_ENI', 'The trunk for security groups for pods'],
]);

/** Where a container of the workload sets a variable to true. */
function switchOf({ source, specPath, locate }: Workload, variable: string): Site | undefined {
  const containers = getPath(source.value, [...specPath, 'containers']);
  for (const [index, container] of (Array.isArray(containers) ? containers : []).entries()) {
    const env = getPath(container, ['env']);
    const place = Array.isArray(env) ? env.findLastIndex((each) => getPath(each, ['name']) === variable) : -1;
    if (getPath(env, [place, 'value']) === 'true') return locate(['containers', index, 'env', place, 'name']);
  }
  return undefined;
}

function checkCni(cni: Workload, pools: readonly NodePool[], context: RuleContext, report: Report): void {
  if (!seesControllerValues(context.config) || switchOf(cni, 'ENABLE_PREFIX_DELEGATION')) return;
  for (const [variable, subject] of TAKES_AN_ENI) {
    const site = switchOf(cni, variable);
    if (!site) continue;
    const pool = pools.find((each) => {
      const { reservedEnis, family, spec } = context.settingsOf(each);
      const isLinux = family !== undefined && AMI_TRAITS[family].os === 'linux';
      return isLinux && reservedEnis === 0 && spec.kubelet?.maxPods === undefined && !spec.kubelet?.podsPerCore;
    });
    if (!pool) return;
    return report(codes.unreservedEni, {
      ...site,
      object: workloadId(cni),
      message: `${subject} takes one network interface of each node, but Karpenter counts them all for the pool "${pool.metadata.name}". The last pods on a full node hang without an address.`,
      fix: "Set settings.reservedENIs in the controller's values.",
    });
  }
}

function checkHandler(handler: Workload, pools: readonly NodePool[], context: RuleContext, report: Report): void {
  const site = switchOf(handler, 'ENABLE_REBALANCE_DRAINING');
  if (!site) return;
  const pool = pools.find((each) => {
    const capacity = context.launchOf(each).requirements.get(LABEL.capacityType);
    return capacity !== undefined && allows(capacity, 'spot');
  });
  if (!pool) return;
  report(codes.rebalanceLoop, {
    ...site,
    object: workloadId(handler),
    message: `This drains a Spot node on a rebalance recommendation. Karpenter does not learn why, so the pool "${pool.metadata.name}" may launch the same type again, over and over.`,
    fix: "Set enableRebalanceDraining to false in Node Termination Handler's values.",
  });
}

export const addOns: Rule = {
  codes,
  config(context, report) {
    const daemons = knownWorkloads(context).filter(({ kind }) => kind === 'DaemonSet');
    if (daemons.length === 0) return;
    const pools = context.declared.nodePools.flatMap(({ value, written }) =>
      written || isAutoModePool(value) ? [] : value,
    );
    for (const daemon of daemons) {
      checkCni(daemon, pools, context, report);
      checkHandler(daemon, pools, context, report);
    }
  },
};
