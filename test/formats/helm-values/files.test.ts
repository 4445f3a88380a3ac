import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { reportTo, type Diagnostic } from '../../../src/base/diagnostics/diagnostic.js';
import { describeOrigin } from '../../../src/base/diagnostics/origin.js';
import { fileLayers, type FileOptions } from '../../../src/formats/helm-values/files.js';
import { readSource } from '../../../src/base/files/read.js';
import { project } from '../../support/cli.js';
import { mergeFlags, placeOf } from './support.js';

const merge = (files: Parameters<typeof project>[0], ...args: string[]) =>
  mergeFlags(project({ 'defaults.yaml': '', ...files }), args, 3);

async function layersOf(path: string, text: string, options: Partial<FileOptions> = {}) {
  const found: Diagnostic[] = [];
  const [layer] = await fileLayers({ path, text }, { helm: 3, vars: {}, reader: 'helm', ...options }, reportTo(found));
  const problems = found.map(({ code, origin, message, fix }) => `${code} ${describeOrigin(origin)} ${message} ${fix}`);
  return { values: layer?.values, problems };
}

describe('files as people save them', () => {
  const clean = 'team: Zürich 東京\nscript: |\n  a\n  b\n';
  const utf16 = Buffer.from(`\uFEFF${clean.replaceAll('\n', '\r\n')}`, 'utf16le');

  test.each([
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['CR', clean.replaceAll('\n', '\r')],
    ['a byte order mark', `\uFEFF${clean}`],
    ['UTF-16LE', utf16],
    ['UTF-16BE', Buffer.from(utf16).swap16()],
    ['markers and an empty document', `# head\n---\n${clean}...\n---\n# tail\n`],
    ['JSON', '{\n\t"team": "Z\\u00fcrich 東京",\n\t"script": "a\\nb\\n"\n}'],
  ])('%s', async (_, content) => {
    const { merged, diagnostics } = await merge({ 'my values/ü.yaml': content }, '-f', join('my values', 'ü.yaml'));
    expect(diagnostics).toEqual([]);
    expect(merged.value).toEqual({ team: 'Zürich 東京', script: 'a\nb\n' });
  });

  test.each([
    ['a folder', { 'a.yaml/b': '' }, /a.yaml is a folder/],
    ['a missing file', {}, /a.yaml does not exist/],
    ['a binary file', { 'a.yaml': Buffer.from([0x1f, 0x8b, 8, 0, 0, 0]) }, /binary file/],
    ['Latin-1', { 'a.yaml': Buffer.from(clean, 'latin1') }, /not UTF-8/],
    ['UTF-16 without a mark', { 'a.yaml': Buffer.from(clean, 'utf16le') }, /UTF-16 without a byte order mark/],
    ['a list', { 'a.yaml': '- a' }, /must be a map of keys, but this is a list/],
  ])('%s is named as the cause', async (_, files, message) => {
    expect((await merge(files, '-f', 'a.yaml')).diagnostics).toMatchObject([
      { severity: 'error', message: expect.stringMatching(message) },
    ]);
  });

  test.each([
    ['{"a": "#", "set_sensitive": [', true],
    ['# set_sensitive: []\n', undefined],
  ])('no excerpt is shown of a file that may hold a secret: %j', (text, confidential) => {
    expect(readSource(join(project({ a: text }), 'a')).confidential).toBe(confidential);
  });

  test('a URL is refused', async () => {
    expect((await merge({}, '-f', 'https://example.invalid/a.yaml')).diagnostics).toMatchObject([
      { message: expect.stringContaining('offline') },
    ]);
  });

  test('a file over 32 MB is refused', async () => {
    const folder = project({ 'defaults.yaml': '', 'a.yaml': '' });
    truncateSync(join(folder, 'a.yaml'), 32 * 2 ** 20 + 1);
    expect((await mergeFlags(folder, ['-f', 'a.yaml'], 3)).diagnostics).toMatchObject([{ code: 'limit-exceeded' }]);
  });
});

describe('what Helm drops without a word', () => {
  test("the provider's later documents, under either Helm", async () => {
    const { values, problems } = await layersOf('a.yaml', 'a: 1\n---\n# note\nb: 2\n', { reader: 'provider', helm: 4 });
    expect(values.value).toEqual({ a: 1 });
    expect(problems).toEqual([
      expect.stringMatching(/^values-ignored a.yaml:4:1 Terraform's Helm provider reads only/),
    ]);
  });

  test('keys that are indented less than the first', async () => {
    const { values, problems } = await layersOf('a.yaml', ' a: 1\nb: 2\n');
    expect(values.value).toEqual({ a: 1 });
    expect(problems).toEqual([expect.stringMatching(/^values-ignored a.yaml:2:1 .*same indentation/)]);
  });

  test('Helm 4 drops nothing, and each document keeps its lines', async () => {
    const { values, problems } = await layersOf('a.yaml', 'm: {a: 1}\n---\nm: {b: 2}\n', { helm: 4 });
    expect(problems).toEqual([]);
    expect([placeOf(values, ['m', 'a']), placeOf(values, ['m', 'b'])]).toEqual(['a.yaml:1:8', 'a.yaml:3:8']);
  });
});

describe('*.hbs', () => {
  const vars = { pools: [{ name: 'a' }], team: 'a&b<c>', zones: ['x', 'z'], gpu: false, limits: { cpu: 8 } };
  const render = (...lines: string[]) => layersOf('a.yaml.hbs', lines.join('\n'), { vars });

  test("runs without escaping, and origins are the template's own lines", async () => {
    const { values, problems } = await render(
      '{{! a comment }}',
      'team: {{team}}',
      '{{#if gpu}}',
      'gpu: true',
      '{{else}}',
      'zones:',
      '  {{#each zones}}',
      '  - { name: {{this}}, at: {{@index}}, cpu: {{../limits.cpu}} }',
      '  {{/each}}',
      '{{/if}}',
      'limits: {{json limits}}',
      'text: "\\{{ .Values }}{{#if (lookup this "optional")}}!{{/if}}"',
      'last: 1',
    );
    expect(problems).toEqual([]);
    expect(values.value).toEqual({
      team: 'a&b<c>',
      zones: [
        { name: 'x', at: 0, cpu: 8 },
        { name: 'z', at: 1, cpu: 8 },
      ],
      limits: { cpu: 8 },
      text: '{{ .Values }}',
      last: 1,
    });
    expect(placeOf(values, ['team'])).toBe('a.yaml.hbs:2:7');
    expect(placeOf(values, ['zones', 1, 'at'], 'key')).toBe('a.yaml.hbs:8:23');
    expect(placeOf(values, ['limits', 'cpu'])).toBe('a.yaml.hbs:11:9');
    expect(placeOf(values, ['last'])).toBe('a.yaml.hbs:13:7');
  });

  test('every undefined variable is an error at its line, in a condition too', async () => {
    const { values, problems } = await render(
      'a: {{taem}}',
      '{{#if gpus}}',
      '{{/if}}',
      'b: {{no.such}}{{#nope}}{{/nope}}',
    );
    expect(values).toBeUndefined();
    expect(problems).toEqual([
      expect.stringMatching(/^template-variable a.yaml.hbs:1:6 .*"taem".* Did you mean "team"/),
      expect.stringMatching(/^template-variable a.yaml.hbs:2:7 .*"gpus"/),
      expect.stringMatching(/^template-variable a.yaml.hbs:4:6 .*"no.such"/),
      expect.stringMatching(/^template-variable a.yaml.hbs:4:15 .*"nope"/),
    ]);
  });

  test.each([
    ['b: {{limits}}', /^template-variable a.yaml.hbs:2:6 .*json limits/],
    ['b: {{pools}}', /^template-variable a.yaml.hbs:2:6 .*json pools/],
    ['b: {{constructor}}', /^template-variable a.yaml.hbs:2:6/],
    ['b: {{toString}}', /^template-variable a.yaml.hbs:2:6/],
    ['b: {{upper team}}', /^template-syntax a.yaml.hbs:2:4 There is no helper "upper"/],
    ['b: {{ .Values.x }', /^template-syntax a.yaml.hbs:2:/],
    ['{{#if gpu}}{{/each}}', /^template-syntax a.yaml.hbs:2:/],
    ['{{> other}}', /^template-syntax/],
    ['{{#each zones}}\n{{/each}}\n\tb: 1', /^yaml-syntax a.yaml.hbs:4:1/],
  ])('%j', async (text, expected) => {
    expect((await render('a: 1', text)).problems).toEqual([expect.stringMatching(expected)]);
  });
});
