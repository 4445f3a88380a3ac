// `modules/karpenter`: the same construct with variables for props, for roots whose values only Terraform knows.

import { DataHelmTemplate } from '@cdktf/provider-helm/lib/data-helm-template/index.js';
import { TerraformLocal, Token, type IResolvable } from 'cdktf';
import type { Construct } from 'constructs';
import { NAME_LIMITS } from '../../../base/aws-names.js';
import { NODE_ROLE_PREFIX } from '../../config/terraform-settings.js';
import { DEFAULT_VERSION, karpenterVersion } from '../../../karpenter/version.js';
import { moduleValues } from '../../lower/values/merge.js';
import { chartFiles } from '../chart.js';
import type { OutputFile } from '../output.js';
import { RELEASES } from './addresses.js';
import { fittedName } from './constructs/cluster.js';
import { localChart } from './constructs/release.js';
import { hcl, hclList, hclString, yamlencode } from './expression.js';
import { adoptVariable } from './from-config.js';
import { Karpenter } from './karpenter.js';
import { commented, fileScope } from './layout.js';
import { moduleVariables, type ModuleVariables } from './module-variables.js';
import { modulePath } from './paths.js';
import type { ReleaseProps } from './props.js';
import { addOutputs, terraformBlock } from './root.js';
import { printStack } from './stack.js';

const HEADER = 'Generated from src/emit/terraform by `npm run module`. Do not edit it.';

type Layers = { values: string[]; set: IResolvable; setList: IResolvable; setSensitive: IResolvable };

/** The files of the module, with paths from its folder. */
export function moduleFiles(): OutputFile[] {
  const chart = chartFiles().map(({ path, text }) => ({ path: `chart/${path}`, text }));
  return [...printStack(HEADER, terraformBlock(), buildModule), ...chart];
}

function buildModule(stack: Construct): void {
  const variables = moduleVariables(stack);
  const { name, charts, timeouts } = variables;
  const inputs = fileScope(stack, 'inputs');
  const { release } = DEFAULT_VERSION;
  const version = new TerraformLocal(
    inputs,
    'karpenter_version',
    hcl`try(coalesce(var.karpenter.version), ${release})`,
  );
  const published = (id: 'crds' | 'controller'): ReleaseProps => {
    const chart = hclString`${charts.value}.${`\${${id}}`}`;
    return { chart, version: hclString`startswith(${chart}, "oci://") ? ${version.asString} : null` };
  };

  const controller = layersOf(inputs, 'controller', 'karpenter', []);
  const role = new TerraformLocal(
    inputs,
    'node_role',
    fittedName(`${NODE_ROLE_PREFIX}-${name.stringValue}`, NAME_LIMITS.role),
  );
  const moduleLayer = yamlencode(moduleValues(name.stringValue, role.asString));
  const resources = layersOf(inputs, 'resources', 'karpenter.karpenter_resources', [moduleLayer]);
  // With a write-only revision, the provider does not copy the values to `metadata`, where plans would print secrets.
  const setWoRevision = 1;

  const karpenter = new Karpenter(stack, 'module', {
    clusterName: name.stringValue,
    // Only Terraform knows which version is installed, so the policy is that of the newest, which serves them all.
    version: karpenterVersion().release,
    namespace: variables.namespace.stringValue,
    tags: Token.asStringMap(variables.tags.value),
    permissionsBoundary: variables.permissions_boundary.stringValue,
    accessEntry: hclString`${variables.windows_nodes.value} ? "EC2_WINDOWS" : "EC2_LINUX"` as 'EC2_LINUX',
    nodeClasses: { roles: namedRoles(inputs, resources, variables) },
    serviceAccount: variables.service_account.stringValue,
    crds: published('crds'),
    controller: {
      ...published('controller'),
      ...controller,
      setWoRevision,
      timeout: Token.asNumber(hcl`${timeouts.value}.controller`),
    },
    resources: {
      ...localChart(modulePath('chart')),
      ...resources,
      setWoRevision,
      timeout: Token.asNumber(hcl`${timeouts.value}.resources`),
    },
    adopt: adoptVariable(stack),
  });
  addOutputs(stack, karpenter);
}

/** A release's inputs under a key of `var.karpenter`. Each may be absent or null, and `values` may hold maps. */
function layersOf(scope: Construct, release: string, path: string, under: readonly string[]): Layers {
  const given = (key: string): IResolvable => hcl`try(coalesce(${`\${var.${path}.${key}}`}), [])`;
  const texts = hcl`[for values in ${given('values')} : try(tostring(values), yamlencode(values))]`;
  const local = (key: string, value: IResolvable): TerraformLocal =>
    new TerraformLocal(scope, `${release}_${key}`, value);
  return {
    values: local('values', under.length > 0 ? hcl`concat(${under}, ${texts})` : texts).asList,
    set: local('set', given('set')).asBoolean,
    setList: local('set_list', given('set_list')).asBoolean,
    setSensitive: local('set_sensitive', given('set_sensitive')).asBoolean,
  };
}

/** Renders the chart ahead of its release, and gives the roles that its classes name. */
function namedRoles(scope: Construct, layers: Layers, variables: ModuleVariables): string[] {
  // This data source applies its entries in no fixed order, so it gets only the last one of each name.
  const lastOfEach = (entries: IResolvable): IResolvable =>
    hcl`[for same in { for entry in ${entries} : entry.name => entry... } : same[length(same) - 1]]`;
  const preview = new DataHelmTemplate(scope, 'template.resources', {
    name: RELEASES.resources.name,
    namespace: variables.namespace.stringValue,
    chart: modulePath('chart'),
    ...layers,
    set: lastOfEach(layers.set),
    setSensitive: lastOfEach(layers.setSensitive),
  });
  commented(
    'Values that the chart refuses fail here: in the plan if they are known, and otherwise before a release changes.',
    preview,
  );
  const roles = hclList`compact([
    for document in split(${'\n---\n'}, ${preview.manifest}) :
    try(regex(${'(?:^|/)([\\w+=,.@-]{1,64})$'}, yamldecode(document).spec.role)[0], "")
  ])`;
  const local = new TerraformLocal(scope, 'class_roles', roles);
  commented('The controller may pass every role that a class names.', local);
  return hclList`concat(${local.expression}, ${variables.extra_node_roles.value})`;
}
