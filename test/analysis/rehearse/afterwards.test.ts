// `status`, `why`, and the wait for a roll.

import { describe, expect, it, vi } from 'vitest';
import { waitForNodes } from '../../../src/actions/cluster/roll.js';
import { withoutConfig } from '../../../src/actions/cluster/staging.js';
import { readInventory } from '../../../src/deploy/cluster/read.js';
import type { Json } from '../../e2e/rig/kube-client.js';
import { karpctl, project } from '../../support/cli.js';
import { liveBudget, liveNode, livePod, serving, snapshotOf } from '../../support/cluster.js';
import { drifted, fleet, fullNodes, yaml } from './support.js';

vi.mock('node:timers/promises', () => ({ setTimeout: async () => undefined }));

function failedClaim(name: string) {
  const launched = {
    type: 'Launched',
    status: 'Unknown',
    reason: 'VCPULimitExceeded',
    message: 'You have requested more vCPU capacity',
  };
  const metadata = { name, labels: { 'karpenter.sh/nodepool': 'web' } };
  return { apiVersion: 'karpenter.sh/v1', kind: 'NodeClaim', metadata, status: { conditions: [launched] } };
}

function event(involvedObject: Json, reason: string, message: string, component = 'karpenter') {
  const metadata = { name: `${involvedObject.name}.${component}` };
  return { apiVersion: 'v1', kind: 'Event', metadata, involvedObject, reason, message, source: { component } };
}

function ask(cluster: Json[], args: string[], config: Json[] = []) {
  const folder = project({ 'cluster.json': snapshotOf(cluster), 'pools.yaml': yaml(config) });
  return karpctl(folder, [...args, ...(config.length > 0 ? ['pools.yaml'] : []), '--snapshot', 'cluster.json']);
}

describe('status', () => {
  const pod = { kind: 'Pod', namespace: 'shop', name: 'late-1' };
  const cluster = [
    ...fleet(),
    ...fullNodes(2, drifted('SecurityGroupDrift')),
    liveNode('cheap', 'web', { labels: { 'karpenter.sh/capacity-type': 'spot' } }),
    failedClaim('web-x'),
    livePod('late-1'),
    event(pod, 'FailedScheduling', 'did not tolerate a taint'),
    event(pod, 'FailedScheduling', '0/3 nodes are available', 'default-scheduler'),
    event({ kind: 'NodeClaim', name: 'web-y' }, 'InsufficientCapacityError', 'no capacity'),
    event({ kind: 'Node' }, 'DisruptionBlocked', 'The node has no name'),
  ];

  it("gives Karpenter's reasons, the pending pods, the split and the cost", async () => {
    const { pools, pendingPods } = JSON.parse((await ask(cluster, ['status', '--format', 'json'])).stdout);
    expect(pools[0]).toMatchObject({
      capacityTypes: { spot: 1, 'on-demand': 2 },
      monthlyCost: null,
      monthlyCostAtMost: 210.24,
    });
    expect(pools[0].reasons.map(({ reason, nodes }: Json) => [reason, nodes])).toEqual([
      ['SecurityGroupDrift', ['n1', 'n2']],
      ['VCPULimitExceeded', ['web-x']],
      ['InsufficientCapacityError', ['web-y']],
    ]);
    expect(pendingPods).toEqual([{ pod: 'shop/late-1', reason: 'did not tolerate a taint' }]);
    const { stdout } = await ask(cluster, ['status']);
    expect(stdout).toContain('web: 1 node not launched (VCPULimitExceeded): You have requested more vCPU capacity\n');
    expect(stdout).toContain('at most $210.24');
  });

  it('compares a config with what the snapshot keeps', async () => {
    const [nodeClass, pool] = fleet({ weight: 5 });
    const config = [{ ...nodeClass, spec: { ...nodeClass.spec, userData: '#!/bin/sh' } }, pool];
    const { differences } = JSON.parse((await ask(cluster, ['status', '--format', 'json'], config)).stdout);
    expect(differences).toMatchObject([{ object: 'NodePool/web', field: 'spec.weight' }]);
  });

  it('does not wait on a snapshot', async () => {
    expect((await ask(cluster, ['status', '--wait'])).stderr).toContain('nothing to wait for');
  });
});

describe('why', () => {
  const why = async (object: string, cluster: Json[], config?: Json[]) =>
    JSON.parse((await ask(cluster, ['why', object, '--format', 'json'], config)).stdout);
  const lineOf = (text: string, config: Json[]) =>
    yaml(config)
      .split('\n')
      .findIndex((line) => line.includes(text)) + 1;
  const late = livePod('late-1', undefined, { nodeSelector: { 'node.kubernetes.io/instance-type': 'r5.large' } });

  it("points to the config's line of the requirement that refuses a pod", async () => {
    const { findings } = await why('pod/shop/late-1', [...fleet(), late], fleet());
    expect(findings).toMatchObject([{ pool: 'web', file: 'pools.yaml', line: lineOf('instance-type', fleet()) }]);
  });

  it('goes by the live pool, and does not blame a line that is not applied', async () => {
    const { findings } = await why('pod/shop/late-1', [...fleet(), late], fleet({}, ['r5.large']));
    expect(findings).toMatchObject([{ pool: 'web', file: 'cluster.json' }]);
  });

  it("gives EC2's error for a pod that a pool would take", async () => {
    const { summary, findings } = await why('pod/shop/late-1', [...fleet(), livePod('late-1'), failedClaim('web-x')]);
    expect(summary).toContain('The pool "web" can launch a node for it');
    expect(findings[0].reason).toContain('VCPULimitExceeded');
  });

  it('says why a node drifted, and what keeps it', async () => {
    const config = fleet({}, ['c5.large']);
    const nodes = fullNodes(1, { ...drifted('RequirementsDrifted'), spec: { expireAfter: '720h' } });
    const { state, findings } = await why(
      'node/n1',
      [...config, ...nodes, liveBudget('web', { minAvailable: 1 }, 0)],
      config,
    );
    expect(state).toBe('drifted');
    expect(findings).toMatchObject([
      {
        reason: expect.stringContaining('In [c5.large], and the node has m5.large'),
        line: lineOf('instance-type', config),
      },
      { reason: expect.stringContaining('PodDisruptionBudget shop/web allows no eviction') },
      { reason: expect.stringContaining('It expires at 2026-01-31') },
    ]);
  });

  it('says what would keep a node that has not drifted', async () => {
    const kept = fullNodes(1, { annotations: { 'karpenter.sh/do-not-disrupt': 'true' } });
    expect(await why('nodeclaim/claim-n1', [...fleet(), ...kept])).toMatchObject({
      summary: 'It has not drifted.',
      findings: [{ reason: expect.stringContaining('do-not-disrupt') }],
    });
  });

  it.each([
    ['pod/late-1', 'Did you mean "shop/late-1"?'],
    ['node/none', 'The cluster has no node "none".'],
    ['late-1', 'names neither a pod nor a node'],
  ])('refuses %s', async (object, message) => {
    const { stderr, exitCode } = await ask([...fleet(), late], ['why', object]);
    expect([stderr, exitCode]).toEqual([expect.stringContaining(message), 1]);
  });
});

describe('the wait for a roll', () => {
  /** Each look at the cluster finds the next of `states`, and then the last for good. */
  async function follow(states: Json[][], wait: Json = {}) {
    const lines: string[] = [];
    let looks = 0;
    const served = serving(() => states[Math.min(looks, states.length) - 1]);
    const cluster: Json = {
      visit(resource: Json, each: Json) {
        if (resource.kind === 'NodePool') looks++;
        return served.visit(resource, each);
      },
    };
    const options = { progress: (line: string) => lines.push(line), hide: (text: string) => text, ...wait };
    await waitForNodes(cluster, await withoutConfig(undefined), options);
    return lines;
  }
  const old = (amount: number) => [...fleet(), ...fullNodes(amount, drifted('AMIDrift'))];

  it('shows each step once, until no node is drifted', async () => {
    expect(await follow([old(2), old(2), [...old(1), failedClaim('web-x')], old(0)])).toEqual([
      '[....................] web: 0 of 2 nodes gone',
      '[##########..........] web: 1 of 2 nodes gone, 1 starting (VCPULimitExceeded)',
      '[####################] web: 2 of 2 nodes gone',
    ]);
  });

  it('waits for nodes that Karpenter has not marked yet', async () => {
    const hash = (value: string) => ({
      annotations: { 'karpenter.sh/nodepool-hash': value, 'karpenter.sh/nodepool-hash-version': 'v3' },
    });
    const [nodeClass, pool] = fleet();
    const stale = [nodeClass, { ...pool, metadata: { name: 'web', ...hash('2') } }, ...fullNodes(1, hash('1'))];
    await expect(follow([stale], { timeoutMs: 0 })).rejects.toThrow('n1: Karpenter has not acted on it yet.');
    const running = [...fleet(), ...fullNodes(1)];
    await expect(follow([running], { timeoutMs: 0, expected: ['claim-n1'] })).rejects.toThrow(
      '1 node has yet to be removed',
    );
    expect(await follow([running])).toEqual([]);
  });

  it('fails at the time-out with what blocks the roll', async () => {
    const blocked = [...old(2), liveBudget('web', { maxUnavailable: 0 }, 0)];
    await expect(follow([blocked], { timeoutMs: 0 })).rejects.toThrow(
      'n1 and n2: The PodDisruptionBudget shop/web allows no eviction',
    );
    await expect(follow([[...old(1), failedClaim('web-x')]], { timeoutMs: 0 })).rejects.toThrow(
      'does not launch. VCPULimitExceeded',
    );
  });
});

it('leaves a kind that may not be listed unread', async () => {
  const inventory = await readInventory(serving(fullNodes(1), ['PodDisruptionBudget']));
  expect([inventory.of('PodDisruptionBudget'), inventory.of('DaemonSet')]).toEqual([undefined, []]);
});
