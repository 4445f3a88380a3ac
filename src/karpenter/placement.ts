/** The class annotation that holds its `PlacementGroup` as JSON, for the provisioner. */
export const PLACEMENT_ANNOTATION = 'karpctl/placement-group';

/** The tags that mark a placement group as made by karpctl, for one cluster and class. */
export const PLACEMENT_TAGS = { cluster: 'karpctl/cluster', nodeClass: 'karpctl/node-class' } as const;

/** An EC2 placement group that karpctl creates. A group cannot be edited, so its name holds a hash of its strategy. */
export type PlacementGroup = {
  name: string;
  /** The class that asked for it. That class's variants share the group. */
  nodeClass: string;
  strategy: 'cluster' | 'spread' | 'partition';
  spreadLevel?: 'rack' | 'host';
  partitionCount?: number;
};
