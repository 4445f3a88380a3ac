import { ACCOUNT, awsError, ec2Reply } from '../../aws/wire.js';
import { RESERVATIONS, SECURITY_GROUPS, SUBNETS, VPC, ZONE_IDS } from '../world.js';
import { filtered, tagSet, type Handlers } from './filters.js';

/** Subnets, security groups and capacity reservations. `used` counts the instances in a reservation. */
export function network(used: (reservation: string) => number): Handlers {
  return {
    DescribeSubnets(input, call) {
      const subnetSet = filtered(SUBNETS, input, ({ id }) => ({ 'subnet-id': id, 'vpc-id': VPC })).map((subnet) => ({
        subnetId: subnet.id,
        vpcId: VPC,
        state: 'available',
        availabilityZone: subnet.zone,
        availabilityZoneId: ZONE_IDS[subnet.zone],
        availableIpAddressCount: 60_000,
        tagSet: tagSet(subnet.tags),
      }));
      return ec2Reply(call, { subnetSet });
    },

    DescribeSecurityGroups(input, call) {
      const found = filtered(SECURITY_GROUPS, input, ({ id, name }) => ({
        'group-id': id,
        'group-name': name,
        'vpc-id': VPC,
      }));
      const securityGroupInfo = found.map(({ id, name, tags }) => ({
        groupId: id,
        groupName: name,
        vpcId: VPC,
        tagSet: tagSet(tags),
      }));
      return ec2Reply(call, { securityGroupInfo });
    },

    DescribeCapacityReservations(input, call) {
      const named = RESERVATIONS.filter(({ id }) => input.CapacityReservationId?.includes(id) ?? true);
      if (named.length === 0) return awsError(call, 'InvalidCapacityReservationId.NotFound');
      const found = filtered(named, input, ({ match }) => ({
        state: 'active',
        'owner-id': ACCOUNT,
        'instance-match-criteria': match,
      }));
      const capacityReservationSet = found.map(({ id, type, zone, match, size, tags }) => ({
        capacityReservationId: id,
        ownerId: ACCOUNT,
        instanceType: type,
        instancePlatform: 'Linux/UNIX',
        availabilityZone: zone,
        availabilityZoneId: ZONE_IDS[zone],
        instanceMatchCriteria: match,
        reservationType: 'default',
        state: 'active',
        totalInstanceCount: size,
        availableInstanceCount: size - used(id),
        tagSet: tagSet(tags),
      }));
      return ec2Reply(call, { capacityReservationSet });
    },
  };
}
