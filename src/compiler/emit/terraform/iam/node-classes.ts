// What the controller needs for the things that classes name. Unlike its other policies, this grows with the config.

import { NAME_LIMITS } from '../../../../base/aws-names.js';
import { isComputed } from '../hcl/template.js';
import { allow, iamArn, POLICY_LIMIT, type PolicyScope, type Statement } from './policy.js';

/** What is left of a policy for its ARNs, after both statements' other parts. */
export const ROOM_FOR_ARNS = POLICY_LIMIT - 400;

/** The longest that an ARN gets without its last part, with its quotes and comma. */
const ROLE_ARN_OVERHEAD = '"arn:aws-us-gov:iam::123456789012:role/*/",'.length;
const PARAMETER_ARN_OVERHEAD = '"arn:aws-us-gov:ssm::123456789012:parameter/",'.length + 32;
const LONGEST_PARAMETER_ARN = 1011;

export interface ClassGrants {
  /** The names of roles. */
  readonly roles: readonly string[];
  /** The names or ARNs of SSM parameters. */
  readonly parameters: readonly string[];
}

/** A class gives no path, and PassRole needs one. Names are unique across paths, so these two match a single role. */
export function roleArns(scope: PolicyScope, name: string): string[] {
  return [iamArn(scope, `role/${name}`), iamArn(scope, `role/*/${name}`)];
}

export function passRoleStatement(arns: string[]): Statement {
  return allow('PassNodeRoles', 'iam:PassRole', arns, {
    StringEquals: { 'iam:PassedToService': ['ec2.amazonaws.com', 'ec2.amazonaws.com.cn'] },
  });
}

/** Deals the grants into as many policies as they need. A name that only Terraform knows counts as the longest. */
export function splitGrants({ roles, parameters }: ClassGrants): ClassGrants[] {
  const parts: { roles: string[]; parameters: string[] }[] = [];
  let room = 0;
  const add = (kind: keyof ClassGrants, name: string, size: number): void => {
    if (size > room) {
      parts.push({ roles: [], parameters: [] });
      room = ROOM_FOR_ARNS;
    }
    parts.at(-1)?.[kind].push(name);
    room -= size;
  };
  for (const name of roles) {
    add('roles', name, 2 * (ROLE_ARN_OVERHEAD + (isComputed(name) ? NAME_LIMITS.role : name.length)));
  }
  for (const name of parameters) {
    add('parameters', name, PARAMETER_ARN_OVERHEAD + (isComputed(name) ? LONGEST_PARAMETER_ARN : name.length));
  }
  return parts;
}

export function nodeClassStatements(scope: PolicyScope, { roles, parameters }: ClassGrants): Statement[] {
  const { partition, region, accountId } = scope;
  const parameterArn = (name: string): string =>
    name.startsWith('arn:') ? name : `arn:${partition}:ssm:${region}:${accountId}:parameter/${name.replace(/^\//, '')}`;
  return [
    ...(roles.length > 0 ? [passRoleStatement(roles.flatMap((name) => roleArns(scope, name)))] : []),
    ...(parameters.length > 0 ? [allow('ReadImageParameters', 'ssm:GetParameter', parameters.map(parameterArn))] : []),
  ];
}
