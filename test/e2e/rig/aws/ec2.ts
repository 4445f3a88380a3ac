import { randomUUID } from 'node:crypto';
import { awsError, ec2Reply, listParam, newId, type Answer, type AwsCall, type Hook } from './wire.js';

/** Repeats a launch's first answer for the same `ClientToken`, and refuses the token with other parameters. */
export function clientTokens(): Hook {
  const seen = new Map<string, { request: string; answer: Promise<Answer> }>();
  return async (call, next) => {
    const token = call.params.ClientToken;
    if (!['CreateFleet', 'RunInstances'].includes(call.action) || !token) return next();
    if (token.length > 64) return awsError(call, 'InvalidParameterValue', 'The client token is over 64 characters.');
    const request = JSON.stringify(Object.entries(call.params).sort());
    const first = seen.get(token) ?? { request, answer: next() };
    if (first.request !== request) {
      return awsError(call, 'IdempotentParameterMismatch', 'The client token was used with other parameters.');
    }
    seen.set(token, first);
    const answer = await first.answer;
    if (answer.status !== 200) seen.delete(token);
    return answer;
  };
}

/** The list that each call pages. */
const PAGED: Record<string, string> = {
  DescribeInstances: 'reservationSet',
  DescribeInstanceTypes: 'instanceTypeSet',
  DescribeInstanceTypeOfferings: 'instanceTypeOfferingSet',
  DescribeSubnets: 'subnetSet',
  DescribeSecurityGroups: 'securityGroupInfo',
  DescribeImages: 'imagesSet',
  DescribeLaunchTemplates: 'launchTemplates',
};

/** The outermost elements of one name in a reply. */
export function itemsOf(body: string, name = 'item') {
  const items: string[] = [];
  let depth = 0;
  let start = 0;
  for (const { 0: tag, index } of body.matchAll(new RegExp(`</?${name}>`, 'g'))) {
    if (tag === `<${name}>` && depth++ === 0) start = index;
    if (tag === `</${name}>` && --depth === 0) items.push(body.slice(start, index + tag.length));
  }
  return items;
}

/** Pages by `MaxResults`, which moto mostly ignores, and never gives more than `pageSize` items at once. */
export function paging(pageSize = Infinity): Hook {
  const rests = new Map<string, string[]>();
  return async (call, next) => {
    const list = call.service === 'ec2' ? PAGED[call.action] : undefined;
    const { MaxResults, NextToken, ...params } = call.params;
    const size = Math.min(pageSize, Number(MaxResults ?? Infinity));
    // A call by instance ids has no pages, and moto refuses one that asks for them as EC2 does.
    if (!list || 'InstanceId.1' in params) return next();
    let items = NextToken ? rests.get(NextToken) : undefined;
    if (NextToken && !items) return awsError(call, 'InvalidPaginationToken', 'The token is not valid.');
    if (!items) {
      const whole = await next({
        ...call,
        params: list === 'reservationSet' ? { ...params, MaxResults: 1e6 } : params,
      });
      items = itemsOf(whole.body);
      if (whole.status !== 200 || items.length <= size) return whole;
    }
    const nextToken = items.length > size ? randomUUID() : undefined;
    if (nextToken) rests.set(nextToken, items.slice(size));
    const page = ec2Reply(call, { [list]: 'ITEMS', nextToken });
    return { ...page, body: page.body.replace('ITEMS', () => items.slice(0, size).join('')) };
  };
}

/** An instant fleet that got no instance: the call succeeds, with an error for each override. */
export function fleetWithoutCapacity(call: AwsCall, errorCode: string) {
  const overrides = 'LaunchTemplateConfigs.1.Overrides';
  const types = listParam(call.params, overrides, '.InstanceType');
  const errorSet = (types.length > 0 ? types : [undefined]).map((instanceType, index) => ({
    launchTemplateAndOverrides: {
      overrides: { instanceType, subnetId: call.params[`${overrides}.${index + 1}.SubnetId`] },
    },
    lifecycle: call.params['TargetCapacitySpecification.DefaultTargetCapacityType'],
    errorCode,
    errorMessage: 'There is not enough capacity for this request.',
  }));
  return ec2Reply(call, { fleetId: newId('fleet'), errorSet, fleetInstanceSet: [] });
}
