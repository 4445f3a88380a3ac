// The Karpenter sub-module of terraform-aws-modules/eks gives its role to one ServiceAccount, by name and namespace.
// The controller's release beside it must create that same one.

import { diagnostic, KarpctlError } from '../../base/diagnostics/diagnostic.js';
import { getPath, type ValueMap } from '../../base/tree.js';
import { holdsUnknown } from '../../base/unknown.js';
import { argument, textOfBlock, type BlockInstance } from '../../formats/hcl/blocks.js';
import { codes } from '../../formats/hcl/codes.js';
import { EvaluationError } from '../../formats/hcl/language/errors.js';
import { repetitionOf, type ModuleNode } from '../../formats/hcl/module-tree.js';
import { textArgument } from './config-blocks.js';
import type { BlockYield } from './finding.js';
import { withoutComments } from './roots.js';

const SUB_MODULE =
  /source\s*=\s*"[^"]*terraform-aws-modules\/(eks\/aws|terraform-aws-eks(\.git)?)\/\/modules\/karpenter\b/;
const OTHER_ASSOCIATION = /aws_eks_pod_identity_association|eks-pod-identity\/aws/;

/** The major version of the sub-module from which it makes the association unless told not to. */
const ASSOCIATES_FROM = 21;

/** Nothing where the argument's value is not known. */
function textOr({ block, scope }: BlockInstance, name: string, byDefault: string): string | undefined {
  return block.attributes.has(name) ? textArgument(block, name, scope) : byDefault;
}

function associates(instance: BlockInstance): boolean {
  const isOn = (name: string, byDefault = true): boolean => {
    const value = argument(instance.block, name, instance.scope);
    return value ? value.kind === 'bool' && value.value : byDefault;
  };
  const major = Number(/^[\s~>=v]*(\d+)/.exec(textOr(instance, 'version', '') ?? '')?.[1]);
  return (
    isOn('create_pod_identity_association', major >= ASSOCIATES_FROM) &&
    ['create', 'create_iam_role', 'enable_pod_identity'].every((name) => isOn(name))
  );
}

/** As the chart's `karpenter.serviceAccountName` does. */
function accountName(release: string, values: ValueMap): string {
  const text = (...path: string[]): string => {
    const value = getPath(values, path);
    return typeof value === 'string' ? value : '';
  };
  const chart = text('nameOverride') || 'karpenter';
  const full = text('fullnameOverride') || (release.includes(chart) ? release : `${release}-${chart}`);
  return text('serviceAccount', 'name') || full.slice(0, 63).replace(/-$/, '');
}

/** Whether the values leave no doubt of the ServiceAccount, and give the controller no role by IRSA. */
function reliesOnAssociation({ serviceAccount, nameOverride, fullnameOverride }: ValueMap): boolean {
  const hasIrsa = getPath(serviceAccount, ['annotations', 'eks.amazonaws.com/role-arn']) !== undefined;
  const isOwn = getPath(serviceAccount, ['create']) === false;
  return !hasIrsa && !isOwn && !holdsUnknown([serviceAccount, nameOverride, fullnameOverride]);
}

/** With several releases or associations, any may belong to any other. */
function mismatch(module: ModuleNode, yields: readonly BlockYield[]): BlockYield[] {
  const [found, ...others] = yields.filter(({ controller }) => controller);
  const values = found?.controller?.values?.value;
  if (!found || !values || others.length > 0 || !reliesOnAssociation(values)) return [];
  const blocks = [...module.files.own.blocks].map(([address, block]) => ({
    address,
    block,
    text: withoutComments(textOfBlock(block)),
  }));
  if (blocks.some(({ address, text }) => OTHER_ASSOCIATION.test(address + text))) return [];
  const only = (chosen: typeof blocks): BlockInstance | undefined => {
    const instances = chosen.flatMap(({ address, block }) => repetitionOf(address, block, module.scope).instances);
    return instances.length === 1 ? instances[0] : undefined;
  };
  const release = only(
    blocks.filter(({ address, block }) => address.startsWith('helm_release.') && block.origin === found.origin),
  );
  const roles = only(blocks.filter(({ block, text }) => block.type === 'module' && SUB_MODULE.test(text)));
  if (!release || !roles || !associates(roles)) return [];
  const name = textOr(release, 'name', '');
  const running = [textOr(release, 'namespace', 'default'), name ? accountName(name, values) : undefined];
  const trusted = [textOr(roles, 'namespace', 'kube-system'), textOr(roles, 'service_account', 'karpenter')];
  const differs = running.findIndex((part, index) => part && trusted[index] && part !== trusted[index]);
  if (differs < 0) return [];
  const [what, setting, cause] =
    differs === 0 ? ['in the namespace', 'namespace', 'namespace'] : ['named', 'service_account', 'name'];
  const warning = diagnostic(codes.podIdentityMismatch, {
    origin: release.block.attributes.get(cause)?.origin ?? found.origin,
    message: `The controller's ServiceAccount is ${what} "${running[differs]}", but ${roles.address} gives its role to one ${what} "${trusted[differs]}". The controller does not get that role, and launches no node.`,
    fix: `Set ${setting} = "${running[differs]}" in ${roles.address}.`,
  });
  return [{ address: found.address, origin: found.origin, diagnostics: [warning] }];
}

/** `yields` are those of the module's blocks. An argument that cannot be evaluated proves no mismatch. */
export function checkPodIdentity(module: ModuleNode, yields: readonly BlockYield[]): BlockYield[] {
  try {
    return mismatch(module, yields);
  } catch (error) {
    if (error instanceof EvaluationError || error instanceof KarpctlError) return [];
    throw error;
  }
}
