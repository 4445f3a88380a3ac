import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { manifestObjects, manifestWithout } from '../../src/clients/helm/manifest.js';
import { afterUpgrade, applyMergePatch, createMergePatch } from '../../src/clients/helm/merge-patch.js';
import { releaseImports } from '../../src/deploy/plan/propose.js';
import { Redactor } from '../../src/base/secrets.js';
import { secretsOfReleases } from '../../src/deploy/secrets.js';
import { objectId } from '../../src/karpenter/types.js';
import { equal, type ValueMap } from '../../src/base/tree.js';
import { release, target } from '../deploy/fixtures.js';

describe('merge patches', () => {
  const key = fc.constantFrom('a', 'b', 'c', '__proto__');
  const { map } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 3 }, fc.nat(2), fc.array(fc.nat(2), { maxLength: 2 }), tie('map')),
    map: fc.array(fc.tuple(key, tie('value')), { maxLength: 3 }).map(Object.fromEntries),
  })) as { map: fc.Arbitrary<ValueMap> };

  it('turn any map into any other', () => {
    const property = fc.property(map, map, (from, to) => equal(applyMergePatch(from, createMergePatch(from, to)), to));
    fc.assert(property, { seed: 4, numRuns: 500 });
  });

  it('of an upgrade touch only what the manifests differ in, and a list as a whole', () => {
    const [recorded, wanted] = [
      { a: 1, b: 1, gone: 1, list: [1] },
      { a: 1, b: 2, list: [1, 2] },
    ];
    expect(afterUpgrade({ a: 9, b: 9, gone: 9, list: [9, 9, 9], added: 9 }, recorded, wanted)).toEqual({
      a: 9,
      b: 2,
      list: [1, 2],
      added: 9,
    });
  });
});

describe('a manifest', () => {
  const other =
    '---\n# Source: x/a.yaml\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  text: |\n    ---\n    kind: X\n';
  const manifest = `${other}---\n# empty\n---\nkind: List\nitems:\n- {kind: NodePool, metadata: {name: a}}\n- {kind: NodePool, metadata: {name: b}}\n`;

  it('loses only the objects that are taken out, even from a List', () => {
    const rest = manifestWithout(manifest, 'x', (object) => objectId(object) === 'NodePool/a');
    expect(rest.startsWith(other)).toBe(true);
    expect(manifestObjects(rest, 'x').map(objectId)).toEqual(['ConfigMap/a', 'NodePool/b']);
  });
});

describe('a release of our name', () => {
  it('is imported only where it was deployed, in our namespace, and the state lacks it', () => {
    const state = { resources: new Map([['helm_release.crds', {}]]), outputs: {} };
    const imports = (more: object) =>
      releaseImports(target([]), state, [release('karpenter-crd', []), release('karpenter', [], more)]);
    expect(imports({})).toEqual([{ to: 'helm_release.controller', id: 'kube-system/karpenter' }]);
    for (const more of [{ everDeployed: false }, { status: 'uninstalled' }, { namespace: 'x' }])
      expect(imports(more)).toEqual([]);
  });
});

describe('secrets', () => {
  it('are hidden whole, by line, and as JSON spells them', () => {
    const redactor = new Redactor().add(['first <line>\nsecond "line"', '42']);
    expect(redactor.hide('a second "line" b')).toBe('a (sensitive value) b');
    expect(redactor.hide('"first \\u003cline\\u003e\\nsecond \\"line\\""')).toBe('"(sensitive value)"');
    expect(redactor.hide('a second\n  "line" b')).toBe('a (sensitive value) b');
    expect(redactor.hide('got 42, not 1420 or 1.42')).toBe('got (sensitive value), not 1420 or 1.42');
    expect([redactor.finds({ a: [42] }), redactor.finds({ a: [420] })]).toEqual([true, false]);
  });

  it("are known from a release by its chart's placeholders", () => {
    const values = [{ chart: { a: ['x', '(sensitive value)'], b: 1 }, user: { a: ['x', 'old'], b: 2 } }];
    expect(secretsOfReleases([release('r', [], { values })])).toEqual(['old']);
  });
});
