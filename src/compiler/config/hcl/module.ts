// The arguments of a module block, in the shape of karpctl.yaml.

import type { Report } from '../../../base/diagnostics/diagnostic.js';
import { argument } from '../../../formats/hcl/blocks.js';
import { releaseArgument, reshapeObject } from '../../../formats/hcl/helm-release.js';
import type { Scope } from '../../../formats/hcl/language/scope.js';
import {
  isMapping,
  mapping,
  sequence,
  string,
  type HclValue,
  type Mapping,
} from '../../../formats/hcl/language/value.js';
import { requireKnown } from '../../../formats/hcl/needed.js';
import type { Block, Body } from '../../../formats/hcl/syntax/ast.js';
import { codes } from './codes.js';

/** DND-IT's module takes these since its version 3, and of `karpenter` then keeps only `subnet_cidrs`. */
const RELEASE_ARGUMENTS = /^karpenter(_resources)?_helm_(values|set)$/;

function karpenterArgument(karpenter: HclValue, report: Report): HclValue {
  return reshapeObject(karpenter, (name, value) => {
    if (name === 'karpenter_resources') return reshapeObject(value, releaseArgument);
    if (name !== 'subnet_cidrs') return releaseArgument(name, value);
    report(codes.hclNotRead, {
      origin: value.keyOrigin,
      severity: 'note',
      message: 'karpctl creates no subnets, so subnet_cidrs has no effect.',
      fix: 'Keep the subnets in your own Terraform.',
    });
    return undefined;
  });
}

export function moduleConfig(body: Body, names: readonly string[], scope: Scope, report: Report): Mapping {
  const entries = names.flatMap((name) => {
    const value = argument(body, name, scope);
    if (!value || value.kind === 'null') return [];
    return [[name, name === 'karpenter' ? karpenterArgument(value, report) : value] as const];
  });
  return mapping('object', entries);
}

function releaseEntries(block: Block, prefix: string, scope: Scope): (readonly [string, HclValue])[] {
  return ['values', 'set'].flatMap((name) => {
    const value = argument(block, `${prefix}_helm_${name}`, scope);
    return !value || value.kind === 'null' ? [] : [[name, releaseArgument(name, value)] as const];
  });
}

function warnOfDiscarded(karpenter: HclValue | undefined, report: Report): void {
  for (const [name, { keyOrigin }] of karpenter && isMapping(karpenter) ? karpenter.entries : []) {
    if (name === 'subnet_cidrs') continue;
    const prefix = name === 'karpenter_resources' ? name : 'karpenter';
    report(codes.hclNotRead, {
      origin: keyOrigin,
      message: `The version of DND-IT's module that takes these arguments discards karpenter.${name}.`,
      fix: `Give its values in ${prefix}_helm_values or ${prefix}_helm_set.`,
    });
  }
}

function withKarpenter(
  block: Block,
  names: readonly string[],
  karpenter: HclValue,
  scope: Scope,
  report: Report,
): Mapping {
  return mapping('object', [...moduleConfig(block, names, scope, report).entries, ['karpenter', karpenter]]);
}

/** Without Karpenter, the module makes not even its default pool. */
function switchedOff({ origin }: HclValue): HclValue {
  const values = string('{nodePools: {default: {enabled: false}}, ec2NodeClasses: {default: {enabled: false}}}');
  const resources = mapping('object', [['values', sequence('tuple', [{ ...values, origin }])]]);
  return mapping('object', [['karpenter_resources', resources]]);
}

/** The config of a module block, in either generation of its arguments. `names` are those to read beside Karpenter's. */
export function callConfig(block: Block, names: readonly string[], scope: Scope, report: Report): Mapping {
  const enabled = argument(block, 'enable_karpenter', scope);
  if (enabled) requireKnown([enabled]);
  if (enabled?.kind === 'bool' && !enabled.value)
    return withKarpenter(block, names, switchedOff(enabled), scope, report);
  const hasOwnArguments = [...block.attributes.keys()].some((name) => RELEASE_ARGUMENTS.test(name));
  if (!hasOwnArguments) return moduleConfig(block, [...names, 'karpenter'], scope, report);
  warnOfDiscarded(argument(block, 'karpenter', scope), report);
  const resources = mapping('object', releaseEntries(block, 'karpenter_resources', scope));
  const karpenter = mapping('object', [
    ...releaseEntries(block, 'karpenter', scope),
    ['karpenter_resources', resources],
  ]);
  return withKarpenter(block, names, karpenter, scope, report);
}
