import { expect, test } from 'vitest';
import { readFirstDocument } from '../../../src/formats/helm-values/yaml/read.js';
import { DIALECT } from './dialect-cases.js';
import { read, thrown } from './support.js';

const first = (text: string) => readFirstDocument(text, { originAt: () => ({ kind: 'flag', flag: '-f' }) }).document;

test.each(DIALECT)('%s', (_, text, result) => {
  if (result === 'error') expect(thrown(() => first(text))).toMatchObject([{ code: 'yaml-syntax' }]);
  else expect(first(text).value).toEqual(result);
});

test('a long map or list keeps all its entries, and their lines', () => {
  const numbers = Array.from({ length: 1000 }, (_, index) => index);
  const lines = (line: (index: number) => string) => numbers.map(line).join('\n');
  const text = `a:\n${lines((n) => `  k${n}: ${n}`)}\nb:\n${lines((n) => `- ${n}`)}\nc: [\n${lines((n) => `${n}, k: ${n},`)}]`;
  const [{ value, locate }] = read(text);
  expect(value).toEqual({
    a: Object.fromEntries(numbers.map((n) => [`k${n}`, n])),
    b: numbers,
    c: numbers.flatMap((n) => [n, { k: n }]),
  });
  expect(locate(['b', 500]).origin).toMatchObject({ line: 1503, column: 3 });
});
