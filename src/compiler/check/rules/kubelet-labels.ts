// The labels with which user data has the kubelet register. Karpenter keeps a pool's forbidden ones from it, but not these.

import type { Code } from '../../../base/diagnostics/diagnostic.js';
import type { EC2NodeClassSpec } from '../../../karpenter/types.js';
import { Flaw } from '../../../karpenter/user-data/flaw.js';
import { isTable, tomlAt, tomlOffset } from '../../../karpenter/user-data/toml.js';
import type { Rule } from '../rule.js';
import { userDataSite } from '../sites.js';
import { userDataOf } from '../user-data.js';

export const codes = {
  userDataLabels: {
    name: 'user-data-labels',
    severity: 'warning',
    summary: 'User data gives the kubelet a label that it may not set, so it does not start.',
  },
} as const satisfies Record<string, Code>;

const FLAG = /^[^#\n]*?--node-labels[= ]\\?["']?([^\s"'\\]+)/gm;
const TABLE = ['settings', 'kubernetes', 'node-labels'];

const OF_KUBERNETES = /^([\w.-]+\.)?(kubernetes|k8s)\.io\/[\w.-]+$/;

/** What `IsKubeletLabel` of k8s.io/kubelet allows. */
const ALLOWED = [
  /^([\w.-]+\.)?(kubelet|node)\.kubernetes\.io\//,
  /^kubernetes\.io\/(hostname|os|arch)$/,
  /^beta\.kubernetes\.io\/(instance-type|os|arch)$/,
  /^(topology|failure-domain\.beta)\.kubernetes\.io\/(zone|region)$/,
];

function labelsIn(spec: EC2NodeClassSpec, text: string): { key: string; offset: () => number }[] {
  const reading = userDataOf(spec);
  if (reading instanceof Flaw) return [];
  if (reading.format === 'toml') {
    const labels = tomlAt(reading.table, TABLE);
    const keys = Object.keys(isTable(labels) ? labels : {});
    return keys.map((key) => ({ key, offset: () => tomlOffset(text, [...TABLE, key]) }));
  }
  return [...text.matchAll(FLAG)].flatMap(({ index, 0: line, 1: list = '' }) =>
    list.split(',').map((pair) => ({ key: pair.replace(/=.*/, ''), offset: () => index + line.indexOf(pair) })),
  );
}

export const kubeletLabels: Rule = {
  codes,
  nodeClass(nodeClass, _context, report) {
    const { spec } = nodeClass.value;
    if (!spec.userData) return;
    for (const { key, offset } of labelsIn(spec, spec.userData)) {
      if (!OF_KUBERNETES.test(key) || ALLOWED.some((pattern) => pattern.test(key))) continue;
      report(codes.userDataLabels, {
        ...userDataSite(nodeClass, offset()),
        message: `The kubelet may not set the label ${key}, and refuses to start with it, so the node never joins.`,
        fix: 'Use a key of your own domain, or one under node.kubernetes.io.',
      });
    }
  },
};
