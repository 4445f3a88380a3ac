import { describe, expect, test } from 'vitest';
import { reportTo, type Diagnostic } from '../../../src/base/diagnostics/diagnostic.js';
import { describeOrigin } from '../../../src/base/diagnostics/origin.js';
import { formatPath, type Path } from '../../../src/base/diagnostics/path.js';
import { formatDiagnostics, painter } from '../../../src/base/diagnostics/text.js';
import { flagLayers } from '../../../src/formats/helm-values/flags.js';
import { writeJson } from '../../../src/base/json.js';
import type { Layer } from '../../../src/formats/helm-values/layer.js';
import { mergeValues } from '../../../src/formats/helm-values/merge.js';
import { parsePath } from '../../../src/formats/helm-values/path.js';
import { releaseSetLayers } from '../../../src/formats/helm-values/release.js';
import { maskSensitive, sensitiveLeaves } from '../../../src/formats/helm-values/sensitive.js';
import { readYaml } from '../../../src/formats/helm-values/yaml/read.js';
import { project } from '../../support/cli.js';
import { damaged, plainValues, Random, setFlag } from './generate.js';
import { mergeFlags, NO_DEFAULTS, placeOf, read } from './support.js';

const file = (path: string, text: string): Layer => ({ kind: 'map', name: path, values: readYaml({ path, text })[0] });
const set = (text: string): Layer => ({
  kind: 'set',
  syntax: 'typed',
  text,
  origin: { kind: 'flag', flag: `--set ${text}` },
});

function merge(layers: Layer[], defaults = '') {
  const found: Diagnostic[] = [];
  const base = readYaml({ path: 'defaults', text: defaults })[0] ?? NO_DEFAULTS;
  return { ...mergeValues(layers, base, 3, reportTo(found)), found };
}

function release(text: string) {
  const found: Diagnostic[] = [];
  const merged = merge([file('one', 'list: [a, b]'), ...releaseSetLayers(read(text)[0], reportTo(found))]);
  return { ...merged, found: [...found, ...merged.found] };
}

describe('origins', () => {
  const merged = merge(
    [file('one', 'm: {a: 1, b: 1, l: [x, z]}\ngone: ~'), file('two', 'm: {b: 2}'), set('m.l[1]=w,m.c=+5,new[1].k=v')],
    'm: {a: 0, d: 0}\ngone: 0\nonly: {x: 0}',
  );

  test.each<[Path, string]>([
    [['m', 'a'], 'one:1:8'],
    [['m', 'b'], 'two:1:8'],
    [['m', 'd'], 'defaults:1:14'],
    [['m', 'l', 0], 'one:1:21'],
    [['m', 'l', 1], '--set m.l[1]=w,m.c=+5,new[1].k=v'],
    [['new', 0], '--set m.l[1]=w,m.c=+5,new[1].k=v'],
    [['m'], 'two:1:4'],
    [['m', 'absent'], 'two:1:4'],
    [['only', 'absent'], 'defaults:3:7'],
    [['gone'], 'one:2:7'],
  ])('%j is at %s', (path, place) => expect(placeOf(merged, path)).toBe(place));

  test('a typed word keeps its spelling', () => expect(merged.locate(['m', 'c']).origin.spelling).toBe('+5'));

  test('text from --set-file is found in its file', async () => {
    const folder = project({ 'defaults.yaml': '', 'boot.sh': 'a\nb\n' });
    const { merged } = await mergeFlags(folder, ['--set-file', 'userData=boot.sh'], 3);
    expect(describeOrigin(merged.locate(['userData']).origin.within(2))).toBe('boot.sh:2:1');
  });
});

test('a merge changes no layer, nor a value that an alias shares', () => {
  const layer = file('one', 'a: &a {l: [1]}\nb: *a');
  expect(merge([layer, set('a.l[0]=2'), file('two', 'a: {k: 1}')]).value).toEqual({
    a: { l: [2], k: 1 },
    b: { l: [1] },
  });
  expect(layer.values.value).toEqual({ a: { l: [1] }, b: { l: [1] } });
});

test('every bad argument is reported in one run', () => {
  const { found } = merge([set('a=1'), set('a.b=1'), set('b=x,y'), set('l[0].k=')]);
  expect(found).toMatchObject([
    { code: 'set-conflict', message: 'This treats a as a map, but an earlier layer made it a number.' },
    { code: 'set-syntax', fix: expect.stringContaining('\\,') },
    { code: 'values-ignored', severity: 'warning' },
  ]);
});

test.each([
  ['an index', ['a[65537]=1']],
  ['nested indexes', [`a${'[0]'.repeat(100_000)}=1`]],
  ['nested gaps', [`a${'[65536]'.repeat(150)}=1`]],
  ['many gaps', [Array.from({ length: 1000 }, (_, index) => `a${index}[65536]=1`).join()]],
])('%s past the limit', (_, texts) => {
  expect(merge(texts.map(set)).found).toMatchObject([{ code: 'limit-exceeded' }]);
});

describe("a release's entries", () => {
  test('a bare scalar counts as it was typed', () => {
    const { value } = release(
      'set: [{name: a, value: 0644}, {name: b, value: 1.10}, {name: c, value: no}, {name: d, value: 7}]',
    );
    expect(value).toMatchObject({ a: '0644', b: '1.10', c: 'no', d: 7 });
  });

  test('a key is at the name, and a value at the value', () => {
    const merged = release('set:\n- name: a.b\n  value: x');
    expect([placeOf(merged, ['a', 'b'], 'key'), placeOf(merged, ['a', 'b'])]).toEqual(['a.yaml:2:9', 'a.yaml:3:10']);
  });

  test('only sensitive values are masked, and the list around one stays', () => {
    const merged = release('set_sensitive: [{name: "list[1]", value: hunter2}, {name: pin, value: "{4711,x}"}]');
    expect(maskSensitive(merged)).toEqual({
      list: ['a', '(sensitive value)'],
      pin: ['(sensitive value)', '(sensitive value)'],
    });
    const leaves = [
      { path: ['list', 1], value: 'hunter2' },
      { path: ['pin', 0], value: 4711 },
      { path: ['pin', 1], value: 'x' },
    ];
    expect(sensitiveLeaves(merged)).toEqual(leaves);
    expect(sensitiveLeaves({ value: merged.value, locate: merged.locate })).toEqual(leaves);
    expect(
      writeJson([[], ['list'], ['list', 1], ['pin', 0]].flatMap(merged.trace).map(({ value }) => value)),
    ).not.toMatch(/hunter2|4711/);
  });

  test('what lies around a secret is not sensitive, and its line is still not shown', () => {
    const { locate } = release('set_sensitive: [{name: "m.l[1].k", value: hunter2}]');
    expect(locate(['m', 'l', 1, 'k']).origin.sensitive).toBe(true);
    for (const path of [[], ['absent'], ['m'], ['m', 'absent'], ['m', 'l'], ['m', 'l', 0], ['m', 'l', 1]]) {
      const { origin } = locate(path);
      expect(origin.sensitive).toBeUndefined();
      const shown = formatDiagnostics([{ code: 'x', severity: 'note', message: '', origin }], painter(false));
      expect(shown).not.toContain('hunter2');
    }
  });

  test.each([
    '{name: a, value: "x,hunter2"}',
    '{name: a, value: "x,hunter2=y"}',
    '{name: a, value: "{x}hunter2"}',
    '{name: a, value: "{hunter2"}',
    '{name: a, value: "*hunter2", type: literal}',
    '{name: "a[0", value: "hunter2]hunter2"}',
    '{name: "a\\\\", value: "hunter2"}',
    '{name: "a\\\\", value: "hunter2=x"}',
    '{name: "a[0]x", value: "hunter2"}',
    '{name: a, value: hunter2}, {name: a.b, value: hunter2}',
  ])('no message quotes the secret of %s', (entries) => {
    const merged = release(`set_sensitive: [${entries}]`);
    expect(merged.found).toMatchObject([{ severity: 'error' }]);
    expect(formatDiagnostics(merged.found, painter(false)) + writeJson(maskSensitive(merged))).not.toContain('hunter2');
  });
});

test('random flags give values or diagnostics, and never touch a prototype', async () => {
  const random = new Random(3);
  const prototypes = () => [Object.prototype, Array.prototype, Function.prototype].map((each) => Reflect.ownKeys(each));
  const before = prototypes();
  const noise = [
    ...'.,=[]{}\\"',
    '__proto__.',
    'constructor.prototype.',
    '.length',
    '[1e9]',
    '[99999999999999999999]',
    '\0',
  ];
  let refused = 0;
  for (let index = 0; index < 3000; index++) {
    const found: Diagnostic[] = [];
    const helm = random.pick([3, 4] as const);
    const option = random.pick(['set', 'setString', 'setJson', 'setLiteral']);
    const flags = { [option]: random.some(1, 3, () => damaged(random, setFlag(random)[1], noise)) };
    const layers = await flagLayers(flags, { helm, vars: {} }, reportTo(found));
    const below = file('one', JSON.stringify(plainValues(random)));
    const merged = mergeValues([below, ...layers], NO_DEFAULTS, helm, reportTo(found));
    expect(Object.getPrototypeOf(merged.value)).toBe(Object.prototype);
    expect(found.filter(({ origin }) => origin?.kind !== 'flag')).toEqual([]);
    for (const key of Object.keys(merged.value)) expect(merged.locate([key]).origin).toBeDefined();
    if (found.length > 0) refused++;
  }
  expect(prototypes()).toEqual(before);
  expect(refused).toBeGreaterThan(500);
  expect(refused).toBeLessThan(2900);
});

test('a path is read as it is written', () => {
  const path = ['tags', 'karpenter.sh/a[b]=c,\\', 0, 12, 'key'];
  expect(parsePath(formatPath(path))).toEqual(path);
  expect(['', 'a.', 'a..b', 'a[', 'a[x]', 'a[0]b', '[0]'].map(parsePath)).toEqual(Array(7).fill(undefined));
});
