// The IAM actions that a change makes the controller call, which a role of the user's own must then allow.

import { listed } from '../../base/diagnostics/wording.js';
import { has } from '../../karpenter/features.js';
import type { KarpenterVersion } from '../../karpenter/version.js';
import { followsReservations, gateOf, isSet, isUsersOwn, selectsReservations } from './setup.js';
import type { Side } from './types.js';

const launchesIn = (type: string): string => `${type}/* among the resources of ec2:RunInstances and ec2:CreateFleet`;

/** The permissions that not every version or config needs. */
function permissions(side: Side, version: KarpenterVersion): string[] {
  const isIsolated = has(version, 'isolatedSkipsProfileList') && isSet(side, 'isolatedVPC', 'ISOLATED_VPC');
  const places = side.nodeClasses.some(({ value }) => value.spec.placementGroupSelector);
  const reboots = gateOf(side, 'nodeRepair') && gateOf(side, 'rebootForRepair', 'awsFeatureGates');
  const needs: [isNeeded: boolean | undefined, ...permissions: string[]][] = [
    [!has(version, 'noZoneLookup'), 'ec2:DescribeAvailabilityZones'],
    [
      followsReservations(side) && selectsReservations(side),
      'ec2:DescribeCapacityReservations',
      launchesIn('capacity-reservation'),
    ],
    [has(version, 'mutableRole') && !isIsolated, 'iam:ListInstanceProfiles'],
    [has(version, 'placementGroups') && places, 'ec2:DescribePlacementGroups', launchesIn('placement-group')],
    [has(version, 'instanceStatusChecks'), 'ec2:DescribeInstanceStatus'],
    [
      has(version, 'zonalShift') && isSet(side, 'enableZonalShift', 'ENABLE_ZONAL_SHIFT'),
      'arc-zonal-shift:GetManagedResource',
    ],
    [has(version, 'rebootForRepair') && reboots, 'ec2:RebootInstances'],
  ];
  return needs.flatMap(([isNeeded, ...names]) => (isNeeded ? names : []));
}

export function ownRoleCaution(before: Side, after: Side): string | undefined {
  if (!before.version || !after.version || !isUsersOwn(after, 'controllerRole')) return undefined;
  const had = permissions(before, before.version);
  const more = permissions(after, after.version).filter((each) => !had.includes(each));
  if (more.length === 0) return undefined;
  const role = after.settings ? 'Your own controller role' : "Unless karpctl manages it, the controller's role";
  return `${role} now needs ${listed(more)}. Allow that before you apply.`;
}
