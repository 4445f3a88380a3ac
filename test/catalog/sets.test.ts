import fc from 'fast-check';
import { expect, it } from 'vitest';
import { countTypes } from '../../src/catalog/catalog.js';
import { allocatable, starvedTypes } from '../../src/catalog/resources.js';
import { nodeSettings } from '../../src/catalog/settings.js';
import { shippedCatalog } from '../../src/catalog/store.js';

const catalog = shippedCatalog();

it('lists and counts any set of types', () => {
  const indexes = fc.uniqueArray(fc.nat(catalog.types.length - 1), { maxLength: 12 });
  fc.assert(
    fc.property(indexes, (chosen) => {
      const set = chosen.reduce((all, index) => all | (1n << BigInt(index)), 0n);
      const types = catalog.types.filter((_, index) => chosen.includes(index));
      expect([catalog.list(set), catalog.first(set), countTypes(set)]).toEqual([types, types[0], types.length]);
    }),
    { seed: 1 },
  );
});

it('finds the starved types that a look at each type finds, whatever it was asked before', () => {
  const specs = fc.record({
    instanceStorePolicy: fc.constantFrom('RAID0' as const, undefined),
    blockDeviceMappings: fc.constantFrom('1Gi', '20Gi', '500Gi').map((volumeSize) => [{ ebs: { volumeSize } }]),
    kubelet: fc.record({
      kubeReserved: fc.record({
        memory: fc.constantFrom('100Mi', '3Gi'),
        'ephemeral-storage': fc.constantFrom('1Gi', '100Gi'),
      }),
    }),
  });
  fc.assert(
    fc.property(specs, (spec) => {
      const settings = nodeSettings(spec);
      const starved = catalog.where((type) => Object.values(allocatable(type, settings)).some((left) => left < 0));
      expect(starvedTypes(catalog, settings)).toBe(starved);
    }),
    { seed: 1, numRuns: 20 },
  );
});
