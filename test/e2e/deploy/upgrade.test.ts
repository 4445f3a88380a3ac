// The release applies a stack, and this checkout takes it over. The scenarios share that stack, and run in order.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { lost, readFacts, writeFacts } from '../../release/facts.js';
import { LIVE_SURFACES } from '../../release/live.js';
import { describeWith, NODE_CLAIMS, NODE_CLASSES, NODE_POOLS, ROOT, type Json } from '../rig/index.js';
import { releaseProgram } from '../rig/release.js';
import { NO_QUEUE, startStack, type Stack } from './stack.js';

const VALUES = {
  nodePools: {
    hpc: {
      nodeClassRef: { group: 'karpenter.k8s.aws', kind: 'EC2NodeClass', name: 'hpc' },
      requirements: [{ key: 'karpenter.k8s.aws/instance-family', operator: 'In', values: ['i4i'] }],
      limits: { cpu: 100 },
    },
  },
  ec2NodeClasses: {
    hpc: {
      amiFamily: 'AL2023',
      amiSelectorTerms: [{ id: 'ami-12c6146b' }],
      placementStrategy: { partition: { count: 3 } },
    },
  },
  instanceTypeSettings: {
    dense: { selectors: [{ key: 'karpenter.k8s.aws/instance-family', values: ['m5'] }], maxPods: 30 },
  },
};

const HOLD_NODES = [NODE_POOLS, NODE_CLASSES, NODE_CLAIMS];
const OTHERS = [
  '/apis/apiextensions.k8s.io/v1/customresourcedefinitions',
  '/api/v1/serviceaccounts',
  // An uninstall removes the records of a Helm release.
  '/api/v1/secrets',
];

/** All that must outlive an upgrade. A replaced thing has a new UID or ID, even under the same name. */
async function inventory({ aws, cluster, root }: Stack) {
  const found: Record<string, object> = {};
  for (const path of [...HOLD_NODES, ...OTHERS]) {
    for (const { metadata, spec } of (await cluster.must('GET', path)).items) {
      const { name, uid, deletionTimestamp = null } = metadata;
      found[`${path.split('/').at(-1)}/${name}`] = {
        uid,
        deletionTimestamp,
        ...(HOLD_NODES.includes(path) && { spec }),
      };
    }
  }
  for (const [name, { id }] of aws.placementGroups) found[`placement-groups/${name}`] = { id };
  const { resources } = JSON.parse(readFileSync(join(root, 'terraform.tfstate'), 'utf8'));
  for (const { type, name, instances } of resources.filter(({ mode }: Json) => mode === 'managed')) {
    for (const { index_key: key = '', attributes } of instances)
      found[`${type}.${name}[${key}]`] = { id: attributes.id };
  }
  return found;
}

describeWith(['terraform', 'cluster', 'crds', 'aws', 'registry'], 'an upgrade from the release', () => {
  let stack: Stack;
  let release: string;
  const runRelease = (...args: string[]) => stack.box.run(process.execPath, [release, ...args]);
  const removals = () =>
    stack.aws.calls.map(({ action }) => action).filter((action) => /^(Delete|Detach|Remove|Terminate)/.test(action));

  beforeAll(async () => {
    release = await releaseProgram();
    stack = await startStack({ terraform: NO_QUEUE, values: VALUES, config: { ignore: ['pool-split'] } });
    await runRelease('apply', '--auto-approve');
    const { items: pools } = await stack.cluster.must('GET', NODE_POOLS);
    for (const { metadata } of pools) await stack.addClaim(`${metadata.name}-node`, metadata.name);
  });

  test('apply takes a plan that the release saved', async () => {
    stack.configure({ values: { nodePools: { hpc: { limits: { cpu: 200 } } } } });
    await runRelease('plan', '--out', 'old.plan');
    const before = await inventory(stack);
    await stack.apply('old.plan');
    expect(lost(before, await inventory(stack))).toEqual(['nodepools/hpc > spec > limits > cpu was 100, and is 200']);
  });

  test('apply needs no guard flag, and replaces and deletes nothing', async () => {
    const before = await inventory(stack);
    expect(Object.keys(before)).toEqual(
      expect.arrayContaining([
        expect.stringMatching(/^nodepools\/default-.+/),
        expect.stringMatching(/^nodeclaims\/default-.+-node/),
        expect.stringMatching(/^placement-groups\/demo-hpc-/),
        'serviceaccounts/karpenter',
        'helm_release.controller[]',
        'aws_iam_role.controller[]',
      ]),
    );
    await stack.apply();
    expect(lost(before, await inventory(stack))).toEqual([]);
    expect(removals()).toEqual([]);
  });

  test.each(Object.entries(LIVE_SURFACES))('nothing of the release is lost or changed in %s', async (name, gather) => {
    const isRecording = Boolean(process.env.KARPCTL_RECORD_RELEASE);
    const facts = await gather(stack, isRecording ? release : join(ROOT, 'bin', 'karpctl.js'));
    if (isRecording) writeFacts(`live/${name}`, facts);
    expect(lost(readFacts(`live/${name}`), facts)).toEqual([]);
  });
});
