// What a plan does to nodes through resources other than Karpenter's own objects.

import { doubt } from '../../../analysis/impact/doubts.js';
import type { Located } from '../../../base/diagnostics/origin.js';
import { equal, getPath, isMap, type Value, type ValueMap } from '../../../base/tree.js';
import { holdsUnknown } from '../../../base/unknown.js';
import { RECORD } from '../../../karpenter/marks.js';
import { textOf, textsIn, type PlannedResource } from '../../../sources/plan/file.js';
import { HOLDERS } from '../../../sources/plan/holdings.js';
import { holdsObjects } from '../../../sources/signs.js';
import { idsOf, type Effect } from './sides.js';

interface Account {
  readonly resources: readonly PlannedResource[];
  /** As they are before the plan. */
  readonly classes: readonly Located<ValueMap>[];
  /** Whether a pool uses a class that the plan does not hold, or the plan holds no pool. */
  readonly lacksClasses: boolean;
}

type Rule = (resource: PlannedResource, account: Account) => Effect | undefined;

const DISCOVERY = 'karpenter.sh/discovery';
const NO_BUDGET = 'Karpenter does not see this as drift, so no budget applies.';

function effect({ address }: PlannedResource, reason: string, classes?: readonly Located<ValueMap>[]): Effect {
  return { cause: doubt(address, reason), ...(classes && { reaches: idsOf(classes) }) };
}

function lastPart(arn: string): string {
  return arn.slice(arn.lastIndexOf('/') + 1);
}

function roleOf({ value }: Located<ValueMap>, { resources }: Account): string {
  const isOwn = ({ type, before }: PlannedResource): boolean =>
    type === 'aws_iam_instance_profile' && before?.value.name === textOf(value, 'spec', 'instanceProfile');
  return lastPart(textOf(value, 'spec', 'role') || textOf(resources.find(isOwn)?.before?.value, 'role'));
}

/** Where the plan does not show every class's role, one that is named for Karpenter's nodes counts as theirs. */
function ofNodeRole(roleIn: (value: ValueMap) => string, reason: string): Rule {
  return (resource, account) => {
    const role = resource.before && resource.isDestroyed ? lastPart(roleIn(resource.before.value)) : '';
    if (role === '') return undefined;
    const users = account.classes.filter((each) => roleOf(each, account) === role);
    const isBlind =
      account.lacksClasses ||
      account.classes.some((each) => !roleOf(each, account) || holdsUnknown(roleOf(each, account)));
    const names = `${resource.address} ${role}`;
    if (users.length > 0) return effect(resource, `${reason} ${NO_BUDGET}`, users);
    return isBlind && /karpenter/i.test(names) && /node|worker|instance/i.test(names)
      ? effect(resource, `Its name suggests that Karpenter's nodes use this resource. ${reason}`)
      : undefined;
  };
}

function tagsOf(value: ValueMap | undefined): Value | undefined {
  if (typeof value?.key === 'string') return { [value.key]: value.value ?? '' };
  return value && (isMap(value.tags_all) ? value.tags_all : value.tags);
}

function selects(term: Value, value: ValueMap | undefined): boolean {
  if (!value || !isMap(term)) return false;
  const own = tagsOf(value);
  const wanted = Object.entries(isMap(term.tags) ? term.tags : {});
  const fits = ([key, text]: [string, Value]): boolean => {
    const found = getPath(own, [key]);
    return found !== undefined && (found === text || holdsUnknown([found, text]) || textOf([text], 0).includes('*'));
  };
  // An aws_ec2_tag shows one tag of a resource that may have the others.
  const byTags = wanted.length > 0 && ('resource_id' in value ? wanted.some(fits) : wanted.every(fits));
  return (
    byTags || (term.id !== undefined && term.id === value.id) || (term.name !== undefined && term.name === value.name)
  );
}

/** A node drifts once its subnet is no longer selected, or the selected security groups are others. */
function ofSelected(...fields: string[]): Rule {
  return (resource, { classes, lacksClasses }) => {
    const { before, after, isDestroyed, type } = resource;
    const isAltered = (term: Value): boolean => {
      const was = selects(term, before?.value);
      const is = selects(term, after?.value);
      return (was && (isDestroyed || !is)) || (!was && is && type !== 'aws_subnet');
    };
    const reason = 'It changes what a class selects, and the nodes that no longer match drift.';
    const users = classes.filter(({ value }) =>
      fields.flatMap((field) => getPath(value, ['spec', field]) ?? []).some(isAltered),
    );
    if (users.length > 0) return effect(resource, reason, users);
    const tag = getPath(tagsOf((before ?? after)?.value), [DISCOVERY]) ?? '*';
    return lacksClasses && before && isAltered({ tags: { [DISCOVERY]: tag } }) ? effect(resource, reason) : undefined;
  };
}

const ofCluster: Rule = (resource, { classes, lacksClasses }) => {
  const { before, after, isDestroyed } = resource;
  if (!before || classes.length === 0) return undefined;
  if (isDestroyed) return effect(resource, 'The cluster is destroyed, and its nodes may outlive it.');
  const users = classes.filter(({ value }) => textOf(value, 'spec', 'amiSelectorTerms', 0, 'alias') !== '');
  const reason = 'With another Kubernetes version an AMI alias resolves to other images, and every node drifts.';
  if (equal(before.value.version, after?.value.version) || (users.length === 0 && !lacksClasses)) return undefined;
  return { ...effect(resource, reason, users), cause: { ...effect(resource, reason).cause, impact: 'all' } };
};

const ofAuthMap: Rule = (resource, account) => {
  const mapped = (side: 'before' | 'after'): string => textsIn(resource[side]?.value.data).join();
  if (textOf(resource.before?.value, 'metadata', 0, 'name') !== 'aws-auth') return undefined;
  const loses = (role: string): boolean =>
    role !== '' && mapped('before').includes(role) && (resource.isDestroyed || !mapped('after').includes(role));
  const users = account.classes.filter((each) => loses(roleOf(each, account)));
  return users.length > 0
    ? effect(resource, `aws-auth may no longer let the nodes' role into the cluster. ${NO_BUDGET}`, users)
    : undefined;
};

const SELECTORS = ['subnetSelectorTerms', 'securityGroupSelectorTerms'] as const;
const RULES = new Map<string, Rule>([
  [
    'aws_iam_role',
    ofNodeRole(
      (value) => textOf(value, 'name'),
      'The node role is destroyed, so running nodes lose their credentials and become NotReady.',
    ),
  ],
  [
    'aws_eks_access_entry',
    ofNodeRole(
      (value) => textOf(value, 'principal_arn'),
      "The node role's access entry is destroyed, so running nodes are shut out of the cluster and become NotReady.",
    ),
  ],
  [
    'aws_iam_instance_profile',
    ofNodeRole(
      (value) => textOf(value, 'role'),
      'An instance profile of the node role is destroyed, so the nodes that use it lose their credentials.',
    ),
  ],
  [
    'aws_iam_role_policy_attachment',
    ofNodeRole(
      (value) => textOf(value, 'role'),
      'A policy is detached from the node role, so running nodes may lose a permission that they need.',
    ),
  ],
  ['aws_subnet', ofSelected(SELECTORS[0])],
  ['aws_security_group', ofSelected(SELECTORS[1])],
  ['aws_ec2_tag', ofSelected(...SELECTORS)],
  ['aws_ami', ofSelected('amiSelectorTerms')],
  ['aws_ami_copy', ofSelected('amiSelectorTerms')],
  ['aws_ec2_capacity_reservation', ofSelected('capacityReservationSelectorTerms')],
  ['aws_eks_cluster', ofCluster],
  ['kubernetes_config_map', ofAuthMap],
  ['kubernetes_config_map_v1', ofAuthMap],
  ['kubernetes_config_map_v1_data', ofAuthMap],
]);

/** Nothing else in AWS makes a node drift. A resource of another provider may run anything. */
function ofAnyOther(resource: PlannedResource): Effect | undefined {
  const { address, type, before, after, isDestroyed } = resource;
  const isNamed = /karpenter/i.test(address);
  if (type.startsWith('aws_')) {
    const reason = 'It is destroyed. That replaces no node, but Karpenter may need it.';
    return isNamed && isDestroyed ? { cause: { ...doubt(address, reason), impact: 'none', caution: true } } : undefined;
  }
  if (/^(time|random|tls)_/.test(type) || address.endsWith(RECORD)) return undefined;
  const mayRun = isNamed && (before !== undefined || !type.startsWith('kubernetes_'));
  return mayRun || holdsObjects(textsIn([before?.value ?? null, after?.value ?? null]).join('\n'))
    ? effect(
        resource,
        'This resource seems related to Karpenter, and karpctl does not know what changing it does to nodes.',
      )
    : undefined;
}

export function accountEffects(account: Account): Effect[] {
  return account.resources
    .filter(({ isChanged, type }) => isChanged && !HOLDERS.includes(type))
    .flatMap((resource) => RULES.get(resource.type)?.(resource, account) ?? ofAnyOther(resource) ?? []);
}
