// Each placement strategy: its fields, and the group that it asks for. None knows of another.

import type { PlacementGroup } from '../../../karpenter/placement.js';
import { choice, flag, integer, object, rule, text } from '../../../karpenter/schema/build.js';
import { codes as schemaCodes } from '../../../karpenter/schema/codes.js';
import type { Schema } from '../../../karpenter/schema/schema.js';
import { listed } from '../../../base/diagnostics/wording.js';
import { isMap, type ValueMap } from '../../../base/tree.js';

/** The parts of a placement group's ARN. */
export const GROUP_ARN = /^arn:aws[a-z-]*:ec2:(?<region>[^:]*):(?<account>[^:]*):placement-group\/(?<group>.+)$/;

export type GroupShape = Omit<PlacementGroup, 'name' | 'nodeClass'>;

/** A group to create, or one that is there already. */
export type Placement = { readonly create: GroupShape } | { readonly arn: string };

interface Strategy {
  readonly schema: Schema;
  /** Takes fields that fit the schema. */
  readonly read: (fields: ValueMap) => Placement;
}

const STRATEGIES: Readonly<Record<string, Strategy>> = {
  cluster: {
    schema: object('Packs nodes close together in one zone, for low latency.', {
      enabled: flag('false counts as if the strategy were not there.'),
    }),
    read: () => ({ create: { strategy: 'cluster' } }),
  },
  spread: {
    schema: object('Puts each node on hardware of its own.', {
      spreadLevel: choice('What no two nodes share. The default is rack; host is for Outposts.', ['rack', 'host']),
    }),
    read: ({ spreadLevel }) => ({
      create: { strategy: 'spread', spreadLevel: spreadLevel === 'host' ? 'host' : 'rack' },
    }),
  },
  partition: {
    schema: object(
      'Divides nodes among partitions that share no rack.',
      { count: integer('The number of partitions in each zone.', { minimum: 1, maximum: 7 }) },
      { required: ['count'] },
    ),
    read: ({ count }) => ({ create: { strategy: 'partition', partitionCount: count as number } }),
  },
  existing: {
    schema: object(
      'Uses a group that karpctl neither creates nor deletes.',
      {
        arn: text("The group's ARN, which ends in its id or its name.", {
          pattern: GROUP_ARN.source.replace(/\?<\w+>/g, ''),
          expects: "a placement group's ARN, such as arn:aws:ec2:eu-west-1:111122223333:placement-group/hpc",
        }),
      },
      { required: ['arn'] },
    ),
    read: ({ arn }) => ({ arn: arn as string }),
  },
};

function chosen(placementStrategy: ValueMap): string[] {
  return Object.entries(placementStrategy)
    .filter(([, fields]) => isMap(fields) && fields.enabled !== false)
    .map(([name]) => name);
}

const onlyOne = rule<ValueMap>('one-strategy', (value) => {
  const names = chosen(value);
  return (
    names.length > 1 && {
      code: schemaCodes.conflictingFields,
      at: names.slice(1, 2),
      part: 'key',
      message: `A class has one placement group, but this one asks for ${listed(names)}.`,
      fix: 'Keep one strategy. For another, add a class.',
    }
  );
});

export const placementStrategySchema = object(
  "The EC2 placement group of the class's nodes: one of cluster, spread, partition and existing.",
  Object.fromEntries(Object.entries(STRATEGIES).map(([name, { schema }]) => [name, schema])),
  { rules: [onlyOne] },
);

/** What a `placementStrategy` that fits its schema asks for, and under which of its keys. */
export function readPlacement(placementStrategy: ValueMap): { key: string; placement: Placement } | undefined {
  const [key] = chosen(placementStrategy);
  const placement = key === undefined ? undefined : STRATEGIES[key]?.read(placementStrategy[key] as ValueMap);
  return placement && key !== undefined ? { key, placement } : undefined;
}
