// Finding and ending a pool's instances.

import { TerminateInstancesCommand, type EC2Client, type Filter, type Instance } from '@aws-sdk/client-ec2';
import { awsErrorCode, awsFailure } from '../../clients/aws/errors.js';
import { describeInstances, instancesById } from '../../clients/aws/describe.js';
import { byText } from '../../base/tree.js';
import { clusterTag, isOwnedBy, type Owner } from '../tags.js';

export interface PoolInstance {
  readonly id: string;
  readonly type: string;
  readonly zone: string;
  readonly capacityType: string;
  readonly state: string;
  readonly privateIp: string | undefined;
  readonly launchedAt: string | undefined;
  readonly tags: ReadonlyMap<string, string>;
}

const LIVE_STATES = ['pending', 'running', 'stopping', 'stopped', 'shutting-down'];
const INSTANCE_ID = /^i-[\da-f]+$/;

function poolInstance(instance: Instance): PoolInstance {
  return {
    id: instance.InstanceId ?? '',
    type: instance.InstanceType ?? '',
    zone: instance.Placement?.AvailabilityZone ?? '',
    capacityType: instance.InstanceLifecycle ?? 'on-demand',
    state: instance.State?.Name ?? '',
    privateIp: instance.PrivateIpAddress,
    launchedAt: instance.LaunchTime?.toISOString(),
    tags: new Map(instance.Tags?.map(({ Key = '', Value = '' }) => [Key, Value])),
  };
}

async function describe(ec2: EC2Client, Filters: Filter[]): Promise<PoolInstance[]> {
  const instances = (await describeInstances(ec2, Filters)).map(poolInstance);
  return [...new Map(instances.map((instance) => [instance.id, instance])).values()];
}

/** Whether an instance is on its way out, or out. */
export function isEnding({ state }: PoolInstance): boolean {
  return state === 'shutting-down' || state === 'terminated';
}

/** The pool's instances that are not terminated, oldest first. */
export async function listInstances(ec2: EC2Client, owner: Owner): Promise<PoolInstance[]> {
  // A filter has wildcards, so it only narrows the search. The tags are then compared exactly.
  const found = await describe(ec2, [
    { Name: 'tag-key', Values: [clusterTag(owner).replace(/[*\\[\]]/g, '?')] },
    { Name: 'instance-state-name', Values: LIVE_STATES },
  ]);
  return found
    .filter(({ tags, state }) => isOwnedBy(tags, owner) && state !== 'terminated')
    .sort((a, b) => byText(a.launchedAt ?? '', b.launchedAt ?? '') || byText(a.id, b.id));
}

/** `own` is the only verdict that allows an instance to be terminated. */
export type Ownership = 'own' | 'ended' | 'foreign' | 'unknown';

/** Says whose each instance is. It asks by filter, since a request by ids fails whole if one of them is gone. */
export async function judgeInstances(
  ec2: EC2Client,
  owner: Owner,
  ids: readonly string[],
): Promise<Map<string, Ownership>> {
  const verdicts = new Map<string, Ownership>(ids.map((id) => [id, 'unknown']));
  const asked = [...verdicts.keys()].filter((id) => INSTANCE_ID.test(id));
  for await (const found of instancesById(ec2, asked)) {
    const instance = poolInstance(found);
    const state = isEnding(instance) ? 'ended' : 'own';
    if (verdicts.has(instance.id)) verdicts.set(instance.id, isOwnedBy(instance.tags, owner) ? state : 'foreign');
  }
  return verdicts;
}

/** Instances go one at a time, since a protected instance fails a request for all others in its zone. */
export async function terminate(ec2: EC2Client, id: string): Promise<'terminated' | 'ended' | 'protected'> {
  try {
    await ec2.send(new TerminateInstancesCommand({ InstanceIds: [id] }));
    return 'terminated';
  } catch (error) {
    if (awsErrorCode(error) === 'InvalidInstanceID.NotFound') return 'ended';
    if (awsErrorCode(error) === 'OperationNotPermitted') return 'protected';
    throw awsFailure(error, 'ec2:TerminateInstances');
  }
}
