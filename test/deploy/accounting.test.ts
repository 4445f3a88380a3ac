// Every plan here is one that Terraform wrote. plans/cases.ts has the edits that led to them.

import { describe, expect, it } from 'vitest';
import { parseState } from '../../src/clients/terraform/plan-json.js';
import { putsOf, stillNamed } from '../../src/deploy/plan/account/handover.js';
import { checkStateOwner } from '../../src/deploy/plan/account/owner.js';
import { accounted, recorded } from './plans/recorded.js';

const containing = (...parts: string[]) => parts.map((part) => expect.stringContaining(part));

describe('a plan raises no alarm', { timeout: 60_000 }, () => {
  it.each(['first', 'ordinary', 'harmless-overrides', 'moved'] as const)('in the case %s', async (name) => {
    const { doubts, accessLosses, actions } = await accounted(name);
    expect([...doubts, ...accessLosses]).toEqual([]);
    expect(Object.keys(actions)).toEqual(['crds', 'controller', 'resources']);
    expect(Object.values(actions).filter((action) => /delete|replace/.test(action))).toEqual([]);
  });

  it('beside an override that alters nothing, and files that Helm does not read', async () => {
    const files = { 'terraform/override.tf': '', 'chart/README.md': '', 'chart/templates/.DS_Store': '' };
    expect((await accounted('ordinary', { files })).doubts).toEqual([]);
  });
});

describe('a plan is judged by what it holds', { timeout: 60_000 }, () => {
  it('where count or for_each takes a block away', async () => {
    expect(await accounted('count-zero')).toMatchObject({
      actions: { resources: 'delete' },
      accessLosses: containing('aws_eks_access_entry.node', 'node_cni', 'node_registry'),
    });
  });

  it('where the state was renamed or tainted', async () => {
    expect(await accounted('edited-state')).toMatchObject({
      actions: { resources: 'replace', crds: 'replace' },
      accessLosses: ['aws_eks_access_entry.node', 'module.old.aws_iam_role.node'],
      doubts: expect.arrayContaining(containing('aws_sqs_queue.renamed, which is the same resource')),
    });
  });

  it('where overrides alter a release or the node role', async () => {
    const { doubts, accessLosses } = await accounted('overrides');
    expect(doubts).toEqual(
      containing(
        'The policy or the role of aws_iam_role_policy_attachment.node_ssm differs',
        '"values" of helm_release.controller has been overridden, in terraform/override.tf',
        '"set" of helm_release.crds',
        '"set_sensitive" of helm_release.resources',
        '"force_update" of helm_release.resources',
        '"postrender" of helm_release.resources',
      ),
    );
    expect(accessLosses).toEqual(['aws_iam_role.node', 'aws_iam_role_policy_attachment.node_ssm']);
  });

  it("where it has blocks of the user's own", async () => {
    expect((await accounted('own-blocks')).doubts).toEqual(
      containing(
        'aws_iam_policy.discovery has a provisioner',
        'creates aws_iam_role_policy_attachment.deny, which karpctl did not render',
        'creates helm_release.mine',
        'creates terraform_data.script',
      ),
    );
  });

  it.each([
    ['another chart', '"chart":"./../chart"', '"chart":"./../other"', '"chart"'],
    ['the old values', '"reset_values":true', '"reset_values":false', '"reset_values"'],
    ['a write-only value', '"set_wo_revision":{', '"set_wo":{},"set_wo_revision":{', '"set_wo"'],
    ['another secret', '{"value":"a,{b}"}', '{"value":"c"}', 'The variable resources_'],
  ])('where a release gets %s', async (_, old, text, doubt) => {
    const { doubts } = await accounted('harmless-overrides', { edit: (json) => json.replaceAll(old, text) });
    expect(doubts).toContainEqual(expect.stringContaining(doubt));
  });

  it.each(['.helmignore', 'templates/mine.yaml', 'charts/more/Chart.yaml'])(
    'where the chart holds %s',
    async (path) => {
      expect((await accounted('ordinary', { files: { [`chart/${path}`]: '' } })).doubts).toEqual(containing(path));
    },
  );

  it('where a removed block can run a command', async () => {
    const files = { 'terraform/mine.tf': 'removed {\n  from = a.b\n  provisioner "local-exec" {}\n}' };
    expect((await accounted('ordinary', { files })).doubts).toEqual(containing('terraform/mine.tf'));
  });

  it('and is stale where the folder no longer holds the render', async () => {
    const files = { 'chart/values.yaml': 'nodePools: {}\n' };
    await expect(accounted('ordinary', { files })).rejects.toThrow('since this run rendered it: chart/values.yaml');
  });
});

describe('a name in AWS', { timeout: 60_000 }, () => {
  it('must be free where Terraform would not notice that it is taken', async () => {
    const names = ['Health', 'Rebalance', 'Reservation', 'Spot', 'StateChange', ''].map((it) => `Karpenter${it}-demo`);
    expect(putsOf((await accounted('first')).plan.changes).map(({ name }) => name)).toEqual(names);
    expect(putsOf((await accounted('edited-state')).plan.changes)).toEqual([]);
  });

  it("that the config now calls the user's own is found with every part that the plan deletes", async () => {
    const { plan, rendered } = await accounted('own-names');
    const named = stillNamed(plan.changes, rendered.own);
    const deleted = plan.changes.filter(({ action }) => action === 'delete').map(({ address }) => address);
    expect(named.map(({ setting }) => setting)).toEqual(['controllerRole', 'queue']);
    expect(named.flatMap(({ addresses }) => addresses).toSorted()).toEqual(deleted.toSorted());
    expect(stillNamed(plan.changes, { queue: 'another', controllerRole: 'another' })).toEqual([]);
  });
});

describe("a state without outputs is another cluster's", () => {
  const { resources } = parseState(recorded('state'));
  const check = (name: string, address?: string) => () => {
    const arn = `arn:aws:eks:eu-west-1:123456789012:cluster/${name}`;
    const held = new Map([...resources].filter(([each]) => each === (address ?? each)));
    checkStateOwner(
      { resources: held, outputs: {} },
      { name, arn, region: 'eu-west-1', endpoint: '', caData: '', version: '' },
    );
  };

  it.each([
    'aws_iam_role.node',
    'aws_iam_policy.discovery',
    'aws_eks_access_entry.node',
    'aws_eks_pod_identity_association.controller',
    'aws_sqs_queue.interruption',
    'helm_release.controller',
  ])('by %s alone', (address) => {
    expect(check('demo', address)).not.toThrow();
    for (const other of ['dem', 'demo-2']) expect(check(other, address)).toThrow('belongs to the cluster "demo"');
  });
});
