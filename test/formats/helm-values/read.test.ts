import { describe, expect, test } from 'vitest';
import { reportTo, type Diagnostic } from '../../../src/base/diagnostics/diagnostic.js';
import { describeOrigin } from '../../../src/base/diagnostics/origin.js';
import type { Path } from '../../../src/base/diagnostics/path.js';
import { damaged, Random, yamlFile } from './generate.js';
import { placeOf, read, thrown } from './support.js';

const values = (text: string) => read(text).map(({ value }) => value);

function problem(text: string, options?: Parameters<typeof read>[1]) {
  return thrown(() => read(text, options)).map(
    ({ code, origin, message, fix }) => `${code} ${describeOrigin(origin)} ${message} ${fix}`,
  );
}

describe('documents', () => {
  test('empty documents are left out', () => {
    expect(values('---\n# only a comment\n---\na: 1\n...\n---\n- b\n---\n')).toEqual([{ a: 1 }, ['b']]);
    expect(values('')).toEqual([]);
  });

  test("a JSON text has JSON's escapes", () => {
    const text = String.raw`{"a\/b": ["\ud83d\ude00", "\ud83d", "c  \\/\n"]}`;
    expect(values(text)).toEqual([{ 'a/b': ['😀', '\uFFFD', 'c  \\/\n'] }]);
  });

  test('JSON objects may follow one another', () => {
    expect(values('{"a": 1}\n{\n  "b": 2\n}{"c": 3}\n')).toEqual([{ a: 1 }, { b: 2 }, { c: 3 }]);
  });

  test('a %TAG directive declares a handle', () => {
    expect(values('%TAG !k! tag:yaml.org,2002:\n---\na: !k!str 1\nb: on\n')).toEqual([{ a: '1', b: true }]);
  });

  test('an int64 is rounded as in Helm, or kept on request as in kubectl', () => {
    const text = '[9007199254740993, 7, 18446744073709551615]';
    expect(read(text)[0].value).toEqual([2 ** 53, 7, 2 ** 64]);
    expect(read(text, { exactIntegers: true })[0].value).toEqual([9007199254740993n, 7, 2 ** 64]);
  });

  test('no key reaches a prototype', () => {
    const [value] = values(
      '__proto__: {polluted: 1}\nconstructor: {prototype: {polluted: 1}}\n<<: {__proto__: {polluted: 2}}',
    );
    expect(JSON.stringify(value)).toBe('{"__proto__":{"polluted":2},"constructor":{"prototype":{"polluted":1}}}');
    expect(Object.getPrototypeOf(value)).toBe(Object.prototype);
    expect({}).not.toHaveProperty('polluted');
  });
});

describe('origins', () => {
  const [document] = read(
    [
      'base: &base',
      '  mode: 0644',
      'pool:',
      '  <<: *base',
      '  list:',
      '    - {key: "a\\tb", n: 1}',
      '  script: |',
      '    one',
      '',
      '    two',
      '  twice: 1',
      '  twice: 2',
    ].join('\r\n'),
  );

  test.each<[Path, 'key' | undefined, string]>([
    [['pool', 'list', 0, 'key'], undefined, '6:13'],
    [['pool', 'list', 0, 'key'], 'key', '6:8'],
    [['pool', 'list', 0, 'false'], undefined, '6:24'],
    [['pool', 'list'], undefined, '5:3'],
    [['pool', 'mode'], undefined, '2:9'],
    [['pool', 'twice'], undefined, '12:10'],
    [['pool', 'list', 0, 'absent', 'deeper'], undefined, '6:7'],
    [['pool', 'absent'], 'key', '3:1'],
  ])('%j %s is at %s', (path, part, place) => {
    expect(placeOf(document, path, part)).toBe(`a.yaml:${place}`);
  });

  test('a bare scalar keeps its spelling, and nothing else has one', () => {
    expect(document.locate(['pool', 'mode']).origin.spelling).toBe('0644');
    expect(document.locate(['pool', 'mode', 'absent']).origin.spelling).toBeUndefined();
    expect(document.locate(['pool', 'list', 0, 'key']).origin.spelling).toBeUndefined();
  });

  test('a character of a text is found past escapes and indentation', () => {
    const within = (path: Path, offset: number) => describeOrigin(document.locate(path).origin.within(offset));
    expect(within(['pool', 'script'], 'one\n\nt'.length)).toBe('a.yaml:10:6');
    expect(within(['pool', 'list', 0, 'key'], 2)).toBe('a.yaml:6:17');
  });
});

describe('mistakes', () => {
  test.each([
    ['a:\n\tb: 1', /^yaml-syntax a.yaml:2:1 .*tab/],
    ['a: 1\n\tb: 1', /^yaml-syntax a.yaml:2:1 .*tab/],
    ['a: “x: y”', /a.yaml:1:6 .*curly quotes/],
    ['a: 1\nb:\xa02', /a.yaml:2:1 .*no-break space/],
    ['a: 1\nb:2\nc: 3', /a.yaml:2:1 .*space after the colon/],
    ['a: 1\n  b: 2', /a.yaml:2:4 This key continues the value on the line above/],
    ['a:\n    b: {}\n  c: 2', /a.yaml:3:3 The indentation/],
    ['a: "x\nb: 1', /a.yaml:1:4 This quote is never closed/],
    ['a: [x,\n', /a.yaml:1:4 This "\[" is never closed/],
    ['a: {{ name }}', /a.yaml:1:5 .*\.hbs/],
    ['a: *.example.com', /a.yaml:1:4 .*quotes/],
    ['a: "C:\\Users"', /a.yaml:1:7 .*backslash/],
    ['a: \x1b[0m', /a.yaml:1:4 .*U\+001B/],
    ['a: 1\n<<<<<<< HEAD\nb: 1\n', /merge conflict/],
    ['  a: 1\nb: 2', /a.yaml:2:1 This is outside the document/],
    ['a: &a [*a]', /a.yaml:1:8 .*inside the value/],
  ])('%j', (text, expected) => {
    expect(problem(text)).toEqual([expect.stringMatching(expected)]);
  });

  test('each duplicate key is an error on request, but one that overrides a merge key is not', () => {
    expect(problem('a: 1\nb: {c: 1, c: 2}\n"a": 2', { duplicateKeys: 'error' })).toEqual([
      expect.stringMatching(/^duplicate-key a.yaml:2:11 The key "c" .* line 2/),
      expect.stringMatching(/^duplicate-key a.yaml:3:1 The key "a" .* line 1/),
    ]);
    expect(problem('a: &a {x: 1}\nb: {<<: *a, x: 2}', { duplicateKeys: 'error' })).toEqual([]);
  });

  test('duplicate keys and curly quotes are warnings otherwise', () => {
    const found: Diagnostic[] = [];
    expect(read('a: 1\na: “x”', { report: reportTo(found) })[0].value).toEqual({ a: '“x”' });
    expect(found.map(({ severity, code }) => `${severity} ${code}`)).toEqual([
      'warning duplicate-key',
      'warning curly-quotes',
    ]);
  });
});

describe('limits', () => {
  const nested = (depth: number) => '['.repeat(depth) + ']'.repeat(depth);
  const chain = (length: number, link: (alias: string) => string) =>
    Array.from({ length }, (_, index) => `k${index}: &a${index} ${index ? link(`*a${index - 1}`) : 'x'}\n`).join('');

  test('depth 200 is read', () => expect(problem(nested(200))).toEqual([]));

  test.each([
    ['many items', `[${'1,'.repeat(3_000_001)}]`],
    ['flow depth', nested(201)],
    ['block depth', `${'- '.repeat(100_000)}x`],
    ['depth after a directive', `%YAML 1.1\n---\n${nested(100_000)}`],
    ['depth through aliases', `a: &a ${nested(150)}\nb: ${'['.repeat(60)}*a${']'.repeat(60)}`],
    ['aliases of aliases', chain(30, (alias) => `[${Array(9).fill(alias)}]`)],
    ['merge keys of merge keys', chain(60, (alias) => `{<<: [${alias}, ${alias}]}`).replace('&a0 x', '&a0 {x: 1}')],
    ['aliases of a long text', `a: &a ${'x'.repeat(100_000)}\nb: [${Array(400).fill('*a')}]`],
  ])('%s', (_, text) => {
    expect(problem(text)).toEqual([expect.stringMatching(/^limit-exceeded/)]);
  });
});

describe('generated texts', () => {
  function paths(value: unknown, path: Path = []): Path[] {
    if (typeof value !== 'object' || value === null) return [path];
    const steps = Array.isArray(value) ? [...value.keys()] : Object.keys(value);
    return [path, ...steps.flatMap((step) => paths(value[step], [...path, step]))];
  }

  test('have each bare scalar at its origin', () => {
    const random = new Random(7);
    let compared = 0;
    for (let index = 0; index < 400; index++) {
      const text = yamlFile(random, index % 2 === 0);
      if (thrown(() => read(text)).length > 0) continue;
      const lines = text.split('\n');
      for (const { value, locate } of read(text)) {
        const origins = paths(value).flatMap((path) => [locate(path).origin, locate(path, 'key').origin]);
        for (const { line, column, spelling } of origins.filter(({ spelling }) => spelling))
          expect(lines[line - 1].slice(column - 1, column - 1 + spelling.length), text).toBe(spelling);
      }
      compared++;
    }
    expect(compared).toBeGreaterThan(250);
  });

  test('give only diagnostics for damaged text', () => {
    const random = new Random(8);
    const refused = Array.from({ length: 1500 }, () => thrown(() => read(damaged(random, yamlFile(random, true)))));
    expect(refused.filter((diagnostics) => diagnostics.length > 0).length).toBeGreaterThan(300);
    expect(refused.flat().filter(({ origin }) => !(origin.line >= 1 && origin.column >= 1))).toEqual([]);
  });
});
