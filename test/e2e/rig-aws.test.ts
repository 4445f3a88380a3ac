import * as EC2 from '@aws-sdk/client-ec2';
import { DescribeClusterCommand } from '@aws-sdk/client-eks';
import { beforeAll, expect, test } from 'vitest';
import { describeWith, startAws, type Aws } from './rig/index.js';

describeWith(['aws'], "the rig's AWS", () => {
  let aws: Aws;
  beforeAll(async () => {
    aws = await startAws({ pageSize: 2 });
    await aws.createCluster('demo', { cluster: { url: 'https://127.0.0.1:6443', caData: 'Y2E=' } });
  });
  const instances = async (Name: string, ...Values: string[]) => {
    const found = [];
    for await (const page of EC2.paginateDescribeInstances({ client: aws.ec2 }, { Filters: [{ Name, Values }] })) {
      found.push(...page.Reservations!.flatMap(({ Instances }) => Instances!));
    }
    return found;
  };

  test('names the local API server', async () => {
    const { cluster } = await aws.eks.send(new DescribeClusterCommand({ name: 'demo' }));
    expect(cluster).toMatchObject({ endpoint: 'https://127.0.0.1:6443', certificateAuthority: { data: 'Y2E=' } });
  });

  test('keeps a placement group while instances sit in it, and pages them', async () => {
    await aws.ec2.send(new EC2.CreatePlacementGroupCommand({ GroupName: 'hpc', Strategy: 'cluster' }));
    const InstanceIds = [await aws.launchInto('hpc'), await aws.launchInto('hpc'), await aws.launchInto('hpc')];
    const found = await instances('placement-group-name', 'hpc');
    expect(found.map(({ Placement }) => Placement?.GroupName)).toEqual(['hpc', 'hpc', 'hpc']);
    expect(aws.callsTo('DescribeInstances')).toHaveLength(2);
    expect(await instances('placement-group-name', 'other')).toEqual([]);

    const remove = () => aws.ec2.send(new EC2.DeletePlacementGroupCommand({ GroupName: 'hpc' }));
    await expect(remove()).rejects.toMatchObject({ name: 'InvalidPlacementGroup.InUse' });
    await aws.ec2.send(new EC2.TerminateInstancesCommand({ InstanceIds }));
    await remove();
    await expect(remove()).rejects.toMatchObject({ name: 'InvalidPlacementGroup.Unknown' });
  });

  test('launches a fleet once, though it is throttled and its reply is lost', async () => {
    await aws.ec2.send(new EC2.CreatePlacementGroupCommand({ GroupName: 'fleet', Strategy: 'spread' }));
    const LaunchTemplateData = { ImageId: 'ami-12c6146b', Placement: { GroupName: 'fleet' } };
    await aws.ec2.send(new EC2.CreateLaunchTemplateCommand({ LaunchTemplateName: 'pool', LaunchTemplateData }));
    const launch = (ClientToken: string) =>
      aws.ec2.send(
        new EC2.CreateFleetCommand({
          ClientToken,
          Type: 'instant',
          TargetCapacitySpecification: { TotalTargetCapacity: 1, DefaultTargetCapacityType: 'on-demand' },
          LaunchTemplateConfigs: [
            {
              LaunchTemplateSpecification: { LaunchTemplateName: 'pool', Version: '$Latest' },
              Overrides: [{ InstanceType: 'c5.large' }],
            },
          ],
        }),
      );
    aws.loseReply('CreateFleet');
    aws.throttle('CreateFleet');
    await launch('one');
    aws.noCapacity();
    expect((await launch('two')).Errors).toMatchObject([{ ErrorCode: 'InsufficientInstanceCapacity' }]);
    expect(aws.callsTo('CreateFleet')).toHaveLength(4);
    expect(await instances('instance-type', 'c5.large')).toMatchObject([{ Placement: { GroupName: 'fleet' } }]);
  });
});
