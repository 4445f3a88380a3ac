// Edits of one applied stack. test/e2e/deploy/record-plans.ts has Terraform plan each, into test/fixtures/plans.

import type { Json } from '../../e2e/rig/index.js';

export const SECRET = 'a,{b}';

/** The config that was applied, with these changes. */
export function configOf({ terraform = {}, cpu = 100, replicas = 2 }: PlanCase = {}) {
  return {
    name: 'demo',
    region: 'eu-west-1',
    terraform: { charts: { controller: 'charts/karpenter', crds: 'charts/karpenter-crd' }, ...terraform },
    karpenter: {
      values: [{ replicas }],
      karpenter_resources: {
        values: [
          {
            nodePools: { default: { limits: { cpu } } },
            ec2NodeClasses: { default: { amiSelectorTerms: [{ id: 'ami-12c6146b' }] } },
          },
        ],
        set_sensitive: [{ name: 'ec2NodeClasses.default.tags.token', value: SECRET.replace(/[,{]/g, '\\$&') }],
      },
    },
  };
}

export interface PlanCase {
  terraform?: object;
  cpu?: number;
  replicas?: number;
  /** By their paths in the Terraform folder. */
  files?: Record<string, string>;
  args?: string[];
  /** Edits the state's resources, which it is given by address. */
  state?: (resources: Record<string, Json>) => void;
}

const block = (address: string, body: string) => `resource "${address.replace('.', '" "')}" {\n${body}\n}\n`;
const override = (bodies: Record<string, string>) => ({
  'override.tf': Object.entries(bodies)
    .map(([address, body]) => block(address, body))
    .join(''),
});

export const PLAN_CASES = {
  first: { terraform: { identity: 'irsa' }, state: (all) => Object.values(all).forEach((it) => (it.instances = [])) },
  ordinary: { cpu: 200, replicas: 3, terraform: { tags: { team: 'a' }, identity: 'irsa', queue: false } },
  'harmless-overrides': {
    cpu: 200,
    files: override({
      'helm_release.resources': 'count = 1\ntimeout = 60',
      'helm_release.controller': 'wait = false',
      'aws_iam_role.node': 'tags = { team = "a" }',
    }),
  },
  'count-zero': {
    files: override({
      'helm_release.resources': 'count = 0',
      'aws_eks_access_entry.node': 'count = 0',
      'aws_iam_role_policy_attachment.node_cni': 'for_each = {}',
      'aws_iam_role_policy_attachment.node_registry': 'count = 0',
    }),
  },
  overrides: {
    files: override({
      'helm_release.resources': [
        'force_update = true',
        'postrender = { binary_path = "/bin/cat" }',
        'set_sensitive = [{ name = "nodePools.default.enabled", value = "false" }]',
      ].join('\n'),
      'helm_release.controller':
        'values = [yamlencode({ settings = { clusterName = "demo", clusterCABundle = "x" } })]',
      'helm_release.crds': 'set = [{ name = "additionalAnnotations.a", value = "b" }]',
      'aws_iam_role.node': 'managed_policy_arns = []',
      'aws_iam_role_policy_attachment.node_ssm': 'policy_arn = "arn:aws:iam::aws:policy/AWSDenyAll"',
    }),
  },
  'own-blocks': {
    args: ['-replace=aws_iam_policy.discovery'],
    files: {
      ...override({ 'aws_iam_policy.discovery': 'provisioner "local-exec" {\ncommand = "true"\n}' }),
      'mine.tf': [
        block('terraform_data.script', 'input = "a"'),
        block('helm_release.mine', 'name = "mine"\nchart = "../../charts/karpenter-crd"'),
        block(
          'aws_iam_role_policy_attachment.deny',
          'role = "KarpenterNodeRole-demo"\npolicy_arn = "arn:aws:iam::aws:policy/AWSDenyAll"',
        ),
      ].join(''),
    },
  },
  moved: {
    files: {
      'mine.tf':
        'removed {\nfrom = aws_iam_role_policy_attachment.old\nlifecycle {\ndestroy = false\n}\n}\nmoved {\nfrom = helm_release.old\nto = helm_release.resources\n}\n',
    },
    state(all) {
      all['helm_release.resources'].name = 'old';
      all['aws_iam_role_policy_attachment.node_cni'].name = 'old';
    },
  },
  'edited-state': {
    state(all) {
      all['helm_release.resources'].name = 'renamed';
      all['aws_iam_role.node'].module = 'module.old';
      all['aws_sqs_queue.interruption'].name = 'renamed';
      all['helm_release.crds'].instances[0].status = 'tainted';
    },
  },
  'own-names': { terraform: { queue: 'Karpenter-demo', controllerRole: 'KarpenterController-demo' } },
} satisfies Record<string, PlanCase>;
