// Taking over the roles, queue and rules that another Terraform root or a CloudFormation stack has made.

import { bareRoleName } from '../../base/aws-names.js';
import { count, listed } from '../../base/diagnostics/wording.js';
import { diagnostic, KarpctlError, type Diagnostic } from '../../base/diagnostics/diagnostic.js';
import { withExisting } from '../../clients/aws/existing.js';
import type { Change, TerraformPlan } from '../../clients/terraform/plan-json.js';
import type { Import } from '../../clients/terraform/terraform.js';
import type { TerraformNames } from '../../compiler/config/terraform-settings.js';
import type { EksCluster } from '../access.js';
import { codes } from '../codes.js';
import { textOf } from '../plan/account/names.js';
import { existingImports, remembering, type Survey } from './imports.js';
import { takeoverLosses } from './losses.js';
import { unnamed, type InUse } from './names.js';

/** It is plain data, so that a saved plan can hold it. */
export interface Takeover {
  /** What the plan imports, but for the parts of these, such as a policy's attachment. */
  readonly resources: readonly { readonly type: string; readonly name: string }[];
  /** Whether their names are those of Karpenter's CloudFormation template. */
  readonly fromCloudFormation: boolean;
  readonly diagnostics: readonly Diagnostic[];
}

export interface TakeoverInput<Plan> {
  /** The plan that would create everything that the state lacks. */
  readonly plan: Plan;
  readonly planWith: (imports: readonly Import[]) => Promise<Plan>;
  readonly names: TerraformNames;
  readonly inUse: InUse;
  /** The addresses that an interrupted apply of this state has begun to create. */
  readonly begun: readonly string[];
}

const NAMED_BY: Readonly<Record<string, string>> = {
  aws_iam_role: 'name',
  aws_iam_policy: 'name',
  aws_eks_access_entry: 'principal_arn',
  aws_eks_pod_identity_association: 'service_account',
  aws_sqs_queue: 'name',
  aws_cloudwatch_event_rule: 'name',
};

/** CloudFormation names a rule after its stack and its place in the template, which it may cut short. */
const TEMPLATE_RULE = /-(ScheduledChange|SpotInterruption|Rebalance|InstanceStateChange)R\w*-\w+$/;

export async function takeOver<Plan extends TerraformPlan>(
  { plan: first, planWith, names, inUse, begun }: TakeoverInput<Plan>,
  creations: readonly Change[],
  survey: Survey,
): Promise<{ plan: Plan; takeover: Takeover }> {
  const advice = await unnamed(survey, names, inUse);
  const diagnostics = advice ? [diagnostic(codes.otherNames, advice)] : [];
  // The sub-module's queue has karpctl's default name, and a team that adopts only its pools must not lose it.
  const leavesQueue = names.queue === undefined && creations.some(({ type }) => type === 'aws_sqs_queue');
  const wanted = creations.filter(({ type }) => !(leavesQueue && /^aws_(sqs|cloudwatch)_/.test(type)));
  const found = advice?.severity === 'error' ? [] : await existingImports(wanted, survey);
  // An attachment can be made twice, so one that exists is no reason to ask for --adopt.
  const isOwned = ({ to }: Import): boolean => Object.hasOwn(NAMED_BY, to.split('.')[0] ?? '') && !begun.includes(to);
  const plan = found.some(isOwned) ? await planWith(found) : first;
  const imported = plan.changes.filter((change) => change.imported && found.some(({ to }) => to === change.address));
  const losses = await takeoverLosses(imported, { ...survey, changes: plan.changes });
  const resources = imported.flatMap(({ type, before }) =>
    NAMED_BY[type] ? [{ type, name: textOf(before, NAMED_BY[type]) }] : [],
  );
  return {
    plan,
    takeover: {
      resources,
      fromCloudFormation: resources.some(({ name }) => TEMPLATE_RULE.test(name)),
      diagnostics: [...diagnostics, ...losses.map((each) => diagnostic(codes.adoptionCaveat, each))],
    },
  };
}

/** The plan again, with imports, where AWS has some of what it would create. */
export async function withTakeover<Plan extends TerraformPlan>(
  input: TakeoverInput<Plan>,
  cluster: EksCluster,
): Promise<{ plan: Plan; takeover?: Takeover }> {
  const { plan, begun } = input;
  const creations = plan.changes.filter(({ action, block }) => action === 'create' && block.startsWith('aws_'));
  if (!creations.some(({ type, address }) => NAMED_BY[type] && !begun.includes(address))) return { plan };
  let hasAnswers = false;
  const planWith = (imports: readonly Import[]): Promise<Plan> => {
    hasAnswers = true;
    return input.planWith(imports);
  };
  try {
    return await withExisting(cluster, (aws) =>
      takeOver({ ...input, planWith }, creations, { changes: plan.changes, cluster, aws: remembering(aws) }),
    );
  } catch (error) {
    const cause = error instanceof KarpctlError && !hasAnswers ? error.diagnostics[0] : undefined;
    if (!cause) throw error;
    const message = `karpctl cannot tell whether AWS already has what the plan creates, so it imports nothing. ${cause.message}`;
    const warning = diagnostic(codes.adoptionCaveat, { message, fix: cause.fix });
    return { plan, takeover: { resources: [], fromCloudFormation: false, diagnostics: [warning] } };
  }
}

const NOUNS: Readonly<Record<string, string>> = {
  aws_iam_role: 'the role',
  aws_iam_policy: 'the policy',
  aws_eks_access_entry: 'the access entry of',
  aws_eks_pod_identity_association: 'the Pod Identity association of',
  aws_sqs_queue: 'the queue',
};

/** Such as `the role Nodes, the queue demo and 4 EventBridge rules`. */
export function describeTakeover({ resources }: Takeover): string {
  const named = resources.flatMap(({ type, name }) => (NOUNS[type] ? [`${NOUNS[type]} ${bareRoleName(name)}`] : []));
  const rules = resources.length - named.length;
  return listed([...named, ...(rules > 0 ? [count(rules, 'EventBridge rule')] : [])]);
}
