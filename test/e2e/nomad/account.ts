import {
  CreateLaunchTemplateCommand,
  DescribeInstancesCommand,
  RegisterImageCommand,
  RunInstancesCommand,
} from '@aws-sdk/client-ec2';
import { xmlTexts } from '../rig/aws/wire.js';
import { ec2Reply, startAws } from '../rig/index.js';

/** An account with a network, an image of each architecture and a launch template. Every list comes in pages. */
export async function startAccount() {
  const aws = await startAws({ pageSize: 2 });
  const network = await aws.createCluster('nomad');
  const registerImage = async (Name: string) => (await aws.ec2.send(new RegisterImageCommand({ Name }))).ImageId!;
  const images = { amd64: await registerImage('amd64'), arm64: await registerImage('arm64') };
  // The emulator has no image for arm64, and drops the architecture of a new one.
  aws.use(async (call, next) => {
    if (call.action !== 'DescribeImages') return next();
    const answer = await next();
    const imagesSet = xmlTexts(answer.body, 'imageId').map((imageId) => ({
      ...{ imageId, imageState: 'available', rootDeviceName: '/dev/xvda' },
      architecture: imageId === images.arm64 ? 'arm64' : 'x86_64',
    }));
    return answer.status === 200
      ? ec2Reply(call, { imagesSet, nextToken: xmlTexts(answer.body, 'nextToken')[0] })
      : answer;
  });
  const LaunchTemplateData = { ImageId: images.amd64, IamInstanceProfile: { Name: 'from-template' } };
  await aws.ec2.send(new CreateLaunchTemplateCommand({ LaunchTemplateName: 'client', LaunchTemplateData }));

  /** Asks the emulator itself, not karpctl. */
  async function running(tagKey: string) {
    const Filters = [
      { Name: 'tag-key', Values: [tagKey] },
      { Name: 'instance-state-name', Values: ['running'] },
    ];
    const instances = [];
    for (let NextToken: string | undefined, more = true; more; more = NextToken !== undefined) {
      const page = await aws.ec2.send(new DescribeInstancesCommand({ Filters, NextToken }));
      instances.push(...page.Reservations!.flatMap(({ Instances }) => Instances!));
      NextToken = page.NextToken;
    }
    return instances;
  }
  const runningIds = async (owner: string) =>
    (await running(`kubernetes.io/cluster/${owner}`)).map(({ InstanceId }) => InstanceId!).sort();

  async function launchTagged(tags: Record<string, string>) {
    const Tags = Object.entries(tags).map(([Key, Value]) => ({ Key, Value }));
    const request = { ImageId: images.amd64, InstanceType: 'm5.large', MinCount: 1, MaxCount: 1 } as const;
    const TagSpecifications = [{ ResourceType: 'instance' as const, Tags }];
    return (await aws.ec2.send(new RunInstancesCommand({ ...request, TagSpecifications }))).Instances![0]!.InstanceId!;
  }

  /** An instance as the scaler's own plugin tags it. */
  const launchAsOldPlugin = (owner: string) =>
    launchTagged({ 'karpenter.sh/provisioner-name': 'playrix', [`kubernetes.io/cluster/${owner}`]: 'owned' });

  /** A role in a profile of the same name. karpctl has no IAM client, and the emulator checks no signature. */
  async function createProfile(name: string) {
    const headers = { authorization: 'AWS4-HMAC-SHA256 Credential=testing/20260101/us-east-1/iam/aws4_request' };
    const params = { Version: '2010-05-08', RoleName: name, InstanceProfileName: name, AssumeRolePolicyDocument: '{}' };
    for (const Action of ['CreateRole', 'CreateInstanceProfile', 'AddRoleToInstanceProfile']) {
      const reply = await fetch(aws.url, { method: 'POST', headers, body: new URLSearchParams({ Action, ...params }) });
      if (!reply.ok) throw new Error(await reply.text());
    }
  }

  return { aws, ...network, createProfile, images, running, runningIds, launchTagged, launchAsOldPlugin };
}

export type Account = Awaited<ReturnType<typeof startAccount>>;
