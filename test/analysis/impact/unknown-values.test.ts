import { stringify } from 'yaml';
import { expect, test } from 'vitest';
import { compareFleets } from '../../../src/analysis/impact/compare.js';
import type { Path } from '../../../src/base/diagnostics/path.js';
import { withPath, type Value, type ValueMap } from '../../../src/base/tree.js';
import { asWritten, holdsUnknown, unknownValue } from '../../../src/base/unknown.js';
import { shippedCatalog } from '../../../src/catalog/store.js';
import { fleetOf } from '../../../src/compiler/lower/manifests.js';
import { karpctl, project } from '../../support/cli.js';
import { CLASS, hidings, located, POOL, X } from '../../support/unknowns.js';

const OBJECTS = [POOL, CLASS];
const side = (objects: ValueMap[]) => fleetOf(objects.map(located), () => true);
const compare = (was: ValueMap[], is: ValueMap[]) => compareFleets(side(was), side(is), { catalog: shippedCatalog() });

test('an unknown value at any path equals itself, and against a known one is unknown unless no value drifts', () => {
  const faults = [];
  for (const [index, object] of OBJECTS.entries()) {
    for (const { name, path, hidden } of hidings(object)) {
      if (path[0] === 'kind' || path.at(-1) === 'minValues') continue;
      const other = OBJECTS.with(index, hidden);
      if (compare(other, other).changed) faults.push(`${name} differs from itself`);
      const isHarmless =
        /^(the end of )?(apiVersion|metadata\.labels|spec\.(weight|limits|disruption))|^the key (metadata.labels|spec\.(limits|disruption)\.)/.test(
          name,
        );
      // Every type of the pool's families is amd64, so to require that is harmless whatever was required before.
      const isImplied = /requirements\.0(\.key)?$/.test(name);
      for (const { pools, refusals } of [compare(OBJECTS, other), ...(isImplied ? [] : [compare(other, OBJECTS)])]) {
        const impacts = pools.map(({ impact }) => impact).filter((each) => each !== 'created');
        if (impacts.join() !== (isHarmless ? 'none' : 'unknown') || refusals.length > 0)
          faults.push(`${name}: ${impacts.join()} ${refusals.length}`);
      }
    }
  }
  expect(faults).toEqual([]);
});

type Edits = Record<string, Value | undefined>;
const steps = (text: string): Path => text.split('.').map((step) => (/^\d+$/.test(step) ? Number(step) : step));
const edited = (objects: ValueMap[], edits: Edits) =>
  Object.entries(edits).reduce((each, [path, value]) => withPath(each, steps(path), value), objects);
const R = '0.spec.template.spec.requirements';
const large = { key: 'karpenter.k8s.aws/instance-memory', operator: 'Gt', values: ['100000'] };
const byId = { '1.spec.amiSelectorTerms': [{ id: 'ami-0a' }] };

test.each<[string, Edits, Edits, string]>([
  ['a narrowing of unknown families', { [`${R}.1.values`]: X }, { [`${R}.5`]: large }, 'unknown'],
  ['a narrowing beside unknown zones', { [`${R}.3.values`]: X }, { [`${R}.5`]: large }, 'some'],
  ['a narrowing that no family survives', { [`${R}.1.values`]: X }, { [`${R}.0.values`]: ['arm64'] }, 'all'],
  ['a value added beside an unknown one', { [`${R}.3.values.0`]: X }, { [`${R}.3.values.2`]: 'eu-west-1c' }, 'none'],
  ['a value removed beside an unknown one', { [`${R}.3.values.0`]: X }, { [`${R}.3.values`]: [X] }, 'unknown'],
  [
    'a requirement on a label of unknown value',
    { '0.spec.template.metadata.labels.team': X },
    { [`${R}.5`]: { key: 'team', operator: 'In', values: ['river'] } },
    'unknown',
  ],
  [
    'a requirement that an unknown key may meet',
    { [`${R}.0.key`]: X },
    { [`${R}.5`]: { key: 'cpu', operator: 'Exists' } },
    'unknown',
  ],
  ['another unknown value', { '1.spec.role': X }, { '1.spec.role': unknownValue('Y') }, 'unknown'],
  [
    'a family that an unknown alias may imply',
    { '1.spec.amiSelectorTerms.0.alias': X },
    { '1.spec.amiFamily': 'AL2023' },
    'unknown',
  ],
  [
    'another image of an unknown family',
    { ...byId, '1.spec.amiFamily': X },
    { '1.spec.amiSelectorTerms.0.id': 'ami-0b' },
    'unknown',
  ],
  [
    'a group that an unknown one may be',
    { '1.spec.securityGroupSelectorTerms.0.id': X },
    { '1.spec.securityGroupSelectorTerms.1': { id: 'sg-9' } },
    'unknown',
  ],
  [
    'a subnet added beside an unknown one',
    { '1.spec.subnetSelectorTerms.1.id': X },
    { '1.spec.subnetSelectorTerms.2': { id: 'subnet-9' } },
    'none',
  ],
  [
    'a script edited around an unknown value',
    { '1.spec.userData': `a = "${X}"\n` },
    { '1.spec.userData': `a = "${X}"\nb = 1\n` },
    'all',
  ],
  ['a tag edited beside an unknown role', { '1.spec.role': X }, { '1.spec.tags.team': 'sea' }, 'all'],
  [
    'an edit of a class that the pool may name',
    { '0.spec.template.spec.nodeClassRef.name': X },
    { '1.spec.role': 'b' },
    'unknown',
  ],
  [
    'an edit of a class that it cannot name',
    { '0.spec.template.spec.nodeClassRef.name': `elk-${X}` },
    { '1.spec.role': 'b' },
    'none',
  ],
  [
    'a pool of unknown name that is renamed',
    { '0.metadata.name': `elk-${X}` },
    { '0.metadata.name': `fox-${X}` },
    'deleted',
  ],
])('%s', (_, base, edits, impact) => {
  const before = edited(OBJECTS, base);
  expect(compare(before, edited(before, edits)).pools[0]?.impact).toBe(impact);
});

test('diff names the placeholder, and --var fills it', async () => {
  const text = (role: string) =>
    edited(OBJECTS, { '1.spec.role': role })
      .map((each) => asWritten(stringify(each)))
      .join('---\n');
  const folder = project({ 'old.yaml': text('node-pond'), 'new.yaml': text('node-${site}') });
  const run = async (...args: string[]) =>
    JSON.parse((await karpctl(folder, ['diff', 'old.yaml', 'new.yaml', '--format', 'json', ...args])).stdout);
  const report = await run();
  expect(report.pools).toMatchObject([{ impact: 'unknown', causes: [{ new: 'node-${site}' }] }]);
  expect(holdsUnknown(report)).toBe(false);
  expect((await run('--var', 'site=pond')).pools).toMatchObject([{ impact: 'none' }]);
});
