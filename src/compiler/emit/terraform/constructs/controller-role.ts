import { DataAwsIamInstanceProfile } from '@cdktf/provider-aws/lib/data-aws-iam-instance-profile/index.js';
import { TerraformLocal, Token } from 'cdktf';
import type { Construct } from 'constructs';
import { hclList, hclString } from '../expression.js';
import { discoveryStatements, instanceProfileStatements, nodeLifecycleStatements } from '../iam/controller.js';
import { nodeClassStatements, passRoleStatement, roleArns, ROOM_FOR_ARNS, splitGrants } from '../iam/node-classes.js';
import type { Statement } from '../iam/policy.js';
import { commented } from '../layout.js';
import type { NodeClassProps } from '../props.js';
import type { ClusterLookup } from './cluster.js';
import { NewRole, type StackRole } from './role.js';

interface ControllerRoleProps {
  readonly cluster: ClusterLookup;
  readonly minor: number;
  readonly name: string | undefined;
  readonly policies: readonly string[] | undefined;
  readonly trust: Statement;
  readonly nodeRole: StackRole;
  readonly nodeClasses: NodeClassProps;
  readonly queueArn: string | undefined;
}

const NODE_CLASSES_PREFIX = 'KarpenterNodeClasses';
const NODE_CLASSES_COMMENT =
  'What the EC2NodeClasses name. Role names are unique, so each pair of ARNs matches one role.';

/** The controller's role. Its permissions are split over several policies, so that each fits IAM's limit. */
export function newControllerRole(scope: Construct, props: ControllerRoleProps): StackRole {
  const { cluster, minor, trust, queueArn } = props;
  const role = new NewRole(scope, 'controller', {
    cluster,
    prefix: 'KarpenterController',
    name: props.name,
    description: "Karpenter's controller",
    trust,
  });
  commented(
    "Launches instances with this cluster's tags, and ends only those.",
    role.grant('node_lifecycle', 'KarpenterNodeLifecycle', nodeLifecycleStatements(cluster, minor)),
  );
  commented(
    'Karpenter makes an instance profile for each EC2NodeClass that has a role.',
    role.grant('instance_profiles', 'KarpenterInstanceProfiles', instanceProfileStatements(cluster, minor)),
  );
  role.grant('discovery', 'KarpenterDiscovery', discoveryStatements(cluster, minor, queueArn));
  if (Token.isUnresolved(props.nodeClasses.roles)) grantComputedRoles(role, props);
  else grantNodeClasses(role, props);
  role.attachMore('controller_extra', props.policies);
  return role;
}

function profileRoles(scope: Construct, { instanceProfiles = [] }: NodeClassProps): string[] {
  return instanceProfiles.map(
    (name, index) => new DataAwsIamInstanceProfile(scope, `profile_${index + 1}`, { name }).roleName,
  );
}

function grantNodeClasses(role: NewRole, { cluster, nodeRole, nodeClasses }: ControllerRoleProps): void {
  const roles = [nodeRole.name, ...(nodeClasses.roles ?? []), ...profileRoles(role, nodeClasses)];
  splitGrants({ roles, parameters: nodeClasses.parameters ?? [] }).forEach((grants, index) => {
    const statements = nodeClassStatements(cluster, grants);
    if (index === 0) commented(NODE_CLASSES_COMMENT, role.grant('node_classes', NODE_CLASSES_PREFIX, statements));
    else role.grant(`node_classes_${index + 1}`, `${NODE_CLASSES_PREFIX}${index + 1}`, statements);
  });
}

/** Terraform must know at plan time how many policies there are, so a list of unknown length gets one, and a guard. */
function grantComputedRoles(role: NewRole, { cluster, nodeRole, nodeClasses }: ControllerRoleProps): void {
  const named = [nodeRole.name, ...profileRoles(role, nodeClasses)];
  const passed = new TerraformLocal(
    role,
    'passed_role_arns',
    hclList`flatten([
      for name in distinct(concat(${named}, ${nodeClasses.roles})) : ${roleArns(cluster, '${name}')}
    ])`,
  );
  const parameters = nodeClassStatements(cluster, { roles: [], parameters: nodeClasses.parameters ?? [] });
  const policy = role.grant('node_classes', NODE_CLASSES_PREFIX, [passRoleStatement(passed.asList), ...parameters]);
  commented(NODE_CLASSES_COMMENT, policy).lifecycle = {
    precondition: [
      {
        condition: hclString`length(jsonencode(${passed.expression})) <= ${ROOM_FOR_ARNS}`,
        errorMessage:
          'The classes name more roles than one IAM policy holds. `karpctl render` splits them over several.',
      },
    ],
  };
}
