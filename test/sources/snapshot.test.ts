import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { readSnapshot, snapshotText } from '../../src/sources/snapshot.js';
import { nodeClass } from '../controller/suites/objects.js';
import type { Json } from '../e2e/rig/kube-client.js';
import { liveBudget, liveNode, livePod, snapshotOf } from '../support/cluster.js';

const folder = mkdtempSync(join(tmpdir(), 'snapshot-'));
afterAll(() => rmSync(folder, { recursive: true }));

function read(...texts: (string | Buffer)[]) {
  const paths = texts.map((_, index) => join(folder, `${index}.yaml`));
  paths.forEach((path, index) => writeFileSync(path, texts[index]));
  return readSnapshot(paths);
}
const list = (...items: Json[]) => stringify({ apiVersion: 'v1', kind: 'List', items: items.flat() });

describe('plain lists', () => {
  it('joins a NodeClaim with its Node, and takes pods that are alike as one workload', () => {
    const big = livePod('web-3', undefined, { requests: { cpu: '1' } });
    const { state } = read(list(liveNode('a', 'web')), list(livePod('web-1', 'a'), livePod('web-2', 'a'), big));
    expect(state.nodes).toMatchObject([{ name: 'a', pool: 'web', claim: { name: 'claim-a' }, isReady: true }]);
    expect(
      state.pods?.map(({ id, node, workload, isUnschedulable }) => [id, node, workload.replicas, isUnschedulable]),
    ).toEqual([
      ['shop/web-1', 'a', 2, false],
      ['shop/web-2', 'a', 2, false],
      ['shop/web-3', undefined, 1, true],
    ]);
    expect(state.pods?.[0].workload).toMatchObject({ kind: 'Deployment', name: 'web' });
  });

  it('takes a kind that was not given for unknown, and an empty list of that kind for none', () => {
    const nodes = list(liveNode('a', 'web'));
    expect(read(nodes, list()).state).toMatchObject({ budgets: undefined, pods: undefined, volumes: undefined });
    expect(read(nodes).state.unread).toContain('PodDisruptionBudget');
    expect(read(nodes, 'apiVersion: policy/v1\nkind: PodDisruptionBudgetList\nitems: []').state.budgets).toEqual([]);
  });

  it('leaves out finished pods', () => {
    expect(read(list({ ...livePod('job-1', 'a'), status: { phase: 'Succeeded' } })).state.pods).toEqual([]);
  });

  it("gives a claim its volume's zone, and no answer where the volume was not given", () => {
    const claim = (name: string) => ({
      ...{ apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { name, namespace: 'shop' } },
      spec: { volumeName: name },
    });
    const zone = { key: 'topology.kubernetes.io/zone', operator: 'In', values: ['us-east-1b'] };
    const spec = { nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions: [zone] }] } } };
    const volume = { apiVersion: 'v1', kind: 'PersistentVolume', metadata: { name: 'one' }, spec };
    const { volumes } = read(list(liveNode('a', 'web'), claim('one'), claim('two'), volume)).state;
    expect([volumes?.get('shop/one')?.terms, volumes?.get('shop/two')?.terms]).toEqual([[[zone]], undefined]);
  });
});

describe('a snapshot', () => {
  it('holds no secret, environment value or command line, and reads back the same', () => {
    const container = {
      name: 'app',
      image: 'HIDDEN',
      command: ['HIDDEN'],
      args: ['HIDDEN'],
      env: [{ name: 'A', value: 'HIDDEN' }],
    };
    const spec = { containers: [container], initContainers: [container], ephemeralContainers: [container] };
    const metadata = { annotations: { 'kubectl.kubernetes.io/last-applied-configuration': 'HIDDEN' } };
    const { inventory, state } = read(
      list(
        liveNode('a', 'web', metadata),
        livePod('web-1', 'a', { ...spec, metadata, volumes: [{ name: 's', secret: { secretName: 'HIDDEN' } }] }),
        {
          apiVersion: 'apps/v1',
          kind: 'DaemonSet',
          metadata: { name: 'logs', ...metadata },
          spec: { template: { spec } },
        },
        { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'HIDDEN' }, data: { a: 'HIDDEN' } },
        nodeClass('web', { userData: 'HIDDEN', tags: { a: 'HIDDEN' } }),
        liveBudget('web', { minAvailable: 1 }, 0),
      ),
    );
    const text = snapshotText(inventory);
    expect(text).not.toContain('HIDDEN');
    const plain = (value: unknown) => JSON.stringify(value, (key, item) => (key === 'source' ? undefined : item));
    expect(plain(read(text).state)).toBe(plain(state));
  });

  it('reads the same with a byte order mark, CRLF and UTF-16, however large', () => {
    const text = snapshotOf(Array.from({ length: 900 }, (_, index) => livePod(`web-${index}`, 'a')));
    for (const saved of [`\uFEFF${text}\r\n`, Buffer.from(`\uFEFF${text}`, 'utf16le')]) {
      expect(read(saved).state.pods).toHaveLength(900);
    }
  });

  it.each([
    ['', 'There is no Node, NodeClaim, Pod or NodePool in'],
    ['a: [', '0.yaml:1'],
    ['{"snapshot": {"format": 2}}', 'has format 2'],
    ['{"snapshot": {"format": 1, "kinds": []}}', 'lacks its list'],
    [
      list({ apiVersion: 'v1', kind: 'Node', metadata: { name: 'a' }, spec: { taints: 3 } }),
      'spec.taints must be a list',
    ],
    [list(livePod('web-1', 'a', { requests: { cpu: 'much' } })), 'must be a quantity'],
  ])('refuses %j', (text, message) => expect(() => read(text)).toThrow(message));
});
