import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { karpctl, project } from '../../support/cli.js';
import { findings, rendered } from '../../support/render.js';

const CPU = 'nodePools.default.limits.cpu';
const cpuOf = async (files: Record<string, string>, ...args: string[]) =>
  (await rendered(files, ...args))['NodePool/default'].spec.limits.cpu;

describe('precedence', () => {
  const config = (base: string, prod: string) => ({
    'karpctl.yaml': `name: demo\nkarpenter: {karpenter_resources: {${base}}}\nenvironments: {prod: {karpenter: {karpenter_resources: {${prod}}}}}\n`,
  });
  const values = (cpu: number) => `values: [{nodePools: {default: {limits: {cpu: ${cpu}}}}}]`;
  const set = (cpu: number) => `set: [{name: ${CPU}, value: ${cpu}}]`;

  it("puts an environment's values over the config's", async () => {
    expect(await cpuOf(config(values(1), values(2)))).toBe(1);
    expect(await cpuOf(config(values(1), values(2)), '--env', 'prod')).toBe(2);
  });

  it("puts the config's set over an environment's values, and under its set", async () => {
    expect(await cpuOf(config(set(1), values(2)), '--env', 'prod')).toBe(1);
    expect(await cpuOf(config(set(1), set(2)), '--env', 'prod')).toBe(2);
  });

  it('puts flags over everything', async () => {
    const files = { ...config(set(1), set(2)), 'f.yaml': 'nodePools: {default: {limits: {cpu: 3}}}' };
    expect(await cpuOf(files, '--env', 'prod', '-f', 'f.yaml')).toBe(3);
  });

  it("keeps the config's layers under an environment's empty keys", async () => {
    const files = {
      'karpctl.yaml': `name: a\nkarpenter: {karpenter_resources: {${set(1)}}}\nenvironments:\n  prod:\n    karpenter:\n`,
    };
    expect(await cpuOf(files, '--env', 'prod')).toBe(1);
  });

  it('has no module layer with flags alone', async () => {
    expect(await rendered({}, '--set', 'global.role=x')).toEqual({});
  });
});

describe('reading a config', () => {
  it('finds paths from the config, with spaces in them', async () => {
    const files = {
      'my infra/karpctl.json': '{"name": "demo", "karpenter": {"karpenter_resources": {"values": ["my pools.yaml"]}}}',
      'my infra/my pools.yaml': 'nodePools: {default: {limits: {cpu: 7}}}',
    };
    expect(await cpuOf(files, 'my infra')).toBe(7);
  });

  it('reads a bare scalar as it was typed where text belongs', async () => {
    const set = '[{name: global.role, value: n}, {name: ec2NodeClasses.default.tags.account, value: 012345678901}]';
    const objects = await rendered({
      'karpctl.yaml': `name: 0123\nkarpenter: {version: 1.10, karpenter_resources: {set: ${set}}}`,
    });
    expect(objects['EC2NodeClass/default'].spec).toMatchObject({
      role: 'n',
      tags: { account: '012345678901' },
      subnetSelectorTerms: [{ tags: { 'karpenter.sh/discovery': '0123' } }],
    });
  });

  it.each([
    ['an empty file', '# nothing\n', 'invalid-config karpctl.yaml:1'],
    ['a list', '- name: a\n', 'invalid-config karpctl.yaml:1'],
    ['a second document', 'name: a\n---\nregion: eu-west-1\n', 'invalid-config karpctl.yaml:3'],
    ['a duplicate key', 'name: a\nname: b\n', 'duplicate-key karpctl.yaml:2'],
    ['a key in the wrong case', 'name: a\nRegion: eu-west-1\n', 'unknown-config-key karpctl.yaml:2'],
    ['a zone for a region', 'name: a\nregion: eu-west-1a\n', 'invalid-config karpctl.yaml:2'],
    ['a map for a list', 'name: a\nkarpenter:\n  values: {replicas: 1}\n', 'invalid-config karpctl.yaml:3'],
    ['a set entry without a name', 'name: a\nkarpenter:\n  set:\n    - value: 1\n', 'invalid-config karpctl.yaml:4'],
    ['a missing file', 'name: a\nkarpenter:\n  values:\n    - gone.yaml\n', 'unreadable-file karpctl.yaml:4'],
    ['an old Karpenter', 'name: a\nkarpenter:\n  version: 0.37.0\n', 'invalid-karpenter-version karpctl.yaml:3'],
    ['environments that differ in case', 'name: a\nenvironments:\n  a: {}\n  A: {}\n', 'invalid-config karpctl.yaml:4'],
    ['an environment that leaves its folder', 'name: a\nenvironments:\n  ../x: {}\n', 'invalid-config karpctl.yaml:3'],
  ])('refuses %s at its line', async (_, text, expected) => {
    expect(await findings({ 'karpctl.yaml': text })).toEqual([`error ${expected}`]);
  });

  it('points into inline YAML, and into an environment', async () => {
    const text = `name: a
karpenter:
  karpenter_resources:
    values:
      - |
        nodePools:
          default:
            weight: 500
environments:
  prod:
    karpenter:
      karpenter_resources:
        values:
          - ec2NodeClasses: {default: {tgas: {}}}
`;
    expect(await findings({ 'karpctl.yaml': text }, '--env', 'prod')).toEqual([
      'error invalid-value karpctl.yaml:8',
      'error unknown-field karpctl.yaml:14',
    ]);
  });

  it('suggests the key or environment that was meant', async () => {
    const folder = project({ 'karpctl.yaml': 'name: a\nkarpentr: {}\nenvironments: {prod: {}}\n' });
    expect((await karpctl(folder, ['render'])).stderr).toContain('Did you mean "karpenter"?');
    expect((await karpctl(folder, ['render', '--env', 'prd'])).stderr).toContain('Did you mean "prod"?');
  });

  it('silences a warning for all objects or for one, but never a verdict', async () => {
    const values = (ignore: string) => ({
      'karpctl.yaml': `name: a\nignore: [${ignore}]\n`,
      'f.yaml': 'nodePools: {default: {labels: {a: 1}}}\nec2NodeClasses: {default: {tags: {a: 1}}}\n',
    });
    expect(await findings(values('number-for-text'), '-f', 'f.yaml')).toEqual([]);
    expect(await findings(values('{code: number-for-text, object: NodePool/default}'), '-f', 'f.yaml')).toEqual([
      'warning number-for-text f.yaml:2',
    ]);
    const flag = 'nodePools.default.weight=500';
    expect(await findings({ 'karpctl.yaml': 'name: a' }, '--set', flag, '--ignore', 'invalid-value')).toEqual([
      `error invalid-value --set ${flag}`,
    ]);
  });

  it('gives only diagnostics for any config', async () => {
    const key = fc.constantFrom(
      ...['name', 'karpenter', 'karpenter_resources', 'values', 'set', 'set_list', 'set_sensitive', 'value', 'vars'],
      ...['resources', 'environments', 'prod', 'terraform', 'ignore', 'zones', '__proto__', 'constructor', 'global'],
      ...['nodePools', 'ec2NodeClasses', 'default', 'spec', 'limits', 'metadata', 'labels', 'providerRef', 'role'],
      ...['eksDiscovery', 'tags', 'disruption', 'enabled', 'extraObjects', 'requirements', 'nodeClassRef', 'template'],
    );
    const { tree } = fc.letrec((tie) => ({
      tree: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom(null, true, false, 0, 1.5, '', 'a', 'a: [', '[1]', 'x.yaml'),
        fc.array(tie('tree'), { maxLength: 2 }),
        fc.dictionary(key, tie('tree'), { maxKeys: 3 }),
      ),
    }));
    const map = fc.dictionary(key, tree, { maxKeys: 4 });
    const values = fc.record(
      {
        nodePools: fc.record({ default: map }),
        ec2NodeClasses: fc.record({ default: map }),
        global: map,
        extraObjects: tree,
      },
      { requiredKeys: [] },
    );
    const config = fc.oneof(
      map.map((keys) => ({ name: 'a', ...keys })),
      map.map((prod) => ({ name: 'a', environments: { prod } })),
      fc.oneof(values, map).map((item) => ({
        name: 'a',
        environments: { prod: {} },
        karpenter: { karpenter_resources: { values: [item] } },
      })),
    );
    await fc.assert(
      fc.asyncProperty(config, fc.boolean(), async (value, compat) => {
        const flags = compat ? ['--compat', 'dnd-it-1.0.3'] : [];
        const folder = project({ 'karpctl.yaml': JSON.stringify({ environments: { prod: {} }, ...value }) });
        const { stderr } = await karpctl(folder, ['render', '--stdout', '--env', 'prod', ...flags]);
        expect(stderr).not.toContain('internal-error');
        expect(Object.keys(Object.prototype)).toEqual([]);
      }),
      { seed: 20, numRuns: Number(process.env.RUNS ?? 300) },
    );
  });
});

describe('variables', () => {
  const tagsOf = async (vars: string, template: string, ...args: string[]) => {
    const files = {
      'karpctl.yaml': `name: a\nvars: ${vars}\nkarpenter: {karpenter_resources: {values: [t.yaml.hbs]}}\n`,
      't.yaml.hbs': `ec2NodeClasses: {default: {tags: {a: "${template}"} } }`,
    };
    return (await rendered(files, ...args))['EC2NodeClass/default'].spec.tags.a;
  };

  it('are printed as they were typed, under the names that were typed', async () => {
    expect(await tagsOf('{account: 012345678901, version: 1.10, n: 3}', '{{account}} {{version}} {{n}}')).toBe(
      '012345678901 1.10 3',
    );
  });

  it('are overridden by --var, inside a map too', async () => {
    expect(await tagsOf('{o: {a: 1, b: 2}}', '{{o.a}} {{o.b}}', '--var', 'o.a=7')).toBe('7 2');
  });

  it('get a warning where YAML makes a boolean of a word', async () => {
    expect(await findings({ 'karpctl.yaml': 'name: a\nvars:\n  spot: true\n  country: no\n' })).toEqual([
      'warning boolean-variable karpctl.yaml:4',
    ]);
  });
});

describe('environments', () => {
  const config = (prod: string) => ({
    'karpctl.yaml': `name: a\nterraform:\n  backend: {s3: {bucket: b, key: k}}\nenvironments:\n  dev: {}\n  prod: ${prod}\n`,
  });

  it.each([
    ['two clusters on one state', '{name: b}', ['warning shared-state karpctl.yaml:3']],
    ['a key of its own', '{name: b, terraform: {backend: {s3: {key: prod}}}}', []],
    ['a backend of another type', '{name: b, terraform: {backend: {local: {path: x}}}}', []],
    ['one cluster', '{}', []],
  ])('are judged for %s', async (_, prod, expected) => {
    expect(await findings(config(prod), '--env', 'prod')).toEqual(expected);
  });

  it("keep the config's settings under an empty section", async () => {
    const files = { 'karpctl.yaml': 'name: a\nterraform: {nodeRole: mine}\nenvironments:\n  prod:\n    terraform:\n' };
    expect((await rendered(files, '--env', 'prod'))['EC2NodeClass/default'].spec.role).toBe('mine');
  });

  it.each(['no', '1.10', '012345678901'])('are named %s as it was typed', async (name) => {
    const files = { 'karpctl.yaml': `name: a\nenvironments:\n  ${name}:\n    nme: b\n` };
    expect(await findings(files, '--env', name)).toEqual(['error unknown-config-key karpctl.yaml:4']);
  });

  it('have their keys checked when none is chosen', async () => {
    expect(await findings(config('{nme: b}'))).toEqual(['error unknown-config-key karpctl.yaml:6']);
  });
});

it.each([
  ['curly quotes', 'name: a\nvars: {a: “b”}\n', ['warning curly-quotes karpctl.yaml:2']],
  ['a misspelt code', 'name: a\nignore: [unpined-ami]\n', ['warning misspelt-ignore karpctl.yaml:2']],
  [
    'a sensitive switch',
    'name: a\nkarpenter: {karpenter_resources: {set_sensitive: [{name: nodePools.default.enabled, value: false}]}}\n',
    ['error cannot-be-sensitive karpctl.yaml:2'],
  ],
])('names %s in a config', async (_, text, expected) => {
  expect(await findings({ 'karpctl.yaml': text })).toEqual(expected);
});

it('warns of a folder under resources that gives nothing', async () => {
  const files = { 'karpctl.yaml': 'name: a\nresources: [pools]\n', 'pools/web.yaml.tpl': 'kind: NodePool' };
  expect(await findings(files)).toEqual(['warning no-documents karpctl.yaml:2']);
});

it.each([
  ['validate', 'many.yaml'],
  ['values', '-f', 'many.yaml', '--helm', '4'],
])('%s refuses a file of too many documents', async (...args) => {
  const { stdout, stderr } = await karpctl(project({ 'many.yaml': '---\na: 1\n'.repeat(100_001) }), args);
  expect(stdout + stderr).toContain('more than 100,000 documents');
});

it.each([
  ['name:\u00a0a\nregion: eu-west-1\n', 'no-break space'],
  ['{\n  // the cluster\n  "name": "a"\n}\n', 'start with //'],
  ['```yaml\nname: a\n```\n', 'Markdown fence'],
  ['name: {{- .Values.name }}\n', 'Go template'],
])('names the cause of the syntax error in %j', async (text, cause) => {
  expect((await karpctl(project({ 'karpctl.yaml': text }), ['render'])).stderr).toContain(cause);
});
