import type { LiveGroup } from '../../clients/aws/placement-groups.js';
import { PLACEMENT_ANNOTATION, type PlacementGroup } from '../../karpenter/placement.js';
import { isMap } from '../../base/tree.js';
import type { LiveClass } from '../kube/objects.js';

/** A group, and the first class that asks for it. */
export interface Wish {
  readonly group: PlacementGroup;
  readonly by: LiveClass;
}

export interface GroupPlan {
  /** Wanted, and not in EC2. */
  readonly missing: readonly Wish[];
  /** Wanted, but a group that is not ours has the name. */
  readonly conflicts: readonly Wish[];
  /** Classes whose annotation is not a group. */
  readonly unreadable: readonly LiveClass[];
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

function askedFor({ metadata }: LiveClass): PlacementGroup | 'unreadable' | undefined {
  const text = metadata.annotations?.[PLACEMENT_ANNOTATION];
  return text === undefined ? undefined : (parseGroup(text) ?? 'unreadable');
}

/** The groups that some class holds on to. A class that is being deleted counts: its nodes are still draining. */
export class Claims {
  private readonly names = new Set<string | undefined>();
  private readonly ids = new Set<string | undefined>();
  /** What a class with an unreadable annotation wants is unknown, so all groups that were made for it stay. */
  private readonly doubtfulClasses = new Set<string | undefined>();

  constructor(classes: Iterable<LiveClass> = []) {
    for (const nodeClass of classes) this.add(nodeClass);
  }

  add(nodeClass: LiveClass): void {
    const asked = askedFor(nodeClass);
    if (asked === 'unreadable') this.doubtfulClasses.add(nodeClass.metadata.name);
    else this.names.add(asked?.name);
    this.names.add(nodeClass.spec.placementGroupSelector?.name);
    this.ids.add(nodeClass.spec.placementGroupSelector?.id);
  }

  holds({ name, id, nodeClass }: LiveGroup): boolean {
    return this.names.has(name) || this.ids.has(id) || this.doubtfulClasses.has(nodeClass);
  }
}

/** Compares what the classes ask for with the region's groups. */
export function planGroups(classes: readonly LiveClass[], groups: readonly LiveGroup[], cluster: string): GroupPlan {
  const wishes = new Map<string, Wish>();
  const unreadable: LiveClass[] = [];
  for (const by of classes) {
    const group = askedFor(by);
    if (group === 'unreadable') unreadable.push(by);
    else if (group && !by.metadata.deletionTimestamp && !wishes.has(group.name)) wishes.set(group.name, { group, by });
  }
  const live = new Map(groups.map((group) => [group.name, group]));
  const ours = groups.filter((group) => group.cluster === cluster && group.state !== 'deleting');
  const claims = new Claims(classes);
  return {
    // The name of a group that is going is free again soon.
    missing: [...wishes.values()].filter(({ group }) => (live.get(group.name)?.state ?? 'deleting') === 'deleting'),
    conflicts: [...wishes.values()].filter(({ group }) => {
      const found = live.get(group.name);
      return found !== undefined && found.state !== 'deleting' && found.cluster !== cluster;
    }),
    unreadable,
    kept: ours.filter((group) => claims.holds(group)),
    unwanted: ours.filter((group) => !claims.holds(group)),
  };
}
