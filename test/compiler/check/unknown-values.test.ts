import { parseAllDocuments, stringify } from 'yaml';
import { describe, expect, test } from 'vitest';
import { startsWith, type Path } from '../../../src/base/diagnostics/path.js';
import { getPath, withPath, type Value, type ValueMap } from '../../../src/base/tree.js';
import { asWritten, holdsUnknown } from '../../../src/base/unknown.js';
import { simulate } from '../../../src/analysis/simulate/index.js';
import { analyze, compile } from '../../../src/compiler/compile.js';
import { launchOf } from '../../../src/compiler/lower/launch.js';
import { listPools } from '../../../src/compiler/lower/settings/listing.js';
import { readWorkloads } from '../../../src/karpenter/pods/workload.js';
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

const BETA = `
apiVersion: karpenter.sh/v1beta1
kind: NodePool
metadata: {name: otter}
spec:
  disruption: {consolidationPolicy: WhenEmpty, consolidateAfter: 30s, expireAfter: 100h}
  template:
    spec:
      nodeClassRef: {name: otter}
      kubelet: {maxPods: 8}
      requirements: [{key: kubernetes.io/arch, operator: In, values: [amd64]}]
---
apiVersion: karpenter.k8s.aws/v1beta1
kind: EC2NodeClass
metadata: {name: otter}
spec:
  amiFamily: AL2023
  role: otter-node
  subnetSelectorTerms: [{id: subnet-0123}]
  securityGroupSelectorTerms: [{id: sg-0123}]
`;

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

  test('at any path of v1beta1 objects gives no error', async () => {
    const objects = parseAllDocuments(BETA).map((each) => each.toJS() as ValueMap);
    const errors = async (list: ValueMap[]) => (await findings(list)).filter((each) => each.startsWith('error'));
    expect(await errors(objects)).toEqual([]);
    const noisy = [];
    for (const [index, object] of objects.entries()) {
      for (const { name, hidden } of hidings(object)) {
        const found = await errors(objects.with(index, hidden)).catch((error: Error) => [error.stack]);
        if (found.length > 0) noisy.push(`${name}: ${found.join()}`);
      }
    }
    expect(noisy).toEqual([]);
  });

  test("at any path of the controller's values gives no finding", async () => {
    const settings = {
      clusterName: 'pond',
      interruptionQueue: 'pond',
      reservedENIs: 1,
      featureGates: { nodeRepair: true },
    };
    const values = { replicas: 2, settings, controller: { env: [{ name: 'A', value: 'b' }] } };
    for (const { name, hidden } of hidings(values)) {
      const controller = { values: located(hidden), version: { value: '1.14.1', locate: () => ({}) } };
      const { diagnostics } = await analyze({ found: { documents: OBJECTS.map(located), controller } });
      expect(diagnostics, name).toEqual([]);
    }
  });

  test('at any path leaves the pool its types, and simulate says why a pod finds no node', async () => {
    const faults = [];
    for (const [index, object] of [POOL, CLASS].entries()) {
      for (const { name, hidden } of [...hidings(object)].filter(({ path }) => path[0] !== 'kind')) {
        const lowered = await compile({
          found: { documents: OBJECTS.with(index, hidden).map(located) },
          checks: false,
        });
        const [listing] = listPools(
          lowered.fleet.nodePools.map(({ value }) => value),
          lowered,
        );
        if (!listing?.instances.some(({ type }) => type.name === 'm5.4xlarge')) faults.push(`${name} loses a type`);
        const { workloads } = readWorkloads([located(DEPLOYMENT)], () => {});
        const result = simulate(workloads, [], { ...lowered, launch: launchOf(lowered.fleet, lowered) }, () => {});
        if (result.unschedulable.length > 0 && result.ignored.length === 0)
          faults.push(`${name} strands a pod unexplained`);
        if (holdsUnknown(result)) faults.push(`${name} shows a mark`);
      }
    }
    expect(faults).toEqual([]);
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
