import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { painter, formatDiagnostics } from '../../../../src/base/diagnostics/text.js';
import { getPath } from '../../../../src/base/tree.js';
import { project } from '../../../support/cli.js';
import { lineOf, problemsOf, read, release } from '../../../formats/hcl/read.js';

const RESOURCES = ['karpenter', 'karpenter_resources'];

async function releaseOf(...args: Parameters<typeof read>) {
  return getPath((await read(...args)).config.value, RESOURCES);
}

async function summaryOf(...args: Parameters<typeof problemsOf>) {
  return (await problemsOf(...args)).map(({ code, origin }) => `${code} ${lineOf(origin)}`);
}

describe('shape', () => {
  test('a module block gives its name and karpenter argument, and nothing else is evaluated', async () => {
    const { form, block, config, problems } = await read({
      'main.tf': `module "platform" {
        source = "./platform"
        name   = "demo"
        vpc    = cidrsubnet(module.vpc.cidr, 4, 1)
        karpenter = {
          subnet_cidrs        = module.vpc.spare
          values              = [{ replicas = 2 }, null]
          set                 = [{ name = "replicas", value = 1.0 }]
          karpenter_resources = { set = null, values = ["a: 1"] }
        }
      }`,
    });
    expect([form, block]).toEqual(['module', 'module.platform']);
    expect(config.value).toEqual({
      name: 'demo',
      karpenter: {
        values: [{ replicas: 2 }],
        set: [{ name: 'replicas', value: '1' }],
        karpenter_resources: { values: ['a: 1'] },
      },
    });
    expect(problems).toMatchObject([{ code: 'hcl-not-read', severity: 'note', origin: { line: 6 } }]);
  });

  test('a .hcl file may hold the keys of karpctl.yaml', async () => {
    const text = 'locals {\n  region = "eu-west-1"\n}\nname = "demo"\nregion = local.region\n';
    const { block, config } = await read({ 'karpctl.hcl': text }, { file: 'karpctl.hcl' });
    expect([block, config.value]).toEqual([undefined, { name: 'demo', region: 'eu-west-1' }]);
  });

  test('set values become the strings that the provider gets', async () => {
    const body = `set = [{ name = "a", value = 0.1 + 0.2 - 0.3 + 1e3 > 0 }, { name = "b", value = 1.10, type = "string" }, { name = "c", value = null, type = null }]
      set_list = [{ name = "d", value = [1, null, true] }]`;
    expect(await releaseOf({ 'main.tf': release(body) })).toEqual({
      set: [
        { name: 'a', value: 'true' },
        { name: 'b', value: '1.1', type: 'string' },
        { name: 'c', value: '' },
      ],
      set_list: [{ name: 'd', value: ['1', 'true'] }],
    });
    expect(await summaryOf({ 'main.tf': release('set = [{\nname = "a"\nvalue = ["t"]\n}]') })).toEqual([
      'hcl-invalid main.tf:5',
    ]);
  });

  test('set blocks and dynamic blocks keep their order', async () => {
    const body = `set {\nname = "a"\nvalue = 1\n}
      dynamic "set" {\nfor_each = { c = 3, b = 2 }\ncontent {\nname = set.key\nvalue = set.value\n}\n}
      dynamic "set" {\nfor_each = ["d"]\niterator = it\ncontent {\nname = it.value\nvalue = it.key\n}\n}`;
    const set = [
      ['a', '1'],
      ['b', '2'],
      ['c', '3'],
      ['d', '0'],
    ].map(([name, value]) => ({ name, value }));
    expect(await releaseOf({ 'main.tf': release(body) })).toEqual({ set });
  });

  test('an override file replaces arguments, and nested blocks by type', async () => {
    const set = (name: string) => `set {\nname = "${name}"\nvalue = "x"\n}`;
    const files = { 'main.tf': release(`values = ["a: 1"]\n${set('a')}`), 'z_override.tf': release(set('b')) };
    expect(await releaseOf(files, { file: 'main.tf' })).toEqual({ values: ['a: 1'], set: [{ name: 'b', value: 'x' }] });
  });

  test('line ends, a byte order mark and UTF-16 change nothing', async () => {
    const text = release('values = [<<-EOT\n  a: é\n  EOT\n]');
    for (const saved of [text.replaceAll('\n', '\r\n'), `\uFEFF${text}`, Buffer.from(`\uFEFF${text}`, 'utf16le')]) {
      expect(await releaseOf({ 'my pools.tf': saved })).toEqual({ values: ['a: é\n'] });
    }
  });
});

describe('choosing the block', () => {
  const two = { 'main.tf': release('values = ["a: 1"]', 'a') + release('values = ["b: 1"]', 'b') };

  test('several need --block', async () => {
    const [problem] = await problemsOf(two);
    expect(problem?.fix).toBe('Choose one with --block helm_release.a or --block helm_release.b.');
    expect(await releaseOf(two, { block: 'helm_release.b' })).toEqual({ values: ['b: 1'] });
    expect(await summaryOf(two, { block: 'helm_release.c' })).toEqual(['hcl-block undefined']);
  });

  test('other charts and switched-off blocks do not count', async () => {
    const other = 'resource "helm_release" "controller" {\n chart = "karpenter"\n count = module.x.n\n}\n';
    const text = other + release('count = 0', 'off') + release('count = 1\nvalues = ["a: ${count.index}"]');
    expect(await releaseOf({ 'main.tf': text })).toEqual({ values: ['a: 0'] });
  });

  test('an instance of for_each is chosen by its key', async () => {
    const files = { 'main.tf': release('for_each = { a = 1, b = 2 }\nvalues = ["${each.key}: ${each.value}"]') };
    expect(await summaryOf(files)).toEqual(['hcl-block main.tf:1']);
    expect(await releaseOf(files, { block: 'helm_release.pools["b"]' })).toEqual({ values: ['b: 2'] });
  });

  test.each([
    [{ 'main.tf': release('count = module.x.n') }, 'hcl-missing-value main.tf:3'],
    [{ 'main.tf': release('count = 0') }, 'hcl-block main.tf:1'],
    [{ 'main.tf': release('count = 1.5') }, 'hcl-invalid main.tf:3'],
    [{ 'main.tf': release('set_wo = []') }, 'hcl-unsupported main.tf:3'],
    [{ 'main.tf': release('postrender {\n}') }, 'hcl-unsupported main.tf:3'],
    [{ 'main.tf': release(''), 'override.tf.json': '{}' }, 'hcl-unsupported undefined'],
    [{ 'main.tf': release(''), 'more.tf.json': '{"karpenter": 1}' }, 'hcl-not-read more.tf.json:1'],
    [{ 'main.tf': release(''), 'other.tf': release('') }, 'hcl-invalid other.tf:1'],
    [{ 'main.tf': release('version = "0.3.1"') }, 'chart-version-pinned main.tf:3'],
    [{ 'main.tf': release('set {\nname = "a.b"\n}\nset {\nname = "a"\n}') }, 'hcl-set-order main.tf:4'],
    [{ 'main.tf': 'module "m" {\n\nkarpenter = { set = [] }\nkarpenter_helm_set = []\n}' }, 'hcl-not-read main.tf:3'],
  ])('what it cannot read is named: %j', async (files, expected) => {
    expect(await summaryOf(files)).toEqual([expected]);
  });

  test('the chart version that karpctl follows gives no warning', async () => {
    expect(await summaryOf({ 'main.tf': release('version = "1.0.3"') })).toEqual([]);
  });
});

describe('unknown values', () => {
  const text = `${release('values = ["a: ${module.eks[0].name} ${local.all.role} ${var.team} ${try(data.x.y.tags["a/b"], 1)}"]')}
    variable "team" {}
    locals {
      all = merge({ unused = timestamp(), other = module.vpc.id }, { role = local.iam.name })
      iam = aws_iam_role.node
    }`;

  test('one error lists all that are needed, and no others', async () => {
    const problems = await problemsOf({ 'main.tf': text });
    expect(problems).toHaveLength(1);
    expect(problems[0]?.fix?.match(/--var \S+/g)).toEqual([
      "--var 'module.eks[0].name=VALUE'",
      '--var aws_iam_role.node.name=VALUE',
      '--var team=VALUE',
      `--var 'data.x.y.tags["a/b"]=VALUE'`,
    ]);
  });

  test('--var gives a reference whole, or a part of it', async () => {
    const vars = {
      'module.eks[0].name': '007',
      'aws_iam_role.node': '{name = "r"}',
      team: 'web',
      'data.x.y.tags': '{}',
    };
    expect(await releaseOf({ 'main.tf': text }, { vars })).toEqual({ values: ['a: 007 r web 1'] });
  });

  test.each([
    ['try(uuid(), "x")', 'hcl-unsupported'],
    ['can(uuid()) ? "a" : "b"', 'hcl-unsupported'],
    ['try({ a = uuid(), b = "x" }, {}).b', 'hcl-unsupported'],
    ['try(regex("(?P<a>a)|(?P<a>b)", "a").a, "x")', 'hcl-unsupported'],
    ['try(module.x.y, "x")', 'hcl-missing-value'],
    ['try(local.absent, "x")', 'hcl-missing-value'],
    ['yamlencode(true ? 1 : module.x.y)', 'hcl-missing-value'],
    ['try(local.broken, "x")', 'hcl-invalid'],
    ['try(bare, "x")', 'hcl-invalid'],
    ['try(local.loop, "x")', 'hcl-invalid'],
  ])('%s is never guessed', async (expression, code) => {
    const files = {
      'main.tf': `${release(`values = [${expression}]`)}locals {\nbroken = [][0]\nloop = [local.loop]\n}`,
    };
    expect(await problemsOf(files)).toMatchObject([{ code }]);
  });

  test('an unsupported function is named, and does not count in a branch that is not taken', async () => {
    expect((await problemsOf({ 'main.tf': release('values = [timestamp()]') }))[0]?.message).toContain('timestamp()');
    expect(await releaseOf({ 'main.tf': release('values = [true ? "a: 1" : timestamp()]') })).toEqual({
      values: ['a: 1'],
    });
  });

  test("a file's neighbours are read only when it needs them", async () => {
    const files = { 'a.tf': release('values = ["a: 1"]'), 'b.tf': release('values = [local.x]', 'b'), 'c.tf': '{' };
    expect(await summaryOf(files, { file: 'a.tf' })).toEqual([]);
    expect(await summaryOf(files, { file: 'b.tf' })).toEqual(['hcl-syntax c.tf:1']);
  });

  test('--var-file beats terraform.tfvars, and a misspelt --var is noticed', async () => {
    const files = {
      'main.tf': `${release('values = [var.pools]')}variable "pools" {}`,
      'terraform.tfvars': 'pools = "a: 1"',
    };
    const varFiles = [join(project({ 'prod.tfvars': 'pools = "a: 2"' }), 'prod.tfvars')];
    expect(await releaseOf(files, { varFiles })).toEqual({ values: ['a: 2'] });
    expect(await summaryOf(files, { vars: { pool: 'x', unrelated: 'x' } })).toEqual(['hcl-not-read --var pool']);
  });
});

describe('positions', () => {
  async function placeOf(expression: string, needle: string, files = {}) {
    const { config } = await read({ 'main.tf': release(`values = [${expression}\n]`), ...files });
    const path = [...RESOURCES, 'values', 0];
    const origin = config.locate(path).origin?.within?.((getPath(config.value, path) as string).indexOf(needle));
    return `${lineOf(origin)}:${origin?.kind === 'file' && origin.column}`;
  }

  test.each([
    [
      '<<-EOT\n    a: ${"long"}\n    %{ for x in [1, 2] ~}\n    b: $${} here\n    %{ endfor }\n    EOT',
      'here',
      'main.tf:6:13',
    ],
    ['<<-EOT\n    a: ${upper("x")}\n    EOT', 'X', 'main.tf:4:8'],
    ['"a: 1\\nhere: 2"', 'here', 'main.tf:3:18'],
    ['yamlencode({\n  z = 1\n  a = {\n    here = [\n      "x"]\n  }\n})', '"here', 'main.tf:6:5'],
    ['yamlencode(merge({ a = 1 }, {\n  b = [\n    "here"]\n}))', '"here', 'main.tf:5:5'],
    ['jsonencode({\n  a = 1\n  here = 2\n})', '"here', 'main.tf:5:3'],
    ['file("a.yaml")', 'here', 'a.yaml:2:3'],
    ['"x:\\n  ${indent(2, chomp(file("a.yaml")))}"', 'here', 'a.yaml:2:3'],
    ['yamlencode(yamldecode(file("a.yaml")))', '"here', 'a.yaml:2:3'],
    ['templatefile("a.tftpl", { n = 3 })', 'here', 'a.tftpl:4:1'],
  ])('%j', async (expression, needle, expected) => {
    const files = {
      'a.yaml': 'a:\n  here: 1\n',
      'a.tftpl': '%{ for i in range(n) ~}\nk${i}: 1\n%{ endfor ~}\nhere: 1\n',
    };
    expect(await placeOf(expression, needle, files)).toBe(expected);
  });

  test('one run reports every mistake of a pasted example', async () => {
    const text =
      'module "m" {\n  ...and so on...\n  karpenter = {\n    values = [\n      logLevel: debug\n      <<-EOT # inline\n      a: 1\n      EOT\n    ]\n';
    expect(await summaryOf({ 'main.tf': text })).toEqual([1, 2, 3, 5, 6].map((line) => `hcl-syntax main.tf:${line}`));
  });
});

describe('secrets', () => {
  const secret = (value: string) => release(`set_sensitive = [{ name = "a", value = ${value} }]`);

  test.each([
    [{ 'main.tf': secret('"hunter2" + 1') }],
    [{ 'main.tf': secret('"hunter2') }],
    [{ 'main.tf': secret('local.a'), 'locals.tf': 'locals {\n  a = tonumber("hunter2")\n}' }],
    [{ 'main.tf': secret('local.a'), 'locals.tf': "locals {\n  a = 'hunter2'\n}" }],
    [{ 'main.tf': secret('var.a'), 'terraform.tfvars': 'a = "hunter2" b' }],
    [{ 'main.tf': secret('templatefile("t", {})'), t: 'hunter2 ${missing}' }],
    [{ 'main.tf': secret('{ a = 1 }["hunter2"]') }],
  ])('no error shows one: %j', async (files) => {
    const problems = await problemsOf(files);
    expect(problems).not.toEqual([]);
    expect(formatDiagnostics(problems, painter(false))).not.toContain('hunter2');
  });

  test('its origin is marked, and names a flag without its value', async () => {
    const { config, problems } = await read(
      { 'main.tf': `${secret('var.a')}variable "a" {\nsensitive = true\n}` },
      { vars: { a: 'hunter2' } },
    );
    expect(config.locate([...RESOURCES, 'set_sensitive', 0, 'value']).origin).toMatchObject({
      flag: '--var a',
      sensitive: true,
    });
    expect(problems).toEqual([]);
  });

  test('a sensitive variable outside set_sensitive gets a warning', async () => {
    const text = `${release('values = [yamlencode({ a = upper(var.a) }), "b: ${nonsensitive(var.a)}"]')}variable "a" {\nsensitive = true\n}`;
    expect(await summaryOf({ 'main.tf': text }, { vars: { a: 'x' } })).toEqual(['hcl-sensitive-value main.tf:3']);
  });
});

test.each([
  [release('Values = []'), 'hcl-invalid main.tf:3', 'Letter case counts'],
  [release('sets {\n}'), 'hcl-invalid main.tf:3', 'Did you mean "set"'],
  ['module "a" {\n  Karpenter = {}\n}\n', 'hcl-block main.tf:2', 'Letter case counts'],
  [release('values = [yamlencode({\na = 1\na = 2\n})]'), 'duplicate-key main.tf:5', 'Join the two'],
  [release('values\u00a0= []'), 'hcl-syntax main.tf:3', 'plain space'],
])('names the slip in %j', async (text, place, fix) => {
  const problems = await problemsOf({ 'main.tf': text });
  expect(problems.map((each) => [`${each.code} ${lineOf(each.origin)}`, each.fix])).toEqual([
    [place, expect.stringContaining(fix)],
  ]);
});

test("takes every other argument of the Helm provider's two blocks", async () => {
  // From the schema of version 3.1.2.
  const names = `api_versions atomic cleanup_on_fail crds create_namespace dependency_update description devel
    disable_crd_hooks disable_openapi_validation disable_webhooks force_update id include_crds
    is_upgrade keyring kube_version lint manifest manifests max_history metadata name namespace notes
    pass_credentials recreate_pods render_subchart_notes replace repository repository_ca_file
    repository_cert_file repository_key_file repository_password repository_username reset_values
    resources reuse_values set set_list set_sensitive set_wo_revision show_only skip_crds skip_tests
    status take_ownership timeout timeouts upgrade_install validate values verify version wait
    wait_for_jobs`.split(/\s+/);
  expect(await problemsOf({ 'main.tf': release(names.map((name) => `${name} = null`).join('\n')) })).toEqual([]);
});
