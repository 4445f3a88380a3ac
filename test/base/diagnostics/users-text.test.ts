import { describe, expect, test } from 'vitest';
import { formatDiagnostic, painter } from '../../../src/base/diagnostics/text.js';
import { redacting } from '../../../src/compiler/check/redact.js';
import { karpctl, project } from '../../support/cli.js';

const COMMANDS = [
  ...['text', 'json', 'github', 'sarif'].map((format) => ['validate', '--format', format]),
  ['render', '--stdout'],
  ['values'],
  ['explain', 'ec2NodeClasses.default.tags'],
  ['diff', 'karpctl.yaml', 'karpctl.yaml'],
];

async function outputs(files: Record<string, string>, commands = COMMANDS) {
  const folder = project(files);
  let all = '';
  for (const args of commands) {
    const { stdout, stderr } = await karpctl(folder, args);
    all += stdout + stderr;
  }
  return all;
}

describe('no part of a sensitive value is printed', () => {
  test.each([
    ['after a comma', 'set_sensitive: [{name: a, value: abc,Zq7s3cr}]', 'may be a part of the value'],
    [
      'after a comma, with a colon',
      'set_sensitive: [{name: a, value: abc,Zq7s3cr: Zq7}]',
      'may be a part of the value',
    ],
    ['twice', 'set_sensitive: [{name: a, value: abc,Zq7s3cr,Zq7s3cr}]', 'This key is already in this map'],
    ['after a brace', 'set_sensitive: [{name: a, value: abc},Zq7s3cr]', 'must be a map.'],
    ['in quotes', 'set_sensitive: [{name: a, value: "abc,Zq7s3cr"}]', 'goes on after a comma'],
    ['read as a map', 'set_sensitive: [{name: a, value: {Zq7s3cr}}]', 'value must be'],
    ['read as an alias', 'set_sensitive: [{name: a, value: *Zq7s3cr}]', 'karpctl.yaml:4:'],
    ['in an entry without a name', 'set_sensitive: [{a: Zq7s3cr}]', 'name is missing'],
    ['under a misspelt key', 'set_sensitve: [{name: a, value: Zq7s3cr}]', 'Did you mean "set_sensitive"?'],
  ])('%s', async (_, line, said) => {
    const all = await outputs({ 'karpctl.yaml': `name: demo\nkarpenter:\n  karpenter_resources:\n    ${line}\n` });
    expect(all).toContain(said);
    expect(all).not.toContain('Zq7');
  });

  test('inside a longer word of a message', () => {
    const locate = (path) => ({ origin: { kind: 'flag', flag: '', sensitive: path.length > 0 } });
    const shown = [];
    const report = redacting((_, { message }) => shown.push(message), [{ value: { a: 'k9Zq', b: 'k9Zq7' }, locate }]);
    report({ name: 'x', severity: 'error', summary: '' }, { message: 'rolek9Zqx and xk9Zq7x' });
    expect(shown).toEqual(['role(sensitive value)x and x(sensitive value)x']);
  });
});

describe("a user's text starts no line, and steers no terminal", () => {
  const STEERS = /^\s*(::error::)?boom|[^\P{Cc}\n]|\u2028/mu;
  const config = (more: object) => JSON.stringify({ name: 'demo', ...more });
  const values = (pool: object) => config({ karpenter: { karpenter_resources: { values: [{ nodePools: pool }] } } });
  const commands = [['validate'], ['validate', '--format', 'github'], ['render'], ['instances'], ['diff', '.', '.']];

  test.each(['\n::error::boom', '\n  boom', '\rboom', '\u001b[2Jboom', '\u0085boom', '\u2028boom'])(
    '%j',
    async (text) => {
      for (const file of [
        values({ default: { [text]: 1 } }),
        values({ [text]: {} }),
        values({ default: { expireAfter: text, nodeClassRef: { name: text } } }),
        config({ [text]: 1 }),
        config({ resources: [text] }),
      ]) {
        const all = await outputs({ 'karpctl.json': file }, commands);
        expect(all).toContain('boom');
        expect(all).not.toMatch(STEERS);
      }
    },
  );

  test('in a flag or the name of a file', async () => {
    const text = '\n::error::boom';
    const flags = [['--set', `a${text}`], ['-f', `${text}.yaml`], ['--env', text], [`--a${text}`]];
    const all = await outputs(
      { 'karpctl.json': config({}), [`${text}.yaml`]: '[' },
      flags.map((each) => ['validate', ...each]),
    );
    expect(all).not.toMatch(STEERS);
  });

  test("another program's output keeps its lines", () => {
    const failed = {
      severity: 'error',
      code: 'x',
      message: 'It failed:\n\n    one\n    ::error::two\n',
      fix: 'a\nb',
    } as const;
    expect(formatDiagnostic(failed, painter(false))).toBe(
      'error[x]: It failed:\n\n    one\n    \\u003a:error::two\n\n  fix: a\n       b\n',
    );
  });
});
