import type { Located } from '../../../base/diagnostics/origin.js';
import type { PlacementGroup } from '../../../karpenter/placement.js';
import type { EC2NodeClass } from '../../../karpenter/types.js';
import type { RuleContext } from '../rule.js';

export const SELECTOR = ['spec', 'placementGroupSelector'];

/** The group that karpctl creates for a class. The strategy of an existing one cannot be known offline. */
export function groupOf({ spec }: EC2NodeClass, { declared }: RuleContext): PlacementGroup | undefined {
  const name = spec.placementGroupSelector?.name;
  return name === undefined ? undefined : declared.placementGroups.find((group) => group.name === name);
}

/** One subnet, chosen by id, lies in one zone, though its name is not known. */
export function hasOneSubnet({ value }: Located<EC2NodeClass>): boolean {
  const [term, ...others] = value.spec.subnetSelectorTerms;
  return term?.id !== undefined && others.length === 0;
}
