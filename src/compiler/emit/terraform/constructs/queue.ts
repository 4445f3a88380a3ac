import { CloudwatchEventRule } from '@cdktf/provider-aws/lib/cloudwatch-event-rule/index.js';
import { CloudwatchEventTarget } from '@cdktf/provider-aws/lib/cloudwatch-event-target/index.js';
import { SqsQueuePolicy } from '@cdktf/provider-aws/lib/sqs-queue-policy/index.js';
import { SqsQueue } from '@cdktf/provider-aws/lib/sqs-queue/index.js';
import type { ITerraformDependable } from 'cdktf';
import type { Construct } from 'constructs';
import { has } from '../../../../karpenter/features.js';
import { EVENTS } from '../../../../karpenter/interruption.js';
import { QUEUE_PREFIX } from '../../../config/terraform-settings.js';
import { hcl, hclList, jsonencode } from '../expression.js';
import { policyDocument } from '../iam/policy.js';
import { commented } from '../layout.js';
import type { KarpenterProps } from '../props.js';
import type { ClusterLookup } from './cluster.js';

export interface Queue {
  readonly name: string;
  readonly arn: string;
  readonly ready: readonly ITerraformDependable[];
}

/** A notice is of no use once its instance is gone. */
const RETENTION_SECONDS = 300;

export function existingQueue({ partition, region, accountId }: ClusterLookup, name: string): Queue {
  return { name, arn: `arn:${partition}:sqs:${region}:${accountId}:${name}`, ready: [] };
}

function eventRules(
  scope: Construct,
  cluster: ClusterLookup,
  minor: number,
  names: KarpenterProps['names'],
): CloudwatchEventRule {
  const rules = new CloudwatchEventRule(scope, 'rule.interruption', {
    name: '${each.value.name}',
    eventPattern: jsonencode({ source: ['${each.value.source}'], 'detail-type': ['${each.value.type}'] }),
    tags: cluster.tags,
  });
  const events = EVENTS.filter(([, , , , since]) => has(minor, since)).map(([key, prefix, source, type]) => [
    key,
    { name: names?.rules?.[key] ?? cluster.nameOf('rule', prefix), source, type },
  ]);
  rules.addOverride('for_each', Object.fromEntries(events));
  return rules;
}

/** The interruption queue, and the EventBridge rules that feed it. */
export function newQueue(
  scope: Construct,
  cluster: ClusterLookup,
  minor: number,
  names: KarpenterProps['names'],
): Queue {
  const queue = new SqsQueue(scope, 'queue.interruption', {
    name: names?.queue ?? cluster.nameOf('queue', QUEUE_PREFIX),
    messageRetentionSeconds: RETENTION_SECONDS,
    sqsManagedSseEnabled: true,
    tags: cluster.tags,
  });
  commented('Tells Karpenter of instances that are about to go, so that it can drain them first.', queue);

  const rules = eventRules(scope, cluster, minor, names);
  const targets = new CloudwatchEventTarget(scope, 'target.interruption', {
    rule: '${each.value.name}',
    targetId: 'KarpenterInterruptionQueue',
    arn: queue.arn,
  });
  targets.addOverride('for_each', hcl`${rules.fqn}`);
  // The target of a rule that was taken over has another id, and a new id would replace it.
  if (names?.rules) targets.addOverride('lifecycle', { ignore_changes: ['${target_id}'] });

  const policy = new SqsQueuePolicy(scope, 'policy.interruption', {
    queueUrl: queue.url,
    policy: jsonencode(
      policyDocument([
        {
          Sid: 'AcceptOwnRules',
          Effect: 'Allow',
          Principal: { Service: 'events.amazonaws.com' },
          Action: 'sqs:SendMessage',
          Resource: queue.arn,
          Condition: { ArnEquals: { 'aws:SourceArn': hclList`[for rule in ${rules.fqn} : rule.arn]` } },
        },
        {
          Sid: 'RequireTls',
          Effect: 'Deny',
          Principal: '*',
          Action: 'sqs:*',
          Resource: queue.arn,
          Condition: { Bool: { 'aws:SecureTransport': 'false' } },
        },
      ]),
    ),
  });
  return { name: queue.name, arn: queue.arn, ready: [policy, targets] };
}
