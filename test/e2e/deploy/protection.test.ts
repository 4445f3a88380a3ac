// One stack with `deletionProtection`, from its first apply to its destroy. Each test starts where the last ended.

import { beforeAll, expect, it } from 'vitest';
import { describeWith, NODE_POOLS, waitFor, type Json } from '../rig/index.js';
import { useWarmProvider } from '../rig/warm-provider.js';
import { NO_QUEUE, startStack, type Stack } from './stack.js';

const POLICIES = 'validatingadmissionpolicies,validatingadmissionpolicybindings';
const CRD = 'nodepools.karpenter.sh';
const POOL = {
  requirements: [{ key: 'kubernetes.io/arch', operator: 'In', values: ['amd64'] }],
  nodeClassRef: { group: 'karpenter.k8s.aws', kind: 'EC2NodeClass', name: 'default' },
};

describeWith(['terraform', 'helm', 'kubectl', 'cluster', 'crds', 'aws'], 'deletionProtection', () => {
  let stack: Stack;
  let uid: string;

  async function run(program: string, args: string[], cwd?: string) {
    const { exitCode, stdout, stderr } = await stack.box.run(program, args, { reject: false, cwd });
    return { ok: exitCode === 0, output: stdout + stderr };
  }
  const kubectl = (line: string) => run('kubectl', line.split(' '));
  const tryDelete = (what: string) => kubectl(`delete ${what} --dry-run=server`);
  const refused = (what: string) => waitFor(`the refusal of ${what}`, async () => !(await tryDelete(what)).ok);
  const policies = async () => JSON.parse((await kubectl(`get ${POLICIES} -o json`)).output).items;

  async function expectIntact() {
    const [pool, nodeClass] = [await stack.pool(), await stack.nodeClass()];
    expect(pool.metadata.uid).toBe(uid);
    for (const { metadata } of [pool, nodeClass]) {
      expect(metadata.deletionTimestamp).toBeUndefined();
      expect(metadata.annotations).not.toHaveProperty('karpctl/allow-deletion');
    }
  }

  beforeAll(async () => {
    stack = await startStack({ terraform: NO_QUEUE, config: { deletionProtection: true } });
    await useWarmProvider(stack.box);
    stack.configure({ values: { nodePools: { web: POOL, idle: POOL } } });
    await stack.apply();
    uid = (await stack.pool()).metadata.uid;
    await stack.addClaim('default-a', 'default');
    await stack.addClaim('web-a', 'web');
    await refused('nodepool web');
  });

  it('refuses kubectl, although no pool counts its nodes yet', async () => {
    for (const what of ['nodepool default', 'ec2nodeclass default', `crd ${CRD}`, 'crd nodeclaims.karpenter.sh']) {
      expect(await kubectl(`delete ${what}`)).toEqual({
        ok: false,
        output: expect.stringContaining('deletionProtection is on'),
      });
    }
    const crds = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
    for (const [path, name] of [
      [NODE_POOLS, 'default'],
      [crds, CRD],
    ]) {
      expect((await stack.cluster.request('DELETE', `${path}?fieldSelector=metadata.name%3D${name}`)).status).toBe(403);
    }
    await expectIntact();
  });

  it('lets a pool without nodes go, and one that is lifted as the refusal says', async () => {
    expect((await tryDelete('nodepool idle')).ok).toBe(true);
    const count = (nodes: string) =>
      stack.cluster.must('PATCH', `${NODE_POOLS}/idle/status`, { status: { resources: { nodes } } });
    await count('2');
    expect((await tryDelete('nodepool idle')).output).toContain('NodePool idle has nodes');
    await count('0');
    expect((await tryDelete('nodepool idle')).ok).toBe(true);

    for (const what of ['nodepool web', 'ec2nodeclass default', `crd ${CRD}`]) {
      const [, lift] = /first run: kubectl (.*)/.exec((await tryDelete(what)).output);
      await kubectl(lift);
      expect((await tryDelete(what)).ok).toBe(true);
      await kubectl(`annotate ${what} karpctl/allow-deletion-`);
    }
  });

  it('is lifted by --allow-pool-deletion for the pool that the plan names', async () => {
    stack.configure();
    const { output } = await stack.apply('--allow-pool-deletion');
    expect(output).toContain('lift the deletion protection of NodePool/web\n');
    expect(output).not.toContain('hand');
    const { items } = await stack.cluster.must('GET', NODE_POOLS);
    expect(items.map(({ metadata }: Json) => metadata.name)).toEqual(['default']);
    await expectIntact();
  });

  it('can be switched off, and comes with the chart alone', async () => {
    stack.configure({ config: { deletionProtection: false } });
    expect((await stack.apply()).output).toContain('remove the deletion protection');
    expect(await policies()).toEqual([]);

    stack.configure();
    await stack.karpctl(['render']);
    await stack.box.run('helm', ['upgrade', 'karpenter-resources', 'karpctl.out/chart', '-n', 'kube-system']);
    await refused('nodepool default');
  });

  it('stops terraform destroy before the controller and the roles, and helm uninstall', async () => {
    const terraform = (...args: string[]) => run('terraform', [...args, '-no-color'], stack.root);
    const before = (await terraform('state', 'list')).output;
    expect(before).toContain('aws_iam_role.node');
    expect((await terraform('destroy', '-auto-approve')).ok).toBe(false);
    const managed = (list: string) => list.split('\n').filter((address) => !address.startsWith('data.'));
    expect(managed((await terraform('state', 'list')).output)).toEqual(managed(before));

    for (const release of ['karpenter-resources', 'karpenter-crd']) {
      expect((await run('helm', ['uninstall', release, '-n', 'kube-system'])).ok).toBe(false);
    }
    await expectIntact();
    expect(await policies()).toHaveLength(4);
  });

  it('lets karpctl destroy finish, and goes last', async () => {
    const { stdout } = await stack.karpctl(['destroy', '--auto-approve']);
    expect(stdout).toContain('Last:\n  - the deletion protection');
    expect(await stack.revisions()).toEqual([]);
    expect(await policies()).toEqual([]);
    expect((await kubectl('get crds -o name')).output).not.toContain('karpenter');
  });
});
