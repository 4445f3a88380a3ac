import type { Located } from '../../base/diagnostics/origin.js';
import { getPath, type ValueMap } from '../../base/tree.js';
import { DEFAULT_NAMESPACE, kubeconfigSetting } from '../config/terraform-settings.js';
import type { Lowered } from '../lower/fleet.js';
import { accessEntryType, nodeProfileUse } from './terraform/class-names.js';
import { ipFamilyOf } from '../lower/network.js';

/** The keys whose default follows another key, which then is the line to show. */
const FOLLOWS: Readonly<Record<string, string>> = {
  crds: 'controller',
  accessEntry: 'nodeRole',
  kubeconfig: 'kubeContext',
};

/**
 * The keys of a config that act on the cluster other than through its objects, each with the value that it comes to.
 * `diff` compares them, and an output folder records them for it.
 */
export function effectiveSettings(lowered: Lowered): Located<ValueMap> {
  const { name, region, terraform, provisioner, blockArguments, locate } = lowered.config;
  const { controller = true, crds = controller, charts } = terraform;
  const value = {
    name,
    region,
    deletionProtection: lowered.config.deletionProtection ?? false,
    block: blockArguments?.value,
    terraform: {
      ...terraform,
      childModule: terraform.childModule ?? false,
      kubeconfig: kubeconfigSetting(terraform),
      namespace: terraform.namespace ?? DEFAULT_NAMESPACE,
      accessEntry: accessEntryType(lowered),
      identity: terraform.identity ?? 'pod-identity',
      // Each is absent by default, as it is in the record of a folder that was rendered before it existed.
      ipFamily: ipFamilyOf(lowered) === 'ipv6' && terraform.nodeRole === undefined ? 'ipv6' : undefined,
      nodeProfile: nodeProfileUse(lowered),
      controller,
      crds,
      charts: { controller: controller ? charts?.controller : undefined, crds: crds ? charts?.crds : undefined },
    },
    provisioner: { ...provisioner, enabled: provisioner.enabled ?? false },
  };
  return {
    // As in the record, a key without a value is no key, and a number is never a bigint.
    value: JSON.parse(
      JSON.stringify(value, (_, item: unknown) => (typeof item === 'bigint' ? String(item) : item)),
    ) as ValueMap,
    locate: (path, part) => {
      const [section, key = ''] = path.map(String);
      if (section === 'block') return blockArguments?.locate(path.slice(1), part) ?? {};
      const leader = section === 'terraform' && getPath(terraform, [key]) === undefined ? FOLLOWS[key] : undefined;
      return locate(leader && leader in terraform ? ['terraform', leader] : path, part);
    },
  };
}
