// How karpctl's AWS resources are known by what they hold. An address proves nothing: a state can be edited.

import type { ValueMap } from '../../../base/tree.js';
import { bareRoleName } from '../../../base/aws-names.js';

const NODE_ROLE = /^KarpenterNodeRole-(.+)$/;
const POD_ROLE = /^(?:KarpenterController|KarpctlProvisioner)-(.+)$/;
export const QUEUE = /^Karpenter-(.+)$/;

/** The names of each type that has one. Their group is the cluster's name, with any `nameSuffix`. */
const NAMES: Readonly<Record<string, readonly RegExp[]>> = {
  aws_iam_role: [NODE_ROLE, POD_ROLE],
  aws_iam_policy: [
    /^(?:Karpenter(?:NodeLifecycle|InstanceProfiles|Discovery|NodeClasses\d*)|KarpctlProvisioner)-(.+)$/,
  ],
  aws_sqs_queue: [QUEUE],
  aws_cloudwatch_event_rule: [/^Karpenter(?:Health|Spot|Rebalance|StateChange|Reservation)-(.+)$/],
};

/** An attribute's text, which is empty where there is none. */
export function textOf(values: ValueMap | undefined, key: string): string {
  const value = values?.[key];
  return typeof value === 'string' ? value : '';
}

/** What follows karpctl's prefix in a resource's name. Nothing where karpctl gives no such name. */
export function stemOf(type: string, values: ValueMap): string | undefined {
  return NAMES[type]?.map((form) => form.exec(textOf(values, 'name'))?.[1]).find(Boolean);
}

/** Whether a name or an ARN is that of the controller's role or the provisioner's. */
export function isPodRole(role: string): boolean {
  return POD_ROLE.test(bareRoleName(role));
}

export function isNodeRole(role: string): boolean {
  return NODE_ROLE.test(bareRoleName(role));
}

/** The name of the queue that a resource is, guards or feeds. */
export function queueOf(type: string, values: ValueMap | undefined): string | undefined {
  const key = { aws_sqs_queue: 'name', aws_sqs_queue_policy: 'queue_url', aws_cloudwatch_event_target: 'arn' }[type];
  return key && textOf(values, key).split(/[/:]/).at(-1);
}
