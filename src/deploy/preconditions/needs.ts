import { bareRoleName, fitName, NAME_LIMITS } from '../../base/aws-names.js';
import { getPath, type ValueMap } from '../../base/tree.js';
import type { Ignore } from '../../compiler/config/options.js';
import { nameStem, nodeRoleName } from '../../compiler/config/terraform-settings.js';
import { accessEntryType } from '../../compiler/emit/terraform/class-names.js';
import { ipFamilyOf } from '../../compiler/lower/network.js';
import type { Lowered } from '../../compiler/lower/fleet.js';

/** What a config's demands on the cluster follow from, besides its objects. A saved plan holds it. */
export interface ClusterNeeds {
  readonly identity: 'pod-identity' | 'irsa';
  /** Absent where the user connects the controller to a role. */
  readonly controllerRole: { readonly name: string; readonly isOwn: boolean } | undefined;
  /** The name of the node role, where Terraform makes it. */
  readonly nodeRole: string | undefined;
  /** The name of the role that Terraform gives an access entry. */
  readonly admittedRole: string | undefined;
  readonly ipFamily: 'ipv4' | 'ipv6';
  /** The user's values that decide where the controller's pods run, and how they resolve names. */
  readonly pods: ValueMap;
  readonly ignore: readonly Ignore[];
}

const POD_VALUES = [
  ...['affinity', 'nodeSelector', 'tolerations', 'replicas', 'podLabels', 'nameOverride', 'additionalLabels'],
  ...['dnsPolicy', 'hostNetwork'],
];

export function needsOf(lowered: Lowered, cluster: string): ClusterNeeds {
  const { terraform, ignore } = lowered.config;
  const { controllerRole: own, identity = 'pod-identity' } = terraform;
  const stock = fitName(`KarpenterController-${nameStem(cluster, terraform)}`, NAME_LIMITS.role);
  const given = POD_VALUES.flatMap((key) => {
    const value = getPath(lowered.controller.supplied, [key]);
    return value === undefined ? [] : [[key, value] as const];
  });
  return {
    identity,
    controllerRole: own === false ? undefined : { name: bareRoleName(own ?? stock), isOwn: own !== undefined },
    nodeRole: terraform.nodeRole === undefined ? nodeRoleName(cluster, terraform) : undefined,
    admittedRole: accessEntryType(lowered) ? nodeRoleName(cluster, terraform) : undefined,
    ipFamily: ipFamilyOf(lowered),
    pods: JSON.parse(
      JSON.stringify(Object.fromEntries(given), (_, it: unknown) => (typeof it === 'bigint' ? Number(it) : it)),
    ) as ValueMap,
    ignore,
  };
}
