// The problems that the generated Terraform would have. This file loads no CDKTF, so that `validate` can run it.

import { queueName } from '../../config/terraform-settings.js';
import { iamTagFault } from '../../../base/aws-names.js';
import type { Report } from '../../../base/diagnostics/diagnostic.js';
import { formatPath } from '../../../base/diagnostics/path.js';
import { objectId } from '../../../karpenter/types.js';
import type { Lowered } from '../../lower/fleet.js';
import { getPath } from '../../../base/tree.js';
import { accessEntryType, isWindows, namedByClasses, nodeRoleClasses, type Named } from './class-names.js';
import { codes } from './codes.js';
import { splitGrants } from './iam/node-classes.js';

/** IAM's default quota of managed policies on a role, and how many the controller has whatever the classes name. */
const POLICY_QUOTA = 10;
const FIXED_POLICIES = 3;

export function checkTerraform(lowered: Lowered, report: Report): void {
  if (lowered.config.name === undefined) return;
  const named = namedByClasses(lowered);
  for (const each of named) checkNamed(each, report);
  checkNodeRole(lowered, report);
  checkPolicyCount(lowered, named, report);
  checkTags(lowered, report);
  checkUnused(lowered, report);
  checkWiring(lowered, lowered.config.name, report);
}

function checkNamed({ kind, name, valid, site, object }: Named, report: Report): void {
  const shown = site.origin?.sensitive ? `the ${kind} of ${object}` : `the ${kind} ${JSON.stringify(name)}`;
  if (!valid) {
    report(codes.invalidAwsName, {
      ...site,
      object,
      message: `AWS allows no such name as ${shown} has, so the controller's policy leaves it out.`,
      fix: `Give the name of an existing ${kind}.`,
    });
  } else if (kind !== 'SSM parameter') {
    report(codes.noAccessEntry, {
      ...site,
      object,
      message: `karpctl creates no access entry for ${kind === 'role' ? '' : 'the role in '}${shown}.`,
      fix: 'Make sure that it has one of type EC2_LINUX or EC2_WINDOWS, or is in aws-auth. Otherwise its nodes cannot join.',
    });
  }
}

function checkNodeRole(lowered: Lowered, report: Report): void {
  const { terraform, locate } = lowered.config;
  const classes = nodeRoleClasses(lowered);
  const type = accessEntryType(lowered);
  if (type === false && terraform.accessEntry === undefined && classes.length > 0) {
    report(codes.noAccessEntry, {
      ...locate(['terraform', 'nodeRole']),
      message: 'karpctl creates no access entry for your own node role.',
      fix: 'Set terraform.accessEntry to true to get one, or to false if the role has one.',
    });
  }
  const windows = classes.find(({ value }) => isWindows(value));
  if (type !== false && windows && !classes.every(({ value }) => isWindows(value))) {
    report(codes.sharedWindowsRole, {
      ...windows.locate(['spec', 'amiSelectorTerms']),
      object: objectId(windows.value),
      message: `${objectId(windows.value)} runs Windows and shares the node role with Linux classes, so the role's access entry has the type EC2_WINDOWS.`,
      fix: 'Changing the type replaces the entry, which briefly locks out running nodes. To avoid that, give the Windows class a role of its own.',
    });
  }
}

function checkPolicyCount({ config }: Lowered, named: readonly Named[], report: Report): void {
  if (config.terraform.controllerRole !== undefined) return;
  const unknown = '${}';
  const names = (parameters: boolean): string[] =>
    named
      .filter(({ kind, valid }) => valid && (kind === 'SSM parameter') === parameters)
      .map(({ kind, name, site }) => (kind === 'instance profile' || site.origin?.sensitive ? unknown : name));
  const policies = FIXED_POLICIES + splitGrants({ roles: [unknown, ...names(false)], parameters: names(true) }).length;
  if (policies <= POLICY_QUOTA) return;
  report(codes.tooManyPolicies, {
    ...named.at(-1)?.site,
    message: `The controller's role needs ${policies} policies for all that the classes name, and IAM's default quota is ${POLICY_QUOTA}.`,
    fix: 'Share roles between classes, raise the quota of managed policies per role, or bring your own terraform.controllerRole.',
  });
}

function checkTags({ config }: Lowered, report: Report): void {
  for (const [key, value] of Object.entries(config.terraform.tags ?? {})) {
    const fault = iamTagFault(key, value);
    if (fault === undefined) continue;
    report(codes.invalidTag, {
      ...config.locate(['terraform', 'tags', key]),
      message: `IAM would refuse the tag ${JSON.stringify(key)}, and the apply would stop halfway.`,
      fix: `${fault}.`,
    });
  }
}

/** The settings that count only while the first is not set. */
const FOR_MANAGED = [
  ['nodeRole', 'names.nodeRole', 'nodePolicies'],
  ['controllerRole', 'names.controllerRole', 'controllerPolicies'],
  ['queue', 'names.queue', 'names.rules'],
] as const;

function checkUnused({ config, controller, fleet }: Lowered, report: Report): void {
  const { terraform } = config;
  const unused = (path: string[], because: string): void => {
    if (getPath(terraform, path) === undefined) return;
    report(codes.unusedSetting, {
      ...config.locate(['terraform', ...path], 'key'),
      message: `terraform.${formatPath(path)} has no effect, because ${because}.`,
      fix: 'Remove it.',
    });
  };
  for (const [key, ...paths] of FOR_MANAGED) {
    if (terraform[key] !== undefined)
      for (const path of paths) unused(path.split('.'), `terraform.${key} leaves that to you`);
  }
  if (terraform.childModule) unused(['backend'], 'a child module uses the state of the root that calls it');
  for (const key of terraform.childModule ? ['account', 'profile', 'assumeRole'] : []) {
    if (getPath(terraform, [key]) === undefined) continue;
    report(codes.unusedSetting, {
      ...config.locate(['terraform', key], 'key'),
      severity: 'note',
      message: `terraform.${key} holds only for karpctl's own calls, since a child module has no providers.`,
      fix: 'Set the same in the providers of the root that calls it.',
    });
  }
  if (!(terraform.crds ?? terraform.controller ?? true))
    unused(['charts', 'crds'], 'karpctl does not install the CRDs');
  if (terraform.controller !== false) return;
  unused(['charts', 'controller'], 'karpctl does not install the controller');
  if (Object.keys(controller.supplied).length + Object.keys(fleet.controllerValues).length === 0) return;
  const needed =
    Object.keys(fleet.controllerValues).length > 0
      ? ` These pools need ${JSON.stringify(fleet.controllerValues)}.`
      : '';
  report(codes.unusedSetting, {
    ...config.locate(['terraform', 'controller']),
    message: "The controller's values have no effect, because karpctl does not install the controller.",
    fix: `Give them to your own release.${needed}`,
  });
}

/** The user's values win over karpctl's, but the role's policy does not follow them. */
function checkWiring({ config, controller }: Lowered, cluster: string, report: Report): void {
  const { terraform } = config;
  if (terraform.controller === false || terraform.controllerRole !== undefined) return;
  const wired = [
    ['clusterName', cluster, 'Remove it, or change the name at the top of the config.'],
    ['interruptionQueue', queueName(cluster, terraform), 'Remove it, and name your own queue in terraform.queue.'],
  ] as const;
  for (const [key, expected, fix] of wired) {
    const value = getPath(controller.supplied, ['settings', key]);
    if (value === undefined || (value || undefined) === expected) continue;
    report(codes.rewiredController, {
      ...controller.locate(['settings', key]),
      message: `settings.${key} takes the place of karpctl's own value, and the controller's role is allowed ${expected === undefined ? 'no queue' : `only "${expected}"`}.`,
      fix,
    });
  }
}
