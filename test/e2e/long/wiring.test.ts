// What the config implies, through the real Terraform and Helm. The scenarios share one stack, and run in order.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { GetInstanceProfileCommand, IAMClient, ListRolePoliciesCommand } from '@aws-sdk/client-iam';
import { beforeAll, expect, test } from 'vitest';
import { NO_QUEUE, startStack, type Stack } from '../deploy/stack.js';
import { describeWith } from '../rig/index.js';
import { useWarmProvider } from '../rig/warm-provider.js';

const PROFILE = 'KarpctlNodeProfile-demo';
const RoleName = 'KarpenterNodeRole-demo';
const VALUES = {
  nodePools: { default: { replicas: 1, limits: null } },
  ec2NodeClasses: { default: { instanceProfile: PROFILE } },
};

describeWith(['terraform', 'cluster', 'crds', 'aws'], 'the wiring of a stack', () => {
  let stack: Stack;
  const controllerValues = async () =>
    JSON.parse(
      (await stack.cluster.must('GET', '/api/v1/namespaces/kube-system/configmaps/karpenter-values')).data.values,
    );
  const pauses = () => readFileSync(join(stack.box.env.HOME!, 'pauses'), 'utf8');

  beforeAll(async () => {
    stack = await startStack({ terraform: { ...NO_QUEUE, ipFamily: 'ipv6' }, values: VALUES });
    await useWarmProvider(stack.box);
  });

  test('an apply makes the IPv6 policy and the profile, switches the gate on, and pauses for the association', async () => {
    const { output } = await stack.apply();
    const iam = new IAMClient(stack.aws.clientConfig);
    expect((await iam.send(new ListRolePoliciesCommand({ RoleName }))).PolicyNames).toEqual(['KarpctlIPv6CNI']);
    const { InstanceProfile } = await iam.send(new GetInstanceProfileCommand({ InstanceProfileName: PROFILE }));
    expect(InstanceProfile?.Roles).toMatchObject([{ RoleName }]);
    expect(await controllerValues()).toMatchObject({ settings: { featureGates: { staticCapacity: true } } });
    expect(pauses()).toBe('15\n');
    expect(output).not.toContain('impact-unknown');
  });

  test("another identity changes the pods' annotations, and needs no guard flag", async () => {
    await stack.addClaim('one', 'default');
    stack.configure({ terraform: { identity: 'irsa' }, config: { ignore: ['no-oidc-provider'] } });
    await stack.apply();
    expect((await controllerValues()).podAnnotations).toEqual({ 'karpctl/identity': 'irsa/KarpenterController-demo' });
    stack.configure();
    await stack.apply();
    expect((await controllerValues()).podAnnotations).toBeUndefined();
    expect(pauses()).toBe('15\n15\n');
  });

  test('taking the IPv6 policy from running nodes needs one', async () => {
    stack.configure({ terraform: { ipFamily: 'ipv4' } });
    expect((await stack.planJson()).needs).toEqual(['--allow-pool-deletion']);
  });
});
