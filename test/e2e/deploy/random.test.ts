// Random edits of the config, the output folder and the state, each followed by an apply with no guard flag.
// KARPCTL_SEEDS=1-200 runs those seeds in place of the usual few.

import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { describeWith, NODE_CLAIMS, NODE_CLASSES, NODE_POOLS, tempFolder, type Json } from '../rig/index.js';
import { useWarmProvider } from '../rig/warm-provider.js';
import { BASE_VALUES, editConfig, editFolder, editsOf, editState } from './random/edits.js';
import { ALLOW, NO_QUEUE, startStack, type Stack } from './stack.js';

const [FIRST, LAST = FIRST] = (process.env.KARPCTL_SEEDS ?? '7-12').split('-').map(Number);
const NODES = { a: 'default', b: 'batch', c: 'fixed', d: 'fixed' };
const ROLE = 'KarpenterNodeRole-demo';

/** A chart of the CRDs' name whose `templates/` is empty. */
const HOLLOW_CHART = { 'hollow/karpenter-crd/Chart.yaml': 'apiVersion: v2\nname: karpenter-crd\nversion: 1.14.1\n' };

async function askIam({ aws }: Stack, Action: string) {
  const authorization = 'AWS4-HMAC-SHA256 Credential=testing/20260101/us-east-1/iam/aws4_request, Signature=0';
  const body = new URLSearchParams({ Action, RoleName: ROLE, Version: '2010-05-08' });
  return (await fetch(aws.url, { method: 'POST', headers: { authorization }, body })).text();
}

/** All that the running nodes depend on. It must be the same after every apply. */
async function lifeline(stack: Stack) {
  const list = async (path: string): Promise<Json[]> => (await stack.cluster.request('GET', path)).body.items ?? [];
  const identity = ({ metadata }: Json) => [metadata.name, metadata.uid, metadata.deletionTimestamp];
  const pools = (await list(NODE_POOLS)).filter(({ metadata }) => Object.values(NODES).includes(metadata.name));
  const role = await askIam(stack, 'GetRole');
  return {
    claims: (await list(NODE_CLAIMS)).map(identity),
    pools: pools.map((pool) => [
      ...identity(pool),
      pool.spec.template.metadata?.labels,
      pool.spec.template.spec.taints,
      pool.spec.template.spec.nodeClassRef,
      Math.min(pool.spec.replicas ?? 2, 2),
    ]),
    classes: (await list(NODE_CLASSES)).map((each) => [...identity(each), each.spec.role, each.spec.tags]),
    role: [/<RoleId>\w+/.exec(role)?.[0], role.includes('ec2.amazonaws.com')],
    policies: (await askIam(stack, 'ListAttachedRolePolicies')).match(/<PolicyArn>[^<]*(Worker|CNI)[^<]*/g)?.sort(),
    access: [...stack.aws.accessEntries.values()].map(({ principalArn, type }: Json) => [principalArn, type]),
  };
}

async function startWithNodes() {
  const stack = await startStack({ values: BASE_VALUES, terraform: { ...NO_QUEUE, controllerRole: false } });
  await useWarmProvider(stack.box);
  await stack.aws.createCluster('other', { cluster: stack.cluster });
  stack.box.write(HOLLOW_CHART);
  await stack.apply();
  for (const [name, pool] of Object.entries(NODES))
    await stack.addClaim(name, pool, { nodeClass: pool === 'batch' ? pool : 'default' });
  return stack;
}

/** The pools of which `diff` says that no node is replaced, and of which the apply's plan says more. */
async function understated({ box }: Stack, plan: string) {
  const { stdout } = await box.karpctl(['diff', 'before.json', 'karpctl.json', '--format', 'json']);
  const calm = JSON.parse(stdout || '{"pools": []}').pools.filter(({ impact }: Json) => impact === 'none');
  const saysMore = (name: string) => new RegExp(`^${name}: (?!no node replaced)`, 'm').test(plan);
  return calm.map(({ name }: Json) => name).filter(saysMore);
}

describeWith(['terraform', 'cluster', 'aws', 'crds'], 'an apply with no guard flag', () => {
  it(`keeps every node after the random edits of seeds ${FIRST} to ${LAST}`, { timeout: 0 }, async () => {
    const outcomes = { applied: 0, refused: 0 };
    const stack = await startWithNodes();
    const { box } = stack;
    const output = box.path('karpctl.out');
    const state = join(stack.root, 'terraform.tfstate');
    const config = readFileSync(box.path('karpctl.json'), 'utf8');
    const saved = join(tempFolder(), 'output');
    const copy = (from: string, to: string) => {
      rmSync(to, { recursive: true, force: true });
      cpSync(from, to, { recursive: true, verbatimSymlinks: true });
    };
    const writes = async () => [
      await stack.revisions(),
      stack.aws.calls.filter(({ action }) => !/^(Get|List|Describe)/.test(action)).length,
    ];
    box.write({ 'before.json': config });
    const before = await lifeline(stack);
    expect([before.pools.length, before.policies?.length, before.access.length, before.role[1]]).toEqual([
      3,
      2,
      1,
      true,
    ]);

    for (let seed = FIRST; seed <= LAST; seed++) {
      const edits = editsOf(seed);
      const writtenBefore = await writes();
      copy(output, saved);
      box.write({ 'karpctl.json': JSON.stringify(editConfig(JSON.parse(config), edits.config)) });
      for (const edit of edits.folder) editFolder(output, edit);
      for (const edit of edits.state) editState(state, edit);

      const { exitCode, stdout, stderr } = await box.karpctl(['apply', '--auto-approve']);
      const story = `Seed ${seed}: ${JSON.stringify(edits)}`;
      const said = `${story}\n${stdout}${stderr}`;
      console.log(`${story} -> ${exitCode === 0 ? 'applied' : /^.*error.*/m.exec(stderr)?.[0]}`);
      outcomes[exitCode === 0 ? 'applied' : 'refused']++;
      expect(await lifeline(stack), said).toEqual(before);
      expect.soft(stderr, said).not.toContain('failed unexpectedly');
      if (edits.folder.length + edits.state.length === 0)
        expect.soft(await understated(stack, stdout), said).toEqual([]);

      // Each seed starts from the first config. The state as it was names the same resources, so one apply leads back.
      box.write({ 'karpctl.json': config });
      copy(saved, output);
      if (JSON.stringify(await writes()) === JSON.stringify(writtenBefore)) continue;
      await stack.apply(...ALLOW, '--adopt', '--revert-edits');
      expect(await lifeline(stack), `On the way back from ${said}`).toEqual(before);
    }
    console.log(outcomes);
    if (LAST - FIRST >= 5) expect(Math.min(outcomes.applied, outcomes.refused)).toBeGreaterThan(0);
  });
});
