// The names by which states, scripts and `karpctl apply` know the generated Terraform. They never change.
// This file loads no CDKTF.

/** Each Helm release: its name in the cluster, and its address in the state. */
export const RELEASES = {
  crds: { name: 'karpenter-crd', address: 'helm_release.crds' },
  controller: { name: 'karpenter', address: 'helm_release.controller' },
  provisioner: { name: 'karpctl-provisioner', address: 'helm_release.provisioner' },
  resources: { name: 'karpenter-resources', address: 'helm_release.resources' },
  workloads: { name: 'karpenter-workloads', address: 'helm_release.workloads' },
} as const;

/** One instance for each group, keyed by the group's name. */
export const PLACEMENT_GROUPS_ADDRESS = 'aws_placement_group.this';

/** The command of a new Pod Identity association's provisioner. Windows has no `sleep` outside PowerShell. */
export const ASSOCIATION_PAUSE = 'sleep 15 || powershell -Command Start-Sleep 15';

export const VARIABLES = {
  adopt: 'adopt',
  retainedPlacementGroups: 'retained_placement_groups',
  provisionerImage: 'provisioner_image',
} as const;

/** A value of the `retained_placement_groups` map, whose key is the group's name. */
export type PlacementGroupVariable = {
  node_class: string;
  strategy: string;
  spread_level?: string | null;
  partition_count?: number | null;
};
