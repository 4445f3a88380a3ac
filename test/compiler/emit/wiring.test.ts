import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { karpctl, project, ROOT } from '../../support/cli.js';
import { filesIn } from '../../support/render.js';
import { brief, validate } from '../check/support.js';

const sample = (name: string, file: string) => parse(filesIn(join(ROOT, 'test/fixtures/cases/checks', name))[file]);
const files = (config: object) => ({ 'karpctl.yaml': JSON.stringify(config, null, 1) });
const found = async (config: object) => brief(await validate(files(config)));

async function terraformOf(config: object) {
  const folder = project(files(config));
  const { exitCode, stderr } = await karpctl(folder, ['render']);
  expect(exitCode, stderr).toBe(0);
  return filesIn(join(folder, 'karpctl.out', 'terraform'));
}

const configWith = (values: object, controller: object = {}, more: object = {}, version = '1.14.1') => ({
  name: 'demo',
  region: 'eu-west-1',
  karpenter: { version, values: [controller], karpenter_resources: { values: [values] } },
  ...more,
});
const block = (text: string, name: string) =>
  new RegExp(`^resource "\\w+" "${name}" \\{[^]*?^\\}`, 'm').exec(text)?.[0];

describe('feature gates', () => {
  const STATIC = sample('gate-off', 'bad.yaml').karpenter.karpenter_resources.values[0];
  const OVERLAY = {
    apiVersion: 'karpenter.sh/v1alpha1',
    kind: 'NodeOverlay',
    metadata: { name: 'cheaper' },
    spec: { requirements: [{ key: 'kubernetes.io/arch', operator: 'In', values: ['arm64'] }], priceAdjustment: '-10%' },
  };
  const BUFFER = {
    apiVersion: 'autoscaling.x-k8s.io/v1beta1',
    kind: 'CapacityBuffer',
    metadata: { name: 'spare', namespace: 'default' },
    spec: { replicas: 1, podTemplateRef: { name: 'spare' } },
  };
  const gatesOf = async (config: object) =>
    parse((await terraformOf(config))['controller-derived-values.yaml'] ?? '{}').settings?.featureGates;
  const variable = (value: string) => ({ controller: { env: [{ name: 'FEATURE_GATES', value }] } });

  test('are switched on for what needs them, and for nothing else', async () => {
    expect(await gatesOf(sample('gate-off', 'bad.yaml'))).toEqual({ staticCapacity: true });
    expect(await gatesOf(configWith({ extraObjects: { cheaper: OVERLAY, spare: BUFFER } }))).toEqual({
      nodeOverlay: true,
      capacityBuffer: true,
    });
    expect(await gatesOf(configWith({}))).toBeUndefined();
  });

  test.each([
    ['implied', sample('gate-off', 'bad.yaml')],
    ['set by the user', sample('gate-off', 'near-miss.yaml')],
    ['in the variable', configWith(STATIC, variable('NodeRepair=false, StaticCapacity=true'))],
  ])('a gate that is %s raises nothing', async (_, config) => expect(await found(config)).toEqual([]));

  test.each([
    ['warning', configWith(STATIC, { settings: { featureGates: { staticCapacity: false } } }), /switched off \(karp/],
    ['warning', configWith(STATIC, variable('NodeRepair=true')), /FEATURE_GATES in controller.env/],
    ['note', configWith(STATIC, {}, { terraform: { controller: false } }), /cannot see whether it is on/],
  ])('a gate that karpctl cannot switch on is a %s', async (severity, config, message) => {
    expect(await validate(files(config))).toMatchObject([
      { severity, code: 'feature-gate-off', at: '"replicas": 2,', message: expect.stringMatching(message) },
    ]);
  });

  test('an overlay counts in a simulation, unless its gate is switched off', async () => {
    const dongles = { ...OVERLAY, spec: { requirements: [], capacity: { 'example.com/dongle': '1' } } };
    const containers = [{ name: 'main', resources: { limits: { 'example.com/dongle': 1 } } }];
    const pod = JSON.stringify({ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'one' }, spec: { containers } });
    const exitCode = async (controller: object) => {
      const folder = project({ ...files(configWith({ extraObjects: { dongles } }, controller)), 'pod.yaml': pod });
      return (await karpctl(folder, ['simulate', 'pod.yaml'])).exitCode;
    };
    expect([await exitCode({}), await exitCode({ settings: { featureGates: { nodeOverlay: false } } })]).toEqual([
      0, 1,
    ]);
  });

  test('manifests get a note, and reservations a warning only while their gate is off by default', async () => {
    expect(brief(await validate({ 'all.yaml': JSON.stringify(OVERLAY) }, 'all.yaml'))).toEqual([
      expect.stringMatching(/^note feature-gate-off/),
    ]);
    const terms = { ec2NodeClasses: { default: { capacityReservationSelectorTerms: [{ id: 'cr-0123abc' }] } } };
    const warning = expect.stringMatching(/^warning feature-gate-off/);
    expect(await found(configWith(terms, {}, {}, '1.5.0'))).toContainEqual(warning);
    expect(await found(configWith(terms, {}, {}, '1.6.0'))).not.toContainEqual(warning);
  });
});

describe('identity', () => {
  const provisioner = { enabled: true, image: 'example.com/provisioner:1' };
  const mark = (text: string) => /"karpctl\/identity" = (.*)/.exec(text)?.[1];

  test("each way to a role gives the controller's pods another annotation", async () => {
    const others = [{ controllerRole: 'ours' }, { controllerRole: 'theirs' }, { controllerRole: false }];
    const configs = [
      sample('identity-switch', 'after.yaml'),
      sample('identity-switch', 'before.yaml'),
      ...[...others, { nameSuffix: 'b' }].map((terraform) => ({ name: 'demo', terraform })),
    ];
    const marks = [];
    for (const config of configs) marks.push(mark((await terraformOf(config))['releases.tf']));
    expect(new Set(marks).size).toBe(configs.length);
    expect(marks[0]).toBeUndefined();
  });

  test("the provisioner's pods follow too, and so does a role in the user's own annotation", async () => {
    const irsa = await terraformOf({ ...sample('identity-switch', 'before.yaml'), provisioner });
    expect(mark(irsa['provisioner.tf'])).toBe('"irsa/${aws_iam_role.provisioner.name}"');
    expect(irsa['iam.tf']).not.toContain('sleep');
    const role = 'arn:aws:iam::111122223333:role/own';
    const own = await terraformOf(
      configWith({}, { serviceAccount: { annotations: { 'eks.amazonaws.com/role-arn': role } } }),
    );
    expect(parse(own['controller-derived-values.yaml'])).toEqual({ podAnnotations: { 'karpctl/role-arn': role } });
  });

  test('each new association pauses before its release starts', async () => {
    const text = Object.values(await terraformOf({ name: 'demo', provisioner })).join('\n');
    expect(
      text.match(/provisioner "local-exec" \{\n +command += "sleep 15 .*\n +on_failure = continue\n/g),
    ).toHaveLength(2);
  });
});

describe('IPv6', () => {
  const policyOf = async (config: object) => block((await terraformOf(config))['iam.tf'], 'node_cni_ipv6');

  test('the node role gets the policy where a class or the setting shows the family', async () => {
    const { 'iam.tf': iam, 'releases.tf': releases } = await terraformOf(sample('ipv6', 'bad.yaml'));
    expect(block(iam, 'node_cni_ipv6')).toContain('ec2:AssignIpv6Addresses');
    expect(block(releases, 'resources')).toContain('aws_iam_role_policy.node_cni_ipv6');
    expect(await policyOf({ name: 'demo', terraform: { ipFamily: 'ipv6' } })).toBeDefined();
  });

  test("IPv4 gets none, and nor does the user's own role", async () => {
    expect(await policyOf(sample('ipv6', 'near-miss.yaml'))).toBeUndefined();
    expect(await policyOf({ ...sample('ipv6', 'bad.yaml'), terraform: { ipFamily: 'ipv4' } })).toBeUndefined();
    expect(await policyOf({ ...sample('ipv6', 'bad.yaml'), terraform: { nodeRole: 'own' } })).toBeUndefined();
  });
});

describe('an isolated VPC', () => {
  const ISOLATED = { settings: { isolatedVPC: true } };
  const PROFILE = { ec2NodeClasses: { default: { instanceProfile: 'KarpctlNodeProfile-demo' } } };

  test('a role is a warning that names the profile which Terraform creates', async () => {
    const config = sample('isolated-vpc', 'karpctl.yaml');
    expect(await validate(files(config))).toMatchObject([
      {
        code: 'role-in-isolated-vpc',
        at: '"isolatedVPC": true',
        fix: expect.stringContaining('instanceProfile: KarpctlNodeProfile-demo'),
      },
    ]);
    expect((await terraformOf(config))['iam.tf']).toMatch(
      /"aws_iam_instance_profile" "node" \{\n {2}name = "KarpctlNodeProfile-demo"/,
    );
    const byVariable = configWith({}, { controller: { env: [{ name: 'ISOLATED_VPC', value: 'true' }] } });
    expect(await found(byVariable)).toEqual(['warning role-in-isolated-vpc @ "value": "true"']);
  });

  test('a class that takes that profile is quiet, and Terraform does not look it up', async () => {
    expect(await found(configWith(PROFILE, ISOLATED))).toEqual([]);
    const { 'iam.tf': iam } = await terraformOf(configWith(PROFILE));
    expect(iam).toContain('resource "aws_iam_instance_profile"');
    expect(iam).not.toContain('data "aws_iam_instance_profile"');
    const open = configWith({}, { settings: { isolatedVPC: false } });
    expect(await found(open)).toEqual([]);
    expect((await terraformOf(open))['iam.tf']).not.toContain('aws_iam_instance_profile');
  });
});

describe("Karpenter 1.0's webhook", () => {
  const valuesOf = async (config: object) => {
    const release = block((await terraformOf(config))['releases.tf'], 'crds');
    return /webhook = \{([^}]*)\}/
      .exec(release ?? '')?.[1]
      ?.trim()
      .replace(/\s+/g, ' ');
  };

  test.each([
    [sample('webhook-1.0', 'karpctl.yaml'), 'serviceName = "karp" port = 8443'],
    [
      configWith({}, { nameOverride: 'x', webhook: { port: 9443 } }, {}, '1.0.14'),
      'serviceName = "karpenter-x" port = 9443',
    ],
    [
      configWith({}, { webhook: { enabled: false } }, {}, '1.0.14'),
      'enabled = false serviceName = "karpenter" port = 8443',
    ],
    [configWith({}, {}, {}, '1.0.14'), undefined],
    [configWith({}, { fullnameOverride: 'karp' }), undefined],
  ])("the CRDs' release follows the controller's values (%#)", async (config, expected) => {
    expect(await valuesOf(config)).toBe(expected);
  });
});
