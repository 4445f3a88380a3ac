import { countTypes, type Catalog, type TypeSet } from '../../../catalog/catalog.js';
import { resourcePlan } from '../../../catalog/resource-plan.js';
import { addressLimit } from '../../../catalog/resources.js';
import type { NodeSettings } from '../../../catalog/settings.js';
import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { count } from '../../../base/diagnostics/wording.js';
import { AMI_TRAITS, effectiveAmiFamily } from '../../../karpenter/ami.js';
import { fixedMaxPods } from '../../../karpenter/kubelet-expressions.js';
import type { EC2NodeClassSpec, NodePool } from '../../../karpenter/types.js';
import { toSilence, type Rule } from '../rule.js';

export const codes = {
  maxPodsOverAddresses: {
    name: 'max-pods-exceeds-addresses',
    severity: 'warning',
    summary:
      'maxPods is more than a type has addresses for, so pods hang without one. Silence it if the cluster uses prefix delegation, IPv6 or another CNI, which karpctl cannot see. It is a note where the pools wait for Cilium.',
  },
} as const satisfies Record<string, Code>;

/** Windows nodes count their addresses as a resource, and the other signs point to prefixes or to IPv6. */
function hasOtherAddressing(spec: EC2NodeClassSpec): boolean {
  return (
    AMI_TRAITS[effectiveAmiFamily(spec)].os === 'windows' ||
    Boolean(spec.ipPrefixCount) ||
    spec.metadataOptions?.httpProtocolIPv6 === 'enabled' ||
    Boolean(spec.kubelet?.clusterDNS?.[0]?.includes(':'))
  );
}

/** Cilium may have addresses of its own, or take them from the VPC. */
function waitsForCilium({ spec: { template } }: NodePool): boolean {
  return template.spec.startupTaints?.some(({ key }) => key === 'node.cilium.io/agent-not-ready') ?? false;
}

/** The types by their number of addresses, fewest first, without those that `podsPerCore` keeps within it. */
function byAddresses(catalog: Catalog, settings: NodeSettings): [addresses: number, types: TypeSet][] {
  const { reservedEnis, efaOnlyOnFirstCard, podsPerCore } = resourcePlan(settings);
  return catalog.remember(`addresses ${reservedEnis + efaOnlyOnFirstCard} ${podsPerCore}`, () => {
    const groups = catalog.groupBy((type) => {
      const addresses = addressLimit(type, settings);
      return podsPerCore > 0 && podsPerCore * type.vcpus <= addresses ? Infinity : addresses;
    });
    return [...groups].sort(([a], [b]) => a - b);
  });
}

export const maxPods: Rule = {
  codes,
  renderedClass(nodeClass, { catalog, poolsOf, launchOf }, report) {
    const { spec } = nodeClass.value;
    const wanted = fixedMaxPods(spec.kubelet);
    if (wanted === undefined || hasOtherAddressing(spec)) return;
    const launches = poolsOf(nodeClass.value).map(({ value }) => launchOf(value));
    if (!launches[0]) return;
    const types = launches.reduce((set, each) => set | each.types, 0n);
    const groups = byAddresses(catalog, launches[0].settings).filter(([limit, set]) => limit < wanted && set & types);
    if (!groups[0]) return;
    const [fewest, smallest] = groups[0];
    const example = catalog.first(smallest & types)?.name;
    const others = countTypes(groups.reduce((all, [, set]) => all | set, 0n) & types) - 1;
    const rest =
      others > 0
        ? `, and ${count(others, 'other type')} of its pools also ${others === 1 ? 'has' : 'have'} too few`
        : '';
    report(codes.maxPodsOverAddresses, {
      ...nodeClass.locate(['spec', 'kubelet', 'maxPods']),
      severity: poolsOf(nodeClass.value).every(({ value }) => waitsForCilium(value)) ? 'note' : 'warning',
      message: `maxPods is ${wanted}, but ${example} has addresses for ${count(fewest, 'pod')}${rest}. With the VPC CNI's defaults, the extra pods hang without an address.`,
      fix: `Remove maxPods, lower it, or require larger types. karpctl cannot see the CNI: with prefix delegation, IPv6 or another CNI, ${toSilence(codes.maxPodsOverAddresses)}`,
    });
  },
};
