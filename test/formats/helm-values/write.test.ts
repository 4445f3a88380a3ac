import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { inlineJson, writeJson } from '../../../src/base/json.js';
import { writeYaml } from '../../../src/formats/helm-values/yaml/write.js';
import { oddText, Random } from './generate.js';
import { read } from './support.js';

test('YAML is laid out in block style, with quotes only where they are needed', () => {
  const value = {
    role: 'n',
    tags: { 'karpenter.sh/discovery': 'demo', account: '012345678901' },
    sizes: ['100Gi', '2xlarge', '1e3', 4],
    terms: [{ alias: 'al2023@latest', none: {} }, [1, []]],
    userData: '#!/bin/sh\n\necho hi\n',
    unended: 'a\nb',
    crlf: 'a\r\nb\r\n',
    absent: undefined,
  };
  expect(writeYaml(value).split('\n')).toEqual([
    'role: "n"',
    'tags:',
    '  karpenter.sh/discovery: demo',
    '  account: "012345678901"',
    'sizes: [100Gi, 2xlarge, "1e3", 4]',
    'terms:',
    '  - alias: al2023@latest',
    '    none: {}',
    '  - - 1',
    '    - []',
    'userData: |',
    '  #!/bin/sh',
    '',
    '  echo hi',
    'unended: |-',
    '  a',
    '  b',
    'crlf: "a\\r\\nb\\r\\n"',
    '',
  ]);
});

test('keys can be sorted', () => {
  expect(writeYaml({ b: { d: 1, c: 2 }, a: 2n ** 63n - 1n }, { sortKeys: true })).toBe(
    'a: 9223372036854775807\nb:\n  c: 2\n  d: 1\n',
  );
});

test("text that Terraform's file() would normalise is escaped", () => {
  expect(writeYaml({ a: 'e\u0301\n😀\n', b: 'é' })).toBe('a: "e\\u0301\\n\\U0001f600\\n"\nb: "é"\n');
});

function expectReadBack(value: object) {
  const text = writeYaml(value);
  const json = JSON.stringify(value);
  expect(JSON.stringify(read(text)[0].value), text).toBe(json);
  expect(JSON.stringify(parse(text)), text).toBe(json);
  expect(JSON.stringify(parse(text, { version: '1.1' })), text).toBe(json);
}

test('odd text is read back exactly by readers of YAML 1.1 and 1.2', () => {
  const random = new Random(1);
  const text = () => oddText(random);
  for (let index = 0; index < 400; index++)
    expectReadBack({ [`${text()}k`]: text(), list: [text(), text()], deep: [[text()]] });
});

test('any JSON value is read back exactly', () => {
  const property = fc.property(fc.jsonValue({ stringUnit: 'binary' }), (value) => expectReadBack({ value }));
  fc.assert(property, { seed: 1, numRuns: 150 });
});

test('JSON keeps every digit of an int64', () => {
  const value = { a: [9007199254740993n, {}], b: 'x\n, y', c: undefined };
  expect(writeJson(value)).toBe('{\n  "a": [\n    9007199254740993,\n    {}\n  ],\n  "b": "x\\n, y"\n}\n');
  expect(inlineJson(value)).toBe('{"a": [9007199254740993, {}], "b": "x\\n, y"}');
});
