import {
  CreateSecurityGroupCommand,
  CreateSubnetCommand,
  CreateVpcCommand,
  RunInstancesCommand,
  type EC2Client,
  type ResourceType,
} from '@aws-sdk/client-ec2';
import { CreateClusterCommand, type EKSClient } from '@aws-sdk/client-eks';
import { REGION } from '../sandbox.js';
import { ACCOUNT } from './wire.js';

/** An EKS cluster in a VPC of its own, with three subnets and a security group that are tagged for discovery. */
export async function seedCluster(ec2: EC2Client, eks: EKSClient, name: string, version: string) {
  const tagged = (ResourceType: ResourceType) => ({
    TagSpecifications: [{ ResourceType, Tags: [{ Key: 'karpenter.sh/discovery', Value: name }] }],
  });
  const vpcId = (await ec2.send(new CreateVpcCommand({ CidrBlock: '10.0.0.0/16' }))).Vpc!.VpcId!;
  const subnetIds: string[] = [];
  for (const [index, zone] of ['a', 'b', 'c'].entries()) {
    const subnet = { VpcId: vpcId, CidrBlock: `10.0.${index}.0/24`, AvailabilityZone: REGION + zone };
    subnetIds.push((await ec2.send(new CreateSubnetCommand({ ...subnet, ...tagged('subnet') }))).Subnet!.SubnetId!);
  }
  const group = { VpcId: vpcId, GroupName: `${name}-nodes`, Description: 'Nodes', ...tagged('security-group') };
  const securityGroupId = (await ec2.send(new CreateSecurityGroupCommand(group))).GroupId!;
  const { cluster } = await eks.send(
    new CreateClusterCommand({
      name,
      version,
      roleArn: `arn:aws:iam::${ACCOUNT}:role/${name}-cluster`,
      resourcesVpcConfig: { subnetIds, securityGroupIds: [securityGroupId] },
    }),
  );
  return { arn: cluster!.arn!, vpcId, subnetIds, securityGroupId };
}

export async function launchInto(ec2: EC2Client, GroupName: string) {
  const launch = { ImageId: 'ami-12c6146b', InstanceType: 'm5.large', MinCount: 1, MaxCount: 1 } as const;
  const { Instances } = await ec2.send(new RunInstancesCommand({ ...launch, Placement: { GroupName } }));
  return Instances![0]!.InstanceId!;
}
