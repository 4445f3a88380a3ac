// The IAM policy of the host that launches the instances of Nomad pools.

import { DataAwsIamInstanceProfile } from '@cdktf/provider-aws/lib/data-aws-iam-instance-profile/index.js';
import { DataAwsLaunchTemplate } from '@cdktf/provider-aws/lib/data-aws-launch-template/index.js';
import { DataAwsPartition } from '@cdktf/provider-aws/lib/data-aws-partition/index.js';
import { DataAwsRegion } from '@cdktf/provider-aws/lib/data-aws-region/index.js';
import { IamPolicy } from '@cdktf/provider-aws/lib/iam-policy/index.js';
import { TerraformLocal, TerraformOutput } from 'cdktf';
import type { Construct } from 'constructs';
import { createHash } from 'node:crypto';
import { bareRoleName, fitName, NAME_HASH_LENGTH, NAME_LIMITS } from '../../../base/aws-names.js';
import type { OutputFile } from '../output.js';
import { hcl, hclList, hclString, jsonencode } from './expression.js';
import { literal } from './hcl/template.js';
import { allow, policyDocument, type Statement } from './iam/policy.js';
import { commented } from './layout.js';
import { HEADER, terraformBlock } from './root.js';
import { printStack } from './stack.js';

export interface ScalerPolicyInputs {
  readonly cluster: string;
  /** The tag that all of a pool's resources carry, and its value for each pool. */
  readonly ownerTag: string;
  readonly owners: readonly string[];
  /** The names of the user's own. */
  readonly launchTemplates: readonly string[];
  readonly makesTemplates: boolean;
  /** The instance profiles of the templates that karpctl makes. */
  readonly profiles: readonly string[];
  readonly spot: boolean;
  /** Ids, or `*`. */
  readonly subnetIds: readonly string[];
  readonly securityGroupIds: readonly string[];
  readonly imageIds: readonly string[];
}

const LAUNCH = ['ec2:CreateFleet', 'ec2:RunInstances'];
const DESCRIBE = ['Images', 'InstanceTypeOfferings', 'InstanceTypes', 'Instances', 'LaunchTemplateVersions', 'Subnets'];

/** A Nomad job's id may hold characters that IAM refuses. A hash keeps such names apart. */
function policyName(cluster: string): string {
  const plain = cluster.replace(/[^\w+=,.@-]/g, '-');
  const hash = createHash('sha256').update(cluster).digest('hex').slice(0, NAME_HASH_LENGTH);
  return fitName(`KarpctlNomadScaler-${plain}${plain === cluster ? '' : `-${hash}`}`, NAME_LIMITS.policy);
}

function ec2Statements(inputs: ScalerPolicyInputs, partition: string, region: string): Statement[] {
  const { ownerTag, makesTemplates } = inputs;
  // Subnets can be shared from another account, and images and snapshots have none in their ARN.
  const arn = (type: string, id = '*'): string =>
    `arn:${partition}:ec2:${region}:${type === 'image' || type === 'snapshot' ? '' : '*'}:${type}/${id}`;
  const arns = (...types: string[]): string[] => types.map((type) => arn(type));
  const owners = inputs.owners.map(literal);
  const requested = { StringEquals: { [`aws:RequestTag/${ownerTag}`]: owners } };
  const owned = { StringEquals: { [`aws:ResourceTag/${ownerTag}`]: owners } };
  const tagged = ['fleet', 'instance', 'volume'];
  const untagged = ['network-interface', ...(inputs.spot ? ['spot-instances-request'] : [])];
  const ownTemplates = makesTemplates ? ['launch-template'] : [];
  const reads = [...DESCRIBE, ...(makesTemplates ? ['SecurityGroups'] : [])].map((each) => `ec2:Describe${each}`);
  return [
    allow('DescribeRegion', reads.sort(), '*', { StringEquals: { 'aws:RequestedRegion': region } }),
    allow('UseLaunchInputs', LAUNCH, [
      ...inputs.subnetIds.map((id) => arn('subnet', id)),
      ...inputs.securityGroupIds.map((id) => arn('security-group', id)),
      ...inputs.imageIds.map((id) => arn('image', id)),
      ...arns('snapshot', ...untagged),
      ...(inputs.launchTemplates.length > 0 ? arns('key-pair', 'placement-group', 'capacity-reservation') : []),
    ]),
    allow('LaunchWithTag', LAUNCH, arns(...tagged), requested),
    allow('TagOnCreate', 'ec2:CreateTags', arns(...tagged, ...untagged, ...ownTemplates), {
      StringEquals: {
        'ec2:CreateAction': ['CreateFleet', ...(makesTemplates ? ['CreateLaunchTemplate'] : []), 'RunInstances'],
      },
    }),
    allow('TerminateOwn', 'ec2:TerminateInstances', arn('instance'), owned),
    ...(makesTemplates
      ? [
          allow('CreateLaunchTemplatesWithTag', 'ec2:CreateLaunchTemplate', arn('launch-template'), requested),
          allow('UseOwnLaunchTemplates', LAUNCH, arn('launch-template'), owned),
        ]
      : []),
  ];
}

function lookUpEach<T extends DataAwsLaunchTemplate | DataAwsIamInstanceProfile>(data: T, names: unknown): T {
  data.addOverride('for_each', hcl`toset(${names})`);
  return data;
}

/** Only AWS knows a template's id and a profile's role, so Terraform looks them up. */
function lookedUpStatements(stack: Construct, { launchTemplates, profiles }: ScalerPolicyInputs): Statement[] {
  const statements: Statement[] = [];
  const each = { name: hclString`each.key` };
  let names: unknown = profiles.map((profile) => literal(bareRoleName(profile)));
  if (launchTemplates.length > 0) {
    const { fqn } = lookUpEach(new DataAwsLaunchTemplate(stack, 'template.pools', each), launchTemplates.map(literal));
    statements.push(allow('UseLaunchTemplates', LAUNCH, hclList`values(${fqn})[*].arn`));
    const inTemplates = hcl`[
      for profile in flatten(values(${fqn})[*].iam_instance_profile) :
      regex("[^/]+$", coalesce(profile.name, profile.arn))
    ]`;
    names = profiles.length > 0 ? hcl`concat(${names}, ${inTemplates})` : inTemplates;
  } else if (profiles.length === 0) {
    return [];
  }
  const { fqn } = lookUpEach(new DataAwsIamInstanceProfile(stack, 'profile.nodes', each), names);
  const toEc2 = { StringEquals: { 'iam:PassedToService': ['ec2.amazonaws.com', 'ec2.amazonaws.com.cn'] } };
  return [...statements, allow('PassNodeRoles', 'iam:PassRole', hclList`distinct(values(${fqn})[*].role_arn)`, toEc2)];
}

/** The files of `terraform/`. They configure no provider, so they serve as a root or as a child module. */
export function scalerPolicyFiles(inputs: ScalerPolicyInputs): OutputFile[] {
  const files = printStack(HEADER, terraformBlock(undefined, ['aws']), (stack) => {
    const local = (name: string, value: unknown): TerraformLocal => new TerraformLocal(stack, name, value);
    const partition = new DataAwsPartition(stack, 'partition.current');
    const region = new DataAwsRegion(stack, 'region.current');
    const lookedUp = lookedUpStatements(stack, inputs);
    const scope = [local('partition', partition.partition).asString, local('region', region.region).asString] as const;
    const all = local('statements', [...ec2Statements(inputs, ...scope), ...lookedUp]).asString;
    const used = hcl`[for statement in ${all} : statement if length(statement.Resource) > 0]`;
    const policy = commented(
      "Attach this to the role of the scaler's host. IAM refuses a statement without resources.",
      new IamPolicy(stack, 'policy.scaler', {
        name: policyName(inputs.cluster),
        policy: jsonencode({ ...policyDocument([]), Statement: used }),
      }),
    );
    new TerraformOutput(stack, 'output.policy_arn', {
      value: policy.arn,
      description: "The ARN of the policy for the scaler's host.",
    });
  });
  return files.map(({ path, text }) => ({ path: `terraform/${path}`, text }));
}
