import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { amiAlias, effectiveAmiFamily } from '../../src/karpenter/ami.js';
import {
  allows,
  constraintOf,
  describeConstraint,
  intersect,
  isEmpty,
  isSubset,
  overlaps,
} from '../../src/karpenter/constraint.js';
import { isWellKnownLabel, LABEL, wellKnownLabels } from '../../src/karpenter/labels.js';
import {
  conflicts,
  incompatibleLabels,
  narrowedLabels,
  requirementsId,
  requirementsOf,
  unmetLabels,
} from '../../src/karpenter/requirements.js';
import type { Operator } from '../../src/karpenter/types.js';

const of = (...list: [string, Operator, ...string[]][]) =>
  requirementsOf(list.map(([key, operator, ...values]) => ({ key, operator, values })));

describe('one label', () => {
  test.each<[Operator, string[], (string | undefined)[]]>([
    ['In', ['4', 'a'], ['4', 'a']],
    ['NotIn', ['4', 'a'], [undefined, '3', '5']],
    ['Exists', [], ['3', '4', '5', 'a']],
    ['DoesNotExist', [], [undefined]],
    ['Gt', ['4'], ['5']],
    ['Gte', ['4'], ['4', '5']],
    ['Lt', ['4'], ['3']],
    ['Lte', ['4'], ['3', '4']],
    ['NotIn', [], ['3', '4', '5', 'a']],
  ])('%s %j', (operator, values, passing) => {
    const constraint = constraintOf(operator, values);
    expect([undefined, '3', '4', '5', 'a'].filter((value) => allows(constraint, value))).toEqual(passing);
  });

  test('a contradiction reads as DoesNotExist, as in Karpenter', () => {
    for (const none of [
      intersect(constraintOf('In', ['a']), constraintOf('In', ['b'])),
      intersect(constraintOf('Gt', ['4']), constraintOf('Lt', ['5'])),
    ]) {
      expect([isEmpty(none), allows(none, undefined), describeConstraint(none)]).toEqual([true, true, 'absent']);
    }
  });

  test('the higher minValues wins', () => {
    expect(intersect(constraintOf('Exists', [], 2), constraintOf('In', ['a'], 5)).minValues).toBe(5);
  });

  const number = fc.integer({ min: 0, max: 5 }).map(String);
  const single = fc
    .oneof(
      fc.tuple(
        fc.constantFrom<Operator>('In', 'NotIn'),
        fc.array(fc.oneof(number, fc.constantFrom('a', 'b')), { maxLength: 6 }),
      ),
      fc.tuple(fc.constantFrom<Operator>('Gt', 'Lt', 'Gte', 'Lte', 'Exists', 'DoesNotExist'), fc.tuple(number)),
    )
    .map(([operator, values]) => constraintOf(operator, values));
  const joined = fc.array(single, { minLength: 1, maxLength: 3 }).map((list) => list.reduce(intersect));
  const VALUES = ['a', 'b', 'other', ...Array.from({ length: 12 }, (_, index) => String(index - 3))];

  test('the set operations agree with trying every value', () => {
    fc.assert(
      fc.property(joined, joined, (a, b) => {
        const both = VALUES.filter((value) => allows(a, value) && allows(b, value));
        expect(VALUES.filter((value) => allows(intersect(a, b), value))).toEqual(both);
        expect(isSubset(a, b)).toBe([undefined, ...VALUES].every((value) => !allows(a, value) || allows(b, value)));
        // Karpenter takes two complements with a common range to overlap, even if they refuse each number in it.
        if (!a.complement || !b.complement || both.length > 0) {
          expect(overlaps(a, b)).toBe(both.length > 0 || (allows(a, undefined) && allows(b, undefined)));
        }
      }),
      { seed: 3, numRuns: 3000 },
    );
  });
});

describe('requirements', () => {
  test('an alias joins its label', () => {
    const requirements = of(['beta.kubernetes.io/arch', 'In', 'amd64', 'arm64'], [LABEL.arch, 'NotIn', 'arm64']);
    expect(requirementsId(requirements)).toBe(requirementsId(of([LABEL.arch, 'In', 'amd64'])));
    expect(unmetLabels(requirements, { 'beta.kubernetes.io/arch': 'amd64' })).toEqual([]);
  });

  test('a node fails by a wrong or a missing label', () => {
    const requirements = of(['a', 'In', '1'], ['b', 'Gt', '1'], ['c', 'NotIn', '1'], ['constructor', 'Exists']);
    expect(unmetLabels(requirements, { a: '2' })).toEqual(['a', 'b', 'constructor']);
  });

  test('only a narrower or a new requirement narrows', () => {
    const before = of(['a', 'In', '2', '3'], ['b', 'Gt', '2'], ['gone', 'Exists']);
    expect(narrowedLabels(before, of(['b', 'Gte', '3'], ['a', 'Lt', '9']))).toEqual([]);
    expect(narrowedLabels(before, of(['a', 'NotIn', '3'], ['b', 'Gt', '3'], ['c', 'Exists']))).toEqual(['a', 'b', 'c']);
  });

  test('a pod may ask for a well-known label that its pool lacks, but not for one of its own', () => {
    const pool = of(['tier', 'In', 'web']);
    const pod = of(
      [LABEL.tenancy, 'In', 'default'],
      ['team', 'In', 'a'],
      ['spare', 'NotIn', 'a'],
      ['tier', 'In', 'db'],
    );
    expect(incompatibleLabels(pool, pod)).toEqual(['team', 'tier']);
    expect(incompatibleLabels(pool, pod, 8)).toEqual([LABEL.tenancy, 'team', 'tier']);
    expect(conflicts(pool, pod)).toEqual(['tier']);
  });
});

test('well-known labels follow the version', () => {
  expect([wellKnownLabels(0).length, wellKnownLabels(14).length]).toEqual([28, 36]);
  expect([6, 7].map((minor) => isWellKnownLabel(LABEL.flex, minor))).toEqual([false, true]);
  expect(isWellKnownLabel('node.kubernetes.io/instance-family')).toBe(false);
});

test('amiFamily beats the alias', () => {
  const amiSelectorTerms = [{ alias: 'bottlerocket@v1.40.0' }];
  expect(amiAlias({ amiSelectorTerms })).toEqual({ family: 'Bottlerocket', version: 'v1.40.0', index: 0 });
  expect(effectiveAmiFamily({ amiSelectorTerms })).toBe('Bottlerocket');
  expect(effectiveAmiFamily({ amiSelectorTerms, amiFamily: 'Custom' })).toBe('Custom');
  expect(effectiveAmiFamily({ amiSelectorTerms: [{ id: 'ami-1' }] })).toBe('Custom');
});
