import { existsSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { OUTPUT_RECORD } from '../../base/files/output-folder.js';
import { attempt, failure } from '../../base/diagnostics/diagnostic.js';
import { codes as valueCodes } from '../../base/codes.js';
import { displayPath, readSource, isFolder } from '../../base/files/read.js';
import { getPath, isMap, type Value } from '../../base/tree.js';
import { readYaml } from '../../formats/helm-values/yaml/read.js';
import { codes } from './codes.js';
import { CONFIG_NAMES, findConfig } from './find.js';

const CONFIG_KEYS = ['name', 'region', 'karpenter', 'resources', 'environments', 'terraform'];

const MANIFEST_KEY = /^["']?(kind|apiVersion)["']?:/m;
const PROVIDER_KEY = /(?<![\w./-])provider["']?[ \t]*:/;

export type InputKind = 'config' | 'manifests' | 'output';

/** A mistake is left for the file's own reader to report. Reaching a limit takes too long to do twice. */
function quietly<T>(step: () => T): T | undefined {
  return attempt((code, problem) => {
    if (code.name === valueCodes.limitExceeded.name) throw failure(code, problem);
  }, step);
}

/** A pipe can be read only once, and a file that cannot be read is reported by whichever reader gets it. */
function peek(path: string): string {
  const isSafe = path === '-' || (existsSync(path) && statSync(path).isFile());
  return (isSafe && quietly(() => readSource(path).text)) || '';
}

function isNamedAsConfig(path: string): boolean {
  return findConfig(path)?.syntax === 'hcl' || CONFIG_NAMES.some((name) => name === basename(path));
}

function isPool(value: Value | undefined): boolean {
  return isMap(value) && 'provider' in value && !('kind' in value) && !('karpenter' in value);
}

/** Whether a file holds pools of nomad-ondemand-scaler. Only a text with a `provider` key is parsed to find out. */
export function isPoolFile(path: string): boolean {
  if (isFolder(path) || isNamedAsConfig(path)) return false;
  const text = peek(path);
  if (!PROVIDER_KEY.test(text) || MANIFEST_KEY.test(text)) return false;
  const first = quietly(() => readYaml({ path, text })[0]?.value);
  if (first === undefined) return text.includes('freqPerCpuCore');
  return Array.isArray(first) ? first.some(isPool) : isPool(first) && isMap(getPath(first, ['provider']));
}

/**
 * What an argument names, for the commands that take a config, plain manifests or an output folder. It refuses a Nomad
 * pool file, so a command that takes those asks `isPoolFile` first.
 */
export function inputKind(path: string): InputKind {
  if (isFolder(path)) {
    if (findConfig(path)) return 'config';
    return existsSync(join(path, OUTPUT_RECORD)) ? 'output' : 'manifests';
  }
  if (isNamedAsConfig(path)) return 'config';
  if (isPoolFile(path)) {
    throw failure(codes.noConfig, {
      message: `${displayPath(path)} is a Nomad pool file, and this command works only on Karpenter for Kubernetes.`,
      fix: 'Use it with validate, instances, render or pool. A change to it never replaces running instances.',
    });
  }
  const text = path === '-' ? '' : peek(path);
  if (MANIFEST_KEY.test(text)) return 'manifests';
  const first = quietly(() => readYaml({ path, text })[0]?.value);
  return isMap(first) && !('kind' in first) && CONFIG_KEYS.some((key) => key in first) ? 'config' : 'manifests';
}
