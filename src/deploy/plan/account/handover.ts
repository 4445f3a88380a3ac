// Where a plan would take a resource from another owner, or delete one that the config has just handed to the user.

import { bareRoleName } from '../../../base/aws-names.js';
import type { Change } from '../../../clients/terraform/plan-json.js';
import type { Rendered } from '../rendered.js';
import { queueOf, textOf } from './names.js';

/** The types whose create call succeeds where the name is taken, and then shares or overwrites what is there. */
export const PUT_TYPES = ['aws_sqs_queue', 'aws_cloudwatch_event_rule'];

export interface Put {
  readonly address: string;
  readonly type: string;
  readonly name: string;
}

/** A resource that the config names as the user's own, and that the plan deletes since the state still holds it. */
export interface StillNamed {
  readonly setting: keyof Rendered['own'];
  readonly name: string;
  /** It and its parts. */
  readonly addresses: readonly string[];
}

/** The queues and rules that the plan creates, under a name that the state does not hold. */
export function putsOf(changes: readonly Change[]): Put[] {
  return changes
    .filter(({ type, after }) => PUT_TYPES.includes(type) && textOf(after, 'name') !== '')
    .map(({ address, type, after }) => ({ address, type, name: textOf(after, 'name') }))
    .filter((put) => !changes.some(({ type, before }) => type === put.type && before?.name === put.name));
}

function partsOfQueue(name: string, deleted: readonly Change[]): Change[] {
  const parts = deleted.filter(({ type, before }) => queueOf(type, before) === name);
  const feeds = ({ type, before }: Change): boolean =>
    type === 'aws_cloudwatch_event_rule' && parts.some((part) => part.before?.rule === before?.name);
  return [...parts, ...deleted.filter(feeds)];
}

function partsOfRole(name: string, deleted: readonly Change[]): Change[] {
  const parts = deleted.filter(({ type, before }) => before?.[type === 'aws_iam_role' ? 'name' : 'role'] === name);
  const belongs = ({ type, before }: Change): boolean =>
    type === 'aws_iam_policy'
      ? parts.some((part) => part.before?.policy_arn === before?.arn)
      : parts.length > 0 && bareRoleName(textOf(before, 'principal_arn')) === name;
  return [...parts, ...deleted.filter(belongs)];
}

export function stillNamed(changes: readonly Change[], own: Rendered['own']): StillNamed[] {
  const deleted = changes.filter(({ action }) => action === 'delete');
  return (['nodeRole', 'controllerRole', 'queue'] as const).flatMap((setting) => {
    const name = own[setting];
    if (!name) return [];
    const parts = setting === 'queue' ? partsOfQueue(name, deleted) : partsOfRole(bareRoleName(name), deleted);
    return parts.length > 0 ? [{ setting, name, addresses: parts.map(({ address }) => address) }] : [];
  });
}
