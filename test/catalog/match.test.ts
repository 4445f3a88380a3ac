import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Catalog, countTypes } from '../../src/catalog/catalog.js';
import { allowedZones, matchTypes, unmetMinValues } from '../../src/catalog/match.js';
import { judgeName, newerThanTable } from '../../src/catalog/names.js';
import { describeRemovals, removals, requirementFilters } from '../../src/catalog/removals.js';
import { nodeSettings } from '../../src/catalog/settings.js';
import { shippedCatalog } from '../../src/catalog/store.js';
import { TYPE_LABELS, typeLabels } from '../../src/catalog/type-labels.js';
import { LABEL } from '../../src/karpenter/labels.js';
import { requirementsOf, unmetLabels } from '../../src/karpenter/requirements.js';
import type { EC2NodeClassSpec, Operator, Requirement } from '../../src/karpenter/types.js';
import { IRELAND } from './ireland.js';

const catalog = shippedCatalog();
const regional = new Catalog(IRELAND, { shipped: shippedCatalog() });
const linux = nodeSettings({ amiFamily: 'Custom' });
const need = (key: string, operator: Operator, ...values: string[]): Requirement => ({ key, operator, values });
const names = (list: Requirement[], settings = linux, table = catalog) =>
  table.list(matchTypes(table, requirementsOf(list), settings)).map(({ name }) => name);

describe('matching', () => {
  test('agrees with testing the labels of each type', () => {
    const labels = catalog.types.map((type) => typeLabels(type, linux));
    const requirement = fc.constantFrom(...TYPE_LABELS.keys(), LABEL.os).chain((key) =>
      fc.record({
        key: fc.constant(key),
        operator: fc.constantFrom<Operator>('In', 'NotIn', 'Exists', 'DoesNotExist', 'Gt', 'Lt', 'Gte', 'Lte'),
        values: fc.array(fc.constantFrom(...new Set(labels.map((each) => each[key] ?? 'none'))), { maxLength: 4 }),
      }),
    );
    fc.assert(
      fc.property(fc.array(requirement, { maxLength: 3 }), (list) => {
        const requirements = requirementsOf(list);
        const passing = labels.filter((each) => unmetLabels(requirements, each).length === 0);
        expect(names(list)).toEqual(passing.map((each) => each[LABEL.instanceType]));
      }),
      { seed: 5, numRuns: 150 },
    );
  });

  test('what the table cannot tell removes nothing', () => {
    const list = [need('team', 'In', 'web'), need(LABEL.zone, 'In', 'eu-west-1z'), need(LABEL.region, 'In', 'x')];
    expect(names(list)).toHaveLength(catalog.types.length);
    expect(names([need(LABEL.os, 'In', 'windows')], nodeSettings(undefined))).toHaveLength(catalog.types.length);
    expect(names([need(LABEL.zone, 'In', 'a'), need(LABEL.zone, 'In', 'b')])).toEqual([]);
  });

  test('reserved capacity needs a class that selects reservations', () => {
    const reserved = [need(LABEL.capacityType, 'In', 'reserved'), need(LABEL.reservationId, 'Exists')];
    expect(names(reserved.slice(0, 1))).toEqual([]);
    expect(names(reserved.slice(1))).toEqual([]);
    expect(names(reserved, nodeSettings({ capacityReservationSelectorTerms: [{ id: 'cr-1' }] }))).toContain('m5.large');
  });

  test('a type that has no spot market fails a spot pool', () => {
    const hpc = need(LABEL.family, 'In', 'hpc6a');
    expect(names([hpc, need(LABEL.capacityType, 'In', 'spot')])).toEqual([]);
    expect(names([hpc, need(LABEL.capacityType, 'NotIn', 'spot')])).toEqual(['hpc6a.48xlarge']);
  });

  const efa = [{ networkCardIndex: 1, deviceIndex: 0, interfaceType: 'efa-only' as const }];
  test.each<[string, string, Partial<EC2NodeClassSpec>, object?]>([
    ['m6g.large', 'm5.large', { amiSelectorTerms: [{ alias: 'windows2022@latest' }] }],
    ['a1.large', 'm6g.large', { amiFamily: 'AL2023' }],
    ['g5g.xlarge', 'g5.xlarge', { amiSelectorTerms: [{ alias: 'al2@latest' }] }],
    ['g5g.xlarge', 'a1.large', { amiSelectorTerms: [{ alias: 'al2023@latest' }] }, { minor: 3 }],
    ['inf2.xlarge', 'g5g.xlarge', { amiSelectorTerms: [{ alias: 'bottlerocket@latest' }] }, { minor: 1 }],
    [
      'inf2.xlarge',
      'm5.large',
      { amiSelectorTerms: [{ alias: 'bottlerocket@latest' }] },
      { minor: 2, release: '1.2.1' },
    ],
    ['c5n.18xlarge', 'p4d.24xlarge', { networkInterfaces: efa }],
    ['m5.large', 'm8i.large', { cpuOptions: { nestedVirtualization: 'enabled' } }],
    ['m4.large', 'm5.large', { connectionTracking: { udpTimeout: 30 } }],
    ['t3.large', 'c5.large', {}, { placementStrategy: 'cluster' }],
  ])('a class rules out %s and keeps %s: %j', (refused, kept, spec, others) => {
    expect(names([need(LABEL.instanceType, 'In', refused, kept)], nodeSettings(spec, others))).toEqual([kept]);
  });

  test('a refreshed table knows zones, their ids and the region', () => {
    const inIreland = (...list: Requirement[]) => names(list, linux, regional);
    expect(inIreland(need(LABEL.zone, 'In', 'eu-west-1b'))).toEqual(['m5.large']);
    expect(inIreland(need(LABEL.zoneId, 'NotIn', 'euw1-az2'))).toEqual(['c5.large', 'm5.large']);
    expect(inIreland(need(LABEL.zone, 'In', 'eu-west-1a'), need(LABEL.zoneId, 'In', 'euw1-az2'))).toEqual([]);
    expect(inIreland(need(LABEL.region, 'In', 'us-east-1'))).toEqual([]);
    expect(allowedZones(regional, requirementsOf([need(LABEL.zoneId, 'In', 'euw1-az2')]))).toEqual(['eu-west-1b']);
    expect(allowedZones(catalog, requirementsOf([]))).toBeUndefined();
  });
});

test('minValues counts the values among the matching types', () => {
  const unmet = (...list: Requirement[]) => {
    const requirements = requirementsOf(list);
    return unmetMinValues(catalog, matchTypes(catalog, requirements, linux), requirements, linux);
  };
  const families = { ...need(LABEL.family, 'In', 'm5', 'c5', 'm6g'), minValues: 3 };
  expect(unmet(families, { ...need(LABEL.zone, 'Exists'), minValues: 3 })).toEqual([]);
  expect(unmet(families, need(LABEL.arch, 'In', 'amd64'))).toEqual([{ key: LABEL.family, wanted: 3, found: 2 }]);
  expect(unmet({ ...need('team', 'In', 'a', 'b'), minValues: 2 })).toEqual([{ key: 'team', wanted: 2, found: 0 }]);
});

test('says how many types each requirement removes', () => {
  const list = [
    need(LABEL.family, 'In', 'c5'),
    need('team', 'Exists'),
    need(LABEL.memory, 'Gt', '4096'),
    need(LABEL.memory, 'Lt', '9000'),
  ];
  const found = removals(regional, requirementFilters(regional, list, linux));
  expect(found.map(({ filter, left }) => [filter.index, countTypes(filter.types), left])).toEqual([
    [0, 1, 1],
    [2, 1, 0],
  ]);
  expect(describeRemovals(regional, found)).toEqual([
    'karpenter.k8s.aws/instance-family In [c5] removes 1 of 2 types; 1 type would fit without it',
    'karpenter.k8s.aws/instance-memory Gt 4096 and Lt 9000 removes 1 of 2 types; 1 type would fit without it',
  ]);
});

describe('names that the table lacks', () => {
  test.each([
    ['m5.large', 'known'],
    ['m9g.large', 'unlisted'],
    ['mac2.metal', 'unsupported'],
    ['m10i.large', 'plausible'],
    ['c9i-flex.4xlarge', 'plausible'],
    ['r8gd.96xlarge', 'plausible'],
    ['p7-b400.48xlarge', 'plausible'],
    ['m5.medium', 'misspelt'],
    ['t3.4xlarge', 'misspelt'],
    ['m55.large', 'misspelt'],
    ['m9i.lrage', 'misspelt'],
    ['m5', 'misspelt'],
    ['M5.large', 'misspelt'],
    ['', 'misspelt'],
  ])('the type "%s" is %s', (name, kind) => expect(judgeName(catalog, 'type', name).kind).toBe(kind));

  test.each([
    ['m7i-flex', 'known'],
    ['c9g', 'unlisted'],
    ['r9a', 'plausible'],
    ['trn3', 'plausible'],
    ['t4', 'misspelt'],
    ['m7', 'misspelt'],
    ['m5g', 'misspelt'],
    ['c8ii', 'misspelt'],
    ['q9', 'misspelt'],
    ['m5.large', 'misspelt'],
  ])('the family "%s" is %s', (name, kind) => expect(judgeName(catalog, 'family', name).kind).toBe(kind));

  test('suggests the nearest name', () => {
    expect(judgeName(catalog, 'type', 'm5.xlarg').suggestion).toBe('m5.xlarge');
    expect(judgeName(catalog, 'type', 'c6i,large').suggestion).toBe('c6i.large');
    expect(judgeName(catalog, 'family', 'M6I').suggestion).toBe('m6i');
  });

  test('a region may lack a real type', () => {
    expect(judgeName(regional, 'type', 'r5.large').kind).toBe('not-offered');
  });

  test.each<[string[], ...Requirement[]]>([
    [['m9i.large'], need(LABEL.instanceType, 'In', 'm9i.large', 'm5.lrage', 'm5.large')],
    [[], need(LABEL.instanceType, 'In', 'm9i.large'), need(LABEL.category, 'In', 'c')],
    [['c9g'], need(LABEL.family, 'In', 'c9g'), need(LABEL.size, 'In', 'xlarge')],
    [[], need(LABEL.family, 'In', 'c9g'), need(LABEL.arch, 'In', 'amd64'), need(LABEL.arch, 'In', 'arm64')],
    [['generation 9'], need(LABEL.category, 'In', 'm'), need(LABEL.generation, 'Gt', '8')],
    [[], need(LABEL.category, 'In', 'm'), need(LABEL.generation, 'Gt', '2')],
    [[], need(LABEL.generation, 'Gt', '99')],
    [[], need(LABEL.generation, 'Gt', '8'), need(LABEL.cpu, 'Gt', '100000')],
    [[], need(LABEL.generation, 'Gt', '4'), need(LABEL.hypervisor, 'In', 'xen')],
    [['r100'], need(LABEL.gpuName, 'In', 'r100', 'h100', 'H100')],
  ])('%j may be newer than the table', (newer, ...list) => {
    expect(newerThanTable(catalog, requirementsOf(list), linux)).toEqual(newer);
  });
});
