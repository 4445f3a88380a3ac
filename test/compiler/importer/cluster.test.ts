import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { nodeClass, pool } from '../../karpenter/schema/objects.js';
import { karpctl, project } from '../../support/cli.js';

const POOL = pool({ 'T.nodeClassRef.name': 'web' });
const PLURALS: Record<string, string> = {
  ...{ NodePool: 'nodepools', EC2NodeClass: 'ec2nodeclasses' },
  ...{ Provisioner: 'provisioners', Deployment: 'deployments' },
};

/** Imports from a stand-in that serves these objects in their own API version alone, and refuses the `forbidden` plurals. */
async function importFrom(objects: { apiVersion?: unknown; kind?: unknown }[], forbidden: string[]) {
  const server = createServer(({ url = '' }, response) => {
    const path = url.replace(/\?.*/, '');
    const answer = (status: number, body: object) => void response.writeHead(status).end(JSON.stringify(body));
    const kinds = objects.filter(({ apiVersion }) => path === `/apis/${apiVersion}`).map(({ kind }) => `${kind}`);
    const items = objects.filter(({ apiVersion, kind }) => path === `/apis/${apiVersion}/${PLURALS[`${kind}`]}`);
    if (path === '/version') answer(200, { gitVersion: 'v1.29.15-eks-1' });
    else if (forbidden.some((plural) => path.endsWith(`/${plural}`))) answer(403, { message: 'it is forbidden' });
    else if (kinds.length > 0) answer(200, { resources: kinds.map((kind) => ({ kind, name: PLURALS[kind] })) });
    else answer(items.length > 0 ? 200 : 404, { items, metadata: {} });
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  const cluster = {
    server: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    'insecure-skip-tls-verify': true,
  };
  const folder = project({
    kubeconfig: JSON.stringify({
      'current-context': 'a',
      contexts: [{ name: 'a', context: { cluster: 'a', user: 'a' } }],
      clusters: [{ name: 'a', cluster }],
      users: [{ name: 'a', user: { token: 'abc' } }],
    }),
  });
  const args = ['import', '--cluster', '--kubeconfig', join(folder, 'kubeconfig'), '--name', 'demo', '-o', 'out'];
  const { stderr } = await karpctl(folder, args);
  const path = join(folder, 'out', 'karpctl.yaml');
  return {
    stderr,
    problems: [...stderr.matchAll(/^(?:error|warning)\[(.*?)\]/gm)].map(([, code]) => code),
    config: existsSync(path) ? parse(readFileSync(path, 'utf8')) : undefined,
  };
}

it.each(['nodepools', 'ec2nodeclasses'])('writes nothing where it may not list %s', async (plural) => {
  expect(await importFrom([POOL, nodeClass()], [plural])).toEqual({
    stderr: expect.stringContaining(`You may not list ${plural}`),
    problems: ['cluster-forbidden'],
    config: undefined,
  });
});

it("goes without the controller's version where it may not list Deployments", async () => {
  const { stderr, problems, config } = await importFrom([POOL, nodeClass()], ['deployments']);
  expect(stderr).toContain('You may not list Deployments');
  expect([problems, config.kubernetesVersion, config.karpenter.version]).toEqual([[], '1.29', undefined]);
});

it('converts what a cluster serves only as v1beta1, and says that it needs an upgrade', async () => {
  const tuned = pool({ 'T.nodeClassRef': { name: 'web' }, 'T.kubelet': { maxPods: 9 } });
  const stored = nodeClass({ 'spec.amiSelectorTerms': undefined, 'spec.amiFamily': 'AL2', 'spec.metadataOptions': {} });
  const beta = [tuned, stored].map((object) => ({ ...object, apiVersion: `${object.apiVersion}beta1` }));
  const { problems, config } = await importFrom(beta, ['deployments']);
  expect(problems).toEqual(['import-old-karpenter']);
  expect(config.karpenter.version).toMatch(/^1\.0\./);
  expect(config.karpenter.karpenter_resources.values[0].ec2NodeClasses.web.kubelet).toEqual({ maxPods: 9 });
});

it('names the way forward for a cluster of Provisioners', async () => {
  const provisioner = { ...POOL, apiVersion: 'karpenter.sh/v1alpha5', kind: 'Provisioner' };
  expect(await importFrom([provisioner], [])).toMatchObject({ problems: ['alpha-document'], config: undefined });
});
