// What IAM is asked about for each of the controller's calls: the resource types and condition keys that AWS's Service
// Authorization Reference lists for the action, as far as the call names them.

import { ACCOUNT } from '../../e2e/rig/aws/wire.js';
import type { Json } from '../../e2e/rig/kube-client.js';
import type { ControllerCall } from '../../e2e/rig/living/account.js';
import { tagsFor, tagsOf, type Tags } from '../../e2e/rig/living/ec2/filters.js';
import { CLUSTER_NAME } from '../../e2e/rig/living/world.js';
import type { Access, ConditionKeys } from './evaluate.js';

export const SCOPE = { partition: 'aws', region: 'eu-west-1', accountId: ACCOUNT, clusterName: CLUSTER_NAME };

/** An access whose action is the call's own, unless it names another. */
type Need = [resource: string, keys?: ConditionKeys, action?: string];

export const arn = (service: string, name: string, account = ACCOUNT) =>
  `arn:aws:${service}:${service === 'iam' ? '' : SCOPE.region}:${account}:${name}`;

function tagKeys(prefix: string, tags: Tags): ConditionKeys {
  return Object.fromEntries(Object.entries(tags).map(([key, value]) => [`aws:${prefix}/${key}`, value]));
}
const requested = (tags: Tags) => ({ ...tagKeys('RequestTag', tags), 'aws:TagKeys': Object.keys(tags) });
const carried = (tags: Tags) => tagKeys('ResourceTag', tags);

/** A resource that the call creates. Tags on it need `CreateTags` as well. */
function created(type: string, tags: Tags, action: string): Need[] {
  const resource = arn('ec2', `${type}/*`);
  const tagging: Need = [resource, { ...requested(tags), 'ec2:CreateAction': action }, 'ec2:CreateTags'];
  return [[resource, requested(tags)], ...(Object.keys(tags).length > 0 ? [tagging] : [])];
}

function passRole(name: string): Need {
  return [arn('iam', `role/${name}`), { 'iam:PassedToService': 'ec2.amazonaws.com' }, 'iam:PassRole'];
}

/** What a launch takes from its template's data. */
function usedBy({ ImageId, Placement = {}, ...data }: Json): Need[] {
  const groups = [data, ...(data.NetworkInterface ?? [])].flatMap(({ SecurityGroupId = [] }) => SecurityGroupId);
  const snapshots = (data.BlockDeviceMapping ?? []).map(({ Ebs }: Json) => Ebs?.SnapshotId);
  const reservation = data.CapacityReservationSpecification?.CapacityReservationTarget?.CapacityReservationId;
  const each = (type: string, ids: unknown[], account?: string) =>
    ids.filter(Boolean).map((id): Need => [arn('ec2', `${type}/${id}`, account)]);
  return [
    ...each('image', [ImageId], ''),
    ...each('snapshot', snapshots, ''),
    ...each('security-group', groups),
    ...each('capacity-reservation', [reservation]),
    ...each('placement-group', [Placement.GroupName ?? Placement.GroupId]),
  ];
}

/** The accesses of all the calls of one cluster. A resource has the tags of the call that made it. */
export function accessesOf(calls: Partial<ControllerCall>[]): Access[] {
  /** The inputs of an action's calls with a value in a field. A call by id could mean any of them. */
  function inputs(action: string, field = '', value?: string): Json[] {
    const all = calls.filter((call) => call.action === action).map(({ input }) => input);
    return all.filter((input) => value === undefined || input[field] === value);
  }
  function madeBy(...search: Parameters<typeof inputs>) {
    const found = inputs(...search);
    if (found.length === 0) throw new Error(`No recorded call made the resource: ${search.join(' ')}.`);
    return found;
  }
  const templates = (name?: string) => madeBy('ec2:CreateLaunchTemplate', 'LaunchTemplateName', name);
  const onTemplate = (made: Json): Need => [
    arn('ec2', 'launch-template/lt-1'),
    carried(tagsFor(made, 'launch-template')),
  ];
  const onInstances = (keys = {}) =>
    madeBy('ec2:CreateFleet').map((made): Need => [
      arn('ec2', 'instance/i-1'),
      { ...carried(tagsFor(made, 'instance')), ...keys },
    ]);

  function onProfile({ InstanceProfileName: name }: Json, keys = {}): Need {
    const [{ Path = '/', Tags }] = madeBy('iam:CreateInstanceProfile', 'InstanceProfileName', name);
    return [arn('iam', `instance-profile${Path}${name}`), { ...carried(tagsOf(Tags?.member)), ...keys }];
  }

  /** The account's own profiles have the names of their roles. */
  function rolesOf(profile: string) {
    const added = inputs('iam:AddRoleToInstanceProfile', 'InstanceProfileName', profile);
    return added.length > 0 ? added.map(({ RoleName }) => RoleName) : [profile];
  }

  function launch(input: Json, action: string, name: string, places: Json[], types: string[]): Need[] {
    return templates(name).flatMap((made) => {
      const data = made.LaunchTemplateData;
      return [
        onTemplate(made),
        ...[data, ...places].flatMap(usedBy),
        ...places.flatMap(({ SubnetId }): Need[] => (SubnetId ? [[arn('ec2', `subnet/${SubnetId}`)]] : [])),
        ...types.flatMap((type) => created(type, { ...tagsFor(data, type), ...tagsFor(input, type) }, action)),
        ...rolesOf(data.IamInstanceProfile.Name).map(passRole),
      ];
    });
  }

  const LAUNCHED = ['instance', 'volume', 'network-interface'];
  const onQueue = ({ QueueName, QueueUrl }: Json): Need[] => [[arn('sqs', QueueName ?? QueueUrl.split('/').at(-1))]];
  const needs: Record<string, (input: Json) => Need[]> = {
    'ec2:CreateLaunchTemplate': (input) =>
      created('launch-template', tagsFor(input, 'launch-template'), 'CreateLaunchTemplate'),
    'ec2:DeleteLaunchTemplate': ({ LaunchTemplateName }) => templates(LaunchTemplateName).map(onTemplate),
    // An instant fleet runs its instances with the caller's rights.
    'ec2:CreateFleet': (input) => {
      const isSpot = input.TargetCapacitySpecification.DefaultTargetCapacityType === 'spot';
      const types = isSpot ? [...LAUNCHED, 'spot-instances-request'] : LAUNCHED;
      const own: Need[] = input.LaunchTemplateConfigs.flatMap(({ LaunchTemplateSpecification, Overrides }: Json) =>
        launch(input, 'CreateFleet', LaunchTemplateSpecification.LaunchTemplateName, Overrides, types),
      );
      const run = own.map(([resource, keys, action = 'ec2:RunInstances']): Need => [resource, keys, action]);
      return [...created('fleet', tagsFor(input, 'fleet'), 'CreateFleet'), ...own, ...run];
    },
    'ec2:RunInstances': (input) =>
      launch(
        input,
        'RunInstances',
        input.LaunchTemplate.LaunchTemplateName,
        [input, ...(input.NetworkInterface ?? [])],
        LAUNCHED,
      ),
    'ec2:CreateTags': ({ Tag }) => onInstances(requested(tagsOf(Tag))),
    'ec2:TerminateInstances': () => onInstances(),
    'iam:CreateInstanceProfile': ({ InstanceProfileName, Tags }) =>
      ['iam:CreateInstanceProfile', 'iam:TagInstanceProfile'].map((action) => {
        const [resource, keys] = onProfile({ InstanceProfileName }, requested(tagsOf(Tags?.member)));
        return [resource, keys, action];
      }),
    'iam:GetInstanceProfile': ({ InstanceProfileName }) => [[arn('iam', `instance-profile/${InstanceProfileName}`)]],
    'iam:AddRoleToInstanceProfile': (input) => [onProfile(input), passRole(input.RoleName)],
    'iam:RemoveRoleFromInstanceProfile': (input) => [onProfile(input)],
    'iam:DeleteInstanceProfile': (input) => [onProfile(input)],
    'ssm:GetParameter': ({ Name }) => [
      [arn('ssm', `parameter${Name}`, Name.startsWith('/aws/service/') ? '' : ACCOUNT)],
    ],
    'eks:DescribeCluster': () => [[arn('eks', `cluster/${CLUSTER_NAME}`)]],
    'sqs:GetQueueUrl': onQueue,
    'sqs:ReceiveMessage': onQueue,
    'sqs:DeleteMessage': onQueue,
  };

  return calls.flatMap(({ action: own = '', input }) => {
    const hasNoResource = /^(ec2:Describe|iam:ListInstanceProfiles$|pricing:)/.test(own);
    if (!hasNoResource && !needs[own]) throw new Error(`Nothing says which resources ${own} needs.`);
    const all: Need[] = hasNoResource ? [['*']] : needs[own](input);
    return all.map(([resource, keys, action = own]) => ({
      action,
      resource,
      keys: { 'aws:RequestedRegion': SCOPE.region, ...keys },
    }));
  });
}
