// One cluster that lacks all that Karpenter needs. The scenarios share it, and run in order.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { DeleteTagsCommand } from '@aws-sdk/client-ec2';
import { CreateOpenIDConnectProviderCommand, DeleteRoleCommand, IAMClient } from '@aws-sdk/client-iam';
import { DescribeClusterCommand } from '@aws-sdk/client-eks';
import { CreateKeyCommand, KMSClient } from '@aws-sdk/client-kms';
import { beforeAll, expect, test } from 'vitest';
import { ec2Reply, jsonReply } from '../rig/aws/wire.js';
import { describeWith, type Json } from '../rig/index.js';
import { AGENT, DNS, idleDaemonSet, SYSTEM_NODE } from '../rig/prerequisites.js';
import { useWarmProvider } from '../rig/warm-provider.js';
import { NO_QUEUE, startStack, type Stack } from './stack.js';

const SPOT = { key: 'karpenter.sh/capacity-type', operator: 'In', values: ['spot'] };
const IRSA = { terraform: { identity: 'irsa' } };

describeWith(['terraform', 'cluster', 'crds', 'aws'], 'a cluster that lacks what Karpenter needs', () => {
  let stack: Stack;
  let iam: IAMClient;

  /** Gives the codes of the errors, once it is sure that nothing was changed. */
  async function refusedApply() {
    const start = stack.aws.calls.length;
    const { stderr } = await stack.karpctl(['apply', '--auto-approve'], 1);
    const actions = stack.aws.calls.slice(start).map(({ action }) => action);
    expect(actions.filter((action) => !/^(Get|List|Describe)/.test(action))).toEqual([]);
    expect(await stack.revisions()).toEqual([]);
    expect(existsSync(join(stack.root, 'terraform.tfstate'))).toBe(false);
    return { stderr, errors: [...stderr.matchAll(/^error\[(.+?)\]/gm)].map(([, code]) => code) };
  }

  beforeAll(async () => {
    stack = await startStack({ terraform: NO_QUEUE, values: { nodePools: { default: { requirements: [SPOT] } } } });
    const { aws, cluster, network } = stack;
    await useWarmProvider(stack.box);
    iam = new IAMClient(aws.clientConfig);
    for (const path of [AGENT, DNS, SYSTEM_NODE]) await cluster.must('DELETE', path);
    await idleDaemonSet(cluster, 'aws-node');
    await iam.send(new DeleteRoleCommand({ RoleName: 'AWSServiceRoleForEC2Spot' }));
    const Resources = [...network.subnetIds, network.securityGroupId];
    await aws.ec2.send(new DeleteTagsCommand({ Resources, Tags: [{ Key: 'karpenter.sh/discovery' }] }));
    const { KeyMetadata } = await new KMSClient(aws.clientConfig).send(new CreateKeyCommand());
    aws.use(async (call, next) => {
      if (call.action === 'GetEbsDefaultKmsKeyId') return ec2Reply(call, { kmsKeyId: KeyMetadata!.Arn });
      if (call.action !== 'DescribeCluster') return next();
      const described = JSON.parse((await next()).body);
      described.cluster.accessConfig.authenticationMode = 'CONFIG_MAP';
      described.cluster.kubernetesNetworkConfig.ipFamily = 'ipv6';
      return jsonReply(described);
    });
  });

  test('apply names each thing with its cure, and changes nothing', async () => {
    const { errors, stderr } = await refusedApply();
    expect(errors.sort()).toEqual([
      'access-entries-off',
      'controller-unschedulable',
      'controller-without-dns',
      'default-ebs-key',
      'no-pod-identity-agent',
      'no-spot-role',
      'selector-matches-nothing',
      'selector-matches-nothing',
      'wrong-ip-family',
    ]);
    expect(stderr).toContain('--cluster-name demo --addon-name eks-pod-identity-agent');
    expect(stderr).not.toMatch(/^(warning\[selector|note\[unchecked)/m);
  });

  test('with IRSA it asks for the OIDC provider in place of the agent', async () => {
    stack.configure(IRSA);
    const { errors, stderr } = await refusedApply();
    expect(errors).not.toContain('no-pod-identity-agent');
    expect(stderr).toMatch(/error\[no-oidc-provider\].*\n.*karpctl\.json:\d+.*\n.*"identity": "irsa"/);
  });

  test('what is there passes, and what AWS denies is unchecked', async () => {
    const { cluster } = await stack.aws.eks.send(new DescribeClusterCommand({ name: 'demo' }));
    const provider = { Url: cluster!.identity!.oidc!.issuer, ThumbprintList: ['0'.repeat(40)] };
    await iam.send(new CreateOpenIDConnectProviderCommand(provider));
    const denied = ['GetRole', 'GetKeyPolicy', 'ListFargateProfiles', 'DescribeSubnets', 'DescribeSecurityGroups'];
    for (const action of denied) stack.aws.fail(action, 'AccessDenied', { status: 403, times: Infinity });
    stack.configure({
      terraform: { identity: 'irsa', ipFamily: 'ipv6', accessEntry: false },
      config: { ignore: ['controller-without-dns'] },
    });
    const { diagnostics } = await stack.planJson();
    expect(diagnostics).toContainEqual(expect.objectContaining({ code: 'no-access-entry', severity: 'warning' }));
    expect(diagnostics.filter(({ code }: Json) => code === 'unchecked')).toMatchObject(
      ['iam:GetRole', 'kms:GetKeyPolicy', 'eks:ListFargateProfiles'].map((action) => ({
        severity: 'note',
        message: expect.stringContaining(`AWS denied ${action}`),
      })),
    );
  });
});
