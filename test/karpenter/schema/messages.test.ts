import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { isKarpenterObject, withDefaults } from '../../../src/karpenter/schema/index.js';
import { karpenterVersion } from '../../../src/karpenter/version.js';
import type { Value, ValueMap } from '../../../src/base/tree.js';
import { nodeClass, overlay, pool, problemsOf } from './objects.js';

const requirement = (fields: ValueMap) => pool({ 'T.requirements': [{ key: 'a', operator: 'Exists' }, fields] });
const policy = (consolidationPolicy: string) =>
  pool({ 'spec.disruption': { consolidateAfter: '0s', consolidationPolicy } });

describe('one mistake gives one diagnostic, at the value and with a way out', () => {
  test.each<[ValueMap, string, string, RegExp]>([
    [pool({ 'spec.wieght': 1 }), 'unknown-field', 'spec.wieght', /Did you mean "weight"/],
    [pool({ 'T.requirements': undefined, 'T.requirments': [] }), 'unknown-field', 'T.requirments', /"requirements"/],
    [pool({ 'spec.taints': [] }), 'unknown-field', 'spec.taints', /under spec\.template\.spec/],
    [pool({ 'T.kubelet': {} }), 'unknown-field', 'T.kubelet', /EC2NodeClass/],
    [
      nodeClass({ 'spec.amiSelectorTerms': [{ alais: 'al2@latest' }] }),
      'unknown-field',
      'spec.amiSelectorTerms[0].alais',
      /"alias"/,
    ],
    [pool({ 'T.nodeClassRef.kind': undefined }), 'missing-field', 'T.nodeClassRef.kind', /EC2NodeClass/],
    [pool({ 'spec.weight': '10' }), 'wrong-type', 'spec.weight', /without quotes/],
    [pool({ 'spec.weight': 0 }), 'invalid-value', 'spec.weight', /from 1 to 100, not 0/],
    [pool({ 'spec.limits': { cpu: 1.5 } }), 'wrong-type', 'spec.limits.cpu', /quotes: "1\.5"/],
    [pool({ 'T.expireAfter': '30d' }), 'invalid-value', 'T.expireAfter', /"720h".*not "30d"/],
    [policy('WhenUnderutilized'), 'invalid-value', 'spec.disruption.consolidationPolicy', /called WhenEmptyOrUnder/],
    [
      requirement({ key: 'b', operator: 'in', values: ['c'] }),
      'invalid-value',
      'T.requirements[1].operator',
      /mean "In"/,
    ],
    [requirement({ key: 'b', operator: 'In', values: 'c' }), 'wrong-type', 'T.requirements[1].values', /list of one/],
    [
      requirement({ key: 'b', operator: 'Gt', values: ['x'] }),
      'invalid-value',
      'T.requirements[1].values[0]',
      /not "x"/,
    ],
    [
      requirement({ key: 'b', operator: 'In', values: ['c'], minValues: 2 }),
      'conflicting-fields',
      'T.requirements[1].minValues',
      /only 1 value/,
    ],
    [
      requirement({ key: 'karpenter.k8s.aws/instance-famly', operator: 'Exists' }),
      'reserved-key',
      'T.requirements[1].key',
      /instance-family/,
    ],
    [nodeClass({ 'spec.instanceProfile': 'p' }), 'conflicting-fields', 'spec.instanceProfile', /"role" and/],
    [nodeClass({ 'spec.amiFamily': 'AL2' }), 'conflicting-fields', 'spec.amiFamily', /set it to AL2023/],
    [
      nodeClass({ 'spec.tags': { 'eks:eks-cluster-name': 'a' } }),
      'reserved-key',
      'spec.tags.eks:eks-cluster-name',
      /Remove/,
    ],
    [pool({ 'T.expireAfter': 0 }), 'wrong-type', 'T.expireAfter', /Set it to "Never" or a duration/],
    [nodeClass({ 'spec.amiFamily': 'al2023' }), 'invalid-value', 'spec.amiFamily', /Did you mean "AL2023"/],
    [nodeClass({ 'spec.userData': { a: 1 } }), 'wrong-type', 'spec.userData', /start it with "\|"/],
    [pool({ kind: 'Nodepool' }), 'unknown-kind', 'kind', /Did you mean "NodePool"/],
    [pool({ kind: 'Provisioner' }), 'unknown-kind', 'kind', /replaced by NodePool/],
    [pool({ apiVersion: 'karpenter.sh/v1beta1' }), 'wrong-api-version', 'apiVersion', /karpctl import/],
    [nodeClass({ apiVersion: 'karpenter.sh/v1' }), 'wrong-api-version', 'apiVersion', /karpenter\.k8s\.aws\/v1/],
  ])('%#: $1 at $2', (manifest, code, at, words) => {
    const problems = problemsOf(manifest);
    expect(problems).toMatchObject([{ code, at, object: `${manifest.kind as string}/web` }]);
    expect(`${problems[0]!.message} ${problems[0]!.fix}`).toMatch(words);
  });
});

test('reports unrelated mistakes in one run', () => {
  const manifest = nodeClass({ 'metadata.name': 'Web', 'spec.role': undefined, 'spec.kubelet': { maxPods: 'x' } });
  expect(problemsOf(manifest).map(({ at }) => at)).toEqual(['metadata.name', 'spec.kubelet.maxPods', 'spec']);
});

test.each<[string, ValueMap, number]>([
  ['a field', pool({ 'spec.replicas': 1 }), 8],
  ['a nested field', nodeClass({ 'spec.amiFamily': 'AL2', 'spec.amiSelectorTerms': [{ ssmParameter: '/a' }] }), 4],
  ['a choice', policy('Balanced'), 14],
  ['an operator', requirement({ key: 'b', operator: 'Gte', values: ['1'] }), 9],
  ['a label', requirement({ key: 'karpenter.k8s.aws/capacity-reservation-type', operator: 'Exists' }), 6],
  ['an alias', nodeClass({ 'spec.amiSelectorTerms': [{ alias: 'windows2025@latest' }] }), 9],
  ['a kind', overlay(), 7],
])('%s that is too new names the version that brings it', (_, manifest, since) => {
  expect(problemsOf(manifest, since)).toEqual([]);
  expect(problemsOf(manifest, since - 1)).toMatchObject([
    { code: 'needs-newer-karpenter', message: expect.stringContaining(`Karpenter 1.${since} or later`) },
  ]);
});

describe('a scalar where a text belongs', () => {
  const manifest = nodeClass({ 'spec.role': false });

  test('is to be quoted as it was typed', () => {
    const [problem] = problemsOf(manifest, 14, { kind: 'built-in', name: 'test', spelling: 'no' });
    expect(problem?.fix).toBe('Put it in quotes: "no".');
  });

  test('is to be set with --set-string, if a flag set it', () => {
    const [problem] = problemsOf(manifest, 14, { kind: 'flag', flag: '--set role=false' });
    expect(problem?.fix).toContain('--set-string');
  });
});

test('never quotes a sensitive value', () => {
  const manifest = nodeClass({
    'spec.role': 987654,
    'spec.amiFamily': 'hunter2',
    'spec.amiSelectorTerms': [{ alias: 'hunter2@1' }],
    'spec.subnetSelectorTerms': [{ id: 'hunter2' }],
    'spec.ipPrefixCount': -987654,
  });
  const problems = problemsOf(manifest, 14, { kind: 'built-in', name: 'test', sensitive: true });
  expect(problems).toHaveLength(5);
  expect(JSON.stringify(problems)).not.toMatch(/hunter2|987654/);
});

test.each([
  ['karpenter.sh/v1', 'NodePol', true],
  ['karpenter.sh/v1alpha5', 'Provisioner', true],
  ['karpentr.sh/v1', 'NodePool', true],
  [undefined, 'NodePool', true],
  ['autoscaling.x-k8s.io/v1beta1', 'CapacityBuffer', true],
  ['autoscaling.x-k8s.io/v1beta1', 'ProvisioningRequest', false],
  ['hypershift.openshift.io/v1beta1', 'NodePool', false],
  ['karpenter.azure.com/v1beta1', 'AKSNodeClass', false],
  ['apps/v1', 'Deployment', false],
])('%s %s is meant for Karpenter: %s', (apiVersion, kind, expected) => {
  expect(isKarpenterObject({ apiVersion, kind })).toBe(expected);
});

test('withDefaults fills defaults and drops nulls, in a copy', () => {
  const manifest = pool({ 'spec.weight': null, 'T.expireAfter': null });
  const before = structuredClone(manifest);
  const disruption = {
    consolidateAfter: '0s',
    consolidationPolicy: 'WhenEmptyOrUnderutilized',
    budgets: [{ nodes: '10%' }],
  };
  expect(withDefaults(manifest, karpenterVersion())).toEqual(
    pool({ 'T.expireAfter': '720h', 'spec.disruption': disruption }),
  );
  expect(manifest).toEqual(before);
});

test('any value in any field gives a verdict rather than a crash', () => {
  const poolFields = [
    'metadata',
    'status',
    'spec',
    'spec.limits',
    'spec.disruption.budgets',
    'T.requirements',
    'kind',
    'apiVersion',
  ];
  const classFields = [
    'amiSelectorTerms',
    'kubelet',
    'kubelet.kubeReserved',
    'networkInterfaces',
    'blockDeviceMappings',
    'tags',
  ];
  fc.assert(
    fc.property(
      fc.constantFrom(...poolFields),
      fc.constantFrom(...classFields),
      fc.jsonValue(),
      (first, second, value) => {
        const manifests = [pool({ [first]: value as Value }), nodeClass({ [`spec.${second}`]: value as Value })];
        for (const { message } of manifests.flatMap((each) => problemsOf(each))) expect(message).toMatch(/\.$/);
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});
