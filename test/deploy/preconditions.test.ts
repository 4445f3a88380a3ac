import { describe, expect, test } from 'vitest';
import { failure } from '../../src/base/diagnostics/diagnostic.js';
import { codes } from '../../src/clients/aws/codes.js';
import { checkPreconditions } from '../../src/deploy/preconditions/index.js';
import type { Circumstances } from '../../src/deploy/preconditions/precondition.js';
import { change, edited, NODE_CLASS, pool, proposal, target } from './fixtures.js';

const ACCOUNT = 'arn:aws:iam::111122223333';
const ROLE = 'KarpenterController-demo';
const FIRST_APPLY = [
  ...['aws_eks_access_entry.node', 'aws_eks_pod_identity_association.controller'],
  ...['aws_iam_role.node', 'aws_iam_role.controller'],
];

const node = (labels = {}, spec = {}, status = 'True') => ({
  metadata: { name: 'one', labels: { 'kubernetes.io/os': 'linux', ...labels } },
  spec,
  status: { conditions: [{ type: 'Ready', status }] },
});
const named = (name: string, annotations = {}) => ({ metadata: { name, annotations } });
const key = (Principal: unknown, Action: unknown = 'kms:*', more = {}) => ({
  defaultEbsKey: {
    arn: 'arn:key',
    state: 'Enabled',
    grantees: [],
    policy: JSON.stringify({ Statement: [{ Effect: 'Allow', Principal, Action }] }),
    ...more,
  },
});
const capacity = (...values: string[]) =>
  edited(pool(), 'spec.template.spec.requirements', [{ key: 'karpenter.sh/capacity-type', operator: 'In', values }]);
const volume = (ebs: object) => edited(NODE_CLASS, 'spec.blockDeviceMappings', [{ ebs }] as never);

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- The parts that a case changes have many shapes.
type Given = Record<string, any>;

/** A cluster that has all that it needs, but for what is given. `isApplied` says that the stack is there already. */
async function check({ eks, needs, account, kube, objects = [NODE_CLASS, pool()], isApplied, ...more }: Given = {}) {
  const answers = {
    ...{ hasRole: true, policiesOf: [], hasOidcProvider: true, hasAssociation: false, fargateSelectors: [] },
    ...{ encryptsByDefault: false, defaultEbsKey: undefined, ...account },
  };
  const held: Given = {
    daemonsets: [named('eks-pod-identity-agent'), named('aws-node')],
    nodes: [node()],
    endpointslices: [{ endpoints: [{ nodeName: 'one' }] }],
    serviceaccounts: [],
    ...kube,
  };
  const answer = async (value: unknown) => (value instanceof Error ? Promise.reject(value) : value);
  const list = async ({ plural }: Given, { labelSelector }: Given = {}) =>
    ((await answer(held[plural])) as Given[]).filter(
      (each) => plural !== 'nodes' || !labelSelector || each.metadata.labels[labelSelector],
    );
  const created = [...(isApplied ? [] : FIRST_APPLY), ...(more.creates ?? [])];
  return checkPreconditions({
    target: target(objects, more.target),
    needs: {
      ...{
        identity: 'pod-identity',
        controllerRole: { name: ROLE, isOwn: false },
        nodeRole: 'nodes',
        admittedRole: 'nodes',
      },
      ...{ ipFamily: 'ipv4', pods: {}, ignore: [], ...needs },
    },
    proposal: proposal({
      changes: created.map((address) => ({ address, action: 'create', imported: false, attributes: [] })),
      releases: change('controller', isApplied ? 'update' : 'create'),
    }),
    eks: {
      ...{ name: 'demo', region: 'eu-west-1', arn: 'arn:aws:eks:eu-west-1:111122223333:cluster/demo' },
      ...{ authenticationMode: 'API', ipFamily: 'ipv4', issuer: 'https://oidc.example/id/1', ...eks },
    },
    account: Object.fromEntries(Object.entries(answers).map(([name, value]) => [name, () => answer(value)])),
    resolver: { resolve: async () => more.resolved ?? {} },
    cluster: () => ({
      list,
      get: async (kind: Given, { name }: Given) => (await list(kind)).find((each) => each.metadata.name === name),
    }),
    live: { pools: isApplied ? objects : [], classes: [], controllers: more.controllers ?? [] },
  } as unknown as Circumstances);
}
const brief = async (given: Given) => (await check(given)).map(({ severity, code }) => `${severity} ${code}`).join();

const IRSA = { identity: 'irsa' };
const IPV6 = { ipFamily: 'ipv6' };
const FARGATE = { fargateSelectors: [{ namespace: 'kube-*', labels: { 'app.kubernetes.io/name': 'karpenter' } }] };
const KARPENTERS = { 'karpenter.sh/nodepool': 'web' };
const TAINTED = { nodes: [node({}, { taints: [{ key: 'team', effect: 'NoSchedule' }] })] };
const NO_DNS = { endpointslices: [{ endpoints: [{ conditions: { ready: false } }] }] };
const ROOT = { AWS: `${ACCOUNT}:root` };
const V6_DNS = edited(NODE_CLASS, 'spec.kubelet', { clusterDNS: ['fd00::a'] });

/** The code, what is missing, and the near misses: each is laid over the first. */
const CASES: [string, Given, ...Given[]][] = [
  [
    'no-pod-identity-agent',
    { kube: { daemonsets: [] } },
    { needs: IRSA },
    { eks: { isAutoMode: true } },
    { needs: { controllerRole: undefined } },
  ],
  ['no-pod-identity-agent', { account: FARGATE }, { needs: IRSA }, { needs: { pods: { nameOverride: 'other' } } }],
  ['no-oidc-provider', { needs: IRSA, account: { hasOidcProvider: false } }, { needs: {} }, { account: {} }],
  [
    'wrong-ip-family',
    { eks: IPV6 },
    { needs: IPV6 },
    { needs: { nodeRole: undefined } },
    { account: { hasAssociation: true } },
    { kube: { serviceaccounts: [named('aws-node', { 'eks.amazonaws.com/role-arn': 'arn' })] } },
    { kube: { daemonsets: [named('eks-pod-identity-agent')] } },
  ],
  ['wrong-ip-family', { objects: [V6_DNS], needs: IPV6 }, { eks: IPV6 }],
  ['no-spot-role', { objects: [capacity('spot')], account: { hasRole: false } }, { objects: [capacity('on-demand')] }],
  [
    'controller-unschedulable',
    { kube: { nodes: [] } },
    { account: FARGATE, needs: IRSA },
    { needs: { pods: { replicas: 0 } } },
  ],
  [
    'controller-unschedulable',
    { kube: { nodes: [node(KARPENTERS)], endpointslices: [{ endpoints: [{}] }] } },
    { needs: { pods: { affinity: { nodeAffinity: null } } } },
    { target: { releases: ['resources'] } },
  ],
  ['controller-unschedulable', { kube: TAINTED }, { needs: { pods: { tolerations: [{ operator: 'Exists' }] } } }],
  ['controller-unschedulable', { kube: { nodes: [node({}, {}, 'False'), node({}, { unschedulable: true })] } }],
  [
    'controller-unschedulable',
    { needs: { pods: { nodeSelector: { role: 'system' } } } },
    { kube: { nodes: [node({ role: 'system' })] } },
  ],
  [
    'controller-without-dns',
    { kube: NO_DNS },
    { needs: { pods: { dnsPolicy: 'Default' } } },
    { needs: { pods: { hostNetwork: true } } },
  ],
  [
    'default-ebs-key',
    { account: key(ROOT) },
    { account: key('*', ['kms:CreateGrant', 'kms:GenerateDataKey*']) },
    { account: key({ AWS: [`${ACCOUNT}:role/path/${ROLE}`] }) },
    { account: key(ROOT, 'kms:*', { grantees: [`${ACCOUNT}:role/${ROLE}`] }) },
    { objects: [volume({ encrypted: true, kmsKeyID: 'alias/aws/ebs' })] },
    { objects: [volume({ encrypted: false })] },
  ],
  ['default-ebs-key', { account: { ...key(ROOT), encryptsByDefault: true }, objects: [volume({})] }],
  ['default-ebs-key', { account: key('*', 'kms:Decrypt') }],
  ['default-ebs-key', { account: key('*', 'kms:*', { state: 'Disabled' }) }],
];

describe.each(CASES)('%s (%#)', (code, missing, ...nearMisses) => {
  test('stops the first apply, and only warns a stack that is there', async () => {
    expect(await brief(missing)).toBe(`error ${code}`);
    expect(await brief({ ...missing, isApplied: true })).toBe(`warning ${code}`);
  });

  test('is quiet where it is silenced, and for each near miss', async () => {
    const silenced = { needs: { ...missing.needs, ignore: [{ code }] } };
    for (const more of [silenced, ...nearMisses])
      expect(await brief({ ...missing, ...more }), JSON.stringify(more)).toBe('');
  });
});

test('access entries and tagged networks matter for what the plan creates', async () => {
  const missing = { eks: { authenticationMode: 'CONFIG_MAP' }, resolved: { subnets: [], securityGroups: ['sg-1'] } };
  expect(await check(missing)).toMatchObject([
    { severity: 'error', code: 'access-entries-off', fix: expect.stringContaining('API_AND_CONFIG_MAP') },
    { severity: 'error', code: 'selector-matches-nothing', fix: expect.stringContaining('--tags Key=tier,Value=a') },
  ]);
  expect(await brief({ ...missing, isApplied: true })).toBe('');
});

test.each<[string, Given]>([
  ['warning no-spot-role', { account: { hasRole: false } }],
  ['warning no-pod-identity-agent', { kube: { daemonsets: [] }, creates: ['module.eks.aws_eks_addon.agent'] }],
  ['warning controller-without-dns', { kube: { nodes: [node(), node(KARPENTERS)] } }],
  ['note unchecked', { account: { ...key(ROOT), policiesOf: ['OwnKeyAccess'] } }],
  ['note unchecked', { eks: IPV6, isApplied: true, account: { policiesOf: ['OwnCniPolicy'] } }],
])('what may still work is no error: %s (%#)', async (expected, given) => expect(await brief(given)).toBe(expected));

test('a role that the stack does not admit needs an access entry, or a place in aws-auth', async () => {
  const own = { needs: { admittedRole: undefined }, account: { accessEntries: [`${ACCOUNT}:role/nodes-2`] } };
  const kube = {
    configmaps: [{ ...named('aws-auth'), data: { mapRoles: `- {rolearn: ${ACCOUNT}:role/nodes, groups: []}` } }],
  };
  expect(await brief({ ...own, kube })).toBe('warning no-access-entry');
  expect(await brief({ ...own, kube, eks: { authenticationMode: 'API_AND_CONFIG_MAP' } })).toBe('');
  expect(await brief({ ...own, account: { accessEntries: [`${ACCOUNT}:role/team/Nodes`] } })).toBe('');
});

test('what is denied is unchecked, once for each denial', async () => {
  const denied = (action: string) => failure(codes.accessDenied, { message: `AWS denied ${action}.` });
  const account = { hasRole: denied('iam:GetRole'), fargateSelectors: denied('eks:ListFargateProfiles') };
  const found = await check({ account, kube: { nodes: [] } });
  expect(found.map(({ severity, message }) => `${severity}: ${message}`)).toEqual([
    expect.stringMatching(
      /^note: .*Fargate.* or that the controller's pods have somewhere to run. AWS denied eks:List/,
    ),
    "note: karpctl could not check that the account has Spot's service-linked role. AWS denied iam:GetRole.",
  ]);
});

test("the gates of the user's own controller are read from its Deployment", async () => {
  const given = (value: string) => {
    const spec = { template: { spec: { containers: [{ env: [{ name: 'FEATURE_GATES', value }] }] } } };
    const objects = [edited(pool(), 'spec.replicas', 1)];
    return { objects, target: { releases: ['resources'] }, controllers: [{ ...named('karpenter'), spec }] };
  };
  expect(await brief(given('StaticCapacity=false'))).toBe('warning feature-gate-off');
  expect(await brief(given('NodeRepair=false,StaticCapacity=true'))).toBe('');
});
