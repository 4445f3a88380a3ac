// The taints with which user data has the kubelet register. They take the place of those that Karpenter gives it.

import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { listed } from '../../../base/diagnostics/wording.js';
import { holdsUnknown } from '../../../base/unknown.js';
import { effectiveAmiFamily } from '../../../karpenter/ami.js';
import type { Rule } from '../rule.js';
import { userDataSite } from '../sites.js';

export const codes = {
  userDataTaints: {
    name: 'user-data-taints',
    severity: 'warning',
    summary: 'User data registers nodes without karpenter.sh/unregistered, or with a taint that their pool lacks.',
  },
} as const satisfies Record<string, Code>;

const UNREGISTERED = 'karpenter.sh/unregistered';
const FLAG = /^[^#\n]*?--register-with-taints[= ]\\?["']?([^\s"'\\]+)/m;
const BOOTSTRAP = /^[^#\n]*?(\/etc\/eks\/bootstrap\.sh|kind: NodeConfig|\[settings\.kubernetes\]|Start-EKSBootstrap)/m;

export const kubeletTaints: Rule = {
  codes,
  nodeClass(nodeClass, { poolsOf }, report) {
    const { spec } = nodeClass.value;
    const { userData = '' } = spec;
    if (userData === '' || holdsUnknown(userData)) return;
    const flag = FLAG.exec(userData);
    const given = flag?.[1] ?? '';
    if (/[$`{]/.test(given)) return;
    const start = flag ?? (effectiveAmiFamily(spec) === 'Custom' ? BOOTSTRAP.exec(userData) : null);
    if (!start) return;
    const site = userDataSite(nodeClass, start.index);
    if (!userData.includes(UNREGISTERED)) {
      report(codes.userDataTaints, {
        ...site,
        message: `${flag ? "This flag replaces Karpenter's taints, and" : 'With amiFamily Custom, Karpenter adds nothing to the user data, which'} lacks ${UNREGISTERED}. Pods can then land on a node before it has its pool's labels and taints, and Karpenter 1.0 never counts the node as registered.`,
        fix: `Have the kubelet register with the taint ${UNREGISTERED}:NoExecute.`,
      });
    }
    const keys = given.split(',').flatMap((taint) => /^[^=:]+/.exec(taint)?.[0] ?? []);
    for (const { value, written } of poolsOf(nodeClass.value)) {
      const { taints = [], startupTaints = [] } = value.spec.template.spec;
      const declared = [UNREGISTERED, ...[...taints, ...startupTaints].map(({ key }) => key)];
      const missing = keys.filter((key) => !declared.includes(key));
      if (written || missing.length === 0) continue;
      return report(codes.userDataTaints, {
        ...site,
        message: `Nodes get the taint ${listed(missing)}, which the pool "${value.metadata.name}" does not declare. Karpenter keeps launching nodes for pods that cannot run on them.`,
        fix: "Add it to the pool's taints, or to its startupTaints if something removes it.",
      });
    }
  },
};
