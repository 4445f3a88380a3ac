import { describe, expect, test } from 'vitest';
import { brief, validate } from '../compiler/check/support.js';
import { karpctl, project } from '../support/cli.js';

const CATEGORY = '{key: eks.amazonaws.com/instance-category, operator: In, values: [m]}';

const nodeClass = (more = '', role = 'orchard') => `apiVersion: eks.amazonaws.com/v1
kind: NodeClass
metadata: {name: plum}
spec:
  role: ${role}
  subnetSelectorTerms: [{tags: {tier: inner}}]
  securityGroupSelectorTerms: [{tags: {tier: inner}}]
  ${more}
---
`;

const pool = (requirement = CATEGORY, more = '', name = 'plum') => `apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: pear}
spec:
  template:
    spec:
      nodeClassRef: {group: eks.amazonaws.com, kind: NodeClass, name: ${name}}
      ${more}
      requirements:
        - ${requirement}
`;

const json = async (files: Record<string, string>, ...args: string[]) =>
  JSON.parse((await karpctl(project(files), [...args, '--format', 'json'])).stdout);

describe('validate', () => {
  const requiring = (key: string, value: string) =>
    nodeClass() + pool(`{key: ${key}, operator: In, values: [${value}]}`);

  test.each([
    ['a working pool', nodeClass('ephemeralStorage: {size: 60Gi}') + pool(), []],
    ['the built-in class', nodeClass() + pool(CATEGORY, '', 'default'), []],
    [
      'fields that AWS added',
      nodeClass('podSubnetSelectorTerms: [{id: subnet-1}]\n  advancedSecurity: {fips: true}') + pool(),
      [],
    ],
    ['placeholders', nodeClass('ephemeralStorage: ${DISK}', '${ROLE}') + pool(), []],
    ['the label of every node', requiring('eks.amazonaws.com/compute-type', 'auto'), []],
    ['a missing class', nodeClass() + pool(CATEGORY, '', 'plume'), ['warning missing-node-class']],
    ['a misspelt field', nodeClass('snatPolice: Random') + pool(), ['warning unknown-field']],
    ["an EC2NodeClass's field", nodeClass('amiFamily: AL2023') + pool(), ['warning unknown-field']],
    ['a wrong policy', nodeClass('networkPolicy: Deny') + pool(), ['error invalid-value']],
    ['a disk too large', nodeClass('ephemeralStorage: {size: 59Ti}') + pool(), ['error invalid-value']],
    ['a reserved tag', nodeClass('tags: {karpenter.sh/nodepool: a}') + pool(), ['error reserved-key']],
    [
      'a size that it never launches',
      requiring('eks.amazonaws.com/instance-size', 'micro'),
      ['error no-instance-types'],
    ],
    [
      'a misspelt family',
      requiring('eks.amazonaws.com/instance-family', 'm5, m6ii'),
      ['warning unknown-instance-type'],
    ],
    ["Karpenter's own label", requiring('karpenter.k8s.aws/instance-family', 'm5'), ['warning misspelt-label']],
    ['a life of 30 days', nodeClass() + pool(CATEGORY, 'expireAfter: 720h'), ['warning auto-mode-lifetime']],
    ['a life of 20 days and one to drain', nodeClass() + pool(CATEGORY, 'expireAfter: 480h'), []],
  ])('%s', async (_, text, expected) => {
    const found = brief(await validate({ 'all.yaml': text }, 'all.yaml'));
    expect(found.map((each) => each.split(' @')[0])).toEqual(expected);
  });
});

test('instances matches its labels, and caps the pods', async () => {
  const { instances } = await json(
    { 'all.yaml': nodeClass('ephemeralStorage: {size: 100Gi}') + pool() },
    'instances',
    'all.yaml',
  );
  const names = instances.map(({ name }: { name: string }) => name);
  expect(names.filter((name: string) => !name.startsWith('m'))).toEqual([]);
  expect(names).not.toContain('m6g.medium');
  const { labels, allocatable } = instances[names.indexOf('m5.24xlarge')];
  expect(labels['eks.amazonaws.com/instance-cpu']).toBe('96');
  expect(Object.keys(labels).join()).not.toContain('karpenter.k8s.aws');
  expect(allocatable.pods).toBe('110');
});

test.each([
  ['eks.amazonaws.com/instance-family: m5, eks.amazonaws.com/compute-type: auto', 'm5.large'],
  ['eks.amazonaws.com/instance-family: c5', undefined],
  ['karpenter.k8s.aws/instance-family: m5', undefined],
])('simulate places a pod that selects %s on %s', async (selector, type) => {
  const pod = `{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {nodeSelector: {${selector}}, containers: [{name: a}]}}`;
  const { nodes } = await json(
    { 'all.yaml': nodeClass() + pool(), 'pod.yaml': pod },
    'simulate',
    'pod.yaml',
    '--config',
    'all.yaml',
  );
  expect(nodes[0]?.instanceType).toBe(type);
});

test.each([
  ['another role', nodeClass('', 'other') + pool(), 'unknown'],
  ['a larger disk', nodeClass('ephemeralStorage: {size: 300Gi}') + pool(), 'unknown'],
  ['a field that karpctl does not know', nodeClass('advancedSecurity: {fips: true}') + pool(), 'unknown'],
  ['a class that is gone', pool(), 'unknown'],
  [
    'defaults spelt out',
    nodeClass('snatPolicy: Random\n  ephemeralStorage: {size: 80Gi}') + pool(CATEGORY, 'expireAfter: 336h'),
    'none',
  ],
  ['another category', nodeClass() + pool(CATEGORY.replace('[m]', '[c]')), 'all'],
  ['one more category', nodeClass() + pool(CATEGORY.replace('[m]', '[m, c]')), 'none'],
  [
    'fewer sizes',
    nodeClass() + pool(`${CATEGORY}\n        - {key: eks.amazonaws.com/instance-cpu, operator: Gt, values: ["4"]}`),
    'some',
  ],
])('diff: %s', async (_, text, impact) => {
  const { pools } = await json({ 'old.yaml': nodeClass() + pool(), 'new.yaml': text }, 'diff', 'old.yaml', 'new.yaml');
  expect(pools).toMatchObject([{ impact }]);
});

test.each([['import', 'all.yaml', '--name', 'orchard'], ['render']])(
  '%s says that it does not deploy it, and advises no rewrite',
  async (...args) => {
    const files = {
      'all.yaml': pool(),
      ...(args[0] === 'render' && { 'karpctl.yaml': 'name: orchard\nresources: [all.yaml]\n' }),
    };
    const { exitCode, stderr } = await karpctl(project(files), args);
    expect(exitCode).toBe(1);
    expect(stderr.match(/does not deploy EKS Auto Mode/g)).toHaveLength(1);
    expect(stderr).not.toContain('karpenter.k8s.aws');
  },
);
