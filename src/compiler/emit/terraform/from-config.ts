// From a lowered config to the construct's props. This is where the user's text is escaped.

import { TerraformVariable, type IResolvable } from 'cdktf';
import type { Construct } from 'constructs';
import { repositoryToPush } from '../../config/provisioner-settings.js';
import type { ChartSetting } from '../../config/terraform-settings.js';
import type { Lowered } from '../../lower/fleet.js';
import { byText } from '../../../base/tree.js';
import { RELEASES, VARIABLES, type PlacementGroupVariable } from './addresses.js';
import { accessEntryType, namedByClasses, nodeProfileUse, PARAMETER_SELECTOR, type Named } from './class-names.js';
import { localChart } from './constructs/release.js';
import { controllerServiceAccount, webhookValues } from './controller-names.js';
import { hcl, hclString } from './expression.js';
import { literal, literalMap } from './hcl/template.js';
import { ipFamilyOf, nodeProfileName } from '../../lower/network.js';
import { configPath, modulePath } from './paths.js';
import type { KarpenterProps, NodeClassProps, ProvisionerProps, ReleaseProps } from './props.js';
import type { SecretVariables } from './secrets.js';

export interface Inputs {
  readonly lowered: Lowered;
  readonly secrets: SecretVariables;
  /** The way from the output folder to the config's. */
  readonly toConfig: string;
  /** The names of the controller's values files in the Terraform folder, lowest first. */
  readonly controllerFiles: readonly string[];
}

export function optionalLiteral(text: string | undefined): string | undefined {
  return text === undefined ? undefined : literal(text);
}

/** Declares the stack's variables in `scope`, and gives the props that use them. */
export function propsFromConfig(scope: Construct, clusterName: string, inputs: Inputs): KarpenterProps {
  const { lowered, secrets } = inputs;
  const { config, fleet, version } = lowered;
  const { terraform } = config;
  const installsCrds = terraform.crds ?? terraform.controller ?? true;
  return {
    clusterName: literal(clusterName),
    version: version.release,
    namespace: terraform.namespace,
    tags: terraform.tags && literalMap(terraform.tags),
    permissionsBoundary: optionalLiteral(terraform.permissionsBoundary),
    nameSuffix: terraform.nameSuffix,
    names: terraform.names,
    nodePolicies: terraform.nodePolicies,
    controllerPolicies: terraform.controllerPolicies,
    nodeRole: terraform.nodeRole,
    accessEntry: accessEntryType(lowered),
    ipFamily: ipFamilyOf(lowered),
    nodeProfile: nodeProfileUse(lowered) && literal(nodeProfileName(lowered)),
    nodeClasses: nodeClasses(inputs),
    controllerRole: terraform.controllerRole,
    identity: terraform.identity,
    serviceAccount: controllerServiceAccount(inputs),
    queue: terraform.queue,
    crds: installsCrds && { ...chartSource('crds', terraform.charts?.crds, inputs), values: webhookValues(inputs) },
    controller: terraform.controller !== false && controllerRelease(inputs),
    resources: { ...ownChart('resources', 'chart', secrets), timeout: terraform.timeouts?.resources },
    workloads: fleet.workloads.length > 0 ? ownChart('workloads', 'workloads', secrets) : undefined,
    provisioner: config.provisioner.enabled ? provisioner(scope, lowered) : undefined,
    placementGroups: placementGroups(scope, lowered),
    adopt: adoptVariable(scope),
  };
}

export function adoptVariable(scope: Construct): IResolvable {
  return new TerraformVariable(scope, VARIABLES.adopt, {
    description: 'Lets the releases take over Kubernetes objects that already exist.',
    type: 'bool',
    default: false,
  }).booleanValue;
}

function nodeClasses({ lowered, secrets }: Inputs): NodeClassProps {
  const named = namedByClasses(lowered).filter(({ valid }) => valid);
  const reference = ({ kind, name, written }: Named): string => {
    const variable = secrets.holding(written);
    // A valid name holds nothing that needs escaping.
    if (variable === undefined) return name;
    if (kind !== 'SSM parameter') return hclString`regex("[^/]+$", ${variable})`;
    const bare = hclString`trimprefix(replace(${variable}, ${`/${PARAMETER_SELECTOR}/`}, ""), "/")`;
    return name.startsWith('arn:') ? `arn:${hclString`trimprefix(${bare}, "arn:")`}` : bare;
  };
  const all = (kind: Named['kind']): string[] => named.filter((each) => each.kind === kind).map(reference);
  return { roles: all('role'), instanceProfiles: all('instance profile'), parameters: all('SSM parameter') };
}

function chartSource(
  id: 'crds' | 'controller',
  source: ChartSetting | undefined,
  inputs: Inputs,
): Partial<ReleaseProps> {
  const version = inputs.lowered.version.release;
  if (source === undefined) return {};
  if (typeof source !== 'string') {
    const chart = literal(source.name ?? RELEASES[id].name);
    return { repository: literal(source.repository), chart, version: literal(source.version ?? version) };
  }
  if (source.startsWith('oci://')) {
    // A reference with a tag or a digest has chosen its version.
    return { chart: literal(source), version: /[:@][^/]*$/.test(source) ? undefined : version };
  }
  if (/^[a-z][a-z\d+]+:\/\//.test(source)) return { chart: literal(source) };
  const path = configPath(source, inputs.toConfig);
  const local = source.startsWith('~') ? hclString`pathexpand(${path})` : path;
  if (!/\.(tgz|tar\.gz)$/.test(source)) return localChart(local);
  return { chart: local, description: hclString`format("Chart digest %s", filesha256(${local}))` };
}

export function readFile(path: string): string {
  return hclString`file(${modulePath(path)})`;
}

function controllerRelease(inputs: Inputs): Partial<ReleaseProps> {
  const { terraform } = inputs.lowered.config;
  return {
    ...chartSource('controller', terraform.charts?.controller, inputs),
    ...inputs.secrets.releaseProps('controller'),
    values: inputs.controllerFiles.map(readFile),
    timeout: terraform.timeouts?.controller,
  };
}

/** A chart beside the Terraform folder, whose own values.yaml is final but for the secrets. */
function ownChart(release: 'resources' | 'workloads', folder: string, secrets: SecretVariables): ReleaseProps {
  return {
    ...localChart(modulePath(`../${folder}`)),
    ...secrets.releaseProps(release),
    values: secrets.indexesList(release) ? [readFile(`../${folder}/values.yaml`)] : undefined,
  };
}

function provisioner(scope: Construct, { config }: Lowered): ProvisionerProps {
  const release = localChart(modulePath('../provisioner'));
  if (repositoryToPush(config.provisioner) === undefined) return { release };
  const image = new TerraformVariable(scope, VARIABLES.provisionerImage, {
    description: "The provisioner's image, by digest. `karpctl apply` builds it and fills this in.",
    type: 'string',
  });
  return { release, image: image.stringValue };
}

/** The wanted groups and the retained ones. While the provisioner is on, the wanted ones are its own. */
function placementGroups(scope: Construct, { config, fleet }: Lowered): IResolvable {
  const retained = new TerraformVariable(scope, VARIABLES.retainedPlacementGroups, {
    description: 'Groups that no class wants, but that still hold instances. `karpctl plan` and `apply` fill this in.',
    type: 'map(object({\n  node_class      = string\n  strategy        = string\n  spread_level    = optional(string)\n  partition_count = optional(number)\n}))',
    default: {},
  });
  if (config.provisioner.enabled || fleet.placementGroups.length === 0) return hcl`${retained.value}`;
  const wanted = [...fleet.placementGroups]
    .sort((a, b) => byText(a.name, b.name))
    .map(({ name, nodeClass, strategy, spreadLevel, partitionCount }): [string, PlacementGroupVariable] => [
      literal(name),
      { node_class: literal(nodeClass), strategy, spread_level: spreadLevel, partition_count: partitionCount },
    ]);
  return hcl`merge(${retained.value}, ${Object.fromEntries(wanted)})`;
}
