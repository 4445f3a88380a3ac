import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { karpctl, project, writeFiles } from '../../support/cli.js';
import { exampleNames, EXAMPLES, filesIn, objectsIn, withValues } from '../../support/render.js';

const OUT = 'karpctl.out';
const CONFIG = { 'karpctl.yaml': 'name: demo\n' };

describe('render', () => {
  it.each(exampleNames())('gives the same bytes for examples/%s in any folder, with no warning', async (name) => {
    const outputs = [];
    for (const folder of [project(), join(project(), 'deeper', 'with space')]) {
      cpSync(join(EXAMPLES, name), folder, { recursive: true, filter: (path) => !path.includes(OUT) });
      const { exitCode, stderr } = await karpctl(folder, ['render', '--strict']);
      expect(exitCode, stderr).toBe(0);
      outputs.push(filesIn(join(folder, OUT)));
    }
    expect(outputs[0]).toEqual(outputs[1]);
    expect(Object.keys(outputs[0])).toEqual(expect.arrayContaining(['chart/Chart.yaml', 'terraform/main.tf']));
  });

  it.each(Array.from({ length: 15 }, (_, minor) => `1.${minor}`))(
    'takes a bare config on Karpenter %s',
    async (version) => {
      const { exitCode, stderr } = await karpctl(project(CONFIG), [
        'render',
        '--strict',
        '--karpenter-version',
        version,
      ]);
      expect(exitCode, stderr).toBe(0);
    },
  );

  it('changes no file when it fails', async () => {
    const folder = project(CONFIG);
    const broken = ['render', '--set', 'nodePools.default.weight=500'];
    expect((await karpctl(folder, broken)).exitCode).toBe(1);
    expect(existsSync(join(folder, OUT))).toBe(false);
    await karpctl(folder, ['render']);
    const before = filesIn(folder);
    expect((await karpctl(folder, broken)).exitCode).toBe(1);
    expect(filesIn(folder)).toEqual(before);
  });

  it("removes its own stale files, and leaves state and the user's alone", async () => {
    const folder = project(CONFIG);
    await karpctl(folder, ['render']);
    const theirs = {
      'terraform/terraform.tfstate': '{}',
      'terraform/.terraform.lock.hcl': '# lock',
      'terraform/mine.tf': '# mine',
      'manifests/mine.yaml': 'a: 1',
    };
    writeFiles(join(folder, OUT), theirs);
    expect((await karpctl(folder, ['render', '--set', 'nodePools.default.enabled=false'])).exitCode).toBe(0);
    const after = filesIn(join(folder, OUT));
    expect(after).toMatchObject(theirs);
    expect(after).not.toHaveProperty(['manifests/nodepools.yaml']);
  });

  it("refuses to overwrite a user's file, and then writes nothing", async () => {
    const folder = project({ ...CONFIG, 'infra/terraform/main.tf': '# mine' });
    const { exitCode, stderr } = await karpctl(folder, ['render', '-o', 'infra']);
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining('karpctl did not write it')]);
    expect(filesIn(join(folder, 'infra'))).toEqual({ 'terraform/main.tf': '# mine' });
  });

  it('deletes nothing outside its own files on the word of an edited record', async () => {
    const folder = project(CONFIG);
    await karpctl(folder, ['render']);
    const record = JSON.parse(readFileSync(join(folder, OUT, '.karpctl-files.json'), 'utf8'));
    const copy = readFileSync(join(folder, OUT, 'chart', 'Chart.yaml'), 'utf8');
    const targets = ['../outside.yaml', 'chart/../../outside.yaml', 'terraform/terraform.tfstate'];
    for (const name of targets) record.files[name] = record.files['chart/Chart.yaml'];
    writeFiles(join(folder, OUT), {
      '.karpctl-files.json': JSON.stringify(record),
      [targets[0]]: copy,
      [targets[2]]: copy,
    });
    expect((await karpctl(folder, ['render'])).exitCode).toBe(0);
    for (const name of targets) expect(existsSync(join(folder, OUT, name))).toBe(true);
  });

  it.each([
    ['a file that was edited by hand', { 'terraform/main.tf': '# mine' }, [], 'output-file-edited'],
    [
      "another cluster's state",
      { 'terraform/terraform.tfstate': '{}' },
      ['--name', 'other'],
      'output-of-another-cluster',
    ],
  ])('warns of %s, and under --strict writes nothing', async (_, files, flags, code) => {
    const folder = project(CONFIG);
    await karpctl(folder, ['render']);
    writeFiles(join(folder, OUT), files);
    const before = filesIn(folder);
    expect((await karpctl(folder, ['render', '--strict', ...flags])).exitCode).toBe(1);
    expect(filesIn(folder)).toEqual(before);
    expect(await karpctl(folder, ['render', ...flags])).toMatchObject({
      exitCode: 0,
      stderr: expect.stringContaining(code),
    });
  });

  it('says so when a file stands where the folder belongs', async () => {
    const { exitCode, stderr } = await karpctl(project({ ...CONFIG, out: 'x' }), ['render', '-o', 'out']);
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining('a file stands where a folder belongs')]);
  });

  it('writes a folder for each environment, or none', async () => {
    const config = (prod: string) => `name: demo\nenvironments: {dev: {}, prod: ${prod}}\n`;
    const folder = project({ 'karpctl.yaml': config('{region: nowhere}') });
    expect((await karpctl(folder, ['render', '--all-envs'])).exitCode).toBe(1);
    expect(existsSync(join(folder, OUT))).toBe(false);
    writeFiles(folder, { 'karpctl.yaml': config('{name: live}') });
    expect((await karpctl(folder, ['render', '--all-envs'])).exitCode).toBe(0);
    const files = filesIn(join(folder, OUT));
    const roleIn = (env: string) =>
      objectsIn(files[`${env}/manifests/ec2nodeclasses.yaml`])['EC2NodeClass/default'].spec.role;
    expect([roleIn('dev'), roleIn('prod')]).toEqual(['KarpenterNodeRole-demo', 'KarpenterNodeRole-live']);
  });

  it("keeps an entry's ordinary keys in the chart's values, without the keys that karpctl lowers", async () => {
    const folder = project(withValues('nodePools: {default: {retire: false, limits: {cpu: 5}}}'));
    await karpctl(folder, ['render']);
    const { nodePools } = parse(filesIn(join(folder, OUT))['chart/values.yaml']);
    expect(nodePools.default).toMatchObject({ enabled: true, limits: { cpu: 5 } });
    expect(nodePools.default).not.toHaveProperty('retire');
  });
});

describe('a set_sensitive value', () => {
  const SECRET = 'hunter2-s3cret';
  const config = (name: string, value = SECRET) => ({
    'karpctl.yaml': `name: demo
karpenter:
  set_sensitive: [{name: "controller.env[0].value", value: ${SECRET}}]
  karpenter_resources: {set_sensitive: [{name: "${name}", value: ${JSON.stringify(value)}}], set: [{name: nodePools.default.labels.a, value: 1}]}
`,
  });

  it.each([
    ['ec2NodeClasses.default.tags.token', SECRET, 0],
    ['ec2NodeClasses.default.userData', `token = "${SECRET}"`, 0],
    ['ec2NodeClasses.default.userData', `token = ${SECRET}`, undefined],
    ['global.role', SECRET, 0],
    ['global.eksDiscovery.clusterName', SECRET, 0],
    ['nodePools.default.labels.token', SECRET, 0],
    ['nodePools.default.nodeClassRef.name', SECRET, undefined],
    ['nodePools.default.weight', SECRET, 1],
    ['nodePools.default.expireAfter', SECRET, 1],
  ])('in %s appears in no output', async (name, value, exitCode) => {
    const folder = project(config(name, value));
    const commands = [
      ['render'],
      ['render', '--stdout'],
      ['values'],
      ['explain', name],
      ['validate', '--format', 'json'],
      ['instances'],
    ];
    const results = [];
    for (const command of commands) results.push(await karpctl(folder, command));
    if (exitCode !== undefined) expect(results[0].exitCode, results[0].stderr).toBe(exitCode);
    const { 'karpctl.yaml': own, ...written } = filesIn(folder);
    expect(JSON.stringify([results, written])).not.toContain(SECRET);
  });
});

describe('init and schema', () => {
  it('writes a config that renders with no warning, and never overwrites one', async () => {
    const folder = project();
    expect((await karpctl(folder, ['init', '--name', 'no'])).exitCode).toBe(0);
    expect((await karpctl(folder, ['render', '--strict'])).exitCode).toBe(0);
    const before = filesIn(folder);
    expect((await karpctl(folder, ['init'])).exitCode).toBe(1);
    expect(filesIn(folder)).toEqual(before);
  });

  it('prints a JSON Schema that takes the examples and refuses typos', async () => {
    const validate = new Ajv({ strict: false }).compile(JSON.parse((await karpctl(project(), ['schema'])).stdout));
    for (const name of exampleNames().filter((each) => existsSync(join(EXAMPLES, each, 'karpctl.yaml')))) {
      expect(
        validate(parse(readFileSync(join(EXAMPLES, name, 'karpctl.yaml'), 'utf8'))),
        JSON.stringify(validate.errors),
      ).toBe(true);
    }
    const karpenter = { karpenter_resources: { values: [{ nodePools: { a: { limts: {} } } }] } };
    expect(validate({ name: 'a', regoin: 'eu-west-1' })).toBe(false);
    expect(validate({ name: 'a', karpenter })).toBe(false);
    expect(validate({ name: 'a', environments: { prod: { karpenter } } })).toBe(false);
  });
});
