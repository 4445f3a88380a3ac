// The roles, queue and rules that the cluster uses today under other names than the config's.

import { bareRoleName } from '../../base/aws-names.js';
import type { Problem } from '../../base/diagnostics/diagnostic.js';
import { listed } from '../../base/diagnostics/wording.js';
import { equal, getPath, type Value, type ValueMap } from '../../base/tree.js';
import type { FoundRule } from '../../clients/aws/existing.js';
import type { Release } from '../../clients/helm/records.js';
import type { LiveObject } from '../../clients/kube/resources.js';
import type { TerraformPlan } from '../../clients/terraform/plan-json.js';
import type { TerraformNames } from '../../compiler/config/terraform-settings.js';
import { writeYaml } from '../../formats/helm-values/yaml/write.js';
import { EVENTS } from '../../karpenter/interruption.js';
import { findRelease, releaseName } from '../live.js';
import { textOf } from '../plan/account/names.js';
import { releaseKeyOf } from '../plan/releases.js';
import type { Target } from '../target.js';
import { arnIn, planned, type Survey } from './imports.js';

/** What the cluster shows of its present setup. */
export interface InUse {
  /** The roles of the live classes that the config gives the node role. */
  readonly nodeRoles: readonly string[];
  /** The values of a controller's release that this state does not hold. */
  readonly controller: ValueMap | undefined;
}

export function namesInUse(
  target: Target,
  { changes }: TerraformPlan,
  classes: readonly LiveObject[],
  releases: readonly Release[],
): InUse {
  const roleOf = (object: unknown): Value | undefined => getPath(object, ['spec', 'role']);
  const own = planned({ changes }, 'aws_iam_role.node');
  const takers = target.objects.filter(({ value }) => roleOf(value) === own).map(({ value }) => value.metadata.name);
  const roles = classes.filter(({ metadata }) => takers.includes(metadata.name)).map(roleOf);
  const isHeld = changes.some(({ before, imported }) => releaseKeyOf(before) === 'controller' && !imported);
  const release = isHeld ? undefined : findRelease(releases, releaseName('controller', target));
  return { nodeRoles: roles.filter((role) => typeof role === 'string'), controller: release?.values.at(-1)?.user };
}

const ASSOCIATION = 'aws_eks_pod_identity_association.controller';

/** `team/Nodes` for a role at the path `/team/`. */
const withPath = (arn: string): string => arn.slice(arn.indexOf(':role/') + ':role/'.length);

function isRuleFor({ pattern }: FoundRule, source: string, type: string): boolean {
  return equal(JSON.parse(pattern), { source: [source], 'detail-type': [type] });
}

async function ruleNames(queue: string, survey: Survey, names: TerraformNames): Promise<Record<string, string>> {
  const feeding = await survey.aws.rules(arnIn(survey.cluster, 'sqs', queue));
  return Object.fromEntries(
    EVENTS.flatMap(([key, , source, type]) => {
      const change = survey.changes.find(
        ({ address }) => address === `aws_cloudwatch_event_rule.interruption["${key}"]`,
      );
      const found = feeding.filter((rule) => isRuleFor(rule, source, type)).map(({ name }) => name);
      const isOpen =
        change?.action === 'create' && !names.rules?.[key] && !found.includes(textOf(change.after, 'name'));
      return isOpen && found[0] ? [[key, found[0]]] : [];
    }),
  );
}

/**
 * Says what to put in the config, which alone gives names, so that plain Terraform keeps them too. It is an error where
 * the plan would take over a part and leave the rest behind. A name that the config gives is the user's choice.
 */
export async function unnamed(survey: Survey, names: TerraformNames, inUse: InUse): Promise<Problem | undefined> {
  const { aws, changes } = survey;
  const creates = (address: string): boolean =>
    changes.some((change) => change.address === address && change.action === 'create');
  const text = (...path: string[]): string | undefined => {
    const value = getPath(inUse.controller, path);
    return typeof value === 'string' && /^[\w+=,.@:/-]+$/.test(value) ? value : undefined;
  };
  const roleName = async (key: 'node' | 'controller', used: string | undefined): Promise<string | undefined> => {
    const address = `aws_iam_role.${key}`;
    const isOpen = used !== undefined && creates(address) && names[`${key}Role`] === undefined;
    const role = isOpen ? await aws.role(bareRoleName(used)) : undefined;
    return role && withPath(role.arn) !== planned(survey, address) ? withPath(role.arn) : undefined;
  };

  const account = {
    namespace: planned(survey, ASSOCIATION, 'namespace'),
    serviceAccount: planned(survey, ASSOCIATION, 'service_account'),
  };
  const association = creates(ASSOCIATION) ? await aws.association(account) : undefined;
  const annotated = text('serviceAccount', 'annotations', 'eks.amazonaws.com/role-arn');
  const controllerRole = await roleName('controller', association?.roleArn ?? annotated);
  const nodeRole = await roleName('node', new Set(inUse.nodeRoles).size === 1 ? inUse.nodeRoles[0] : undefined);

  const own = creates('aws_sqs_queue.interruption') ? planned(survey, 'aws_sqs_queue.interruption') : undefined;
  const takesQueue = own !== undefined && (await aws.queue(own)) !== undefined;
  const used = own && !takesQueue && names.queue === undefined ? text('settings', 'interruptionQueue') : undefined;
  const queue = used && (await aws.queue(used)) ? used : undefined;
  const fed = takesQueue ? own : queue;
  const rules = fed === undefined ? {} : await ruleNames(fed, survey, names);
  const hasRules = Object.keys(rules).length > 0;

  const parts = Object.entries({
    'a node role': nodeRole,
    'a controller role': controllerRole,
    'a queue': queue,
    rules: hasRules,
  }).flatMap(([what, found]) => (found ? [what] : []));
  if (parts.length === 0) return undefined;
  const found = JSON.parse(
    JSON.stringify({
      nodeRole,
      controllerRole,
      queue: names.queue ? undefined : fed,
      rules: hasRules ? rules : undefined,
    }),
  ) as ValueMap;
  return {
    severity: (association && controllerRole) || (takesQueue && hasRules) ? 'error' : 'warning',
    message: `Karpenter already has ${listed(parts)} under other names than the config's, so the plan creates new ones.`,
    fix: `To take them over, add this to the config, and apply with --adopt:\n${writeYaml({ terraform: { names: found } }).trimEnd()}\nTo keep managing them outside karpctl, set terraform.nodeRole, controllerRole or queue.`,
  };
}
