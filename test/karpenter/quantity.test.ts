import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  compareQuantities,
  formatQuantity,
  milliValue,
  parseQuantity,
  quantityValue,
} from '../../src/karpenter/quantity.js';

const q = (text: string | number) => parseQuantity(text)!;

// test/e2e/quantity.test.ts holds these rules to a real API server.
test.each([
  ['1.5Gi', '1536Mi'],
  ['1024Mi', '1Gi'],
  ['1000Mi', '1000Mi'],
  ['0.5Ki', '512'],
  ['1.1Ki', '1126400m'],
  ['1.5', '1500m'],
  ['1000m', '1'],
  ['1000', '1k'],
  ['1024', '1024'],
  ['0.1m', '100u'],
  ['0.1n', '1n'],
  ['-0.1n', '-1n'],
  ['12e6', '12e6'],
  ['1e4', '10e3'],
  ['1E0', '1'],
  ['5e-1', '500e-3'],
  ['1E', '1E'],
  ['.5', '500m'],
  ['5.', '5'],
  ['0Gi', '0'],
  ['-2048Ki', '-2Mi'],
  ['9Ei', '9223372036854775807'],
])('%s is written as %s', (text, canonical) => {
  expect(formatQuantity(q(text))).toBe(canonical);
});

test.each(['', ' 1', '1 Gi', '1GB', '1gi', '1K', '1ki', 'Gi', '1e', '1e1.5', '1.2.3', '0x10', '10%', '1e99999999'])(
  '"%s" is no quantity',
  (text) => expect(parseQuantity(text)).toBeUndefined(),
);

test('compares across spellings', () => {
  expect(compareQuantities(q('1Gi'), q('1024Mi'))).toBe(0);
  expect(compareQuantities(q('1G'), q('1Gi'))).toBe(-1);
  expect(compareQuantities(q(2), q('1999m'))).toBe(1);
});

test('rounds values up', () => {
  expect([quantityValue(q('1001m')), quantityValue(q('1Ki')), milliValue(q('0.0001')), milliValue(q(1.5))]).toEqual([
    2, 1024, 1, 1500,
  ]);
});

test('writing a quantity loses nothing', () => {
  const texts = fc.stringMatching(/^-?\d{1,6}(\.\d{1,4})?([numkMGT]|[KMGT]i|e-?\d)?$/);
  fc.assert(
    fc.property(texts, (text) => compareQuantities(q(formatQuantity(q(text))), q(text)) === 0),
    { seed: 1, numRuns: 500 },
  );
});
