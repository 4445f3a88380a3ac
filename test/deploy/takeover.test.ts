import { describe, expect, test } from 'vitest';
import type { ValueMap } from '../../src/base/tree.js';
import { formatTakeover } from '../../src/cli/views/adoption.js';
import type { Existing, FoundRule } from '../../src/clients/aws/existing.js';
import { parsePlan, parseState, type Change, type TerraformPlan } from '../../src/clients/terraform/plan-json.js';
import type { Import } from '../../src/clients/terraform/terraform.js';
import type { TerraformNames } from '../../src/compiler/config/terraform-settings.js';
import type { EksCluster } from '../../src/deploy/access.js';
import { resourceDoubt } from '../../src/deploy/plan/account/aws.js';
import { removesNodeAccess } from '../../src/deploy/plan/account/node-access.js';
import { checkStateOwner } from '../../src/deploy/plan/account/owner.js';
import { takeoverGuards } from '../../src/deploy/review/guards.js';
import { takeOver } from '../../src/deploy/takeover/index.js';
import { takeoverLosses } from '../../src/deploy/takeover/losses.js';
import type { InUse } from '../../src/deploy/takeover/names.js';
import { karpctl, project } from '../support/cli.js';
import { compile } from '../../src/index.js';

const IAM = 'arn:aws:iam::123456789012';
const MANAGED = 'arn:aws:iam::aws:policy';
const cluster = { name: 'demo', arn: 'arn:aws:eks:eu-west-1:123456789012:cluster/demo' } as EksCluster;
const RULE = 'aws_cloudwatch_event_rule.interruption["health"]';

function change(
  address: string,
  after: ValueMap | null,
  before?: ValueMap,
  actions = [before ? 'update' : 'create'],
): Change {
  const planned = { address, mode: 'managed', change: { actions, before, after } };
  return parsePlan(JSON.stringify({ resource_changes: [planned] })).changes[0]!;
}

/** The first plan of a config with these names. What is known only after the apply is absent. */
function creations({ nodeRole = 'KarpenterNodeRole-demo', controllerRole, queue, rules }: TerraformNames) {
  const rule = rules?.health ?? 'KarpenterHealth-demo';
  return [
    change('aws_iam_role.node', { name: nodeRole }),
    change('aws_iam_role.controller', { name: controllerRole ?? 'KarpenterController-demo' }),
    change('aws_iam_role_policy_attachment.node_cni', {
      role: nodeRole,
      policy_arn: `${MANAGED}/AmazonEKS_CNI_Policy`,
    }),
    change('aws_eks_access_entry.node', {}),
    change('aws_eks_pod_identity_association.controller', { namespace: 'kube-system', service_account: 'karpenter' }),
    change('aws_sqs_queue.interruption', { name: queue ?? 'Karpenter-demo' }),
    change(RULE, { name: rule }),
    change('aws_cloudwatch_event_target.interruption["health"]', { rule }),
  ];
}

interface Account {
  /** By name, with a path. */
  roles?: Record<string, string[]>;
  association?: string;
  queues?: Record<string, FoundRule[]>;
}

function account({ roles = {}, association, queues = {} }: Account): Existing {
  return {
    async role(name) {
      const found = Object.keys(roles).find((each) => each.split('/').at(-1) === name);
      return found === undefined ? undefined : { arn: `${IAM}:role/${found}`, policies: roles[found]! };
    },
    hasPolicy: async () => false,
    hasAccessEntry: async () => true,
    association: async () => (association ? { id: 'a-1', roleArn: `${IAM}:role/${association}` } : undefined),
    queue: async (name) => (queues[name] ? `https://sqs-fips.eu-west-1.amazonaws.com/123456789012/${name}` : undefined),
    rules: async (arn) => queues[arn.split(':').at(-1)!] ?? [],
  };
}

const feeding = (name: string, type = 'AWS Health Event') => ({
  name,
  pattern: JSON.stringify({ 'detail-type': [type], source: ['aws.health'] }),
  target: 'Old',
});

async function surveyed(has: Account, names: TerraformNames = {}, inUse: Partial<InUse> = {}, begun: string[] = []) {
  const changes = creations(names);
  let imports: readonly Import[] = [];
  const planWith = async (more: readonly Import[]) => {
    imports = more;
    const imported = (each: Change) => ({ ...each, action: 'none', imported: true, before: each.after });
    return {
      changes: changes.map((each) => (more.some(({ to }) => to === each.address) ? imported(each) : each)),
    } as TerraformPlan;
  };
  const input = {
    plan: { changes } as unknown as TerraformPlan,
    planWith,
    names,
    begun,
    inUse: { nodeRoles: [], controller: undefined, ...inUse },
  };
  const { takeover } = await takeOver(input, changes, { changes, cluster, aws: account(has) });
  return { takeover, ...takeover, ids: imports.map(({ id }) => id) };
}

const MODULE = {
  roles: { 'Karpenter-demo-1': [`${MANAGED}/AmazonEKS_CNI_Policy`], 'KarpenterController-2': [`${IAM}:policy/Old`] },
  association: 'KarpenterController-2',
  queues: { 'Karpenter-demo': [feeding('Other', 'Something else'), feeding('KarpenterHealthEvent-3')] },
};
const NAMES = {
  nodeRole: 'Karpenter-demo-1',
  controllerRole: 'KarpenterController-2',
  queue: 'Karpenter-demo',
  rules: { health: 'KarpenterHealthEvent-3' },
};

describe('what AWS already has', () => {
  test('is nothing in a new account', async () => {
    const { takeover, ids, diagnostics } = await surveyed({});
    expect([ids, diagnostics, takeoverGuards(takeover), formatTakeover(takeover)]).toEqual([[], [], [], '']);
  });

  test('is not half taken over: the error has the names', async () => {
    const { ids, diagnostics } = await surveyed(MODULE, {}, { nodeRoles: ['Karpenter-demo-1'] });
    expect(ids).toEqual([]);
    expect(diagnostics).toMatchObject([{ code: 'other-names', severity: 'error' }]);
    expect(diagnostics[0]!.fix).toContain(
      '  names:\n    nodeRole: Karpenter-demo-1\n    controllerRole: KarpenterController-2\n    queue: Karpenter-demo\n    rules:\n      health: KarpenterHealthEvent-3\n',
    );
  });

  // The ids have the forms that the AWS provider's docs give for each resource's import.
  test('is imported under those names, behind --adopt', async () => {
    const { ids, takeover, diagnostics } = await surveyed(MODULE, NAMES);
    expect(ids).toEqual([
      'Karpenter-demo-1',
      'KarpenterController-2',
      `Karpenter-demo-1/${MANAGED}/AmazonEKS_CNI_Policy`,
      `demo:${IAM}:role/Karpenter-demo-1`,
      'demo,a-1',
      'https://sqs.eu-west-1.amazonaws.com/123456789012/Karpenter-demo',
      'KarpenterHealthEvent-3',
      'default/KarpenterHealthEvent-3/Old',
    ]);
    expect(takeoverGuards(takeover)).toMatchObject([{ consent: 'adopt' }]);
    expect(diagnostics).toMatchObject([{ severity: 'note', message: expect.stringContaining('policy/Old') }]);
    expect(formatTakeover(takeover)).toContain('removed {\n  from = module.karpenter\n');
  });

  test("is found through the controller's values for CloudFormation's template, on IRSA and at a path", async () => {
    const rule = 'Karpenter-demo-ScheduledChangeRule-1AbC';
    const has = {
      roles: { 'KarpenterNodeRole-demo': [], 'team/demo-karpenter': [] },
      queues: { demo: [feeding(rule)] },
    };
    const annotations = { 'eks.amazonaws.com/role-arn': `${IAM}:role/team/demo-karpenter` };
    const controller = { settings: { interruptionQueue: 'demo' }, serviceAccount: { annotations } };
    const { diagnostics } = await surveyed(has, {}, { controller, nodeRoles: ['KarpenterNodeRole-demo'] });
    expect(diagnostics[0]!.fix).toContain(
      `names:\n    controllerRole: team/demo-karpenter\n    queue: demo\n    rules:\n      health: ${rule}`,
    );
    const advice = formatTakeover((await surveyed(has, { queue: 'demo', rules: { health: rule } })).takeover);
    expect(advice).toContain('DeletionPolicy: Retain');
    expect(advice).not.toContain('removed');
  });

  test("leaves a queue that the config does not name, another queue's rule, and its own interrupted work", async () => {
    expect((await surveyed({ queues: { 'Karpenter-demo': [] } })).ids).toEqual([]);
    const queues = { mine: [], theirs: [feeding('Health')] };
    expect((await surveyed({ queues }, { queue: 'mine', rules: { health: 'Health' } })).ids).toEqual([
      'https://sqs.eu-west-1.amazonaws.com/123456789012/mine',
    ]);
    expect(
      (
        await surveyed({ association: 'KarpenterController-demo' }, {}, {}, [
          'aws_eks_pod_identity_association.controller',
        ])
      ).ids,
    ).toEqual([]);
  });
});

describe('an import', () => {
  const trust = (Principal: object, Condition?: object) => JSON.stringify({ Statement: [{ Principal, Condition }] });
  const PODS = { Service: 'pods.eks.amazonaws.com' };
  const role = (before: ValueMap, actions?: string[]) =>
    change(
      'aws_iam_role.controller',
      { name: 'Old', assume_role_policy: trust(PODS) },
      { name: 'Old', assume_role_policy: trust(PODS), ...before },
      actions,
    );
  const REPLACE = ['delete', 'create'];

  test.each<[Change, string, RegExp]>([
    [role({ path: '/team/' }, REPLACE), 'error', /team\/Old/],
    [role({ permissions_boundary: `${IAM}:policy/Fence` }), 'error', /permissionsBoundary to .*Fence/],
    [
      role({ assume_role_policy: trust(PODS, { StringEquals: { tag: cluster.arn.replace('eu-', 'us-') } }) }),
      'error',
      /us-west-1.*nameSuffix/,
    ],
    [
      role({ assume_role_policy: trust({ Federated: `${IAM}:oidc-provider/x` }) }),
      'warning',
      /no longer trust .*oidc-provider/,
    ],
    [change('aws_eks_access_entry.node', {}, { type: 'EC2_WINDOWS' }, REPLACE), 'error', /EC2_WINDOWS/],
    [change('aws_sqs_queue.interruption', {}, { kms_master_key_id: 'alias/q' }), 'warning', /alias\/q/],
    [
      change('aws_eks_pod_identity_association.controller', {}, { disable_session_tags: true }),
      'error',
      /session tags/,
    ],
  ])('says what it would break (%#)', async (imported, severity, text) => {
    const [problem, ...more] = await takeoverLosses([imported], { changes: [imported], cluster, aws: account({}) });
    expect([problem?.severity ?? 'warning', more]).toEqual([severity, []]);
    expect(`${problem?.message} ${problem?.fix}`).toMatch(text);
  });

  test('that breaks nothing is quiet, until the role would pass its quota of policies', async () => {
    const losses = (amount: number) => {
      const aws = account({ roles: { Old: Array.from({ length: amount }, (_, at) => `${IAM}:policy/${at}`) } });
      return takeoverLosses([role({})], { changes: [], cluster, aws });
    };
    expect(await losses(0)).toEqual([]);
    expect(await losses(10)).toMatchObject([{ severity: 'note' }]);
    expect(await losses(11)).toMatchObject([{ severity: 'warning' }]);
  });
});

describe('a stack with names of its own', () => {
  const attachment = (role: string, policy: string) => ({ role, policy_arn: `${MANAGED}/${policy}` });
  const EXTRA = 'aws_iam_role_policy_attachment.node_extra["Logs"]';

  test('attaches only what the config lists, and guards a policy that the nodes lose', () => {
    const doubt = (role: string, policy: string) =>
      resourceDoubt(change(EXTRA, attachment(role, policy)), [], { names: NAMES, nodePolicies: ['Logs'] });
    expect([doubt(NAMES.nodeRole, 'Logs'), doubt(NAMES.controllerRole, 'Any')]).toEqual([undefined, undefined]);
    expect([doubt(NAMES.nodeRole, 'Other'), doubt('Other', 'Logs')]).not.toContain(undefined);
    expect(removesNodeAccess(change(EXTRA, null, attachment(NAMES.nodeRole, 'Logs'), ['delete']))).toBe(true);
  });

  test("is not taken for another cluster's", () => {
    const instances = [{ attributes: { name: 'KarpenterController-2' } }];
    const state = parseState(
      JSON.stringify({ resources: [{ mode: 'managed', type: 'aws_iam_role', name: 'controller', instances }] }),
    );
    expect(() => checkStateOwner(state, cluster, [NAMES.controllerRole])).not.toThrow();
    expect(() => checkStateOwner(state, cluster)).toThrow('belongs to');
  });

  test('renders them, and each policy once', async () => {
    const nodePolicies = ['Logs', `${MANAGED}/Logs`, 'AmazonEKS_CNI_Policy', `${IAM}:policy/Own`];
    const terraform = { names: { ...NAMES, nodeRole: 'team/Nodes' }, nodePolicies };
    const compiled = await compile({
      config: project({ 'karpctl.json': JSON.stringify({ name: 'demo', terraform }) }),
    });
    expect(compiled.objects.find(({ kind }) => kind === 'EC2NodeClass')).toMatchObject({ spec: { role: 'Nodes' } });
    const files = (await compiled.files()).filter(({ path }) => path.endsWith('.tf'));
    const text = files
      .map((file) => file.text)
      .join('')
      .replace(/ +/g, ' ');
    for (const line of [
      'name = "Nodes"\n',
      'path = "/team/"',
      'name = "KarpenterController-2"',
      'name = "KarpenterHealthEvent-3"',
      'ignore_changes = [target_id]',
    ])
      expect(text).toContain(line);
    expect(['aws:policy/Logs"', 'policy/AmazonEKS_CNI_Policy'].map((each) => text.split(each).length - 1)).toEqual([
      1, 1,
    ]);
  });

  test("is told where a name has no effect, beside a role of the user's own", async () => {
    const terraform = { controllerRole: false, names: { controllerRole: 'Mine', queue: 'mine' } };
    const { stdout } = await karpctl(project({ 'karpctl.json': JSON.stringify({ name: 'demo', terraform }) }), [
      'validate',
    ]);
    expect(stdout.match(/terraform\.\S+ has no effect/g)).toEqual(['terraform.names.controllerRole has no effect']);
  });

  test.each([
    [{ nodeRole: 'Nodes' }, { names: { nodeRole: 'Nodes' } }, 'none'],
    [{}, { names: { nodeRole: 'KarpenterNodeRole-demo' }, nodePolicies: ['Logs'] }, 'none'],
    [{ names: { nodeRole: 'Nodes' } }, { names: { nodeRole: 'team/Nodes' } }, 'unknown'],
    [{ names: { nodeRole: 'Nodes' } }, {}, 'all'],
  ])('diff from %j to %j is %s', async (before, after, impact) => {
    const config = (terraform: object) => JSON.stringify({ name: 'demo', terraform });
    const { stdout } = await karpctl(project({ 'a.yaml': config(before), 'b.yaml': config(after) }), [
      'diff',
      'a.yaml',
      'b.yaml',
      '--format',
      'json',
    ]);
    expect(JSON.parse(stdout).pools).toMatchObject([{ impact }]);
  });
});
