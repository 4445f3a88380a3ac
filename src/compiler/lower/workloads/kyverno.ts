// The spread policy as a Kyverno ClusterPolicy.

import { locateUnder, type Located } from '../../../base/diagnostics/origin.js';
import type { KubeObject } from '../../../karpenter/types.js';
import type { ValueMap } from '../../../base/tree.js';
import { generated } from './generated.js';
import { POLICY_NAME, type Policy } from './policy.js';

// Kyverno replaces a text that is one variable and nothing else by the variable's value, whatever its type.
const OWN_SELECTOR = '{{ request.object.spec.selector }}';
const OWN_CONSTRAINTS = '{{ length(request.object.spec.template.spec.topologySpreadConstraints || `[]`) }}';

export function kyvernoPolicy(policy: Policy, entry: Located<unknown>): Located<KubeObject>[] {
  const { namespaces, excluded, selector, constraints } = policy;
  const resources = {
    kinds: ['apps/v1/Deployment'],
    operations: ['CREATE', 'UPDATE'],
    ...(namespaces && { namespaces }),
    selector: selector as ValueMap,
  };
  const topologySpreadConstraints = constraints.map((each) => ({ ...each, labelSelector: OWN_SELECTOR }));
  const rule = {
    name: 'add-spread-constraints',
    match: { any: [{ resources }] },
    ...(excluded.length > 0 && { exclude: { any: [{ resources: { namespaces: excluded } }] } }),
    preconditions: { all: [{ key: OWN_CONSTRAINTS, operator: 'Equals', value: 0 }] },
    mutate: { patchStrategicMerge: { spec: { template: { spec: { topologySpreadConstraints } } } } },
  };
  const spec = { background: false, rules: [rule] };
  const at = (side: string, key: string): (string | number)[] => ['spec', 'rules', 0, side, 'any', 0, 'resources', key];
  return [
    generated({ apiVersion: 'kyverno.io/v1', kind: 'ClusterPolicy', metadata: { name: POLICY_NAME }, spec }, entry, [
      [at('match', 'namespaces'), locateUnder(entry.locate, ['namespaces'])],
      [at('match', 'selector'), locateUnder(entry.locate, ['selector'])],
      [at('exclude', 'namespaces'), locateUnder(entry.locate, ['excludeNamespaces'])],
    ]),
  ];
}
