import type { Code } from '../base/diagnostics/diagnostic.js';

export const codes = {
  notDeployable: {
    name: 'not-deployable',
    severity: 'error',
    summary: 'The config names no cluster, or its Terraform is a child module, which only your own root can apply.',
  },
  clusterNotFound: {
    name: 'cluster-not-found',
    severity: 'error',
    summary: "EKS has no cluster of the config's name in this account and region, or it has no endpoint yet.",
  },
  wrongAccount: {
    name: 'wrong-account',
    severity: 'error',
    summary: 'The AWS credentials are for a different account from `terraform.account`.',
  },
  wrongCluster: {
    name: 'wrong-cluster',
    severity: 'error',
    summary: "The kubeconfig, Terraform's providers or Terraform's state belong to another cluster than the config's.",
  },
  impactUnknown: {
    name: 'impact-unknown',
    severity: 'warning',
    summary: 'The cluster or AWS could not be read, or the plan was altered, so the effect on nodes is not known.',
  },
  nodeReplacement: {
    name: 'node-replacement-refused',
    severity: 'error',
    summary: 'The change replaces nodes, or may, and `--allow-node-replacement` was not given.',
  },
  poolDeletion: {
    name: 'pool-deletion-refused',
    severity: 'error',
    summary: 'The change removes nodes at once, without budgets, and `--allow-pool-deletion` was not given.',
  },
  adoptionNeeded: {
    name: 'adoption-needed',
    severity: 'error',
    summary: 'Something that the config installs already exists and is not managed by it, and `--adopt` was not given.',
  },
  adoptionCaveat: {
    name: 'adoption-caveat',
    severity: 'warning',
    summary:
      'Adoption needs a step from you: another tool still manages the objects, or the old Helm release has objects that the config lacks.',
  },
  otherNames: {
    name: 'other-names',
    severity: 'warning',
    summary: "Karpenter's roles, queue or rules exist under names that `terraform.names` lacks.",
  },
  nameTaken: {
    name: 'name-taken',
    severity: 'error',
    summary:
      'AWS has a queue or a rule that the plan would create, and the state lacks it. It is a warning where AWS cannot be asked.',
  },
  stillNamed: {
    name: 'still-named',
    severity: 'error',
    summary:
      "The config says that you manage a role or a queue that is still in Terraform's state, so the plan would delete it.",
  },
  otherController: {
    name: 'other-controller',
    severity: 'error',
    summary: "Karpenter's controller already runs under another name or namespace, so the apply would start a second.",
  },
  editRefused: {
    name: 'edit-refused',
    severity: 'error',
    summary: 'The API server would refuse an edit to a live pool or class, and the release would fail halfway.',
  },
  selectorMatchesNothing: {
    name: 'selector-matches-nothing',
    severity: 'warning',
    summary:
      "A class's subnet, security group or AMI selector matches nothing in AWS, so no node can launch. It is an error where the edit breaks a selector that works now.",
  },
  alreadyDrifted: {
    name: 'already-drifted',
    severity: 'note',
    summary:
      'Karpenter replaces some nodes with or without this change: they have drifted, or `@latest` now gives another image.',
  },
  handEdit: {
    name: 'hand-edit',
    severity: 'warning',
    summary: 'A live pool or class was edited or deleted outside karpctl, and the apply does not undo that.',
  },
  unmanaged: {
    name: 'unmanaged-object',
    severity: 'note',
    summary: 'The cluster has pools that are not in the config and do not belong to its release. They are left alone.',
  },
  apiNotServed: {
    name: 'api-not-served',
    severity: 'error',
    summary: "The cluster does not serve a kind that the config needs, such as Kyverno's ClusterPolicy.",
  },
  groupReplaced: {
    name: 'placement-group-replaced',
    severity: 'error',
    summary: 'The plan would delete or replace a placement group that holds instances or is being handed over.',
  },
  invalidPlan: {
    name: 'invalid-plan-file',
    severity: 'error',
    summary: 'The plan file cannot be read or written, was not saved by `karpctl plan`, or is in a later format.',
  },
  notAsPlanned: {
    name: 'not-as-planned',
    severity: 'error',
    summary: "After the apply, the Helm release's pools or classes differ from those that the plan showed.",
  },
  approvalNeeded: {
    name: 'approval-needed',
    severity: 'error',
    summary: 'The answer was not "yes", or there is no terminal to ask on and `--auto-approve` was not given.',
  },
  backupFailed: {
    name: 'backup-failed',
    severity: 'error',
    summary: "The backup of a Helm release's record could not be written, so the release was left as it is.",
  },
  notReady: {
    name: 'not-ready',
    severity: 'error',
    summary:
      'The controller, a class or a pool is not Ready. It is a warning if it was not Ready before the apply either.',
  },
  readinessUnknown: {
    name: 'readiness-unknown',
    severity: 'warning',
    summary:
      'Readiness could not be checked after the apply, because no controller ran or the cluster could not be read.',
  },
  rollTimeout: {
    name: 'roll-timeout',
    severity: 'error',
    summary: 'Drifted nodes were still there at the time-out of `status --wait` or `apply --wait-for-nodes`.',
  },
  destroyTimeout: {
    name: 'destroy-timeout',
    severity: 'error',
    summary: 'Nodes, classes or placement groups were still there at the time-out. The controller and its role stay.',
  },
  leftBehind: {
    name: 'left-behind',
    severity: 'warning',
    summary: 'A Helm release or an AWS resource stays after a destroy, since the state does not hold it.',
  },
  localState: {
    name: 'local-state',
    severity: 'note',
    summary: "Terraform's state is a file in the output folder, where it is easy to lose. It is said once.",
  },
} as const satisfies Record<string, Code>;
