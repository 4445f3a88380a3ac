import { stringify } from 'yaml';
import { describe, expect, test } from 'vitest';
import { startsWith, type Path } from '../../../src/base/diagnostics/path.js';
import { getPath, withPath, type Value, type ValueMap } from '../../../src/base/tree.js';
import { asWritten, holdsUnknown } from '../../../src/base/unknown.js';
import { analyze } from '../../../src/compiler/compile.js';
import { karpctl, project } from '../../support/cli.js';
import { CLASS, DEPLOYMENT, hidings, located, POOL, X } from '../../support/unknowns.js';

const OBJECTS = [POOL, CLASS, DEPLOYMENT];

async function findings(objects: ValueMap[]) {
  const { diagnostics } = await analyze({ found: { documents: objects.map(located) } });
  expect(holdsUnknown(diagnostics)).toBe(false);
  return diagnostics.map(({ severity, code, path }) => `${severity} ${code} ${path?.join('.')}`);
}

const steps = (text: string): Path => text.split('.').map((step) => (/^\d+$/.test(step) ? Number(step) : step));
const REQUIREMENTS = 'spec.template.spec.requirements';

/** An object's place in `OBJECTS`, the mistake, its code, and the parts of the objects that the finding depends on. */
const MISTAKES: [number, string, Value, string, string[]][] = [
  [0, 'spec.weight', 0, 'invalid-value', []],
  [0, 'spec.disruption.policy', 'x', 'unknown-field', []],
  [0, 'spec.template.spec.taints.0.effect', 'Never', 'invalid-value', []],
  [0, `${REQUIREMENTS}.2.values.0`, 'many', 'invalid-value', [`${REQUIREMENTS}.2`]],
  [
    0,
    `${REQUIREMENTS}.1.values.3`,
    'm6ii',
    'unknown-instance-type',
    [`${REQUIREMENTS}.1.key`, `${REQUIREMENTS}.1.operator`],
  ],
  [0, `${REQUIREMENTS}.0.values.0`, 'arm64', 'no-instance-types', [`${REQUIREMENTS}.0`, `${REQUIREMENTS}.1`]],
  [
    0,
    `${REQUIREMENTS}.3.values.1`,
    'euw1-az1',
    'unknown-zone',
    [`${REQUIREMENTS}.3.key`, `${REQUIREMENTS}.3.operator`],
  ],
  [0, 'spec.disruption.budgets.1.schedule', '0 9 * * sat-sun', 'invalid-schedule', []],
  [0, 'spec.disruption.budgets.0.reasons', ['Empty'], 'budget-gap', ['spec.disruption', 'spec.replicas']],
  [0, 'spec.limits.cores', 100, 'misspelt-limit', []],
  [0, 'spec.template.spec.nodeClassRef.name', 'beaver', 'missing-node-class', ['metadata.name']],
  [1, 'spec.instanceProfile', 'own', 'conflicting-fields', ['spec.role']],
  [
    1,
    'spec.kubelet.imageGCLowThresholdPercent',
    90,
    'conflicting-fields',
    ['spec.kubelet.imageGCHighThresholdPercent'],
  ],
  [1, 'spec.subnetSelectorTerms.0.id', 'subnet-0456', 'mixed-selector-term', ['spec.subnetSelectorTerms.0']],
  [1, 'spec.userData', '#!/bin/bash\necho up\n', 'user-data-format', ['spec.amiSelectorTerms']],
  [
    1,
    'spec.kubelet.maxPods',
    700,
    'max-pods-exceeds-addresses',
    [
      'spec.template',
      'metadata.name',
      'spec.amiSelectorTerms',
      'spec.metadataOptions',
      'spec.kubelet',
      'spec.networkInterfaces',
    ],
  ],
];

describe('an unknown value', () => {
  test('at any path of valid objects gives no finding', async () => {
    expect(await findings(OBJECTS)).toEqual([]);
    const noisy = [];
    for (const [index, object] of OBJECTS.entries()) {
      for (const { name, hidden } of hidings(object)) {
        const found = await findings(OBJECTS.with(index, hidden));
        if (found.length > 0) noisy.push(`${name}: ${found.join()}`);
      }
    }
    expect(noisy).toEqual([]);
  });

  test.each(MISTAKES)(
    'adds no finding to a wrong %i.%s, and hides only what depends on it',
    async (at, path, value, code, others) => {
      const wrong = OBJECTS.with(at, withPath(OBJECTS[at] ?? {}, steps(path), value));
      const before = await findings(wrong);
      const finding = before.find((each) => each.includes(` ${code} `));
      expect(finding).toBeDefined();
      const needed = [path, 'kind', ...others].map(steps);
      let seed = path.length;
      const isChosen = () => (seed = (seed * 48_271) % 2_147_483_647) % 5 === 0;
      const codeOf = (each: string) => each.split(' ')[1];
      // Where a pool may have a type after all, its known families are still excluded.
      const allowed = [...before.map(codeOf), code === 'no-instance-types' && 'excluded-instance-type'];
      const faults = [];
      for (const index of [0, 1]) {
        for (const { name, path: place, hidden } of [...hidings(wrong[index] ?? {})].filter(isChosen)) {
          const after = await findings(wrong.with(index, hidden));
          // An unknown key may be any field that its map lacks.
          const scope = name.startsWith('the key') ? place.slice(0, -1) : place;
          const depends = needed.some((each) => startsWith(each, scope) || startsWith(scope, each));
          if (!depends && !after.some((each) => each.includes(` ${code} `))) faults.push(`${name} hides it`);
          faults.push(...after.filter((each) => !allowed.includes(codeOf(each))).map((each) => `${name}: ${each}`));
        }
      }
      expect(faults).toEqual([]);
    },
  );

  test('in several places at once gives no finding', async () => {
    let seed = 7;
    const pick = <T>(list: T[]) => list[(seed = (seed * 48_271) % 2_147_483_647) % list.length] as T;
    const hide = (object: ValueMap) => pick([...hidings(object)]).hidden;
    for (let run = 0; run < 40; run++) {
      const objects = OBJECTS.map((object) => hide(hide(hide(object))));
      expect(await findings(objects), asWritten(stringify(objects))).toEqual([]);
    }
  });

  test('in user data hides only its own line', async () => {
    const text = `[settings.kubernetes]\nregistry-qps = ${X}\ncluster-domain = "${X}"\nshutdown-grace = "1m"\n`;
    const nodeClass = withPath(
      withPath(CLASS, ['spec', 'userData'], text),
      steps('spec.amiSelectorTerms.0.alias'),
      `bottlerocket@${X}`,
    );
    const { diagnostics } = await analyze({ found: { documents: [POOL, nodeClass].map(located) } });
    expect(diagnostics.map(({ message }) => message)).toEqual([expect.stringContaining('shutdown-grace')]);
  });
});

describe('a placeholder', () => {
  const files = (...objects: ValueMap[]) => ({
    'all.yaml': objects.map((each) => asWritten(stringify(each))).join('---\n'),
  });
  const withAlias = files(POOL, withPath(CLASS, steps('spec.amiSelectorTerms.0.alias'), X));

  test('is no wrong value, and --var fills it', async () => {
    const folder = project(withAlias);
    expect((await karpctl(folder, ['validate', 'all.yaml', '--strict'])).exitCode).toBe(0);
    const filled = await karpctl(folder, ['validate', 'all.yaml', '--var', 'X=banana']);
    expect(filled.stdout).toContain('"banana" does not have the form');
  });

  test('is named by instances and simulate', async () => {
    const pool = withPath(withPath(POOL, steps(`${REQUIREMENTS}.1.values`), X), steps('metadata.name'), `otter-${X}`);
    const folder = project({ ...files(pool, CLASS), 'web.yaml': stringify(DEPLOYMENT) });
    const field = '${X} in spec.template.spec.requirements[1].values';
    const listed = await karpctl(folder, ['instances', 'all.yaml', '--format', 'json']);
    expect(listed.stderr).toContain(field);
    expect(getPath(JSON.parse(listed.stdout), ['instances', 0, 'pool'])).toBe('otter-${X}');
    const simulated = await karpctl(folder, ['simulate', 'web.yaml', '--config', 'all.yaml', '--format', 'json']);
    expect(simulated.exitCode).toBe(0);
    expect(simulated.stderr).toContain(field);
    expect(holdsUnknown([listed, simulated])).toBe(false);
  });

  test('must be filled for render', async () => {
    const folder = project({ ...withAlias, 'karpctl.yaml': 'name: pond\nresources: [all.yaml]\n' });
    const { exitCode, stderr } = await karpctl(folder, ['render']);
    expect(exitCode).toBe(1);
    expect(stderr).toContain('A config needs the real value');
  });
});
