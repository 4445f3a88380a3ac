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
  readonly description: string;
  readonly trust: Statement;
}

export class NewRole extends Construct implements StackRole {
  readonly name: string;
  readonly arn: string;
  readonly ready: ITerraformDependable[] = [];
  private readonly cluster: ClusterLookup;

  constructor(scope: Construct, id: string, { cluster, prefix, description, trust }: NewRoleProps) {
    super(scope, id);
    const role = new IamRole(this, `role.${id}`, {
      name: cluster.nameOf('role', prefix),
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
