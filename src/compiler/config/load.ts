import { resolve } from 'node:path';
import { KarpctlError, type Report } from '../../base/diagnostics/diagnostic.js';
import { locateUnder, type Locate, type Located } from '../../base/diagnostics/origin.js';
import { startsWith, type Path } from '../../base/diagnostics/path.js';
import { listed } from '../../base/diagnostics/wording.js';
import { flagLayers } from '../../formats/helm-values/flags.js';
import type { Layer } from '../../formats/helm-values/layer.js';
import { getPath, isMap, withPath, type ValueMap } from '../../base/tree.js';
import { codes } from '../../base/codes.js';
import { withAccount } from './account.js';
import { filledBackend } from './backend.js';
import type { Config } from './config.js';
import { readDocuments } from './documents/read.js';
import { environmentNames, withEnvironment } from './environment.js';
import type { ConfigOptions } from './options.js';
import { readProject, type Project } from './project.js';
import { ReadCache } from './read-cache.js';
import { releaseLayers } from './release.js';
import { settingsSchema } from './schema.js';
import { misplaced } from './misplaced.js';
import { checkShape } from '../../base/shape.js';
import { checkSharedState } from './shared-state.js';
import type { TerraformSettings } from './terraform-settings.js';
import { keysAsTyped, templateVariables } from './vars.js';

/** Lays the flags that stand for a key of the config over it. */
function withFlags(source: Located<ValueMap>, options: ConfigOptions): Located<ValueMap> {
  const flags: [flag: string, path: Path, value: string | undefined][] = [
    ['--name', ['name'], options.name],
    ['--compat', ['compat'], options.compat],
    ['--karpenter-version', ['karpenter', 'version'], options.karpenterVersion],
  ];
  return flags.reduce((earlier, [flag, at, value]): Located<ValueMap> => {
    if (value === undefined) return earlier;
    const locate: Locate = (path, part) =>
      startsWith(path, at) ? { origin: { kind: 'flag', flag: `${flag} ${value}` }, path } : earlier.locate(path, part);
    return { value: withPath(earlier.value, at, value), locate };
  }, source);
}

function withTypedTags(terraform: TerraformSettings, locate: Locate): TerraformSettings {
  const entries = terraform.tags && keysAsTyped({ value: terraform.tags, locate }, ['terraform', 'tags']);
  return entries ? { ...terraform, tags: Object.fromEntries(entries.map(([key, value]) => [key, value])) } : terraform;
}

function inlineProject(root: Located<ValueMap>): Project {
  return { path: undefined, folder: resolve(), form: 'chart', syntax: undefined, root };
}

/** Reads a config and all that it names. Where its own keys are wrong, it reports them and cannot go on. */
export async function loadConfig(options: ConfigOptions, report: Report): Promise<Config> {
  const cache = options.cache ?? new ReadCache();
  const { root, ...project } = options.inline
    ? inlineProject(options.inline)
    : await cache.once('the config', (own) => readProject(options, own), report);
  const environments = environmentNames(root);
  const source = withFlags(withEnvironment(root, options.env), options);
  const settings = checkShape(source, settingsSchema, report, misplaced);
  if (options.env !== undefined) checkSharedState(root, options.env, options.vars, report);
  else for (const name of environments) checkShape(withEnvironment(root, name), settingsSchema, report, misplaced);
  const lacksName = project.form === 'module' && source.value.name == null;
  if (lacksName) {
    const named = environments.filter((name) => getPath(root.value, ['environments', name, 'name']) !== undefined);
    report(codes.invalid, {
      ...source.locate(['name']),
      message: 'The config does not name its EKS cluster.',
      fix: `${project.syntax === 'hcl' ? 'Give it with --name' : 'Add "name: YOUR-CLUSTER"'}${named.length > 0 ? `, or choose ${listed(named, 'or', 5)} with --env` : ''}.`,
    });
  }
  if (!settings || lacksName) throw new KarpctlError([]);

  const helm = options.helm ?? 3;
  const find = (path: string): string => (options.relocate ?? String)(resolve(project.folder, path));
  const reading = { find, cache, helm, vars: templateVariables(source, options, report) };
  const terraform = withAccount(settings.terraform ?? {}, settings.region, source.locate, report);
  const backend = terraform.backend && {
    backend: filledBackend(terraform.backend, reading.vars, source.locate, report),
  };
  const layersOf = async (release: 'controller' | 'resources', path: Path): Promise<Layer[]> => {
    const value = getPath(settings, path);
    const own = isMap(value)
      ? await releaseLayers({ value, locate: locateUnder(source.locate, path) }, reading, report)
      : [];
    return release === (options.release ?? 'resources') ? own.concat(await flagLayers(options, reading, report)) : own;
  };
  const inherited = Array.isArray(root.value.resources) ? root.value.resources.length : 0;
  const resources = (settings.resources ?? []).map((path, index) => ({
    path: find(path),
    namedAt: source.locate(['resources', index]),
    overlay: index >= inherited,
  }));
  return {
    ...project,
    name: settings.name,
    environment: options.env,
    environments,
    region: settings.region,
    kubernetesVersion: settings.kubernetesVersion?.replace(/^v?(\d+\.\d+).*/, '$1'),
    zones: options.zones ?? settings.zones,
    karpenterVersion: settings.karpenter?.version,
    compat: settings.compat,
    deletionProtection: settings.deletionProtection ?? false,
    helm,
    ignore: [
      ...(settings.ignore ?? []).map((each) => (typeof each === 'string' ? { code: each } : each)),
      ...(options.ignore ?? []),
    ],
    terraform: withTypedTags({ ...terraform, ...backend }, source.locate),
    provisioner: settings.provisioner ?? {},
    documents: readDocuments(resources, report),
    policies: (settings.policies ?? []).map((path, index) => ({
      path: find(path),
      namedAt: source.locate(['policies', index]),
    })),
    layers: {
      controller: await layersOf('controller', ['karpenter']),
      resources: await layersOf('resources', ['karpenter', 'karpenter_resources']),
    },
    locate: source.locate,
  };
}
