// The spread policy as Kubernetes' own MutatingAdmissionPolicy.

import { locateUnder, type Located } from '../../../base/diagnostics/origin.js';
import type { KubeObject } from '../../../karpenter/types.js';
import type { ValueMap } from '../../../base/tree.js';
import { generated } from './generated.js';
import { POLICY_NAME, type Policy } from './policy.js';
import type { BareConstraint } from './spread.js';

const FIELD = 'spec.template.spec.topologySpreadConstraints';

/**
 * In CEL, with no text of the user's. It adds one item at a time and copies the selector into it, because the API
 * server of 1.34 drops the request when a patch's value is a list of objects that hold the selector.
 */
function patch(constraints: readonly BareConstraint[]): string {
  const path = `/${FIELD.replaceAll('.', '/')}`;
  const steps = constraints.flatMap((constraint, index) => {
    const fields = Object.entries(constraint).map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
    return [
      `op: "add", path: "${path}/-", value: Object.${FIELD}{\n    ${fields.join(', ')}\n  }`,
      `op: "copy", from: "/spec/selector", path: "${path}/${index}/labelSelector"`,
    ];
  });
  const all = [`op: "add", path: "${path}", value: []`, ...steps];
  return `[\n${all.map((step) => `  JSONPatch{${step}}`).join(',\n')}\n]\n`;
}

export function admissionPolicy(policy: Policy, version: string, entry: Located<unknown>): Located<KubeObject>[] {
  const { namespaces = [], excluded, selector, constraints } = policy;
  const key = 'kubernetes.io/metadata.name';
  const conditions = [
    { from: 'namespaces', expression: { key, operator: 'In', values: namespaces } },
    { from: 'excludeNamespaces', expression: { key, operator: 'NotIn', values: excluded } },
  ].filter(({ expression }) => expression.values.length > 0);
  const apiVersion = `admissionregistration.k8s.io/${version}`;
  const metadata = { name: POLICY_NAME };
  const spec = {
    matchConstraints: {
      resourceRules: [
        { apiGroups: ['apps'], apiVersions: ['v1'], operations: ['CREATE', 'UPDATE'], resources: ['deployments'] },
      ],
      namespaceSelector: { matchExpressions: conditions.map(({ expression }) => expression) },
      objectSelector: selector as ValueMap,
    },
    matchConditions: [
      { name: 'has-a-selector', expression: 'has(object.spec.selector)' },
      { name: 'has-no-constraints', expression: `!has(object.${FIELD}) || size(object.${FIELD}) == 0` },
    ],
    failurePolicy: 'Fail',
    reinvocationPolicy: 'Never',
    mutations: [{ patchType: 'JSONPatch', jsonPatch: { expression: patch(constraints) } }],
  };
  const match = ['spec', 'matchConstraints'];
  return [
    generated({ apiVersion, kind: 'MutatingAdmissionPolicy', metadata, spec }, entry, [
      [[...match, 'objectSelector'], locateUnder(entry.locate, ['selector'])],
      ...conditions.map(
        ({ from }, index) =>
          [
            [...match, 'namespaceSelector', 'matchExpressions', index, 'values'],
            locateUnder(entry.locate, [from]),
          ] as const,
      ),
    ]),
    generated(
      { apiVersion, kind: 'MutatingAdmissionPolicyBinding', metadata, spec: { policyName: POLICY_NAME } },
      entry,
      [],
    ),
  ];
}
