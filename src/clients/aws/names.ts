import { eventBridgeClient, sqsClient, type AwsOptions } from './clients.js';
import { awsErrorCode, callAws } from './errors.js';

function exists(action: string, absent: RegExp, call: () => Promise<unknown>): Promise<boolean> {
  return callAws(action, () =>
    call().then(
      () => true,
      (error: unknown) => {
        if (absent.test(awsErrorCode(error) ?? '')) return false;
        throw error;
      },
    ),
  );
}

export async function queueExists(aws: AwsOptions, name: string): Promise<boolean> {
  const { GetQueueUrlCommand } = await import('@aws-sdk/client-sqs');
  const sqs = await sqsClient(aws);
  const call = (): Promise<unknown> => sqs.send(new GetQueueUrlCommand({ QueueName: name }));
  return exists('sqs:GetQueueUrl', /QueueDoesNotExist|NonExistentQueue/, call).finally(() => sqs.destroy());
}

/** Looks on the default event bus. */
export async function ruleExists(aws: AwsOptions, name: string): Promise<boolean> {
  const { DescribeRuleCommand } = await import('@aws-sdk/client-eventbridge');
  const events = await eventBridgeClient(aws);
  const call = (): Promise<unknown> => events.send(new DescribeRuleCommand({ Name: name }));
  return exists('events:DescribeRule', /ResourceNotFound/, call).finally(() => events.destroy());
}
