import { fleetWithoutCapacity } from '../../aws/ec2.js';
import type { Group } from '../../aws/placement-groups.js';
import { awsError, ec2Reply, newId } from '../../aws/wire.js';
import type { Json } from '../../kube-client.js';
import { RESERVATIONS, SUBNETS, VPC, ZONE_IDS } from '../world.js';
import { filtered, tagSet, tagsFor, tagsOf, type Handlers, type Tags } from './filters.js';
import { NO_TEMPLATE, type LaunchTemplate } from './templates.js';

/** Karpenter terminates an instance of 30 seconds that no NodeClaim names yet, and a busy machine is that slow. */
const CLOCK_AHEAD = 600_000;

/** One override of a fleet. */
interface Choice {
  template: LaunchTemplate;
  type: string;
  subnet: string;
  zone: string;
  image: string;
  reservation?: string;
}

export interface Instance extends Choice {
  id: string;
  state: 'running' | 'terminated';
  launched: string;
  isSpot: boolean;
  securityGroups: string[];
  group?: Group;
  partition?: number;
  tags: Tags;
}

interface Surroundings {
  templates: Map<string, LaunchTemplate>;
  groups: Map<string, Group>;
  priceOf: (type: string, zone: string, isSpot: boolean) => number;
}

function instanceXml({ id, zone, group, reservation, template, ...instance }: Instance) {
  return {
    instanceId: id,
    imageId: instance.image,
    instanceType: instance.type,
    instanceState: { name: instance.state },
    launchTime: instance.launched,
    privateDnsName: `${id}.internal`,
    subnetId: instance.subnet,
    vpcId: VPC,
    placement: {
      availabilityZone: zone,
      availabilityZoneId: ZONE_IDS[zone],
      tenancy: template.data.Placement?.Tenancy ?? 'default',
      groupName: group?.name,
      groupId: group?.id,
      partitionNumber: instance.partition,
    },
    groupSet: instance.securityGroups.map((groupId) => ({ groupId })),
    ...(instance.isSpot && { instanceLifecycle: 'spot', spotInstanceRequestId: `sir-${id}` }),
    capacityReservationId: reservation,
    capacityReservationSpecification: {
      capacityReservationPreference:
        template.data.CapacityReservationSpecification?.CapacityReservationPreference ?? 'open',
    },
    tagSet: tagSet(instance.tags),
  };
}

function fleetXml({ id, type, isSpot, template, subnet, zone, image }: Instance) {
  return {
    instanceIds: [id],
    instanceType: type,
    lifecycle: isSpot ? 'spot' : 'on-demand',
    launchTemplateAndOverrides: {
      launchTemplateSpecification: { launchTemplateId: template.id, launchTemplateName: template.name, version: 1 },
      overrides: { instanceType: type, subnetId: subnet, availabilityZone: zone, imageId: image },
    },
  };
}

function choicesOf(template: LaunchTemplate, overrides: Json[]): Choice[] {
  return overrides.map(({ InstanceType, SubnetId, ImageId }) => ({
    template,
    type: InstanceType,
    subnet: SubnetId,
    zone: SUBNETS.find(({ id }) => id === SubnetId)!.zone,
    image: ImageId ?? template.data.ImageId,
    reservation: template.data.CapacityReservationSpecification?.CapacityReservationTarget?.CapacityReservationId,
  }));
}

/** Instant fleets, which take their cheapest override, and the instances that they launch. */
export function instances({ templates, groups, priceOf }: Surroundings) {
  const all = new Map<string, Instance>();
  const running = () => [...all.values()].filter(({ state }) => state === 'running');
  const usedIn = (id: string) => running().filter(({ reservation }) => reservation === id).length;
  const hasRoom = ({ reservation, type, zone }: Choice) =>
    !reservation ||
    RESERVATIONS.some((it) => it.id === reservation && it.type === type && it.zone === zone && usedIn(it.id) < it.size);

  function launch(choice: Choice, isSpot: boolean, tags: Tags) {
    const { Placement = {}, SecurityGroupId, NetworkInterface } = choice.template.data;
    const group = [...groups.values()].find(({ id, name }) => id === Placement.GroupId || name === Placement.GroupName);
    const members = running().filter((other) => other.group === group).length;
    const instance: Instance = {
      ...choice,
      id: newId('i'),
      state: 'running',
      launched: new Date(Date.now() + CLOCK_AHEAD).toISOString(),
      isSpot,
      securityGroups: SecurityGroupId ?? NetworkInterface?.[0].SecurityGroupId ?? [],
      group,
      partition: group?.partitionCount && Number(Placement.PartitionNumber ?? (members % group.partitionCount) + 1),
      tags,
    };
    all.set(instance.id, instance);
    return instance;
  }

  const handlers: Handlers = {
    CreateFleet(input, call) {
      const { DefaultTargetCapacityType, TotalTargetCapacity } = input.TargetCapacitySpecification;
      const isSpot = DefaultTargetCapacityType === 'spot';
      const choices: Choice[] = [];
      for (const { LaunchTemplateSpecification, Overrides } of input.LaunchTemplateConfigs) {
        const template = templates.get(LaunchTemplateSpecification.LaunchTemplateName);
        if (!template) return awsError(call, NO_TEMPLATE);
        choices.push(...choicesOf(template, Overrides));
      }
      choices.sort((a, b) => priceOf(a.type, a.zone, isSpot) - priceOf(b.type, b.zone, isSpot));
      const launched = Array.from({ length: Number(TotalTargetCapacity) }).flatMap(() => {
        const choice = choices.find(hasRoom);
        return choice ? [launch(choice, isSpot, tagsFor(input, 'instance'))] : [];
      });
      if (launched.length === 0) return fleetWithoutCapacity(call, 'ReservationCapacityExceeded');
      return ec2Reply(call, { fleetId: newId('fleet'), errorSet: [], fleetInstanceSet: launched.map(fleetXml) });
    },

    DescribeInstances(input, call) {
      const ids: string[] = input.InstanceId ?? [...all.keys()];
      if (!ids.every((id) => all.has(id))) return awsError(call, 'InvalidInstanceID.NotFound');
      const found = filtered(
        ids.map((id) => all.get(id)!),
        input,
        ({ id, state, group }) => ({
          'instance-id': id,
          'instance-state-name': state,
          'placement-group-name': group?.name ?? '',
        }),
      );
      return ec2Reply(call, { reservationSet: found.map((instance) => ({ instancesSet: [instanceXml(instance)] })) });
    },

    DescribeInstanceStatus: (_, call) => ec2Reply(call, { instanceStatusSet: [] }),

    TerminateInstances({ InstanceId: ids }, call) {
      if (!ids.every((id: string) => all.has(id))) return awsError(call, 'InvalidInstanceID.NotFound');
      for (const id of ids) all.get(id)!.state = 'terminated';
      const instancesSet = ids.map((instanceId: string) => ({ instanceId, currentState: { name: 'shutting-down' } }));
      return ec2Reply(call, { instancesSet });
    },

    CreateTags({ ResourceId: ids, Tag }, call, next) {
      if (!ids.every((id: string) => all.has(id))) return next();
      for (const id of ids) Object.assign(all.get(id)!.tags, tagsOf(Tag));
      return ec2Reply(call, { return: true });
    },

    DeletePlacementGroup({ GroupName }, call, next) {
      if (!running().some(({ group }) => group?.name === GroupName)) return next();
      return awsError(call, 'InvalidPlacementGroup.InUse', `The placement group '${GroupName}' is in use.`);
    },
  };
  return { handlers, all, running, usedIn };
}
