import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import type { Diagnostic } from '../../../src/base/diagnostics/diagnostic.js';
import { formatGithub } from '../../../src/base/diagnostics/github.js';
import { sarifLog } from '../../../src/base/diagnostics/sarif.js';

const root = resolve('checkout');
const inFile: Diagnostic = {
  severity: 'error',
  code: 'invalid-value',
  message: 'Not 101%.\n::stop-commands::x',
  fix: 'See [this](that).',
  object: 'NodePool/web',
  path: ['values', 0],
  origin: { kind: 'file', file: { path: join('checkout', 'prod', 'a, b#1.yaml'), text: '' }, line: 3, column: 7 },
};
const inFlag: Diagnostic = {
  severity: 'note',
  code: 'a-note',
  message: 'Hm.',
  origin: { kind: 'flag', flag: '--set a=1' },
};

test('a GitHub annotation is one escaped line, with a path from the root of the checkout', () => {
  expect(formatGithub([inFile, inFlag], root).split('\n')).toEqual([
    '::error file=prod/a%2C b#1.yaml,line=3,col=7,title=karpctl invalid-value::' +
      'Not 101%25.%0A::stop-commands::x%0AAt: NodePool/web, values[0]%0AFix: See [this](that).',
    '::notice title=karpctl a-note::Hm.%0AAt: --set a=1',
    '',
  ]);
});

test('standard input is no file to annotate', () => {
  const origin = { kind: 'file', file: { path: '<stdin>', text: '' }, line: 2, column: 1 } as const;
  expect(formatGithub([{ ...inFlag, origin }], root)).toBe('::notice title=karpctl a-note::Hm.%0AAt: <stdin>:2:1\n');
});

test('every SARIF result has a rule and a location', () => {
  const at = (uri: string, startLine: number, startColumn: number) => [
    { physicalLocation: { artifactLocation: { uri }, region: { startLine, startColumn } } },
  ];
  const log = sarifLog([inFile, inFlag], { toolVersion: '1.2.3', root, fallbackPath: join(root, 'karpctl.yaml') });
  expect(log).toMatchObject({
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'karpctl', version: '1.2.3', rules: [{ id: 'a-note' }, { id: 'invalid-value' }] } },
        results: [
          {
            ruleId: 'invalid-value',
            ruleIndex: 1,
            level: 'error',
            message: { text: expect.stringContaining('Fix: See \\[this\\](that).') },
            locations: at('prod/a%2C%20b%231.yaml', 3, 7),
          },
          { ruleId: 'a-note', ruleIndex: 0, level: 'note', locations: at('karpctl.yaml', 1, 1) },
        ],
      },
    ],
  });
});
