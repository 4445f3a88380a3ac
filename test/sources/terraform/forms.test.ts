import { basename, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { getPath } from '../../../src/base/tree.js';
import { allAsWritten } from '../../../src/base/unknown.js';
import { findSources } from '../../../src/sources/find.js';
import type { SourceOptions } from '../../../src/sources/form.js';
import { lineOf } from '../../formats/hcl/read.js';
import { project } from '../../support/cli.js';
import { FORMS, heredoc, nodeClass, pool } from './examples.js';

type Files = Record<string, string | Uint8Array>;

async function read(files: Files, options: SourceOptions = {}, path = '') {
  const { sources, unread } = await findSources(join(project(files), path), options);
  const documents = sources.flatMap((source) => source.documents);
  return {
    sources,
    documents,
    names: documents.map(({ value }) => allAsWritten(getPath(value, ['metadata', 'name']))),
    codes: sources.flatMap(({ diagnostics = [] }) => diagnostics.map(({ code }) => code)),
    unread: unread
      .filter(({ onlyIfChanged }) => !onlyIfChanged)
      .map(({ file, reason }) => `${basename(file)}: ${reason}`),
    doubts: unread.filter(({ onlyIfChanged }) => onlyIfChanged).map(({ file }) => basename(file)),
  };
}

async function specOf(files: Files, options: SourceOptions = {}) {
  const { documents, unread } = await read(files, options);
  expect(unread).toEqual([]);
  return documents[0]?.value.spec as Record<string, unknown>;
}

describe('manifests', () => {
  test('every form gives its objects once, each at the line where it was written', async () => {
    const { documents, unread, sources } = await read(FORMS);
    const places = documents.map(
      ({ value, locate }) => `${getPath(value, ['metadata', 'name'])} ${lineOf(locate(['kind']).origin)}`,
    );
    expect([sources.length, unread]).toEqual([1, []]);
    expect(places.sort()).toEqual([
      'count-0 count.tf:5',
      'count-1 count.tf:5',
      'decoded decoded.yaml:2',
      'encoded encoded.tf:4',
      'file plain.yaml:2',
      'first two.yaml:2',
      'large pool.tftpl:2',
      'object object.tf:4',
      'otter heredoc.tf:4',
      'pond-1 pools.yaml:3',
      'pond-2 pools.yaml:14',
      'pond-x pool.yaml:2',
      'pond-y pool.yaml:2',
      'second two.yaml:11',
      'small pool.tftpl:2',
    ]);
  });

  test('line ends, a byte order mark and UTF-16 change nothing', async () => {
    const text = heredoc('a', pool('a'));
    for (const saved of [text.replaceAll('\n', '\r\n'), `\uFEFF${text}`, Buffer.from(`\uFEFF${text}`, 'utf16le')])
      expect((await read({ 'my pools.tf': saved })).names).toEqual(['a']);
  });

  test('a module outside the folder is read with its arguments, and the outputs of another', async () => {
    const files = {
      'prod/main.tf':
        'module "n" {\nsource = "../names"\n}\nmodule "p" {\nsource = "../pools"\nname = module.n.pool\n}\n',
      'names/main.tf': 'output "pool" { value = "web" }\n',
      'pools/main.tf': `variable "name" {}\n${heredoc('a', pool('${var.name}'))}`,
    };
    expect((await read(files, {}, 'prod')).names).toEqual(['web']);
    expect((await read(files)).names).toEqual(['web']);
  });

  test('each .tfvars file is a cluster, and so is each call of a module that makes the same pool', async () => {
    const main = `variable "name" {}\n${heredoc('a', pool('${var.name}'))}`;
    const files = { 'main.tf': main, 'env/dev.tfvars': 'name = "dev"', 'prod.tfvars': 'name = "prod"' };
    const { sources, names } = await read(files);
    expect(sources.map(({ variant }) => variant).slice(-2)).toEqual(['env/dev.tfvars', 'prod.tfvars']);
    expect(names.slice(-2)).toEqual(['dev', 'prod']);
    const calls = 'module "c" {\nsource = "./m"\ncount = 2\nname = "same"\n}\n';
    const twice = await read({ 'main.tf': calls, 'm/main.tf': main });
    expect(twice.sources.map(({ variant }) => variant)).toEqual(['module.c[0]', 'module.c[1]']);
  });

  test("a block that is switched off gives nothing, and its file is nobody's manifest", async () => {
    const main = 'resource "kubectl_manifest" "a" {\ncount = 0\nyaml_body = file("pool.yaml")\n}\n';
    expect(await read({ 'main.tf': main, 'pool.yaml': pool('a') })).toMatchObject({
      names: [],
      codes: ['hcl-switched-off'],
    });
  });

  test('a broken file stops only itself', async () => {
    const files = {
      'main.tf': heredoc('a', pool('a')),
      'vpc.tf': 'resource "x" {{',
      'more.tf': `${heredoc('b', pool('b'))}{`,
    };
    expect(await read(files)).toMatchObject({ names: ['a'], unread: [expect.stringMatching(/^more.tf: /)] });
  });
});

describe('unknown values', () => {
  const withRole = (expression: string, more = '') => ({
    'main.tf': heredoc('a', nodeClass({ role: `\${${expression}}` })) + more,
  });

  test('a reference is an unknown value, which --var fills', async () => {
    expect(allAsWritten((await specOf(withRole('module.eks.role'))).role)).toBe('${module.eks.role}');
    expect((await specOf(withRole('module.eks.role'), { vars: { 'module.eks.role': 'r' } })).role).toBe('r');
  });

  test.each([
    ['yamlencode(yamldecode(local.text))'],
    ['jsonencode(merge(yamldecode(local.text), {}))'],
    ['trimspace(replace(local.text, "north", data.a.b.c))'],
    ['[for d in split("\\n---\\n", "${local.text}\\n---\\n") : d if trimspace(d) != ""][0]'],
    ['try(format("%s", local.text), "")'],
  ])('the known parts pass through %s', async (expression) => {
    const text = `locals {\ntext = <<-Y\n${nodeClass({ role: 'pre-${var.role}' })}Y\n}\n`;
    const spec = await specOf({
      'main.tf': `${text}resource "kubectl_manifest" "a" {\nyaml_body = ${expression}\n}\n`,
    });
    expect(allAsWritten(spec)).toMatchObject({
      role: 'pre-${var.role}',
      amiSelectorTerms: [{ alias: 'al2023@v20260101' }],
    });
  });

  test.each([
    ['upper(var.a)', '', 'lower(var.a)', ''],
    ['var.a ? "x" : local.b', 'locals { b = "y" }', 'var.a ? "x" : local.b', 'locals { b = "z" }'],
    ['var.a.b', '', 'var.a.c', ''],
    ['try(var.a.b, "x")', '', 'try(var.a.b, "y")', ''],
    ['local.m[var.a]', 'locals { m = { k = 1 } }', 'local.m[var.a]', 'locals { m = { k = 2 } }'],
    ['[for x in var.a : "${x}1"][0]', '', '[for x in var.a : "${x}2"][0]', ''],
    ['sha1("a${var.a}")', '', 'sha1("b${var.a}")', ''],
    ['r.node.name', 'resource "r" "node" { name = "x" }', 'r.node.name', 'resource "r" "node" { name = "y" }'],
    ['data.d.e.id', 'data "d" "e" { path = "1.33" }', 'data.d.e.id', 'data "d" "e" { path = "1.34" }'],
  ])('%s (%s) equals itself, and not %s (%s)', async (was, wasMore, is, isMore) => {
    const roleOf = async (expression: string, more: string) => (await specOf(withRole(expression, `${more}\n`))).role;
    expect(await roleOf(was, wasMore)).toBe(await roleOf(was, `# A comment\n${wasMore}`));
    expect(await roleOf(was, wasMore)).not.toBe(await roleOf(is, isMore));
  });

  test('an unknown count or for_each still gives its object', async () => {
    const main =
      heredoc('a', pool('a'), 'count = module.x.on ? 1 : 0') +
      heredoc('b', pool('${each.key}'), 'for_each = var.pools');
    expect(await read({ 'main.tf': main })).toMatchObject({
      names: ['a', '${var.pools}'],
      unread: [],
      doubts: ['main.tf', 'main.tf'],
    });
  });

  test('a loop over an unknown list gives one unknown element', async () => {
    const more = '  tags:\n%{ for k, v in var.tags ~}\n    ${k}: ${v}\n%{ endfor ~}\n';
    const spec = await specOf({ 'main.tf': heredoc('a', nodeClass({ more })) });
    expect(allAsWritten(spec.tags)).toEqual({ '${var.tags}': '${var.tags}' });
  });

  test('a sensitive variable stays out of the objects', async () => {
    const spec = await specOf(withRole('var.s', 'variable "s" {\nsensitive = true\ndefault = "hunter2"\n}\n'));
    expect(JSON.stringify(spec)).not.toContain('hunter2');
  });

  test.each([
    ['resource "kubectl_manifest" "nodepool" {\nyaml_body = data.http.x.body\n}', 'Give --var data.http.x.body=VALUE'],
    ['resource "kubectl_manifest" "karpenter" {\nyaml_body = file("gone.yaml")\n}', 'There is no file at "gone.yaml"'],
    [heredoc('a', pool('a', '%{ if var.on }  weight: x%{ endif }')), 'whether this condition holds'],
    [heredoc('a', pool('a', '%{ if var.on }%{ else }  weight: 1%{ endif }')), 'whether this condition holds'],
    [
      `resource "kubernetes_manifest" "a" {\nmanifest = yamldecode(<<Y\n${pool('a', '%{ if var.on }  weight: x%{ endif }')}\nY\n)\n}`,
      'whether this condition holds',
    ],
    [heredoc('a', pool('${uuid()}')), 'does not evaluate the function uuid()'],
    [heredoc('a', pool('a'), 'for_each = ["karpenter"]'), 'for_each must be a map'],
    [`resource "null_resource" "a" {\nc = <<Y\n${pool('a')}Y\n}`, 'to another program'],
    ['module "m" {\nsource = "x/eks/aws"\nkarpenter_node_pools = {}\n}', 'Its module is not in this folder'],
    [`locals {\nc = <<Y\n${pool('a')}Y\n}`, 'reach no kubectl_manifest'],
  ])('what cannot be evaluated is named: %s', async (main, reason) => {
    expect((await read({ 'main.tf': `${main}\n` })).unread).toEqual([expect.stringContaining(reason)]);
  });
});

describe('the controller', () => {
  test.each([
    `resource "helm_release" "k" {
      chart = "oci://public.ecr.aws/karpenter/karpenter"
      version = local.version
      values = ["settings: {clusterName: \${module.eks.name}}"]
      set {
        name = "replicas"
        value = 1
      }
    }`,
    `module "addons" {
      source = "aws-ia/eks-blueprints-addons/aws"
      enable_karpenter = true
      karpenter = {
        chart_version = local.version
        repository_password = data.token.t.password
        values = [yamlencode({ settings = { clusterName = module.eks.name } })]
        set = [{ name = "replicas", value = 1 }]
      }
    }`,
  ])('gives its version and values: %s', async (block) => {
    const { sources, unread } = await read({ 'main.tf': `locals { version = "1.6.2" }\n${block}\n` });
    const { version, values } = sources[0]?.controller ?? {};
    expect([unread, version?.value, lineOf(version?.locate([]).origin)]).toEqual([[], '1.6.2', 'main.tf:1']);
    expect(allAsWritten(values?.value)).toEqual({ replicas: 1, settings: { clusterName: '${module.eks.name}' } });
  });

  test("the CRDs' release and the module of its roles are nothing to read", async () => {
    const main = `resource "helm_release" "crd" {\nchart = "karpenter-crd"\n}
      module "karpenter" {\nsource = "terraform-aws-modules/eks/aws//modules/karpenter"\nnode_iam_role_name = "x"\n}\n`;
    expect(await read({ 'main.tf': main })).toMatchObject({ sources: [], unread: [], doubts: [] });
  });
});
