import { describe, expect, it } from 'vitest';
import type { ReleaseChanges } from '../../src/deploy/plan/releases.js';
import { claimBlocker } from '../../src/deploy/teardown/blockers.js';
import { scopeOf, strandedBy } from '../../src/deploy/teardown/scope.js';
import { objectId, type KubeObject } from '../../src/karpenter/types.js';
import { change, claim, edited, live, NODE_CLASS, owned, pool, release, target } from './fixtures.js';

describe('a destroy', () => {
  const ours = [owned(NODE_CLASS), owned(pool())];
  function scope(objects: KubeObject[], releases: ReleaseChanges) {
    const wanted = target([]);
    const fleet = live(objects, wanted, { claims: [claim('a'), claim('b', 'theirs')] });
    const found = scopeOf(wanted, fleet, [release('karpenter-resources', [NODE_CLASS, pool()])], {
      releases,
      unfinished: [],
    });
    return { going: [...found.pools, ...found.claims].map(objectId), foreign: found.foreign.map(objectId) };
  }

  it("takes only its own pools' nodes where the controller stays, on a second run too", () => {
    const releases = change('resources', 'delete');
    expect(scope([...ours, pool('theirs')], releases)).toEqual({ going: ['NodePool/web', 'NodeClaim/a'], foreign: [] });
    expect(scope([pool('theirs')], releases).going).toEqual(['NodeClaim/a']);
  });

  it("takes every node where the controller goes, and names others' pools", () => {
    const found = scope([...ours, pool('theirs')], {
      ...change('resources', 'delete'),
      ...change('controller', 'delete'),
    });
    expect(found).toMatchObject({ going: { length: 4 }, foreign: ['NodePool/theirs'] });
  });

  it('does not own a release that its state lacks, and takes nothing where no release goes', () => {
    expect(scope(ours, change('crds', 'delete')).foreign).toEqual(['NodePool/web', 'EC2NodeClass/default']);
    expect(scope(ours, {}).going).toEqual([]);
  });

  it("names the nodes that stay, where they would lose the config's class or role", () => {
    const named = (name: string, role: string | undefined) =>
      edited(edited(NODE_CLASS, 'metadata.name', name), 'spec.role', role);
    const using = (name: string, kind = 'EC2NodeClass') => ({
      ...claim(`${kind}-${name}`, 'theirs'),
      spec: { nodeClassRef: { name, kind } },
    });
    const classes = [named('borrowed', 'path/nodes'), named('profile', undefined), named('apart', 'other')];
    const claims = ['default', 'borrowed', 'profile', 'apart'].map((name) => using(name));
    const fleet = live([...ours, ...classes, pool('theirs')], target([]), {
      claims: [claim('ours'), ...claims, using('default', 'NodeClass')],
    });
    const going = scopeOf(target([]), fleet, [], { releases: change('resources', 'delete'), unfinished: [] });
    expect(strandedBy(going, fleet, 'nodes')).toEqual(claims.slice(0, 3));
    expect(strandedBy(going, fleet, undefined)).toEqual(claims.slice(0, 1));
  });
});

describe('what blocks a NodeClaim', () => {
  const object = (name: string, more = {}) => ({
    apiVersion: '',
    kind: '',
    metadata: { name, namespace: 'shop', ...more },
  });
  const pod = object('db', { labels: { app: 'db' } });
  const budget = (values: string[], disruptionsAllowed: number) => ({
    ...object('quorum'),
    spec: { selector: { matchExpressions: [{ key: 'app', operator: 'In', values }] } },
    status: { disruptionsAllowed },
  });
  const held = object('a', { finalizers: ['example.com/hold'] });

  it('is a budget that selects one of its pods and allows nothing, or else its finalizer', () => {
    expect(claimBlocker(held, [pod], [budget(['db'], 0)])).toBe(
      'PodDisruptionBudget quorum allows no eviction of pod shop/db',
    );
    expect(claimBlocker(held, [pod], [budget(['db'], 1), budget(['web'], 0)])).toBe(
      'held by the finalizer example.com/hold',
    );
  });

  it("is the step that Karpenter's conditions name", () => {
    const at = (type: string, status: string) =>
      claimBlocker(claim('a', 'web', { conditions: [{ type, status }] }), [], []);
    expect([at('Drained', 'Unknown'), at('VolumesDetached', 'Unknown'), at('InstanceTerminating', 'True')]).toEqual([
      'draining',
      'waiting for its volumes to detach',
      'its instance is terminating',
    ]);
  });
});
