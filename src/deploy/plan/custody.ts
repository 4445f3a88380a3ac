import type { EC2Client } from '@aws-sdk/client-ec2';
import { listPlacementGroups, occupiedGroups } from '../../clients/aws/placement-groups.js';
import {
  PLACEMENT_GROUPS_ADDRESS,
  RELEASES,
  type PlacementGroupVariable,
} from '../../compiler/emit/terraform/addresses.js';
import { Claims, presentGroups, type LiveGroup } from '../../karpenter/placement-plan.js';
import type { LiveObject } from '../../clients/kube/resources.js';
import type { Target } from '../target.js';
import type { TerraformState } from '../../clients/terraform/plan-json.js';

/** Who holds which placement group in this plan. */
export interface Custody {
  /** Groups that Terraform keeps although the config does not ask it for them. */
  readonly retained: Readonly<Record<string, PlacementGroupVariable>>;
  /** Groups that enter the state. */
  readonly imported: readonly string[];
  /** Groups that leave the state for the provisioner, once the plan is applied. */
  readonly released: readonly string[];
  /** Groups that hold instances. Only those in the state or entering it are looked at. */
  readonly occupied: readonly string[];
}

export const NO_GROUPS: Custody = { retained: {}, imported: [], released: [], occupied: [] };

export function groupAddress(name: string): string {
  return `${PLACEMENT_GROUPS_ADDRESS}[${JSON.stringify(name)}]`;
}

export function groupsInState({ resources }: TerraformState): string[] {
  const entries = [...resources].filter(([address]) => address.startsWith(`${PLACEMENT_GROUPS_ADDRESS}[`));
  return entries.map(([, { name }]) => name).filter((name) => typeof name === 'string');
}

function asVariable({ nodeClass = '', strategy, spreadLevel, partitionCount }: LiveGroup): PlacementGroupVariable {
  return {
    node_class: nodeClass,
    strategy,
    spread_level: strategy === 'spread' ? spreadLevel : undefined,
    partition_count: strategy === 'partition' ? partitionCount : undefined,
  };
}

export interface GroupFacts {
  readonly target: Pick<Target, 'cluster' | 'releases' | 'placementGroups' | 'objects'>;
  readonly inState: readonly string[];
  readonly hadProvisioner: boolean;
  readonly inEc2: readonly LiveGroup[];
  readonly occupied: ReadonlySet<string>;
  /** The live classes, or nothing where they could not be read. */
  readonly classes: readonly LiveObject[] | undefined;
}

/**
 * An unwanted group stays while it holds an instance, and while a live class selects it, since Karpenter may launch
 * into it until that class has changed, or a class of the config does, as an `existing` one. A hand-over changes only
 * who holds a group, and deletes none.
 */
export function planCustody({ target, inState, hadProvisioner, inEc2, occupied, classes }: GroupFacts): Custody {
  const toProvisioner = target.releases.includes('provisioner');
  const wanted = new Set(toProvisioner ? [] : target.placementGroups.map(({ name }) => name));
  const claims = classes && new Claims([...classes, ...target.objects.map(({ value }) => value)]);
  const selected = (group: LiveGroup): boolean => claims?.holds(group) ?? true;

  const present = presentGroups(inEc2);
  const held = present.filter(({ name }) => inState.includes(name));
  const imported = present
    .filter(({ name, cluster }) => cluster === target.cluster && !inState.includes(name))
    .filter(({ name }) => !toProvisioner && (hadProvisioner || wanted.has(name)));
  const staying = held.filter((group) => toProvisioner || occupied.has(group.name) || selected(group));
  const retained = [...staying, ...imported].filter(({ name }) => !wanted.has(name));
  const names = (groups: readonly LiveGroup[]): string[] => groups.map(({ name }) => name);
  return {
    retained: Object.fromEntries(retained.map((group) => [group.name, asVariable(group)])),
    imported: names(imported),
    released: toProvisioner ? names(held) : [],
    occupied: [...occupied],
  };
}

/** Asks EC2 only where groups are in play, so that other users need no permission for it. */
export async function readCustody(
  ec2: EC2Client,
  target: Target,
  state: TerraformState,
  classes: GroupFacts['classes'],
): Promise<Custody> {
  const inState = groupsInState(state);
  const hadProvisioner = state.resources.has(RELEASES.provisioner.address);
  const mayImport = !target.releases.includes('provisioner') && (hadProvisioner || target.placementGroups.length > 0);
  if (inState.length === 0 && !mayImport) return NO_GROUPS;
  const inEc2 = await listPlacementGroups(ec2);
  const occupied = await occupiedGroups(ec2, inState);
  return planCustody({ target, inState, hadProvisioner, inEc2, occupied, classes });
}
