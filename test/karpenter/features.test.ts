import { describe, expect, it } from 'vitest';
import { existsIn, FEATURES, has, isNewerThanKnown } from '../../src/karpenter/features.js';
import { karpenterVersion, NEWEST_MINOR } from '../../src/karpenter/version.js';

describe('features', () => {
  it.each([
    ['1.0.14', false],
    ['1.1.1', false],
    ['1.1.2', true],
    ['1.1.2-rc.1', true],
    ['1.1.10', true],
    ['1.2.0', true],
    ['2.0.0', true],
  ])('tells for %s whether it has the feature of the patch release 1.1.2', (release, expected) => {
    expect(has({ release, minor: 1 }, 'logUnsupportedKubernetes')).toBe(expected);
  });

  it('answers for a minor version only where every patch release agrees', () => {
    expect([7, 8, 10].map((minor) => has(minor, 'staticPools'))).toEqual([false, true, true]);
    // @ts-expect-error: 1.1.1 lacks this feature, and 1.1.2 has it.
    has(1, 'logUnsupportedKubernetes');
  });

  it('counts the first version of a lifetime, and not the one that ends it', () => {
    const lifetime = { since: 'capacityReservations', until: 'staticPools' } as const;
    expect([2, 3, 7, 8].map((minor) => existsIn(lifetime, minor))).toEqual([false, true, true, false]);
  });

  it('names no release that is missing from the known ones', () => {
    expect(Object.values(FEATURES).filter(isNewerThanKnown)).toEqual([]);
    expect(isNewerThanKnown(karpenterVersion(NEWEST_MINOR + 1).release)).toBe(true);
  });
});
