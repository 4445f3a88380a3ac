import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { karpctl, project, ROOT } from '../../support/cli.js';
import { filesIn, objectsIn, withValues } from '../../support/render.js';
import { asYaml, nodeClass, verdict } from './manifests.js';
import { REPORTS } from './public-reports.js';
import { validate } from './support.js';

const filesOf = (name: string) => filesIn(join(ROOT, 'test/fixtures/cases/checks', name));

/** The command, each finding with its line and some words of it, and the arguments or the edit that make a near miss. */
const CASES: [string, [string, string, string][], string | [string, string]][] = [
  ['static-limit bad.yaml', [['warning static-pool-at-limit', 'nodes: 2', 'never replaces']], 'near-miss.yaml'],
  [
    'type-above-limit all.yaml',
    [['warning excluded-instance-type', 'm6i.2xlarge', 'limit of memory 10Gi']],
    ['10Gi', '32Gi'],
  ],
  [
    'two-regions all.yaml',
    [['warning pools-in-two-regions', 'us-east-2a', 'eu-west-1a']],
    ['us-east-2a', 'eu-west-1b'],
  ],
  ['root-device id.yaml', [['warning wrong-root-device', '/dev/sda1', 'boots from /dev/xvda']], ['sda1', 'xvda']],
  ['root-device alias.yaml', [['warning wrong-root-device', '/dev/sda1', 'boots from /dev/xvda']], ['sda1', 'xvda']],
  ['small-os-disk bad.yaml', [['error volume-smaller-than-image', '2Gi', 'at least 4Gi']], 'near-miss.yaml'],
  ['shadowed-pool bad.yaml pods.yaml', [['warning shadowed-pool', 'cell-a:', '"cell-b"']], 'near-miss.yaml pods.yaml'],
  [
    'cilium-taint bad.yaml pods.yaml',
    [['note undeclared-startup-taint', 'cilium', 'agent-not-ready']],
    'near-miss.yaml pods.yaml',
  ],
  ['misplaced-labels bad.yaml', [['error unknown-field', 'labels:', 'under spec.template.metadata']], 'near-miss.yaml'],
  [
    'windows-as-custom bad.yaml',
    [['error no-instance-types', 'amiFamily: Custom', 'takes for Linux']],
    'near-miss.yaml',
  ],
  ['class-tags', [['warning invalid-class-tag', 'CostCenter', 'instance profile']], ['R&D (EU), team #4', 'RnD EU/4']],
  [
    'arn-in-class profile.yaml',
    [['error arn-for-name', 'arn:', 'instanceProfile: nodes']],
    ['arn:aws:iam::123456789012:instance-profile/', ''],
  ],
  [
    'arn-in-class role.yaml',
    [['warning arn-for-name', 'arn:', 'Write "nodes"']],
    ['arn:aws:iam::123456789012:role/team/', ''],
  ],
  ['old-ami-pin', [['error missing-ami-release', 'v1.50.0', 'begin with v1.53.0']], ['v1.50.0', 'v1.53.0']],
  [
    'own-service-account',
    [['warning service-account-not-created', 'create: false', 'role-arn']],
    ['irsa', 'pod-identity'],
  ],
  [
    'spot-one-type',
    [
      ['warning spot-without-queue', 'queue: false', 'two-minute'],
      ['warning narrow-spot-pool', '[spot]', 'c6i.2xlarge in eu-west-1a'],
    ],
    ['[spot]', '[on-demand]'],
  ],
  [
    'open-reservations terms-unused.yaml',
    [['warning unused-capacity-reservations', 'cr-0123', 'still billed']],
    ['[on-demand]', '[reserved, on-demand]'],
  ],
];

describe('configs that the API server accepts', () => {
  it.each(CASES)('%s', async (command, expected, nearMiss) => {
    const [name = '', ...args] = command.split(' ');
    const files = filesOf(name);
    const run = async (given: Record<string, string>, paths: string[]) =>
      (await validate(given, ...paths)).filter(({ code }) => code !== 'no-access-entry');
    const found = await run(files, args);
    expect(
      found.map(({ severity, code, at, message, fix }) => [`${severity} ${code}`, at, `${message} ${fix}`]),
    ).toEqual(
      expected.map(([finding, at, words]) => [finding, expect.stringContaining(at), expect.stringContaining(words)]),
    );
    const mended = ([from, to]: string[]) =>
      Object.fromEntries(Object.entries(files).map(([file, text]) => [file, text.replace(from ?? '', to ?? '')]));
    expect(await (Array.isArray(nearMiss) ? run(mended(nearMiss), args) : run(files, nearMiss.split(' ')))).toEqual([]);
  });

  it.each(REPORTS)('the report %s', async (_, input, finding) => {
    expect(await verdict(input)).toContain(finding);
  });

  it('gives a static pool at its limit no pace, unless the controller may terminate first', async () => {
    const files = filesOf('static-limit');
    const pace = async (name: string, given = files) => {
      const args = ['diff', `${name}.yaml`, `${name}-after.yaml`, '--format', 'json'];
      return JSON.parse((await karpctl(project(given), args)).stdout).pools[0].pace.summary;
    };
    expect(await pace('bad')).toMatch(/^never, since limits.nodes/);
    expect(await pace('near-miss')).toMatch(/^at most 10%/);
    const gated = (text: string) =>
      text.replace('1.14.1', '1.15.0').replace('true}', 'true, terminateFirstDrift: true}');
    const withGate = Object.fromEntries(Object.entries(files).map(([name, text]) => [name, gated(text)]));
    expect(await pace('bad', withGate)).toMatch(/^at most 10%/);
    expect(await validate(withGate, 'bad.yaml')).toEqual([]);
  });
});

describe('the note on @latest', () => {
  const classes = ['a', 'b', 'c'].map((name) => nodeClass({ name, alias: 'al2023@latest' }));
  const notes = async (...args: string[]) => {
    const folder = project({ 'all.yaml': asYaml(classes) });
    return JSON.parse((await karpctl(folder, ['validate', 'all.yaml', '--format', 'json', ...args])).stdout)
      .diagnostics;
  };

  it('is said once, with the classes that are not silenced', async () => {
    expect(await notes()).toMatchObject([{ message: expect.stringMatching(/"a"\. .* 2 other classes: "b" and "c"/) }]);
    expect(await notes('--ignore', 'unpinned-ami:a')).toMatchObject([
      { object: 'EC2NodeClass/b', message: expect.stringContaining('1 other class: "c"') },
    ]);
  });

  it('is said by validate alone', async () => {
    const folder = project(withValues(''));
    expect((await karpctl(folder, ['validate'])).stdout).toContain('unpinned-ami');
    expect(await karpctl(folder, ['render', '--stdout'])).toMatchObject({
      exitCode: 0,
      stderr: expect.not.stringContaining('unpinned-ami'),
    });
  });
});

it("init writes one architecture, a hop limit of 1, the controller's resources, and the user's region", async () => {
  const folder = project();
  await karpctl(folder, ['init', '--name', 'shop', '--region', 'eu-north-1']);
  const text = filesIn(folder)['karpctl.yaml'] ?? '';
  expect(text).not.toContain('us-east-1');
  expect(text).toContain('requests: {cpu: 1, memory: 1Gi}');
  const objects = objectsIn((await karpctl(folder, ['render', '--stdout', '--strict'])).stdout);
  expect(objects['EC2NodeClass/default'].spec.metadataOptions).toMatchObject({
    httpPutResponseHopLimit: 1,
    httpTokens: 'required',
  });
  expect(objects['NodePool/default'].spec.template.spec.requirements).toContainEqual({
    key: 'kubernetes.io/arch',
    operator: 'In',
    values: ['amd64'],
  });
  // The examples in its comments hold as well.
  const uncommented = text.replace(/^# (?=kubernetesVersion|zones|terraform| {2}backend| {4}s3)/gm, '');
  expect(uncommented).toMatch(/^zones: \[eu-north-1a/m);
  expect(await validate({ 'karpctl.yaml': uncommented })).toEqual([]);
});
