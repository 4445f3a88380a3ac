import { chmodSync, lstatSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { afterAll, beforeAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { karpctl, project } from '../../support/cli.js';

// The names and values have the forms of AWS's public parameters. The releases are made up.
const parameters = new Map<string, string>();
function bottlerocket(line: string, ...releases: string[]) {
  const at = `/aws/service/bottlerocket/aws-k8s-${line}`;
  for (const release of [...releases, 'latest']) parameters.set(`${at}/${release}/image_id`, 'ami-1');
  parameters.set(`${at}/latest/image_version`, `${releases.at(-1)}-55d04a85`);
}
function al2023(kubernetes: string, variant: string, ...releases: string[]) {
  const at = `/aws/service/eks/optimized-ami/${kubernetes}/amazon-linux-2023/${variant}`;
  const names = releases.map((day) => `amazon-eks-node-al2023-${variant.replace('/', '-')}-${kubernetes}-v${day}`);
  for (const name of [...names, 'recommended']) parameters.set(`${at}/${name}/image_id`, 'ami-1');
  parameters.set(`${at}/recommended/release_version`, `${kubernetes}.2-${releases.at(-1)}`);
}
for (const arch of ['x86_64', 'arm64']) {
  bottlerocket(`1.33/${arch}`, '1.9.0', '1.50.0');
  bottlerocket(`1.34/${arch}`, '1.9.0', '1.50.0', '1.54.0');
  bottlerocket(`1.35/${arch}`, '1.54.0');
  al2023('1.34', `${arch}/standard`, '20250915', '20251103', '20251209');
}
al2023('1.34', 'x86_64/nvidia', '20251103');

let denies = false;
const server = createServer(async (request, response) => {
  const { Name } = JSON.parse((await readText(request)) || '{}');
  const Value = parameters.get(Name);
  const reply = (status: number, body: object) => response.writeHead(status).end(JSON.stringify(body));
  if (request.url === '/clusters/shop') return reply(200, { cluster: { version: '1.33', endpoint: 'unused' } });
  if (denies) return reply(400, { __type: 'AccessDeniedException', message: 'No.' });
  if (!Value) return reply(400, { __type: 'ParameterNotFound' });
  return reply(200, { Parameter: { Name, Value, LastModifiedDate: Date.parse('2025-11-01') / 1000 } });
});
beforeAll(async () => {
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
});
beforeEach(() => {
  vi.stubEnv('AWS_ENDPOINT_URL', `http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  vi.stubEnv('AWS_EC2_METADATA_DISABLED', 'true');
  vi.stubEnv('AWS_PROFILE', undefined);
  vi.stubEnv('AWS_ACCESS_KEY_ID', 'test');
  vi.stubEnv('AWS_SECRET_ACCESS_KEY', 'test');
  vi.stubEnv('AWS_REGION', 'eu-west-1');
  vi.useFakeTimers({ toFake: ['Date'], now: new Date('2025-12-11') });
});
afterAll(() => {
  vi.useRealTimers();
  server.close();
  server.closeAllConnections();
});

const HEAD = 'name: shop\nkubernetesVersion: "1.34"\n';
const release = (body: string) => `${HEAD}karpenter:\n  karpenter_resources:\n${body.replace(/^(?=.)/gm, '    ')}`;
const pinned = (alias: string) => `ec2NodeClasses: {default: {amiSelectorTerms: [{alias: ${alias}}]}}`;
const config = (alias: string) => release(`values:\n  - ${pinned(alias)} # was bottlerocket@v1.9.0\n`);
const manifests = (term: string, family = 'm6i') => `apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: main}
spec:
  role: nodes
  amiFamily: AL2023
  subnetSelectorTerms: [{tags: {net: private}}]
  securityGroupSelectorTerms: [{tags: {net: nodes}}]
  amiSelectorTerms:
    - ${term}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: main}
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: main}
      requirements: [{key: karpenter.k8s.aws/instance-family, operator: In, values: [${family}]}]
`;
const terraform = (value: string, more = '') => `${more}module "platform" {
  source = "DND-IT/eks-platform/aws"
  name   = "shop"
  karpenter = {
    karpenter_resources = {
      ${value}
    }
  }
}
`;
const hclSet = (value: string) =>
  `set = [{ name = "ec2NodeClasses.default.amiSelectorTerms[0].alias", value = ${value} }]`;
const V34 = ['--kubernetes-version', '1.34'];

async function pins(files: Record<string, string>, ...args: string[]) {
  const result = await karpctl(project(files), ['ami', '--format', 'json', ...args]);
  return { ...result, pins: JSON.parse(result.stdout || '{}').pins };
}

async function write(files: Record<string, string | Buffer>, ...args: string[]) {
  const folder = project(files);
  const result = await karpctl(folder, ['ami', '--write', ...args]);
  const bytes = (name: string) => readFileSync(join(folder, name));
  const after = Object.fromEntries(Object.keys(files).map((name) => [name, bytes(name).toString()]));
  return { ...result, folder, bytes, after };
}

describe('the list', () => {
  test('has the age, the newest release, and both Kubernetes versions', async () => {
    const { stdout, exitCode } = await karpctl(project({ 'karpctl.yaml': config('bottlerocket@v1.50.0') }), ['ami']);
    expect(stdout).toBe(
      'CLASS    PIN                   AGE      NEWEST   ON 1.34  ON 1.35\n' +
        'default  bottlerocket@v1.50.0  40 days  v1.54.0  yes      no\n',
    );
    expect(exitCode).toBe(0);
  });

  test('asks EKS for a version that nothing states', async () => {
    expect((await pins({ 'karpctl.yaml': 'name: shop' })).pins).toMatchObject([
      { release: 'latest', newest: 'v1.50.0' },
    ]);
    expect((await pins({ 'a.yaml': manifests('alias: al2023@latest') }, 'a.yaml')).stderr).toContain(
      '--kubernetes-version',
    );
  });

  test('fails on a pin that has no image', async () => {
    const result = await pins({ 'karpctl.yaml': config('bottlerocket@v1.50.0') }, '--kubernetes-version', '1.35');
    expect(result).toMatchObject({ exitCode: 1, pins: [{ exists: false, line: 6 }] });
    expect(result.stderr).toMatch(/aws-k8s-1\.35\/x86_64\/1\.50\.0[^]*karpctl\.yaml:6[^]*Use bottlerocket@v1\.54\.0/);
  });

  test.each([
    ['m6i', { newest: 'v20251209', exists: true, ageDays: 87 }],
    ['m6i, g5', { newest: 'v20251103', exists: false }],
  ])('needs only the variants that a pool of %s launches', async (families, wanted) => {
    const files = { 'a.yaml': manifests('alias: al2023@v20250915', families) };
    expect((await pins(files, 'a.yaml', ...V34)).pins).toMatchObject([wanted]);
  });

  test.each(['id: ami-0123456789abcdef0', 'name: golden-*', 'alias: al2023@${RELEASE}', 'ssmParameter: /own/1.34/ami'])(
    'claims nothing of %s',
    async (term) => {
      const { pins: found } = await pins({ 'a.yaml': manifests(term) }, 'a.yaml', ...V34);
      expect(found).toMatchObject([{ pin: term.split(' ')[1], exists: null, newest: null }]);
    },
  );

  test('hides a sensitive pin', async () => {
    const entry = '{name: "ec2NodeClasses.default.amiSelectorTerms[0].alias", value: bottlerocket@v1.9.0}';
    const { stdout, stderr } = await write({ 'karpctl.yaml': release(`set_sensitive: [${entry}]`) });
    expect(stdout).toContain('(sensitive value)');
    expect(stdout + stderr).not.toContain('1.9.0');
  });

  test('does not take a denial for a missing image', async () => {
    denies = true;
    const result = await pins({ 'karpctl.yaml': config('bottlerocket@v1.50.0') }).finally(() => (denies = false));
    expect(result.stderr).toContain('AWS denied ssm:GetParameter');
  });
});

describe('--write', () => {
  const ALIAS = 'ec2NodeClasses.default.amiSelectorTerms[0].alias';
  const FORMS: Record<string, (alias: string) => Record<string, string>> = {
    'a config': (alias) => ({ 'karpctl.yaml': config(alias) }),
    'a values file': (alias) => ({ 'karpctl.yaml': release('values: [a.yaml]'), 'a.yaml': pinned(`'${alias}'`) }),
    'a block scalar': (alias) => ({ 'karpctl.yaml': release(`values:\n  - |\n    # é😀\n    ${pinned(alias)}\n`) }),
    'a set entry': (alias) => ({ 'karpctl.yaml': release(`set:\n  - name: ${ALIAS}\n    value: "${alias}"\n`) }),
    'a set entry of two values': (alias) => ({
      'karpctl.yaml': release(`set:\n  - name: nodePools.default.weight\n    value: "5,${ALIAS}=${alias}"\n`),
    }),
    'an anchor of two classes': (alias) => ({
      'karpctl.yaml': release(
        `values:\n  - ec2NodeClasses:\n      default: {amiSelectorTerms: &ami [{alias: ${alias}}]}\n      second: {enabled: true, amiSelectorTerms: *ami}\n`,
      ),
    }),
    JSON: (alias) => ({
      'karpctl.json': `{"name":"shop",\t"karpenter": {"karpenter_resources": {"set": [{"name": "${ALIAS}", "value": "${alias}"}]}}}`,
    }),
    "a template's own text": (alias) => ({
      'karpctl.yaml': release('values: [a.yaml.hbs]'),
      'a.yaml.hbs': `{{#if false}}\n# none\n{{/if}}\nec2NodeClasses:\n  default:\n    amiSelectorTerms:\n      - alias: ${alias}\n`,
    }),
    'an HCL set entry': (alias) => ({ 'main.tf': terraform(hclSet(`"${alias}"`)) }),
    'a heredoc': (alias) => ({
      'main.tf': terraform(`values = [<<-EOT\n        ${pinned(alias)}\n      EOT\n      ]`),
    }),
    yamlencode: (alias) => ({
      'main.tf': terraform(
        `values = [yamlencode({ ec2NodeClasses = { default = { amiSelectorTerms = [{ alias = "${alias}" }] } } })]`,
      ),
    }),
    'a file that HCL reads': (alias) => ({
      'main.tf': terraform('values = [file("a.yaml")]'),
      'a.yaml': pinned(alias),
    }),
  };

  test.each(Object.keys(FORMS))('changes only the pin in %s', async (name) => {
    const { after, exitCode, stderr } = await write(FORMS[name]!('bottlerocket@v1.50.0'), ...V34);
    expect(after, stderr).toEqual(FORMS[name]!('bottlerocket@v1.54.0'));
    expect(exitCode).toBe(0);
  });

  test.each([
    ['alias: al2023@latest', 'alias: al2023@v20251209'],
    [
      'name: amazon-eks-node-al2023-arm64-standard-1.34-v20250915',
      'name: amazon-eks-node-al2023-arm64-standard-1.34-v20251209',
    ],
    [
      'ssmParameter: /aws/service/eks/optimized-ami/1.34/amazon-linux-2023/x86_64/nvidia/recommended/image_id',
      'ssmParameter: /aws/service/eks/optimized-ami/1.34/amazon-linux-2023/x86_64/nvidia/amazon-eks-node-al2023-x86_64-nvidia-1.34-v20251103/image_id',
    ],
  ])('pins %s in a manifest', async (from, to) => {
    expect((await write({ 'a.yaml': manifests(from) }, 'a.yaml', ...V34)).after).toEqual({ 'a.yaml': manifests(to) });
  });

  const crlf = (text: string) => text.replaceAll('\n', '\r\n');
  test.each<[string, (text: string) => Buffer]>([
    ['CRLF', (text) => Buffer.from(crlf(text))],
    ['a byte order mark', (text) => Buffer.from(`\uFEFF${text}`)],
    ['UTF-16LE', (text) => Buffer.from(`\uFEFF${crlf(text)}`, 'utf16le')],
    ['UTF-16BE', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16()],
  ])('keeps %s', async (_, save) => {
    for (const form of [FORMS['a block scalar']!, FORMS['a heredoc']!]) {
      const [[name, text]] = Object.entries(form('bottlerocket@latest')) as [[string, string]];
      const { bytes, stderr } = await write({ [name]: save(text) }, ...V34);
      expect(stderr).toContain('Wrote 1 pin');
      expect(bytes(name)).toEqual(save(form('bottlerocket@v1.54.0')[name]!));
    }
  });

  test('keeps a link and a mode', async () => {
    const folder = project({ 'real.yaml': config('bottlerocket@v1.9.0') });
    chmodSync(join(folder, 'real.yaml'), 0o664);
    symlinkSync('real.yaml', join(folder, 'karpctl.yaml'));
    await karpctl(folder, ['ami', '--write']);
    expect(readFileSync(join(folder, 'real.yaml'), 'utf8')).toBe(config('bottlerocket@v1.54.0'));
    expect(lstatSync(join(folder, 'karpctl.yaml')).isSymbolicLink()).toBe(true);
    expect(statSync(join(folder, 'real.yaml')).mode & 0o777).toBe(0o664);
  });

  test('leaves the newest release alone, however it is spelt', async () => {
    const files = { 'karpctl.yaml': config('bottlerocket@1.54.0') };
    expect(await write(files)).toMatchObject({ after: files, exitCode: 0, stderr: 'No file was changed.\n' });
  });

  const TERMS = 'amiSelectorTerms: [{alias: bottlerocket@v1.54.0}]';
  test.each([
    [
      'name: shop # ours\r\n\r\n# end',
      `name: shop # ours\r\nkarpenter:\r\n  karpenter_resources:\r\n    values:\r\n      - ec2NodeClasses:\r\n          default:\r\n            ${TERMS}\r\n\r\n# end`,
    ],
    [
      release('values:\n- ec2NodeClasses:\n    default:\n      userData: |\n        # hello\n\nset: []\n'),
      release(
        `values:\n- ec2NodeClasses:\n    default:\n      userData: |\n        # hello\n      ${TERMS}\n\nset: []\n`,
      ),
    ],
    [
      release('values: [{ec2NodeClasses: {default: {detailedMonitoring: true}}}]'),
      release(`values: [{ec2NodeClasses: {default: {detailedMonitoring: true, ${TERMS}}}}]`),
    ],
    [
      '{"name": "shop", "karpenter": {"karpenter_resources": {"values": []}}}',
      '{"name": "shop", "karpenter": {"karpenter_resources": {"values": [{"ec2NodeClasses": {"default": {"amiSelectorTerms": [{"alias": "bottlerocket@v1.54.0"}]}}}]}}}',
    ],
  ])("adds a pin over the chart's default (%#)", async (before, wanted) => {
    const { after, folder } = await write({ 'karpctl.yaml': before }, ...V34);
    expect(after['karpctl.yaml']).toBe(wanted);
    expect((await karpctl(folder, ['ami', ...V34])).stdout).toContain('bottlerocket@v1.54.0');
  });

  const VARIABLE = 'variable "ami" {\n  default = "bottlerocket@v1.9.0"\n}\n';
  test.each<[string, Record<string, string>, string[], RegExp]>([
    ['a flag', { 'karpctl.yaml': HEAD }, ['--set', `${ALIAS}=bottlerocket@v1.9.0`], /comes from --set/],
    ['a variable', { 'main.tf': terraform(hclSet('var.ami'), VARIABLE) }, [], /Terraform variable[^]*main\.tf:2/],
    [
      'an interpolation',
      { 'main.tf': terraform(hclSet('"bottlerocket@${local.ami}"'), 'locals {\n  ami = "v1.9.0"\n}\n') },
      [],
      /variable fills it in[^]*main\.tf:\d/,
    ],
    [
      'a template',
      { 'karpctl.yaml': release('values: [a.yaml.hbs]'), 'a.yaml.hbs': pinned('"bottlerocket@{{ami}}" ') },
      ['--var', 'ami=v1.9.0'],
      /template[^]*a\.yaml\.hbs:1/,
    ],
    ['the default, in HCL', { 'main.tf': terraform('') }, [], /Add this to your values: ec2NodeClasses/],
    [
      'a line that other environments share',
      { 'karpctl.yaml': `${config('bottlerocket@v1.9.0')}environments: {dev: {name: dev}, prod: {name: prod}}` },
      ['--env', 'dev'],
      /also sets it in the base config and prod[^]*values of dev/,
    ],
    [
      'a line that an older cluster shares',
      {
        'karpctl.yaml': `${config('bottlerocket@v1.9.0')}environments: {prod: {name: prod, kubernetesVersion: "1.33"}}`,
      },
      [],
      /prod, and v1\.54\.0 has no image for that cluster's Kubernetes 1\.33/,
    ],
  ])('says where to edit %s', async (_, files, args, message) => {
    const result = await write(files, ...V34, ...args);
    expect(result).toMatchObject({ after: files, exitCode: 1 });
    expect(result.stderr).toMatch(message);
    expect(result.stderr).toContain('bottlerocket@v1.54.0');
  });

  test("changes an environment's own pin, and not the base's", async () => {
    const text = (alias: string) =>
      `${config('bottlerocket@v1.9.0')}environments:\n  dev:\n    name: dev\n    karpenter: {karpenter_resources: {values: [{${pinned(alias)}}]}}\n`;
    const { after } = await write({ 'karpctl.yaml': text('bottlerocket@v1.9.0') }, '--env', 'dev');
    expect(after['karpctl.yaml']).toBe(text('bottlerocket@v1.54.0'));
  });
});
