// The plans here have the shape of those that test/e2e/terraform-forms.test.ts gets from Terraform and OpenTofu.

import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { karpctl, project } from '../../support/cli.js';
import { nodeClass, pool } from '../terraform/examples.js';

type State = Record<string, unknown> | null;

function change(address: string, actions: string, before: State, after: State, more: object = {}) {
  const module = /^(module\.\w+)\./.exec(address)?.[1];
  const type = address.split('.').at(-2);
  return {
    address,
    module_address: module,
    mode: 'managed',
    type,
    change: { actions: actions.split(' '), before, after, ...more },
  };
}

const kept = (address: string, state: State) => change(address, 'no-op', state, state);
const destroyed = (address: string, state: State) => change(address, 'delete', state, null);
const manifest = (text: string) => ({ manifest: parse(text) });
const CLASS = kept('kubernetes_manifest.class', manifest(nodeClass()));
const POOL = kept('kubernetes_manifest.pool', manifest(pool('web')));

async function run(changes: object[], flags: string[] = [], more: object = {}) {
  const plan = JSON.stringify({ format_version: '1.2', resource_changes: changes, ...more });
  return karpctl(project({ 'plan.json': plan }), ['diff', '--terraform-plan', 'plan.json', ...flags]);
}

async function impacts(...changes: object[]) {
  const { stdout, stderr } = await run(changes, ['--format', 'json']);
  expect(stdout, stderr).not.toBe('');
  return JSON.parse(stdout).pools.map(({ name, impact }: Record<string, string>) => `${name} ${impact}`);
}

describe('objects', () => {
  const web = manifest(pool('web'));

  test.each([
    ['delete create', 'web deleted'],
    ['create delete', 'web deleted'],
    ['update', 'web none'],
  ])('%s gives %s', async (actions, expected) => {
    expect(await impacts(CLASS, change('kubernetes_manifest.pool', actions, web, web))).toEqual([expected]);
  });

  test('a class reaches the pools that the plan does not hold', async () => {
    const edit = change(
      'kubernetes_manifest.class',
      'update',
      manifest(nodeClass()),
      manifest(nodeClass({ role: 'other' })),
    );
    expect(await impacts(edit)).toEqual(['* all']);
    expect(
      await impacts(
        change('kubernetes_manifest.class', 'delete create', manifest(nodeClass()), manifest(nodeClass())),
        POOL,
      ),
    ).toEqual(['web unknown']);
  });

  test('a pool that -target leaves out still follows its class', async () => {
    const edit = change(
      'kubernetes_manifest.class',
      'update',
      manifest(nodeClass()),
      manifest(nodeClass({ role: 'other' })),
    );
    const resources = [
      { address: 'kubernetes_manifest.pool', mode: 'managed', type: 'kubernetes_manifest', values: web },
    ];
    expect((await run([edit], [], { prior_state: { values: { root_module: { resources } } } })).stdout).toMatch(
      /^web: /,
    );
  });

  test('two calls of a module are two clusters', async () => {
    expect(
      await impacts(kept('module.a.kubernetes_manifest.p', web), destroyed('module.b.kubernetes_manifest.p', web)),
    ).toEqual(['web none', 'web deleted']);
  });

  test('a plan that has nothing to do with Karpenter changes nothing', async () => {
    const app = { chart: 'nginx', name: 'app', values: ['nodeSelector: {karpenter.sh/nodepool: web}'] };
    const result = await run(
      [
        destroyed('aws_s3_bucket.logs', { tags: { 'karpenter.sh/discovery': 'a' } }),
        destroyed('helm_release.app', app),
      ],
      ['--detailed-exitcode'],
    );
    expect(result).toMatchObject({ exitCode: 0, stderr: '' });
  });

  test('--fail-on sees a deletion', async () => {
    expect((await run([destroyed('kubernetes_manifest.pool', web)], ['--fail-on', 'deleted'])).exitCode).toBe(1);
  });
});

describe('releases', () => {
  const controller = (version: string) => ({
    name: 'karpenter',
    chart: 'karpenter',
    repository: 'oci://public.ecr.aws/karpenter',
    version,
  });
  const dndIt = (set: object[], version = '1.0.3') => ({
    name: 'karpenter-resources',
    chart: 'karpenter-resources',
    repository: 'https://dnd-it.github.io/helm-charts',
    version,
    values: [
      'global: {role: r, eksDiscovery: {enabled: true, clusterName: c}}\nnodePools: {default: {enabled: true}}\nec2NodeClasses: {default: {enabled: true}}',
    ],
    set,
  });
  const remote = { name: 'pools', chart: 'karpenter-nodes', repository: 'https://example.com' };

  test.each([
    [[CLASS, POOL, change('helm_release.k', 'update', controller('1.11.0'), controller('1.99.0'))], 'web unknown'],
    [[CLASS, POOL, change('helm_release.k', 'update', controller('1.12.0'), controller('1.13.0'))], 'web none'],
    [[change('helm_release.k', 'update', controller('1.11.0'), controller('1.99.0'))], '* unknown'],
    [[CLASS, POOL, destroyed('helm_release.k', controller('1.12.0'))], 'web unknown'],
    [[CLASS, POOL, destroyed('helm_release.crds', { chart: 'karpenter-crd' })], 'web deleted'],
    [[destroyed('helm_release.crds', { chart: 'oci://public.ecr.aws/karpenter/karpenter-crd' })], '* deleted'],
    [[destroyed('helm_release.pools', remote)], '* deleted'],
    [[change('helm_release.pools', 'update', remote, { ...remote, values: ['a: 1'] })], '* unknown'],
    [
      [
        change(
          'helm_release.p',
          'update',
          dndIt([]),
          dndIt([{ name: 'nodePools.default.limits.cpu', value: '7', type: '' }]),
        ),
      ],
      'default none',
    ],
    [
      [
        change(
          'helm_release.p',
          'update',
          dndIt([]),
          dndIt([{ name: 'nodePools.default.enabled', value: 'false', type: null }]),
        ),
      ],
      'default deleted',
    ],
    [[change('helm_release.p', 'update', dndIt([]), dndIt([], '1.1.0'))], 'default unknown'],
    [
      [
        change(
          'helm_release.p',
          'update',
          dndIt([]),
          { ...dndIt([]), values: [null] },
          { after_unknown: { values: [true] } },
        ),
      ],
      'default unknown',
    ],
  ])('%#: $1', async (changes, expected) => {
    expect(await impacts(...changes)).toEqual([expected]);
  });

  test.each(['text', 'json', 'markdown'])('no sensitive value is shown in %s', async (format) => {
    const secretLabel = manifest(pool('web', '    metadata: {labels: {a: hunter2, b: "not valid hunter2"}}'));
    const body = (role: string) => ({
      yaml_body: nodeClass({ role }),
      yaml_body_parsed: nodeClass({ role: '(sensitive value)' }),
    });
    const changes = [
      change('kubectl_manifest.class', 'update', body('hunter1'), body('hunter2'), {
        before_sensitive: { yaml_body: true },
        after_sensitive: { yaml_body: true },
      }),
      change('kubernetes_manifest.pool', 'update', manifest(pool('web')), secretLabel, {
        after_sensitive: { manifest: { spec: true } },
      }),
      change('helm_release.p', 'update', dndIt([]), {
        ...dndIt([]),
        set_sensitive: [{ name: 'global.role', value: 'hunter2' }],
      }),
      change(
        'helm_release.k',
        'update',
        controller('1.12.0'),
        { ...controller('1.12.0'), values: ['settings: {clusterCABundle: hunter2}'] },
        { after_sensitive: { values: [true] } },
      ),
    ];
    const { stdout, stderr } = await run(changes, ['--format', format]);
    expect(stdout).toContain('sensitive');
    expect(stdout + stderr).not.toMatch(/hunter/);
  });
});

describe('the account', () => {
  const group = { id: 'sg-1', tags_all: { pond: 'north' } };

  test.each([
    [destroyed('aws_iam_role.a', { name: 'otter-node' }), 'unknown'],
    [destroyed('aws_iam_role.a', { name: 'other' }), 'none'],
    [
      destroyed('aws_eks_access_entry.a', { principal_arn: 'arn:aws:iam::123456789012:role/path/otter-node' }),
      'unknown',
    ],
    [change('aws_iam_role.a', 'update', { name: 'otter-node' }, { name: 'otter-node', tags: {} }), 'none'],
    [change('aws_security_group.a', 'create', null, group), 'unknown'],
    [change('aws_security_group.a', 'update', group, { ...group, description: 'x' }), 'none'],
    [change('aws_subnet.a', 'create', null, group), 'none'],
    [change('aws_subnet.a', 'update', group, { ...group, tags_all: {} }), 'unknown'],
    [change('aws_eks_cluster.a', 'update', { version: '1.33' }, { version: '1.34' }), 'all'],
    [change('null_resource.karpenter_pools', 'delete create', {}, {}), 'unknown'],
  ])('$0.address $0.change.actions gives $1', async (resource, expected) => {
    expect(await impacts(CLASS, POOL, resource)).toEqual([`web ${expected}`]);
  });

  test("a role that is named for Karpenter's nodes counts in a plan without objects", async () => {
    expect(await impacts(destroyed('module.karpenter.aws_iam_role.node', { name: 'a' }))).toEqual(['* unknown']);
  });
});

test.each([
  ['PK\x03\x04\0\0', "a plan in Terraform's binary format"],
  ['{"version": 4, "lineage": "a"}', 'a Terraform state'],
  ['{"format_version": "1.0", "values": {}}', 'a Terraform state'],
  ['{"@level":"info"}\n{"@level":"info"}', 'the log of'],
  ['{"resource_changes": [], "errored": true}', 'a plan that failed'],
  ['{"resource_changes": [{"secret": "hunter2"', 'not JSON'],
  ['[]', 'not a Terraform plan'],
])('%j is refused', async (text, what) => {
  const { exitCode, stderr } = await karpctl(project({ plan: text }), ['diff', '--terraform-plan', 'plan']);
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining(`plan is ${what}`)]);
  expect(stderr).not.toContain('hunter2');
});
