import { existsSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { attempt } from '../diagnostics/diagnostic.js';
import { readSource } from '../values/source.js';
import { isMap } from '../values/value.js';
import { readYaml } from '../values/yaml/read.js';
import { CONFIG_NAMES, findConfig, isFolder, OUTPUT_RECORD } from './find.js';

const CONFIG_KEYS = ['name', 'region', 'karpenter', 'resources', 'environments', 'terraform'];

export type InputKind = 'config' | 'manifests' | 'output';

/** What an argument names, for the commands that take a config, plain manifests or an output folder. */
export function inputKind(path: string): InputKind {
  if (isFolder(path)) {
    if (findConfig(path)) return 'config';
    return existsSync(join(path, OUTPUT_RECORD)) ? 'output' : 'manifests';
  }
  if (findConfig(path)?.syntax === 'hcl' || CONFIG_NAMES.some((name) => name === basename(path))) return 'config';
  // A pipe can be read only once, and a file that cannot be read is reported by whichever reader gets it.
  if (!existsSync(path) || !statSync(path).isFile()) return 'manifests';
  const text =
    attempt(
      () => undefined,
      () => readSource(path).text,
    ) ?? '';
  if (/^["']?(kind|apiVersion)["']?:/m.test(text)) return 'manifests';
  const first = attempt(
    () => undefined,
    () => readYaml({ path, text })[0]?.value,
  );
  return isMap(first) && !('kind' in first) && CONFIG_KEYS.some((key) => key in first) ? 'config' : 'manifests';
}
