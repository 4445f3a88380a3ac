import { TerraformVariable, type TerraformVariableConfig } from 'cdktf';
import type { Construct } from 'constructs';
import { DEFAULT_NAMESPACE, DEFAULT_TIMEOUTS } from '../../config/terraform-settings.js';
import { DEFAULT_VERSION } from '../../../karpenter/version.js';
import { RELEASES } from './addresses.js';
import { KARPENTER_CHARTS } from './constructs/release.js';
import { hclString } from './expression.js';
import { printValue } from './hcl/print.js';

/** CDKTF throws on a null default. */
const NULL = '${null}';

const RELEASE_KEYS = ['values', 'set', 'set_list', 'set_sensitive'];

function optionalAttributes(type: string, defaults: Readonly<Record<string, string | number>>): string {
  const attributes = Object.entries(defaults).map(([key, value]) => [
    key,
    `\${optional(${type}, ${printValue(value)})}`,
  ]);
  return `object(${printValue(Object.fromEntries(attributes))})`;
}

/** `karpenter` is of any type, since an object type would drop a misspelt key in silence. */
function onlyKeys(path: string, known: readonly string[]): { condition: string; errorMessage: string } {
  return {
    condition: hclString`length(setsubtract(try(keys(${`\${var.${path}}`}), []), ${known})) == 0`,
    errorMessage: `${path} takes only ${known.join(', ')}.`,
  };
}

const VARIABLES = {
  name: { description: 'The EKS cluster.', type: 'string' },
  karpenter: {
    description: `The controller's release: version (${DEFAULT_VERSION.release} by default), and values, set, set_list and set_sensitive as in helm_release. karpenter_resources takes the last four for the NodePools and EC2NodeClasses.`,
    type: 'any',
    default: {},
  },
  namespace: { description: 'The namespace of the Helm releases.', type: 'string', default: DEFAULT_NAMESPACE },
  service_account: {
    description: "The controller's ServiceAccount. Set it here and not in the values, so that its role follows.",
    type: 'string',
    default: RELEASES.controller.name,
  },
  extra_node_roles: {
    description: 'The names of the roles in the instance profiles that classes name.',
    type: 'list(string)',
    default: [],
  },
  windows_nodes: { description: 'Whether Windows nodes take the node role.', type: 'bool', default: false },
  permissions_boundary: { description: 'The permissions boundary of both roles.', type: 'string', default: NULL },
  tags: { description: "Tags for the AWS resources (not the nodes').", type: 'map(string)', default: {} },
  charts: {
    description: "Karpenter's charts: each an oci:// reference without a tag, the URL of an archive, or a path.",
    type: optionalAttributes('string', {
      controller: `${KARPENTER_CHARTS}/${RELEASES.controller.name}`,
      crds: `${KARPENTER_CHARTS}/${RELEASES.crds.name}`,
    }),
    default: {},
  },
  timeouts: {
    description: 'How many seconds Helm waits for the controller to be ready, and for nodes to drain in a destroy.',
    type: optionalAttributes('number', DEFAULT_TIMEOUTS),
    default: {},
  },
} satisfies Record<string, TerraformVariableConfig>;

export type ModuleVariables = Record<keyof typeof VARIABLES, TerraformVariable>;

/** The inputs of `modules/karpenter`. */
export function moduleVariables(scope: Construct): ModuleVariables {
  const declared = Object.entries(VARIABLES).map(([name, config]) => [
    name,
    new TerraformVariable(scope, name, config),
  ]);
  const variables = Object.fromEntries(declared) as ModuleVariables;
  variables.karpenter.addValidation(onlyKeys('karpenter', ['version', ...RELEASE_KEYS, 'karpenter_resources']));
  variables.karpenter.addValidation(onlyKeys('karpenter.karpenter_resources', RELEASE_KEYS));
  variables.karpenter.addValidation({
    // The module grants the newest version's policy, which covers every version but 1.0.
    condition: hclString`can(regex("^1[.][1-9][0-9]*[.][0-9]", try(coalesce(var.karpenter.version), "1.1.0")))`,
    errorMessage: 'karpenter.version must be a full version from 1.1.0 on. For 1.0, use `karpctl render`.',
  });
  return variables;
}
