// Which placement groups are wanted, and which may go. Terraform's groups and the provisioner's follow the same rules.

import { getPath, isMap, type ValueMap } from '../base/tree.js';
import { PLACEMENT_ANNOTATION, type PlacementGroup } from './placement.js';
import type { Metadata } from './types.js';

/** A placement group as EC2 has it. `cluster` and `nodeClass` are set only where it has both of karpctl's tags. */
export interface LiveGroup {
  readonly name: string;
  readonly id: string;
  /** `pending`, `available` or `deleting`. */
  readonly state: string;
  readonly strategy: string;
  readonly spreadLevel?: string | undefined;
  readonly partitionCount?: number | undefined;
  readonly cluster?: string | undefined;
  readonly nodeClass?: string | undefined;
}

/** An EC2NodeClass, of the cluster or of the config. */
type Claimant = { metadata: Metadata & { deletionTimestamp?: string }; spec?: ValueMap };

/** A group, and the first class that asks for it. */
export interface Wish<Class> {
  readonly group: PlacementGroup;
  readonly by: Class;
}

export interface GroupPlan<Class> {
  /** Wanted, and not in EC2. */
  readonly missing: readonly Wish<Class>[];
  /** Wanted, but a group that is not ours has the name. */
  readonly conflicts: readonly Wish<Class>[];
  /** Classes whose annotation is not a group. */
  readonly unreadable: readonly Class[];
  /** Ours, and named by a class. */
  readonly kept: readonly LiveGroup[];
  /** Ours, and named by none. */
  readonly unwanted: readonly LiveGroup[];
}

function parseGroup(text: string): PlacementGroup | undefined {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    return undefined;
  }
  if (!isMap(value)) return undefined;
  const { name, nodeClass, strategy, spreadLevel, partitionCount } = value;
  const valid =
    typeof name === 'string' &&
    name !== '' &&
    typeof nodeClass === 'string' &&
    (strategy === 'cluster' || strategy === 'spread' || strategy === 'partition') &&
    (spreadLevel === undefined || spreadLevel === 'rack' || spreadLevel === 'host') &&
    (partitionCount === undefined || Number.isInteger(partitionCount));
  return valid ? (value as PlacementGroup) : undefined;
}

function askedFor({ metadata }: Claimant): PlacementGroup | 'unreadable' | undefined {
  const text = metadata.annotations?.[PLACEMENT_ANNOTATION];
  return text === undefined ? undefined : (parseGroup(text) ?? 'unreadable');
}

/** The groups that some class holds on to. A class that is being deleted counts: its nodes are still draining. */
export class Claims {
  private readonly names = new Set<unknown>();
  private readonly ids = new Set<unknown>();
  /** What a class with an unreadable annotation wants is unknown, so all groups that were made for it stay. */
  private readonly doubtfulClasses = new Set<string | undefined>();

  constructor(classes: Iterable<Claimant> = []) {
    for (const nodeClass of classes) this.add(nodeClass);
  }

  add(nodeClass: Claimant): void {
    const asked = askedFor(nodeClass);
    if (asked === 'unreadable') this.doubtfulClasses.add(nodeClass.metadata.name);
    else this.names.add(asked?.name);
    this.names.add(getPath(nodeClass.spec, ['placementGroupSelector', 'name']));
    this.ids.add(getPath(nodeClass.spec, ['placementGroupSelector', 'id']));
  }

  holds({ name, id, nodeClass }: LiveGroup): boolean {
    return this.names.has(name) || this.ids.has(id) || this.doubtfulClasses.has(nodeClass);
  }
}

/** The groups that are not being deleted. The name of one that is going is free again soon. */
export function presentGroups(groups: readonly LiveGroup[]): LiveGroup[] {
  return groups.filter(({ state }) => state !== 'deleting');
}

/** Compares what the classes ask for with the region's groups. */
export function planGroups<Class extends Claimant>(
  classes: readonly Class[],
  groups: readonly LiveGroup[],
  cluster: string,
): GroupPlan<Class> {
  const wishes = new Map<string, Wish<Class>>();
  const unreadable: Class[] = [];
  for (const by of classes) {
    const group = askedFor(by);
    if (group === 'unreadable') unreadable.push(by);
    else if (group && !by.metadata.deletionTimestamp && !wishes.has(group.name)) wishes.set(group.name, { group, by });
  }
  const present = presentGroups(groups);
  const owners = new Map(present.map((group) => [group.name, group.cluster]));
  const ours = present.filter((group) => group.cluster === cluster);
  const claims = new Claims(classes);
  return {
    missing: [...wishes.values()].filter(({ group }) => !owners.has(group.name)),
    conflicts: [...wishes.values()].filter(({ group }) => owners.has(group.name) && owners.get(group.name) !== cluster),
    unreadable,
    kept: ours.filter((group) => claims.holds(group)),
    unwanted: ours.filter((group) => !claims.holds(group)),
  };
}
