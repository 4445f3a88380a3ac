import { AwsProvider } from '@cdktf/provider-aws/lib/provider/index.js';
import { HelmProvider } from '@cdktf/provider-helm/lib/provider/index.js';
import { Fn, TerraformOutput, TerraformStack, TerraformVariable } from 'cdktf';
import { Construct } from 'constructs';
import { describe, expect, test } from 'vitest';
import { RELEASES } from '../../../../src/compiler/emit/terraform/addresses.js';
import { Karpenter } from '../../../../src/compiler/emit/terraform/karpenter.js';
import { generate, type Given } from './support.js';

const EVERYTHING: Given = { provisioner: { enabled: true, repository: 'r' }, fleet: { workloads: [{} as never] } };

/** The resources of a folder by address, with runs of spaces as one. */
function resources(given: Given = {}): Record<string, string> {
  const blocks = generate(given).text.matchAll(/^resource "(\w+)" "(\w+)" \{$[^]*?^\}/gm);
  return Object.fromEntries([...blocks].map(([text, type, name]) => [`${type}.${name}`, text.replace(/ +/g, ' ')]));
}

/** All that a resource refers to, directly or not. Terraform destroys those after it. */
function dependencies(blocks: Record<string, string>, address: string, found = new Set<string>()) {
  for (const [other] of blocks[address].matchAll(/\b(aws|helm)_\w+\.\w+/g)) {
    if (other in blocks && !found.has(other)) dependencies(blocks, other, found.add(other));
  }
  return found;
}

const codesOf = (given: Given) => generate(given).diagnostics.map(({ code }) => code);

describe('the stack', () => {
  test('keeps its addresses, which states store', () => {
    const policies = ['discovery', 'instance_profiles', 'node_classes', 'node_lifecycle', 'provisioner'];
    const attached = [...policies, 'node_cni', 'node_registry', 'node_ssm', 'node_worker'];
    expect(Object.keys(resources(EVERYTHING)).sort()).toEqual(
      [
        ...['aws_cloudwatch_event_rule', 'aws_cloudwatch_event_target', 'aws_sqs_queue', 'aws_sqs_queue_policy'].map(
          (type) => `${type}.interruption`,
        ),
        ...['controller', 'node', 'provisioner'].map((name) => `aws_iam_role.${name}`),
        ...['controller', 'provisioner'].map((name) => `aws_eks_pod_identity_association.${name}`),
        ...policies.map((name) => `aws_iam_policy.${name}`),
        ...attached.map((name) => `aws_iam_role_policy_attachment.${name}`),
        ...Object.values(RELEASES).map(({ address }) => address),
        'aws_eks_access_entry.node',
        'aws_placement_group.this',
      ].sort(),
    );
  });

  test.each<[string, Given]>([
    ['by default', {}],
    ['with IRSA and the provisioner', { ...EVERYTHING, terraform: { identity: 'irsa' } }],
    ["with the user's own controller", { terraform: { controller: false } }],
  ])('destroys the pools before all that their nodes need, %s', (_, given) => {
    const blocks = resources(given);
    const others = Object.keys(blocks).filter((address) => !/^helm_release\.(resources|workloads)$/.test(address));
    expect([...dependencies(blocks, 'helm_release.resources')].sort()).toEqual(others.sort());
    expect(blocks['helm_release.resources']).toContain('wait = true');
  });

  test('removes placement groups before the controller, and waits for no pod of a workload', () => {
    const blocks = resources(EVERYTHING);
    expect(dependencies(blocks, 'aws_placement_group.this')).toContain('helm_release.controller');
    expect(dependencies(blocks, 'helm_release.controller')).toContain('helm_release.crds');
    expect(blocks['helm_release.workloads']).toContain('wait = false');
    expect(blocks['helm_release.provisioner']).toContain('wait = false');
    expect(blocks['helm_release.provisioner']).toContain('image = var.provisioner_image');
  });

  test('gives the same bytes each time, with no trace of CDKTF or of this machine', () => {
    const { text } = generate(EVERYTHING);
    expect(generate(EVERYTHING).text).toBe(text);
    expect(text).not.toMatch(/cdktf|TfToken|_[0-9A-F]{8}\b|undefined/i);
    expect(text).not.toContain(process.cwd());
    expect(() => Error.captureStackTrace(null as never)).toThrow();
  });

  test('creates nothing that the user brings', () => {
    const terraform = { nodeRole: 'n', controllerRole: false, queue: 'q', controller: false } as const;
    expect(Object.keys(resources({ terraform }))).toEqual(['helm_release.resources', 'aws_placement_group.this']);
    const blocks = resources({ terraform: { queue: 'q', controllerRole: 'arn:aws:iam::123456789012:role/a/b' } });
    expect(blocks['helm_release.controller']).toContain('interruptionQueue = "q"');
    expect(blocks['aws_eks_pod_identity_association.controller']).toContain('"arn:aws:iam::123456789012:role/a/b"');
  });

  test('tags all that AWS can tag, and bounds every role', () => {
    const permissionsBoundary = 'arn:aws:iam::123456789012:policy/b';
    const blocks = Object.entries(resources({ ...EVERYTHING, terraform: { tags: { a: 'b' }, permissionsBoundary } }));
    const untagged = blocks.filter(([address, text]) => address.startsWith('aws_') && !text.includes('local.tags'));
    expect(untagged.filter(([address]) => !/attachment|target|queue_policy/.test(address))).toEqual([]);
    expect(blocks.filter(([, text]) => text.includes(permissionsBoundary))).toHaveLength(3);
  });

  test('as a child module has no provider or backend', () => {
    const given = { terraform: { childModule: true, backend: { s3: { bucket: 'b' } } } };
    expect(generate(given).text).not.toMatch(/^ *(provider|backend) "/m);
    expect(codesOf(given)).toEqual(['unused-terraform-setting']);
  });

  test('leaves the wanted placement groups to the provisioner while it is on', () => {
    const fleet = { placementGroups: [{ name: 'demo-a-1', nodeClass: 'a', strategy: 'cluster' as const }] };
    expect(resources({ fleet })['aws_placement_group.this']).toContain('demo-a-1 = {');
    expect(resources({ fleet, provisioner: { enabled: true } })['aws_placement_group.this']).toContain(
      'for_each = var.retained_placement_groups\n',
    );
  });

  test.each([
    [{ serviceAccount: { name: 'mine' } }, 'mine'],
    [{ fullnameOverride: 'full' }, 'full'],
    [{ nameOverride: 'x' }, 'karpenter-x'],
  ])('gives the role to the ServiceAccount of the values %j', (controller, name) => {
    expect(resources({ controller })['aws_eks_pod_identity_association.controller']).toContain(
      `service_account = "${name}"`,
    );
  });
});

describe('paths and charts', () => {
  test.each([
    ['charts/karpenter', ['chart = "${path.module}/../../../charts/karpenter"', 'fileset('], false],
    ['charts\\k.tgz', ['filesha256("${path.module}/../../../charts/k.tgz")'], false],
    ['oci://host:5000/x/karpenter', ['chart = "oci://host:5000/x/karpenter"'], true],
    ['oci://host/x/karpenter:1.2.3', ['chart = "oci://host/x/karpenter:1.2.3"'], false],
    [{ repository: 'https://host/x' }, ['repository = "https://host/x"', 'chart = "karpenter"'], true],
  ])('takes the chart %j', (controller, lines, versioned) => {
    const block = resources({ terraform: { charts: { controller } }, toConfig: '../..' })['helm_release.controller'];
    for (const line of lines) expect(block).toContain(line);
    expect(block.includes('version = "1.14.1"')).toBe(versioned);
    expect(block).not.toContain('public.ecr.aws');
  });

  test('finds the kubeconfig and a local state from the config', () => {
    const { files } = generate({ terraform: { kubeconfig: 'kube/config', backend: { local: { path: 'a.tfstate' } } } });
    expect(files['providers.tf']).toContain('config_path = "${path.module}/../../kube/config"');
    expect(files['versions.tf']).toContain('path = "../../a.tfstate"');
    expect(generate({ terraform: { kubeContext: 'c' } }).files['providers.tf']).toContain('"~/.kube/config"');
  });
});

describe('what classes name', () => {
  test('every role may be passed, at any path, and gets one note', () => {
    const given = {
      classes: [{ role: 'team/a' }, { role: 'a' }, { instanceProfile: 'p' }, { role: 'KarpenterNodeRole-demo' }],
    };
    const policy = resources(given)['aws_iam_policy.node_classes'];
    expect([...policy.matchAll(/:role\/\*\/(.*)"/g)].map(([, name]) => name)).toEqual([
      '${aws_iam_role.node.name}',
      'a',
      '${data.aws_iam_instance_profile.profile_1.role_name}',
    ]);
    expect(codesOf(given)).toEqual(['no-access-entry', 'no-access-entry']);
  });

  test('a wildcard never reaches a policy', () => {
    const given = { classes: [{ role: 'adm*', amiSelectorTerms: [{ ssmParameter: '/adm/*' }] }] };
    expect(generate(given).text).not.toContain('adm');
    expect(codesOf(given)).toEqual(['invalid-aws-name', 'invalid-aws-name']);
  });

  test('a private parameter is allowed without its version', () => {
    const amiSelectorTerms = [{ ssmParameter: '/team/ami:3' }, { ssmParameter: '/aws/service/eks/x' }];
    const policy = resources({ classes: [{ amiSelectorTerms }] })['aws_iam_policy.node_classes'];
    expect(policy.match(/:parameter\/.*?"/g)).toEqual([':parameter/team/ami"']);
  });

  test('the warning comes with the eleventh policy', () => {
    const outcomes = [150, 180, 185, 200].map((length) => {
      const classes = Array.from({ length }, (_, index) => ({ role: String(index).padStart(64, 'r') }));
      const { text, diagnostics } = generate({ classes });
      const policies = text.match(/^resource "aws_iam_policy"/gm)!.length;
      expect(diagnostics.some(({ code }) => code === 'too-many-policies')).toBe(policies > 10);
      return policies > 10;
    });
    expect(new Set(outcomes).size).toBe(2);
  });

  test('Windows on the node role sets the type of its access entry', () => {
    const windows = { role: 'KarpenterNodeRole-demo', amiSelectorTerms: [{ alias: 'windows2022@latest' }] };
    const entry = (classes) => resources({ classes })['aws_eks_access_entry.node'];
    expect(entry([windows])).toContain('"EC2_WINDOWS"');
    expect(entry([{ ...windows, role: 'other' }])).toContain('"EC2_LINUX"');
    expect(codesOf({ classes: [windows] })).toEqual([]);
    expect(codesOf({ classes: [windows, { role: windows.role }] })).toEqual(['shared-windows-role']);
  });

  test("the user's own node role gets an entry only on request", () => {
    const given = (accessEntry) => ({ classes: [{ role: 'n' }], terraform: { nodeRole: 'n', accessEntry } });
    expect([undefined, false, true].map((each) => codesOf(given(each)))).toEqual([['no-access-entry'], [], []]);
    expect(resources(given(undefined))).not.toHaveProperty(['aws_eks_access_entry.node']);
    expect(resources(given(true))['aws_eks_access_entry.node']).toContain('data.aws_iam_role.node.arn');
  });
});

describe('secrets', () => {
  test('appear in no file and no diagnostic', () => {
    const result = generate({
      classes: [
        { role: 'path/hunter1' },
        { instanceProfile: 'hunter2', amiSelectorTerms: [{ ssmParameter: '/hunter3' }] },
      ],
      controller: { env: [{ name: 'A', value: 'hunter4' }], serviceAccount: { name: 'hunter5' } },
      secrets: [
        { release: 'resources', path: ['a'], value: 'path/hunter1', variable: 'one' },
        { release: 'resources', path: ['b'], value: 'hunter2', variable: 'two' },
        { release: 'resources', path: ['c', 0], value: '/hunter3', variable: 'three' },
        { release: 'controller', path: ['env', 0, 'value'], value: 'hunter4', variable: 'four' },
        { release: 'controller', path: ['serviceAccount', 'name'], value: 'hunter5', variable: 'five' },
      ],
    });
    expect(JSON.stringify(result)).not.toContain('hunter');
    for (const variable of ['one', 'two', 'three', 'five']) expect(result.files['iam.tf']).toContain(`var.${variable}`);
    expect(result.files['variables.tf'].match(/sensitive += true/g)).toHaveLength(5);
  });

  test('stay out of a name that is made from one', () => {
    const secrets = [{ release: 'controller' as const, path: ['nameOverride'], value: 'hunter', variable: 'a' }];
    const { text } = generate({ controller: { nameOverride: 'hunter' }, secrets });
    expect(text).not.toContain('hunter');
    expect(text).toContain('"karpenter-${var.a}"');
  });

  test('that Terraform would change are refused', () => {
    const secrets = [{ release: 'resources' as const, path: ['a'], value: 'e\u0301', variable: 'a' }];
    expect(codesOf({ secrets })).toEqual(['normalized-secret']);
  });
});

test.each<[Given, string[]]>([
  [{}, []],
  [{ terraform: { tags: { 'cost-centre': '012345678901', équipe: 'a b' } } }, []],
  [{ terraform: { tags: { a: 'x,y', 'aws:b': '' } } }, ['invalid-terraform-tag', 'invalid-terraform-tag']],
  [{ controller: { settings: { clusterName: 'demo', interruptionQueue: 'Karpenter-demo' } } }, []],
  [{ controller: { settings: { interruptionQueue: 'other' } } }, ['rewired-controller']],
  [{ controller: { settings: { interruptionQueue: '' } }, terraform: { queue: false } }, []],
  [{ controller: { replicas: 1 }, terraform: { controller: false } }, ['unused-terraform-setting']],
])('the checks on %j give %j', (given, expected) => {
  expect(codesOf(given)).toEqual(expected);
});

test("the construct can stand twice in a user's own stack, with tokens for props", () => {
  const stack = new TerraformStack(new Construct(undefined as never, ''), 'own');
  new AwsProvider(stack, 'aws');
  new HelmProvider(stack, 'helm');
  const name = new TerraformVariable(stack, 'name', {});
  const first = new Karpenter(stack, 'first', { clusterName: name.stringValue, nodeRole: name.stringValue });
  new Karpenter(stack, 'second', { clusterName: 'b', version: '1.6.8', resources: { chart: './chart' } });
  new TerraformOutput(stack, 'role', { value: Fn.upper(first.nodeRole.name) });
  const json = stack.toTerraform();
  expect(Object.values(json.resource.helm_release).map(({ version }: { version?: string }) => version)).toEqual([
    ...['1.14.1', '1.14.1', '1.6.8', '1.6.8'],
    undefined,
  ]);
  expect(json.output.role.value).toBe('${upper(regex("[^/]+$", var.name))}');
  expect(JSON.stringify(json)).not.toContain('TfToken');
});
