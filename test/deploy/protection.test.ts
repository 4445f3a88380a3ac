import { describe, expect, it } from 'vitest';
import { ADMISSION_POLICIES, NODE_POOLS } from '../../src/clients/kube/resources.js';
import { deleteProtected } from '../../src/deploy/protection/lift.js';
import {
  describeProtectionSteps,
  hasProtectionWork,
  protectionSteps,
  underProtection,
} from '../../src/deploy/protection/steps.js';
import { objectId } from '../../src/karpenter/types.js';
import { clientOn, refusal } from '../provisioner/support.js';
import { change, claim, live, NODE_CLASS, owned, pool, POOL_CRD, release, target } from './fixtures.js';

const LIFT = 'karpctl/allow-deletion';
const POLICY = {
  apiVersion: ADMISSION_POLICIES.apiVersion,
  kind: ADMISSION_POLICIES.kind,
  metadata: { name: 'karpctl-deletion-protection', labels: { 'karpctl/deletion-protection': 'true' } },
};
const installed = (by?: string) => [{ resource: ADMISSION_POLICIES, object: owned(POLICY, by) }];
const lifted = (object, by: string) => ({ ...object, metadata: { ...object.metadata, annotations: { [LIFT]: by } } });

function steps({
  objects = [pool(), NODE_CLASS],
  removed = [],
  wanted = [POLICY],
  changes = change('resources', 'update'),
  ...more
}) {
  const config = target(wanted);
  const cluster = live(objects, config, { protection: installed(), ...more });
  return protectionSteps(
    { target: config, live: cluster, changes },
    new Map(removed.map((each) => [objectId(each), {}])),
  );
}

/** A cluster of pools, which refuses to delete one that is not lifted. */
function clusterOf(...pools) {
  const stored = new Map(pools.map((each) => [each.metadata.name, structuredClone(each)]));
  const cluster = clientOn(async ({ method, path, body }) => {
    const name = path.split('/').at(-1);
    const object = stored.get(name);
    if (!object) throw refusal(404);
    if (method === 'PATCH') object.metadata.annotations = body.metadata.annotations;
    if (method !== 'DELETE') return object;
    if (!object.metadata.annotations?.[LIFT])
      throw refusal(403, "ValidatingAdmissionPolicy 'karpctl-deletion-protection' denied");
    if (object.metadata.name === 'stuck') throw refusal(500);
    return stored.delete(name);
  });
  const lifts = () =>
    Object.fromEntries([...stored].map(([name, { metadata }]) => [name, metadata.annotations?.[LIFT] ?? null]));
  return { cluster, lifts };
}

describe('the steps of an apply', () => {
  it('lift only what the plan deletes and the policies would keep', () => {
    const counted = { ...pool('counted'), status: { resources: { nodes: '1' } } };
    const removed = [pool(), pool('idle'), counted, NODE_CLASS];
    const claims = [claim('a'), claim('b', 'stays')];
    expect(describeProtectionSteps(steps({ objects: [...removed, pool('stays')], removed, claims }))).toEqual([
      'lift the deletion protection of NodePool/web, NodePool/counted and EC2NodeClass/default',
    ]);
  });

  it('lift the CRDs only where their release is uninstalled', () => {
    const releases = [release('karpenter-crd', [POOL_CRD])];
    expect(steps({ releases, changes: change('crds', 'delete') }).lifts).toMatchObject([
      { name: 'nodepools.karpenter.sh' },
    ]);
    expect(steps({ releases, changes: change('crds', 'update') }).lifts).toEqual([]);
  });

  it('are none for a config that never had the protection', () => {
    expect(describeProtectionSteps(steps({ wanted: [], protection: [], removed: [pool()] }))).toEqual([]);
  });

  it("remove the release's own policies once the config lacks them, even where Terraform has nothing to do", () => {
    const changes = change('resources', 'none');
    expect(hasProtectionWork(steps({ wanted: [], changes }))).toBe(true);
    expect(hasProtectionWork(steps({ changes }))).toBe(false);
    expect(hasProtectionWork(steps({ wanted: [], changes, protection: installed('another') }))).toBe(false);
    expect(hasProtectionWork(steps({ wanted: [], changes: {} }))).toBe(false);
  });

  it("remove the lifts of a killed run, and not a user's", async () => {
    const objects = [lifted(pool(), 'while-karpctl-runs'), lifted(pool('own'), 'true')];
    const { cluster, lifts } = clusterOf(...objects);
    await underProtection(cluster, steps({ objects }), async () => {});
    expect(lifts()).toEqual({ web: null, own: 'true' });
  });

  it('leave no lift behind after a failure', async () => {
    const removed = [pool(), lifted(pool('own'), 'true')];
    const objects = [...removed, pool('stays')];
    const claims = objects.map(({ metadata }) => claim(metadata.name, metadata.name));
    const { cluster, lifts } = clusterOf(...objects);
    const failing = async () => {
      expect(lifts()).toEqual({ web: 'while-karpctl-runs', own: 'true', stays: null });
      throw new Error('Terraform failed');
    };
    await expect(underProtection(cluster, steps({ objects, removed, claims }), failing)).rejects.toThrow(
      'Terraform failed',
    );
    expect(lifts()).toEqual({ web: null, own: 'true', stays: null });
  });

  it('fail where Helm has passed over a refused deletion', async () => {
    const planned = steps({ removed: [pool()], claims: [] });
    await expect(underProtection(clusterOf(pool()).cluster, planned, async () => {})).rejects.toThrow(
      'the cluster kept NodePool/web',
    );
  });
});

it('a destroy lifts the protection for one deletion at a time', async () => {
  const { cluster, lifts } = clusterOf(pool(), pool('stuck'));
  await deleteProtected(cluster, { resource: NODE_POOLS, name: 'web' });
  await expect(deleteProtected(cluster, { resource: NODE_POOLS, name: 'stuck' })).rejects.toThrow('HTTP 500');
  expect(lifts()).toEqual({ stuck: null });
});
