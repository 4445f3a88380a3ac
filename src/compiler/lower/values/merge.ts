import type { Config } from '../../config/config.js';
import { documentLayer } from '../../config/documents/layer.js';
import { ENTRY_KINDS } from '../../../karpenter/fields.js';
import { checkNodeRole } from '../../config/hcl/node-role.js';
import { CLUSTER_NAME } from '../../config/schema.js';
import { nodeRoleName } from '../../config/terraform-settings.js';
import type { Report } from '../../../base/diagnostics/diagnostic.js';
import type { Located, Origin } from '../../../base/diagnostics/origin.js';
import { fileLayers } from '../../../formats/helm-values/files.js';
import type { Layer, MapLayer, MergedValues } from '../../../formats/helm-values/layer.js';
import { mergeValues } from '../../../formats/helm-values/merge.js';
import { readSource } from '../../../base/files/read.js';
import { getPath, withPath, type ValueMap } from '../../../base/tree.js';
import type { LoweringContext } from '../fleet.js';
import { CHART_DEFAULTS } from './chart-defaults.js';
import { refuseSensitiveStructure } from './sensitive-structure.js';

function builtIn(name: string, value: ValueMap): Located<ValueMap> {
  const origin: Origin = { kind: 'built-in', name };
  return { value, locate: (path) => ({ origin, path }) };
}

/** What a config gets underneath its own values: the role, discovery, and the `default` pool and class switched on. */
export function moduleValues(cluster: string, role: string, withDefault = true): ValueMap {
  const on = { default: { enabled: true } };
  return {
    global: { role, eksDiscovery: { enabled: true, clusterName: cluster } },
    ...(withDefault ? { nodePools: on, ec2NodeClasses: on } : {}),
  };
}

function moduleLayer(cluster: string, { terraform, documents }: Config): MapLayer {
  const hasPools = documents.some(({ value }) => value.kind === 'NodePool');
  const values = moduleValues(cluster, nodeRoleName(cluster, terraform), !hasPools);
  return { kind: 'map', name: 'the module layer', values: builtIn('the module layer', values) };
}

/** A document takes the place of the chart's defaults for its name. */
function defaultsFor({ documents }: Config): ValueMap {
  return ENTRY_KINDS.filter(({ kind }) =>
    documents.some(({ value }) => value.kind === kind && value.metadata.name === 'default'),
  ).reduce((defaults, { section }) => withPath(defaults, [section, 'default'], undefined), CHART_DEFAULTS);
}

/** Merges the values of `karpenter-resources`. Other `defaults` replace both the chart's and the module layer. */
export function mergeResources(config: Config, report: Report, defaults?: Located<ValueMap>): MergedValues {
  const below: Layer[] = [];
  if (config.form === 'module' && config.name !== undefined && !defaults) below.push(moduleLayer(config.name, config));
  if (config.documents.length > 0) below.push(documentLayer(config.documents));
  const base = defaults ?? builtIn("the chart's defaults", defaultsFor(config));
  return mergeValues([...below, ...config.layers.resources], base, config.helm, report);
}

/** Merges the user's values for the controller. Its chart's own defaults are not known offline. */
export function mergeController(config: Config, report: Report, defaults?: Located<ValueMap>): MergedValues {
  return mergeValues(config.layers.controller, defaults ?? builtIn("the chart's defaults", {}), config.helm, report);
}

/** Reads another chart's `values.yaml`. */
export async function readDefaults(path: string, { helm }: Config, report: Report): Promise<Located<ValueMap>> {
  const layers = await fileLayers(readSource(path), { helm, vars: {}, reader: 'helm' }, report);
  const { supplied, locate } = mergeValues(layers, builtIn(path, {}), helm, report);
  return { value: supplied, locate };
}

/** Merges both releases. Without a module layer, the cluster is the one that discovery names, unless a flag says. */
export function mergeReleases(
  config: Config,
  report: Report,
): Pick<LoweringContext, 'config' | 'merged' | 'controller'> {
  const merged = mergeResources(config, report);
  refuseSensitiveStructure(merged, report);
  checkNodeRole(config, merged, report);
  const path = ['global', 'eksDiscovery', 'clusterName'];
  const discovered = getPath(merged.value, path);
  const isUsable =
    typeof discovered === 'string' && CLUSTER_NAME.test(discovered) && !merged.locate(path).origin?.sensitive;
  const name = config.name ?? (isUsable ? discovered : undefined);
  return { config: { ...config, name }, merged, controller: mergeController(config, report) };
}
