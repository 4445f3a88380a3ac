import { DataAwsIamRole } from '@cdktf/provider-aws/lib/data-aws-iam-role/index.js';
import { IamPolicy } from '@cdktf/provider-aws/lib/iam-policy/index.js';
import { IamRolePolicyAttachment } from '@cdktf/provider-aws/lib/iam-role-policy-attachment/index.js';
import { IamRole } from '@cdktf/provider-aws/lib/iam-role/index.js';
import type { ITerraformDependable } from 'cdktf';
import { Construct } from 'constructs';
import { bareRoleName } from '../../../../base/aws-names.js';
import { hclString, jsonencode } from '../expression.js';
import { isComputed } from '../hcl/template.js';
import { policyDocument, type Statement } from '../iam/policy.js';
import type { ClusterLookup } from './cluster.js';

/** A role that Terraform creates, or one of the user's own. */
export interface StackRole {
  readonly name: string;
  readonly arn: string;
  /** Reading `arn` would add a data source, which fails without access to the role. */
  readonly needsLookUp?: boolean;
  /** What must exist before the role is of use, and must stay for as long as it is used. */
  readonly ready: readonly ITerraformDependable[];
}

/** A role that exists. Given by name, it is looked up once its ARN is needed, which holds its path. */
export function existingRole(scope: Construct, id: string, nameOrArn: string): StackRole {
  const name = isComputed(nameOrArn) ? hclString`regex("[^/]+$", ${nameOrArn})` : bareRoleName(nameOrArn);
  let arn = nameOrArn.startsWith('arn:') ? nameOrArn : undefined;
  return {
    name,
    ready: [],
    get arn() {
      return (arn ??= new DataAwsIamRole(scope, `existing.${id}`, { name }).arn);
    },
    get needsLookUp() {
      return arn === undefined;
    },
  };
}

interface NewRoleProps {
  readonly cluster: ClusterLookup;
  readonly prefix: string;
  /** Takes the place of the name that `prefix` starts, and may follow a path. */
  readonly name?: string | undefined;
  readonly description: string;
  readonly trust: Statement;
}

export class NewRole extends Construct implements StackRole {
  readonly name: string;
  readonly arn: string;
  readonly ready: ITerraformDependable[] = [];
  private readonly cluster: ClusterLookup;

  constructor(scope: Construct, id: string, { cluster, prefix, name, description, trust }: NewRoleProps) {
    super(scope, id);
    const folders = name?.split('/').slice(0, -1).filter(Boolean) ?? [];
    const role = new IamRole(this, `role.${id}`, {
      name: name === undefined ? cluster.nameOf('role', prefix) : bareRoleName(name),
      path: folders.length > 0 ? `/${folders.join('/')}/` : undefined,
      // A role that was taken over can have other policies, which would keep IAM from deleting it.
      forceDetachPolicies: name === undefined ? undefined : true,
      description,
      assumeRolePolicy: jsonencode(policyDocument([trust])),
      permissionsBoundary: cluster.permissionsBoundary,
      tags: cluster.tags,
    });
    this.cluster = cluster;
    this.name = role.name;
    this.arn = role.arn;
  }

  attach(id: string, policyArn: string): void {
    this.ready.push(new IamRolePolicyAttachment(this, `attachment.${id}`, { role: this.name, policyArn }));
  }

  /** Attaches the user's policies, each once. Its address is made of its name, so that the list's order is free. */
  attachMore(id: string, policies: readonly string[] = [], attached: readonly string[] = []): void {
    const short = policies.map((policy) => policy.replace(/^arn:[\w-]+:iam::aws:policy\//, ''));
    const more = [...new Set(short)].filter((policy) => !attached.includes(policy)).sort();
    if (more.length === 0) return;
    const arn = (policy: string): string =>
      policy.startsWith('arn:') ? policy : `arn:${this.cluster.partition}:iam::aws:policy/${policy}`;
    const attachments = new IamRolePolicyAttachment(this, `attachment.${id}`, {
      role: this.name,
      policyArn: '${each.value}',
    });
    attachments.addOverride('for_each', Object.fromEntries(more.map((policy) => [policy, arn(policy)])));
    this.ready.push(attachments);
  }

  /** Attaches a managed policy of its own. It has no description, since changing one replaces the policy. */
  grant(id: string, prefix: string, statements: readonly Statement[]): IamPolicy {
    const policy = new IamPolicy(this, `policy.${id}`, {
      name: this.cluster.nameOf('policy', prefix),
      policy: jsonencode(policyDocument(statements)),
      tags: this.cluster.tags,
    });
    this.attach(id, policy.arn);
    return policy;
  }
}
