// What each key of a config does to nodes. A row covers all that lies under its key, and a key without one is unknown.

import { bareRoleName, fitName, NAME_LIMITS } from '../../base/aws-names.js';
import { equal, getPath, type Value, type ValueMap } from '../../base/tree.js';
import { cautious, harmless, unknown, type Verdict } from './finding.js';

/** A key whose value has changed, once defaults are filled in. */
export interface KeyChange {
  readonly was: Value | undefined;
  readonly is: Value | undefined;
  /** The settings of each side. */
  readonly before: ValueMap;
  readonly after: ValueMap;
}

/** A judge may leave a change to another row, by giving nothing. */
export type KeyEffect = 'objects' | 'controller' | 'nothing' | Verdict | ((change: KeyChange) => Verdict | undefined);

const UNINSTALLS =
  'That deletes every pool, and its nodes at once: disruption budgets do not apply, and no replacement is launched first.';
const CUT_OFF =
  'Every node that uses that role loses its access to the cluster at once, regardless of disruption budgets.';
const KEEP_ACCESS = 'To prevent that, first run "terraform state rm" on the resources that would be deleted.';
const OTHER_CLUSTER = unknown(
  'The two sides are for different clusters. Never apply one side with the Terraform state of the other.',
);
const OTHER_ACCESS = unknown('Terraform may now reach another cluster. "karpctl plan" checks that it is the same one.');
const OTHER_CHART = unknown('Another chart may render other objects, and karpctl does not read it.');
const CONTROLLER_ACCESS = cautious("No node drifts, but none launches until the controller's new credentials work.");
const PROVISIONER_POD = harmless("It changes only the provisioner's own pod.");

const terraformKey = (settings: ValueMap, key: string): Value | undefined => getPath(settings, ['terraform', key]);

function isSameRole(was: Value | undefined, is: Value | undefined): boolean {
  if (typeof was !== 'string' || typeof is !== 'string') return false;
  return was.startsWith('arn:') !== is.startsWith('arn:') && bareRoleName(was) === bareRoleName(is);
}

const givenName = (settings: ValueMap, key: string): Value | undefined =>
  getPath(settings, ['terraform', 'names', key]);

/** The node role's name on one side, whoever makes it. */
function roleOf(settings: ValueMap): string {
  const text = (value: Value | undefined): string | undefined => (typeof value === 'string' ? value : undefined);
  const stem = [settings.name, terraformKey(settings, 'nameSuffix')].flatMap((part) => text(part) ?? []).join('-');
  const given = text(terraformKey(settings, 'nodeRole') ?? givenName(settings, 'nodeRole'));
  return given ?? fitName(`KarpenterNodeRole-${stem}`, NAME_LIMITS.role);
}

function nodeRoleName({ before, after }: KeyChange): Verdict | undefined {
  if ([before, after].some((settings) => terraformKey(settings, 'nodeRole') !== undefined)) return undefined;
  const [was, is] = [before, after].map((settings) => roleOf(settings).replace(/^\//, ''));
  if (was === is) return harmless('It is the same role.');
  return unknown(
    `The node role gets another name or path, so Terraform deletes the old one. ${CUT_OFF} ${KEEP_ACCESS}`,
  );
}

function morePolicies(who: string): KeyEffect {
  return ({ was, is }) => {
    const [before = [], after = []] = [was, is].map((list) => (Array.isArray(list) ? list : []));
    if (before.every((policy) => after.includes(policy))) return harmless('The role loses no policy.');
    return cautious(`No node drifts, but ${who} at once any permission that only a removed policy grants.`);
  };
}

function nodeRole({ was, is, before, after }: KeyChange): Verdict {
  if (is === undefined && bareRoleName(roleOf(before)) === bareRoleName(roleOf(after))) {
    return harmless('It is the same role, which "karpctl apply --adopt" takes over.');
  }
  if (was === undefined) return unknown(`Terraform deletes the node role that it created. ${CUT_OFF} ${KEEP_ACCESS}`);
  if (isSameRole(was, is)) return harmless('It is the same role.');
  if (terraformKey(before, 'accessEntry') === false) return harmless('The old role and its access stay as they are.');
  return unknown(`Terraform deletes the old role's access entry. ${CUT_OFF} ${KEEP_ACCESS}`);
}

function accessEntry({ was, is, before, after }: KeyChange): Verdict | undefined {
  if (was === false) return harmless('The node role gains an access entry.');
  const roles = [before, after].map((settings) => terraformKey(settings, 'nodeRole'));
  if (roles[0] !== roles[1] && !isSameRole(roles[0], roles[1])) return undefined;
  const deed = is === false ? 'deletes' : 'replaces';
  const why = is === false ? '' : ', since Windows nodes need an entry of their own type';
  return unknown(`Terraform ${deed} the node role's access entry${why}. ${CUT_OFF}`);
}

function nameSuffix({ before }: KeyChange): Verdict {
  if ((terraformKey(before, 'nodeRole') ?? givenName(before, 'nodeRole')) !== undefined) return CONTROLLER_ACCESS;
  return unknown(`The node role gets another name, so Terraform deletes the old one. ${CUT_OFF} ${KEEP_ACCESS}`);
}

function permissionsBoundary({ is }: KeyChange): Verdict {
  if (is === undefined) return harmless('The roles are updated in place.');
  return cautious(
    'The roles are updated in place. Running nodes at once lose any permission that the boundary does not allow.',
  );
}

/** The arguments of Terraform's backends that say how to reach a state, and not where it is. */
const BACKEND_ACCESS =
  /^(use_lockfile|dynamodb_\w+|encrypt|kms_key_id|acl|max_retries|retry_\w+|skip_\w+|(un)?lock_(address|method))$/;

function backend({ was, is }: KeyChange): Verdict {
  const location = (backends: Value | undefined): unknown =>
    Object.entries(backends ?? { local: {} }).map(([type, settings]: [string, object]) => [
      type,
      Object.fromEntries(Object.entries(settings).filter(([name]) => !BACKEND_ACCESS.test(name))),
    ]);
  if (equal(location(was), location(is))) return harmless('The state stays where it is.');
  return unknown(
    'Terraform may now use a different state, and destroy the resources in that state. Move the state with "terraform init -migrate-state", and check it with "karpctl plan".',
  );
}

/** The account that a side is bound to. Credentials of another are refused, or cannot come of its role. */
function accountOf(settings: ValueMap): Value | undefined {
  const role = terraformKey(settings, 'assumeRole');
  return terraformKey(settings, 'account') ?? (typeof role === 'string' ? role.split(':')[4] : undefined);
}

function credentials({ before, after }: KeyChange): Verdict {
  const [was, is] = [accountOf(before), accountOf(after)];
  if (was === undefined || is === undefined) return OTHER_ACCESS;
  return was === is ? harmless('The account stays the same.') : OTHER_CLUSTER;
}

function controller({ is }: KeyChange): Verdict {
  if (is === false) return cautious('The controller is uninstalled. Until yours runs, no node launches or terminates.');
  return unknown('karpctl now installs the controller. Nodes may drift if yours has another version or other values.');
}

function crds({ is }: KeyChange): Verdict {
  if (is !== false) return harmless('karpctl now installs the CRDs, or takes them over in place.');
  return { impact: 'deleted', reason: `Terraform uninstalls the release of Karpenter's CRDs. ${UNINSTALLS}` };
}

/** Where a release is only now installed or removed, the row of its switch says so. */
function chart(release: string, reason: string): KeyEffect {
  return ({ before, after }) =>
    terraformKey(before, release) && terraformKey(after, release) ? unknown(reason) : undefined;
}

function healing({ before, after }: KeyChange): Verdict {
  const mayReplace = (settings: ValueMap): boolean =>
    ['enabled', 'heal', 'allowNodeReplacement'].every((key) => getPath(settings, ['provisioner', key]) === true);
  if (mayReplace(before) || !mayReplace(after)) return harmless('This does not make the provisioner replace any node.');
  return unknown('The provisioner now reverts hand edits even where that replaces nodes. "karpctl status" lists them.');
}

/** The Helm provider replaces a release for either. A value in brackets is an expression that was not evaluated. */
function releaseIdentity(absent: string): KeyEffect {
  return ({ was = absent, is = absent }) => {
    if (was === is) return undefined;
    const isEvaluated = [was, is].every((each) => typeof each === 'string' && !each.startsWith('('));
    const reason = `Terraform uninstalls the release${isEvaluated ? '' : " if this expression's value has changed"}. ${UNINSTALLS}`;
    return { impact: isEvaluated ? 'deleted' : 'unknown', reason };
  };
}

const releaseValues = (prefix: string, effect: KeyEffect): Record<string, KeyEffect> =>
  Object.fromEntries(['values', 'set', 'set_list', 'set_sensitive'].map((key) => [`${prefix}.${key}`, effect]));

/**
 * `objects`: the key acts only through the pools, classes and other objects that it yields, which are compared.
 * `controller`: the same for the controller's version and values. `nothing`: no node can tell that it changed.
 */
export const KEY_EFFECTS: Readonly<Record<string, KeyEffect>> = {
  $schema: 'nothing',
  ignore: 'nothing',
  policies: 'nothing',
  deletionProtection: harmless('It changes only which deletions the API server refuses.'),
  name: OTHER_CLUSTER,
  region: ({ was, is }) =>
    was !== undefined && is !== undefined
      ? OTHER_CLUSTER
      : cautious("One side takes its region from AWS's own settings. Check that it is the same one."),
  // The upgrade of the cluster is what moves an alias, and `clusterUpgradeFindings` says so.
  kubernetesVersion: 'objects',
  zones: 'objects',
  vars: 'objects',
  compat: 'objects',
  resources: 'objects',
  environments: 'objects',
  'karpenter.version': 'controller',
  ...releaseValues('karpenter', 'controller'),
  ...releaseValues('karpenter.karpenter_resources', 'objects'),

  'terraform.backend': backend,
  'terraform.childModule': unknown(
    'Every resource gets another address. Unless the state is moved too, Terraform destroys them all, pools included.',
  ),
  'terraform.account': ({ was, is }) =>
    was === undefined || is === undefined ? harmless('It only makes karpctl refuse other accounts.') : OTHER_CLUSTER,
  'terraform.profile': credentials,
  'terraform.assumeRole': credentials,
  'terraform.kubeconfig': OTHER_ACCESS,
  'terraform.kubeContext': OTHER_ACCESS,
  'terraform.namespace': {
    impact: 'deleted',
    reason: `Helm cannot move a release, so Terraform uninstalls each one first. ${UNINSTALLS}`,
  },
  'terraform.tags': harmless('The tags are updated in place, and do not apply to nodes.'),
  'terraform.permissionsBoundary': permissionsBoundary,
  'terraform.nameSuffix': nameSuffix,
  'terraform.names.nodeRole': nodeRoleName,
  'terraform.names.controllerRole': CONTROLLER_ACCESS,
  'terraform.names.queue': cautious(
    'No node drifts. If Terraform replaces the queue, its unread interruption messages are lost.',
  ),
  'terraform.names.rules': harmless('The EventBridge rules only send events to the interruption queue.'),
  'terraform.nodePolicies': morePolicies('running nodes lose'),
  'terraform.controllerPolicies': morePolicies('the controller loses'),
  'terraform.nodeRole': nodeRole,
  'terraform.accessEntry': accessEntry,
  'terraform.controllerRole': CONTROLLER_ACCESS,
  'terraform.identity': CONTROLLER_ACCESS,
  'terraform.ipFamily': ({ is }) =>
    is === 'ipv6'
      ? harmless('The node role gains the policy to assign IPv6 addresses.')
      : unknown('The node role loses its IPv6 policy. In an IPv6 cluster, new pods may get no address.'),
  'terraform.nodeProfile': ({ was, is }) =>
    was === 'named' && is === undefined
      ? unknown(
          "Terraform deletes the node role's instance profile. Every node that uses the profile loses its AWS credentials at once.",
        )
      : undefined,
  'terraform.queue': cautious(
    'No node drifts. Karpenter drains a node ahead of an interruption only if it has an interruption queue.',
  ),
  'terraform.controller': controller,
  'terraform.crds': crds,
  'terraform.charts.controller': chart(
    'controller',
    'karpctl does not read the chart. It may run another version of Karpenter, which may drift nodes.',
  ),
  'terraform.charts.crds': chart(
    'crds',
    'karpctl does not read the chart. If its templates lack a CRD, Helm deletes that CRD and all its objects.',
  ),
  'terraform.timeouts': harmless('It changes only how long an apply or a destroy waits.'),

  'provisioner.enabled': healing,
  'provisioner.heal': healing,
  'provisioner.allowNodeReplacement': healing,
  'provisioner.resyncSeconds': PROVISIONER_POD,
  'provisioner.graceSeconds': harmless('It applies only to placement groups that no class uses.'),
  'provisioner.image': PROVISIONER_POD,
  'provisioner.repository': PROVISIONER_POD,
  'provisioner.baseImage': PROVISIONER_POD,
  'provisioner.replicas': PROVISIONER_POD,
  'provisioner.resources': PROVISIONER_POD,
  'provisioner.nodeSelector': PROVISIONER_POD,
  'provisioner.tolerations': PROVISIONER_POD,
  'provisioner.imagePullSecrets': PROVISIONER_POD,
  'provisioner.env': PROVISIONER_POD,

  // The block that a config in HCL is read from.
  'block.address': unknown(
    'The block\'s address changes. Without a moved block or "terraform state mv", Terraform destroys what is at the old address.',
  ),
  'block.name': releaseIdentity(''),
  'block.namespace': releaseIdentity('default'),
  'block.chart': OTHER_CHART,
  'block.repository': OTHER_CHART,
  'block.version': unknown('Another version may install other objects, and karpctl does not read it.'),
  'block.source': unknown('Another module may install other objects, and karpctl does not read it.'),
};
