// Edited manifests get the same verdict from our schema as from a real kube-apiserver.
// KARPCTL_TEST_MINORS (such as `3,8`), KARPCTL_TEST_SEED and KARPCTL_TEST_TRIES widen the search.

import { beforeAll, expect, test } from 'vitest';
import { readCrd, type Crd } from '../../scripts/karpenter/crds.js';
import { has } from '../../src/karpenter/features.js';
import { checkObject, withDefaults } from '../../src/karpenter/schema/index.js';
import { DEFAULT_VERSION, karpenterVersion, NEWEST_MINOR } from '../../src/karpenter/version.js';
import { equal } from '../../src/base/tree.js';
import { EDGE_CASES } from '../karpenter/schema/edge-cases.js';
import { crdFiles, describeWith, startCluster, waitFor, type Cluster, type Json } from './rig/index.js';
import { manifestGenerator } from './schema/generate.js';

const MINORS = (process.env.KARPCTL_TEST_MINORS ?? `${NEWEST_MINOR},${DEFAULT_VERSION.minor},0`).split(',').map(Number);
const SEED = Number(process.env.KARPCTL_TEST_SEED ?? 1);
const TRIES = Number(process.env.KARPCTL_TEST_TRIES ?? 2000);
const AT_ONCE = 4;
const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';

let cluster: Cluster;

/** Replaces the CRDs instead of updating them, so that no request meets the handler of the earlier version. */
async function switchTo(release: string) {
  await cluster.must('DELETE', CRDS);
  await waitFor('the old CRDs to go', async () => (await cluster.must('GET', CRDS)).items.length === 0);
  await cluster.installCrds(release);
}

async function serverVerdict(manifest: Json, { collection }: Crd) {
  const { namespace } = manifest.metadata ?? {};
  // Only `default` exists, and whether a namespace does is no part of the verdict.
  if (collection.includes('NAMESPACE') && typeof namespace === 'string') manifest.metadata.namespace = 'default';
  const path = `${collection.replace('NAMESPACE', 'default')}?dryRun=All&fieldValidation=Strict`;
  const { status, body } = await cluster.request('POST', path, manifest);
  expect([201, 400, 422], JSON.stringify({ body, manifest })).toContain(status);
  return { accepted: status === 201, body };
}

describeWith(['cluster', 'crds'], 'the verdict on edited manifests', () => {
  beforeAll(async () => void (cluster = await startCluster({ crds: false })));

  test("is the API server's on the unit tests' edge cases", async () => {
    await switchTo(DEFAULT_VERSION.release);
    const verdicts = [];
    for (const [name, , manifest] of EDGE_CASES) {
      const path = await cluster.collectionOf({ ...(manifest as Json), metadata: {} });
      const { status } = await cluster.request('POST', `${path}?dryRun=All&fieldValidation=Strict`, manifest);
      verdicts.push(`${name}: ${status === 201}`);
    }
    expect(verdicts).toEqual(EDGE_CASES.map(([name, accepted]) => `${name}: ${accepted}`));
  });

  test.each(MINORS)(`is the API server's in ${TRIES} tries on 1.%i`, async (minor) => {
    const version = karpenterVersion(minor);
    await switchTo(version.release);
    const newest = (await crdFiles(karpenterVersion().release)).map(readCrd);
    const own = (await crdFiles(version.release)).map(readCrd);
    // Edits follow the newest CRDs as often as the version's own, so that they also try what is too new.
    const main = [...own, ...newest].filter(({ kind }) => kind === 'NodePool' || kind === 'EC2NodeClass');
    const others = minor === NEWEST_MINOR ? newest.filter((crd) => !main.includes(crd)) : [];
    const rota = [...main, ...main, ...main, ...main, ...others];
    const generate = manifestGenerator(SEED * 100 + minor);
    const queue = Array.from({ length: TRIES }, (_, index) => rota[index % rota.length]!).map((crd) => ({
      crd,
      manifest: generate(crd),
    }));

    const disagreements: string[] = [];
    let accepted = 0;
    async function compare({ crd, manifest }: (typeof queue)[number]) {
      const theirs = await serverVerdict(manifest, crd);
      const messages: string[] = [];
      checkObject({ value: manifest, locate: (path) => ({ path }) }, version, (_, { message, path = [] }) => {
        // What lies inside an open `kubelet` is for the controller to refuse. A unit test replays its verdicts.
        const isControllers =
          has(minor, 'openKubelet') && path[0] === 'spec' && path[1] === 'kubelet' && path.length > 2;
        if (!isControllers) messages.push(message);
      });
      const ours = messages.length === 0;
      const sameSpec =
        !ours || !theirs.accepted || equal(withDefaults(manifest, version).spec ?? undefined, theirs.body.spec);
      if (theirs.accepted) accepted++;
      if (ours === theirs.accepted && sameSpec) return;
      const server = theirs.body.message ?? theirs.body.spec;
      disagreements.push(JSON.stringify({ server, messages, manifest }).slice(0, 2000));
    }
    const work = async () => {
      for (let next; (next = queue.pop());) await compare(next);
    };
    await Promise.all(Array.from({ length: AT_ONCE }, work));

    expect(disagreements.slice(0, 10), `${disagreements.length} disagreements`).toEqual([]);
    expect(accepted / TRIES).toBeGreaterThan(0.2);
    expect(accepted / TRIES).toBeLessThan(0.8);
  });
});
