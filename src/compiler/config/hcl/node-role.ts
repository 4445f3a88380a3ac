import type { Report } from '../../../base/diagnostics/diagnostic.js';
import type { Located } from '../../../base/diagnostics/origin.js';
import { getPath, type ValueMap } from '../../../base/tree.js';
import type { Config } from '../config.js';
import { codes } from './codes.js';

const ROLE = ['global', 'role'];

/**
 * DND-IT's module names its node role `karpenter-node-ID`, and by default its cluster `NAME-ID`, where ID is the time
 * of the first apply, which only the state knows. `block` is the address that `readHclConfig` gave.
 */
export function checkNodeRole(
  { form, name, block, locate }: Pick<Config, 'form' | 'name' | 'locate'> & { readonly block?: string | undefined },
  merged: Located<ValueMap>,
  report: Report,
): void {
  const role = getPath(merged.value, ROLE);
  if (form !== 'module' || !block || typeof role !== 'string' || merged.locate(ROLE).origin?.kind !== 'built-in')
    return;
  report(codes.nodeRoleChanges, {
    origin: locate([]).origin,
    message: `karpctl gives these nodes the role ${role}, where DND-IT's module gives karpenter-node-ID. A new role replaces every node.`,
    fix: [
      'Find the role in use with: kubectl get ec2nodeclass default -o jsonpath={.spec.role}',
      'Keep it with --set global.role=ROLE, or { name = "global.role", value = "ROLE" } in the module block\'s set list for karpenter-resources.',
      `If the module also added -ID to the cluster's name, give the full name with --name in place of ${name}.`,
    ].join('\n'),
  });
}
