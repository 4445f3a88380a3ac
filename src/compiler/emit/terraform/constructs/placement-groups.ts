import { PlacementGroup } from '@cdktf/provider-aws/lib/placement-group/index.js';
import { Token, type ITerraformDependable } from 'cdktf';
import type { Construct } from 'constructs';
import { PLACEMENT_TAGS } from '../../../../karpenter/placement.js';
import { hcl, hclString } from '../expression.js';
import { commented } from '../layout.js';
import type { KarpenterProps } from '../props.js';
import type { ClusterLookup } from './cluster.js';

/** One resource for all groups, so that a group which is no longer wanted can stay by being in the map. */
export function placementGroups(
  scope: Construct,
  cluster: ClusterLookup,
  groups: NonNullable<KarpenterProps['placementGroups']>,
  dependsOn: ITerraformDependable[],
): PlacementGroup {
  const marks = {
    [PLACEMENT_TAGS.cluster]: cluster.clusterName,
    [PLACEMENT_TAGS.nodeClass]: '${each.value.node_class}',
  };
  const resource = new PlacementGroup(scope, 'group.this', {
    name: '${each.key}',
    strategy: '${each.value.strategy}',
    spreadLevel: hclString`try(each.value.spread_level, null)`,
    partitionCount: Token.asNumber(hcl`try(each.value.partition_count, null)`),
    tags: cluster.tags ? Token.asStringMap(hcl`merge(${cluster.tags}, ${marks})`) : marks,
    dependsOn,
  });
  resource.addOverride('for_each', hcl`${groups}`);
  return commented(
    'EC2 cannot delete a group that holds instances, so an old one is retained until it is empty.',
    resource,
  );
}
