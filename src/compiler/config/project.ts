import { dirname, resolve } from 'node:path';
import { codes as baseCodes } from '../../base/codes.js';
import { failure, type Report } from '../../base/diagnostics/diagnostic.js';
import { originAt, type Located } from '../../base/diagnostics/origin.js';
import { displayPath, readSource, isFolder } from '../../base/files/read.js';
import { describeValue, isMap, type ValueMap } from '../../base/tree.js';
import { readYaml } from '../../formats/helm-values/yaml/read.js';
import { isAutoModeClass, isAutoModePool, NOT_DEPLOYED } from '../../karpenter/auto-mode.js';
import { codes } from './codes.js';
import type { Config } from './config.js';
import { withTypedNames } from './environment.js';
import { findConfig } from './find.js';
import type { ConfigOptions } from './options.js';

/** A config as it was written, before an environment is chosen. */
export interface Project extends Pick<Config, 'path' | 'folder' | 'form' | 'syntax' | 'block' | 'blockArguments'> {
  readonly root: Located<ValueMap>;
}

function readYamlConfig(path: string, report: Report): Located<ValueMap> {
  const file = readSource(path);
  const [first, second] = readYaml(file, { duplicateKeys: 'error', report });
  if (!first) return { value: {}, locate: (at) => ({ origin: originAt(file, 0), path: at }) };
  const { value, locate } = first;
  if (!isMap(value)) {
    throw failure(baseCodes.invalid, {
      ...locate([]),
      message: `A config is a map of keys, but this is ${file.confidential ? 'not one' : describeValue(value)}.`,
      fix: 'Start it with "name: YOUR-CLUSTER", or run "karpctl init" for a commented one.',
    });
  }
  if (isAutoModeClass(value) || isAutoModePool(value)) {
    const message = `${NOT_DEPLOYED}. validate, diff, instances and simulate read this file as it is.`;
    throw failure(baseCodes.invalid, { ...locate(['kind']), message });
  }
  if (value.kind !== undefined && value.apiVersion !== undefined) {
    throw failure(baseCodes.invalid, {
      ...locate(['kind']),
      message: 'This is a Kubernetes manifest, not a karpctl config.',
      fix: 'List it under "resources" in a config, or turn it into one with "karpctl import".',
    });
  }
  if (second) {
    throw failure(baseCodes.invalid, {
      ...second.locate([]),
      message: 'A config is one YAML document, but a second one starts here.',
      fix: 'Remove the "---" above it, or move it to a file listed under "resources" or "values".',
    });
  }
  return withTypedNames({ value, locate });
}

function withoutConfig(form: Project['form']): Project {
  return { path: undefined, folder: resolve(), form, syntax: undefined, root: { value: {}, locate: () => ({}) } };
}

function hasValueFlags({ values, set, setJson, setString, setFile, setLiteral }: ConfigOptions): boolean {
  return [values, set, setJson, setString, setFile, setLiteral].some((flags) => flags?.length);
}

export async function readProject(options: ConfigOptions, report: Report): Promise<Project> {
  if (options.found) return withoutConfig('manifests');
  const found = findConfig(options.config);
  if (!found) {
    if (options.config === undefined && (options.optional || hasValueFlags(options))) return withoutConfig('chart');
    throw failure(codes.noConfig, {
      message: `There is no karpctl.yaml, karpctl.json or .tf file in ${options.config ?? 'this folder'}.`,
      fix: 'Run "karpctl init" to write a config, name one on the command line, or give values with -f.',
    });
  }
  const { syntax } = found;
  const path = displayPath(found.path) || '.';
  const folder = resolve(isFolder(found.path) ? found.path : dirname(found.path));
  if (syntax === 'yaml') return { path, folder, syntax, form: 'module', root: readYamlConfig(found.path, report) };
  const { readHclConfig } = await import('./hcl/index.js');
  const { config, ...read } = await readHclConfig(found.path, options, report);
  return { path, folder, syntax, ...read, root: config };
}
