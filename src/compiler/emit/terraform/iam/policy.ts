/** The most characters that IAM allows in a managed policy, not counting white space. */
export const POLICY_LIMIT = 6144;

export type Statement = {
  Sid?: string;
  Effect: 'Allow' | 'Deny';
  Principal?: '*' | { Service: string } | { Federated: string };
  Action: string | string[];
  Resource?: string | string[];
  Condition?: Record<string, Record<string, string | string[]>>;
};

/** Where a policy applies. Each part may be a text or a CDKTF token. */
export interface PolicyScope {
  readonly partition: string;
  readonly region: string;
  readonly accountId: string;
  readonly clusterName: string;
}

export function policyDocument(statements: readonly Statement[]): { Version: string; Statement: readonly Statement[] } {
  return { Version: '2012-10-17', Statement: statements };
}

export function allow(
  sid: string,
  action: Statement['Action'],
  resource: string | string[],
  condition?: Statement['Condition'],
): Statement {
  return { Sid: sid, Effect: 'Allow', Action: action, Resource: resource, ...(condition && { Condition: condition }) };
}

export function clusterArn({ partition, region, accountId, clusterName }: PolicyScope): string {
  return `arn:${partition}:eks:${region}:${accountId}:cluster/${clusterName}`;
}

export function iamArn({ partition, accountId }: PolicyScope, resource: string): string {
  return `arn:${partition}:iam::${accountId}:${resource}`;
}
