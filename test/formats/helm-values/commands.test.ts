import { describe, expect, test } from 'vitest';
import { karpctl, project } from '../../support/cli.js';

const FILES = {
  'defaults.yaml': 'm: {a: 1, b: 1}\nlist: [{k: x}, {k: z}]\ntags: {karpenter.sh/discovery: demo}\n',
  'one.yaml': 'm:\n  a: 010\n  b: null\n',
  'karpctl.yaml': `name: demo
karpenter:
  karpenter_resources:
    values: [one.yaml]
    set: [{name: m.a, value: 3}]
    set_sensitive: [{name: auth.token, value: hunter2}]
`,
};

const run = (...args: string[]) => karpctl(project(FILES), [...args, '--defaults', 'defaults.yaml']);

async function steps(path: string, ...args: string[]) {
  const { steps } = JSON.parse((await run('explain', path, '--format', 'json', ...args)).stdout);
  return steps.map(({ action, file, flag, winner }) => `${file ?? flag} ${action}${winner ? ' wins' : ''}`);
}

describe('values', () => {
  test('prints sorted YAML, with a placeholder for a secret', async () => {
    expect(await run('values', '--set', 'list=null,tags=null')).toEqual({
      exitCode: 0,
      stderr: '',
      stdout: 'auth:\n  token: "(sensitive value)"\nm:\n  a: 3\n',
    });
  });

  test('a warning fails only under --strict', async () => {
    expect(await run('values', '--set', '=1')).toMatchObject({
      exitCode: 0,
      stderr: expect.stringContaining('values-ignored'),
    });
    expect(await run('values', '--set', '=1', '--strict')).toMatchObject({ exitCode: 1, stdout: '' });
  });
});

describe('explain', () => {
  test('shows each layer and the winner', async () => {
    expect((await run('explain', 'm.a')).stdout.split('\n')).toEqual([
      'm.a: 3',
      '',
      'SOURCE             ACTION    VALUE',
      'defaults.yaml:1:8  default   1',
      'one.yaml:2:6       replaced  8 (written 010)',
      'karpctl.yaml:5:30  replaced  3                <- wins',
      '',
    ]);
  });

  test('tells a deleted value from a null in JSON', async () => {
    const place = { layer: 'one.yaml', file: 'one.yaml', line: 3, column: 6, flag: null };
    expect(JSON.parse((await run('explain', 'm.b', '--format', 'json')).stdout)).toEqual({
      path: 'm.b',
      exists: false,
      value: null,
      steps: [
        expect.objectContaining({ action: 'default' }),
        { ...place, action: 'deleted', value: null, winner: true },
      ],
    });
  });

  test.each([
    ['m', [], ['defaults.yaml default wins', 'one.yaml merged wins', 'karpctl.yaml merged wins']],
    ['list[0].k', [], ['defaults.yaml default wins']],
    ['list[1].k', ['--set', 'list[0].k=v'], ['defaults.yaml default', '--set list[0].k=v deleted wins']],
    ['list[0]', ['--set', 'list[0].j=v'], ['defaults.yaml default', '--set list[0].j=v replaced wins']],
    ['list[0]', ['--set', 'list[1].k=v'], ['defaults.yaml default', '--set list[1].k=v replaced wins']],
    ['auth.token', ['--set', 'auth=off'], ['karpctl.yaml set', '--set auth=off deleted wins']],
    ['m.b', ['--set-json', 'm={}'], ['defaults.yaml default wins', 'one.yaml deleted', '--set-json m={} deleted']],
  ])('%s with %j', async (path, args, expected) => expect(await steps(path, ...args)).toEqual(expected));

  test.each([
    ['tag', 'Did you mean tags?'],
    ['tags.karpenter.sh/discovery', 'Did you mean tags.karpenter\\.sh/discovery?'],
    ['List.1.k', 'Did you mean list[1].k?'],
    ['list[2]', 'list is a list of 2 items'],
    ['m.other', 'm has a.'],
    ['m[', 'is not a path'],
  ])('%s is unknown', async (path, hint) => {
    expect(await run('explain', path)).toEqual({ exitCode: 1, stdout: '', stderr: expect.stringContaining(hint) });
  });

  test.each(['auth', 'auth.token', 'auth.token.x'])('%s shows no secret, even a replaced one', async (path) => {
    for (const args of [[], ['--format', 'json'], ['--set', 'auth.token=other']]) {
      expect(JSON.stringify(await run('explain', path, ...args))).not.toContain('hunter2');
    }
  });
});
