// test/e2e/controller.test.ts runs this in a network namespace that has only loopback.

import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseDocument } from 'yaml';
import { linkProviders } from '../e2e/deploy/stack.js';
import { xmlTexts } from '../e2e/rig/aws/wire.js';
import { NODE_CLAIMS, NODE_CLASSES, NODE_POOLS, REGION, waitFor, type Json } from '../e2e/rig/index.js';
import type { Account } from '../e2e/rig/living/account.js';
import { startLivingCluster } from '../e2e/rig/living/index.js';
import { CONTROLLER_VERSIONS } from '../e2e/rig/living/releases.js';
import { CLUSTER_NAME } from '../e2e/rig/living/world.js';
import { useWarmProvider } from '../e2e/rig/warm-provider.js';
import { accessesOf } from './iam/accesses.js';
import { denied } from './iam/evaluate.js';
import { POOL_LABEL, startTimeline } from './record/timeline.js';
import { deployment, requirement } from './suites/objects.js';

const [VERSION] = CONTROLLER_VERSIONS;
const CATEGORY = 'karpenter.k8s.aws/instance-category';
const POOLS = ['karpenter', 'karpenter_resources', 'values', 0, 'nodePools'];

const until = (what: string, probe: () => unknown) => waitFor(what, probe, 600_000);

/** A pod that gets a node of its own, of this category where its pool has one. */
function preferring(category: string) {
  const workload: Json = deployment(category, 1, {});
  const preference = { matchExpressions: [requirement(CATEGORY, 'In', category)] };
  const others = { matchExpressions: [requirement('app', 'Exists')] };
  workload.spec.template.spec.affinity = {
    nodeAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 1, preference }] },
    podAntiAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: [
        { topologyKey: 'kubernetes.io/hostname', labelSelector: others },
      ],
    },
  };
  return workload;
}

/** The statements that Terraform attached to the controller's role. */
async function attachedStatements({ query }: Account) {
  const RoleName = xmlTexts(await query('iam', 'ListRoles'), 'RoleName').find((name) => name.includes('Controller'))!;
  const statements = [];
  for (const PolicyArn of xmlTexts(await query('iam', 'ListAttachedRolePolicies', { RoleName }), 'PolicyArn')) {
    const [text] = xmlTexts(await query('iam', 'GetPolicyVersion', { PolicyArn, VersionId: 'v1' }), 'Document');
    statements.push(...JSON.parse(decodeURIComponent(text)).Statement);
  }
  return statements;
}

test('init, apply, a launch, a drift, a retirement and destroy', { timeout: 1_200_000 }, async () => {
  const { aws, cluster, view, box, charts } = await startLivingCluster(VERSION, {
    instanceTypes: ['c5.xlarge', 'm5.xlarge'],
  });
  await useWarmProvider(box);
  const timeline = startTimeline(view);
  const claimsOf = (pool: string) => view.claims.list().filter(({ metadata }) => metadata.labels[POOL_LABEL] === pool);
  const podsRunIn = (pool: string) => {
    const nodes = claimsOf(pool).flatMap(({ metadata }) => (metadata.deletionTimestamp ? [] : metadata.name));
    const pods = view.pods
      .list()
      .filter(({ spec, status }) => nodes.includes(spec.nodeName) && status.phase === 'Running');
    return pods.length === 2 && view.claims.list().length === 2;
  };

  async function karpctl(...args: string[]) {
    const { exitCode, stdout, stderr } = await box.karpctl(args);
    expect(exitCode, stdout + stderr).toBe(0);
    return stdout;
  }

  function configure(path: (string | number)[], value: unknown) {
    const config = parseDocument(readFileSync(box.path('karpctl.yaml'), 'utf8'));
    config.setIn(path, config.createNode(value));
    box.write({ 'karpctl.yaml': String(config) });
  }

  await karpctl('init', '--name', CLUSTER_NAME, '--region', REGION);
  configure(['karpenter', 'version'], VERSION);
  configure(['terraform'], { charts: charts() });
  linkProviders(box.path('karpctl.out', 'terraform'));
  await karpctl('apply', '--auto-approve');
  for (const path of [NODE_CLASSES, NODE_POOLS]) {
    const { status } = await cluster.must('GET', `${path}/default`);
    expect(status.conditions).toContainEqual(expect.objectContaining({ type: 'Ready', status: 'True' }));
  }
  const policy = await attachedStatements(aws);

  for (const category of ['c', 'm']) {
    await cluster.must('POST', '/apis/apps/v1/namespaces/default/deployments', preferring(category));
  }
  await until('a node for each pod', () => podsRunIn('default'));
  const [compute] = claimsOf('default').filter(({ metadata }) => metadata.labels[CATEGORY] === 'c');

  await karpctl('snapshot', '-o', 'cluster.json');
  expect(readFileSync(box.path('cluster.json'), 'utf8')).not.toMatch(/"(env|args|command|userData)"/);
  box.write({ 'before.yaml': readFileSync(box.path('karpctl.yaml'), 'utf8') });

  configure([...POOLS, 'default', 'requirements'], [requirement(CATEGORY, 'In', 'm')]);
  configure([...POOLS, 'default', 'disruption'], { budgets: [{ nodes: '100%' }] });
  const { pools } = JSON.parse(await karpctl('plan', '--format', 'json', '--out', 'drift.plan'));
  expect(pools).toMatchObject([{ name: 'default', impact: 'some', nodes: { total: 2, affected: 1, uncertain: 0 } }]);
  const rehearsal = {
    pods: { moved: 1, stranded: [] },
    blockers: [],
    roll: { going: [compute.metadata.name], unknown: [] },
  };
  expect(pools).toMatchObject([rehearsal]);
  const offline = await karpctl(
    'diff',
    'before.yaml',
    'karpctl.yaml',
    '--snapshot',
    'cluster.json',
    '--format',
    'json',
  );
  expect(JSON.parse(offline).pools).toMatchObject([rehearsal]);
  const follow = ['--verbose', '--wait-for-nodes', '--timeout', '10m'];
  await karpctl('apply', 'drift.plan', '--auto-approve', '--allow-node-replacement', ...follow);
  expect((await cluster.request('GET', `${NODE_CLAIMS}/${compute.metadata.name}`)).status).toBe(404);
  await until('the pods to run again', () => podsRunIn('default'));
  const status = JSON.parse(await karpctl('status', '--wait', '--format', 'json'));
  expect(status).toMatchObject({ pendingPods: [], pools: [{ nodes: { total: 2, drifted: 0 }, reasons: [] }] });
  expect(await karpctl('why', `node/${claimsOf('default')[0].metadata.name}`)).toContain('It has not drifted');
  expect([...timeline.driftReasons]).toEqual([[compute.metadata.name, 'RequirementsDrifted']]);

  const nodeClassRef = { group: 'karpenter.k8s.aws', kind: 'EC2NodeClass', name: 'default' };
  configure([...POOLS, 'next'], { nodeClassRef, requirements: [requirement(CATEGORY, 'In', 'c')] });
  configure([...POOLS, 'default', 'retire'], true);
  configure([...POOLS.slice(0, -1), 'ec2NodeClasses', 'lost'], {
    amiFamily: 'AL2023',
    amiSelectorTerms: [{ id: 'ami-0dead' }],
  });
  const failed = await box.karpctl(['apply', '--auto-approve', '--allow-node-replacement']);
  expect(failed.exitCode, failed.stderr).toBe(1);
  expect(failed.stdout).not.toContain('Applied.');
  expect(failed.stderr).toMatch(
    /error\[not-ready\]: The class "lost" .*AMIsReady is False \(AMINotFound\).*\n.*karpctl\.yaml:\d+.*\n.* amiSelectorTerms:/,
  );
  await until('the retired pool to empty', () => podsRunIn('next'));

  const made = ['ec2:CreateFleet', 'ec2:CreateLaunchTemplate', 'iam:CreateInstanceProfile'];
  expect(aws.controllerCalls.map(({ action }) => action)).toEqual(expect.arrayContaining(made));
  // The provider watches a deleted queue for two minutes, unless a second try finds it gone already.
  aws.loseReply('DeleteQueue');
  await karpctl('destroy', '--auto-approve');
  expect(await aws.leftovers()).toEqual({ instances: [], launchTemplates: [], instanceProfiles: [] });
  const crds = await cluster.must('GET', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions');
  expect(crds.items).toEqual([]);
  expect(view.nodes.list().filter(({ metadata }) => metadata.labels[POOL_LABEL])).toEqual([]);
  expect(denied(policy, accessesOf(aws.controllerCalls))).toEqual([]);
});
