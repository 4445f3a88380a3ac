// Karpenter's CRD takes any text as a name, and its patterns for ids match anywhere in a text.

import { bareRoleName } from '../../../base/aws-names.js';
import type { Code, Report } from '../../../base/diagnostics/diagnostic.js';
import type { Located } from '../../../base/diagnostics/origin.js';
import { has } from '../../../karpenter/features.js';
import type { EC2NodeClass } from '../../../karpenter/types.js';
import type { Rule, RuleContext } from '../rule.js';

export const codes = {
  arnForName: {
    name: 'arn-for-name',
    severity: 'error',
    summary: 'A class has an ARN or a path where Karpenter takes a name. It is a warning for a role.',
  },
  malformedId: {
    name: 'malformed-id',
    severity: 'warning',
    summary: 'A selector term has more than one id in its id, or an id as its name.',
  },
  controllersRole: {
    name: 'controller-role-for-nodes',
    severity: 'warning',
    summary: "A class gives its nodes the controller's IAM role.",
  },
} as const satisfies Record<string, Code>;

const ID_PREFIXES = [
  ['subnetSelectorTerms', 'subnet'],
  ['securityGroupSelectorTerms', 'sg'],
  ['amiSelectorTerms', 'ami'],
  ['capacityReservationSelectorTerms', 'cr'],
] as const;

function checkIds(nodeClass: Located<EC2NodeClass>, report: Report): void {
  for (const [field, prefix] of ID_PREFIXES) {
    const terms: readonly { id?: string; name?: string }[] = nodeClass.value.spec[field] ?? [];
    terms.forEach(({ id, name }, index) => {
      if (id !== undefined && !(id.startsWith(`${prefix}-`) && /^[\w-]+$/.test(id))) {
        report(codes.malformedId, {
          ...nodeClass.locate(['spec', field, index, 'id']),
          message: `${JSON.stringify(id)} is not an id, so this term selects nothing.`,
          fix: `Write one id that starts with "${prefix}-", and give each further id a term of its own.`,
        });
      } else if (name?.startsWith(`${prefix}-`) && /^\w+-([\da-f]{8}|[\da-f]{17})$/.test(name)) {
        report(codes.malformedId, {
          ...nodeClass.locate(['spec', field, index, 'name']),
          message: `"${name}" is an id, and Karpenter looks for it among the names.`,
          fix: 'Write "id" in place of "name".',
        });
      }
    });
  }
}

function checkRole(nodeClass: Located<EC2NodeClass>, { config, version }: RuleContext, report: Report): void {
  const { role } = nodeClass.value.spec;
  if (role === undefined) return;
  const name = bareRoleName(role);
  if (name !== role) {
    const effect = has(version, 'mutableRole') ? 'creating instance profiles' : 'taking the role out of its profile';
    report(codes.arnForName, {
      ...nodeClass.locate(['spec', 'role']),
      severity: 'warning',
      message: `Karpenter takes role for a name. This text never equals the name that IAM reports, so Karpenter keeps ${effect}.`,
      fix: `Write "${name}". On a class with nodes, that edit replaces them.`,
    });
  }
  const { controllerRole } = config.terraform;
  if (/^KarpenterController(Role)?\b/.test(name) || (controllerRole && bareRoleName(controllerRole) === name)) {
    report(codes.controllersRole, {
      ...nodeClass.locate(['spec', 'role']),
      message: `"${name}" is the controller's role. Nodes need one that EC2 may assume and that the cluster lets join.`,
      fix: "Name the nodes' role, which Karpenter's guide calls KarpenterNodeRole-CLUSTER.",
    });
  }
}

export const identifiers: Rule = {
  codes,
  isLocal: true,
  nodeClass(nodeClass, context, report) {
    checkIds(nodeClass, report);
    checkRole(nodeClass, context, report);
    const { instanceProfile } = nodeClass.value.spec;
    if (!instanceProfile?.includes('/')) return;
    const isRole = /^arn:[^/]*:role\//.test(instanceProfile);
    report(codes.arnForName, {
      ...nodeClass.locate(['spec', 'instanceProfile']),
      message: "Karpenter sends this text to EC2 as the instance profile's name, so no node launches.",
      fix: `Write "${isRole ? 'role' : 'instanceProfile'}: ${bareRoleName(instanceProfile)}".`,
    });
  },
};
