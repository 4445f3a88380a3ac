import { expect, test } from 'vitest';
import { Redactor } from '../../src/base/secrets.js';

test.each([
  ['hunter2', 'xhunter2y', 'x#y'],
  ['prod', 'prod-c5n in a/prod, not production', '#-c5n in a/#, not production'],
  ['1024', '1024 of 10240', '# of 10240'],
  ['abc', 'team=abc:NoSchedule, only abc or --abc.', 'team=#:NoSchedule, only # or --#.'],
  ['abc', 'abcd, x-abc and abc.io', 'abcd, x-abc and abc.io'],
  ['1', 'Karpenter 1.14 got 1.', 'Karpenter 1.14 got #.'],
  ['no', 'It has no pool with spot=no or "no".', 'It has no pool with spot=# or "#".'],
  ['no', 'no', '#'],
])('the secret %s in: %s', (secret, text, shown) => {
  expect(new Redactor().add([secret]).hide(text)).toBe(shown.replaceAll('#', '(sensitive value)'));
});

test('a copied value is hidden only where it is the secret', () => {
  const redactor = new Redactor().add(['large']);
  expect(['large', 'c5.large'].map((value) => redactor.hideWhole(value))).toEqual(['(sensitive value)', 'c5.large']);
});
