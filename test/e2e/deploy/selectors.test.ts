import { CreateTagsCommand, DescribeImagesCommand, RunInstancesCommand } from '@aws-sdk/client-ec2';
import { SSMClient } from '@aws-sdk/client-ssm';
import { expect, test } from 'vitest';
import { awsResolver } from '../../../src/deploy/selectors/resolver.js';
import type { EC2NodeClassSpec } from '../../../src/karpenter/types.js';
import { awsError, describeWith, jsonReply, startAws } from '../rig/index.js';

describeWith(['aws'], 'selectors', () => {
  test('resolve through the SDK, and what is denied stays unknown', async () => {
    const aws = await startAws({ pageSize: 2 });
    const { subnetIds, securityGroupId } = await aws.createCluster('demo');
    await aws.ec2.send(new CreateTagsCommand({ Resources: [subnetIds[0]], Tags: [{ Key: 'tier', Value: 'a' }] }));
    const { Images } = await aws.ec2.send(new DescribeImagesCommand({ Owners: ['amazon'] }));
    const { ImageId, Name } = Images!.find(({ Architecture }) => Architecture === 'x86_64')!;
    aws.use((call, next) => {
      if (call.action !== 'GetParameter') return next();
      const known = call.params.Name === '/aws/service/bottlerocket/aws-k8s-1.34/x86_64/1.50.0/image_id';
      return known ? jsonReply({ Parameter: { Value: ImageId } }) : awsError(call, 'ParameterNotFound');
    });
    const source = { ec2: aws.ec2, ssm: new SSMClient(aws.clientConfig), kubernetesVersion: '1.34' };
    const resolver = awsResolver(source);
    const spec: EC2NodeClassSpec = {
      amiSelectorTerms: [{ alias: 'bottlerocket@v1.50.0' }],
      subnetSelectorTerms: [{ tags: { 'karpenter.sh/discovery': 'demo' } }],
      securityGroupSelectorTerms: [{ name: 'demo-nodes' }],
    };
    const resolve = (more: Partial<EC2NodeClassSpec>) => resolver.resolve({ ...spec, ...more });

    expect(await resolve({})).toMatchObject({
      subnets: subnetIds.toSorted(),
      securityGroups: [securityGroupId],
      amis: [{ id: ImageId }, { id: ImageId }],
    });
    const either = [{ tags: { 'karpenter.sh/discovery': 'demo', tier: '*' } }, { id: subnetIds[1] }];
    expect((await resolve({ subnetSelectorTerms: either })).subnets).toEqual(subnetIds.slice(0, 2).sort());
    expect((await resolve({ amiSelectorTerms: [{ name: Name }] })).amis).toMatchObject([{ id: ImageId }]);
    expect((await resolve({ amiSelectorTerms: [{ alias: 'bottlerocket@v1.5.0' }] })).amis).toEqual([]);
    expect(
      aws.callsTo('DescribeSecurityGroups').filter(({ params }) => params['Filter.1.Name'] && !params.NextToken),
    ).toHaveLength(1);

    const { Instances } = await aws.ec2.send(
      new RunInstancesCommand({ ImageId, MinCount: 1, MaxCount: 1, SubnetId: subnetIds[2] }),
    );
    const claims = [Instances![0].InstanceId, 'i-0123456789abcdef0'].map((id, index) => ({
      metadata: { name: `claim-${index}` },
      status: { providerID: `aws:///eu-west-1c/${id}` },
    }));
    expect(await resolver.subnetsOf(claims)).toEqual(new Map([['claim-0', subnetIds[2]]]));

    aws.fail('DescribeSubnets', 'UnauthorizedOperation', { status: 403 });
    const denied = await resolve({ subnetSelectorTerms: [{ tags: { tier: 'b' } }] });
    expect([denied.subnets, denied.securityGroups]).toEqual([undefined, [securityGroupId]]);
    expect([...resolver.failures.keys()]).toEqual(['subnets']);
  });
});
