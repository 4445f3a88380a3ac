import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { expect } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { karpctl, project, ROOT } from './cli.js';

export const EXAMPLES = join(ROOT, 'examples');

/** The examples that are a karpctl config. */
export function exampleNames() {
  const isConfig = (name: string) => /^karpctl\.|\.tf$/.test(name);
  const folders = readdirSync(EXAMPLES, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  return folders.map(({ name }) => name).filter((name) => readdirSync(join(EXAMPLES, name)).some(isConfig));
}

/** Objects by `Kind/name`, read by another YAML reader than karpctl's own. */
export function objectsIn(text: string) {
  const objects = parseAllDocuments(text).flatMap((document) => document.toJS() ?? []);
  return Object.fromEntries(objects.map((object) => [`${object.kind}/${object.metadata.name}`, object]));
}

/** Every file below a folder, by its path with `/`. */
export function filesIn(folder: string) {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort();
  const files = names.filter((name) => statSync(join(folder, name)).isFile());
  return Object.fromEntries(files.map((name) => [name.split(sep).join('/'), readFileSync(join(folder, name), 'utf8')]));
}

/** A config for the cluster `demo` with these values of `karpenter-resources`, in a file of their own. */
export function withValues(values: string, config = '') {
  return {
    'karpctl.yaml': `name: demo\nkarpenter: {karpenter_resources: {values: [values.yaml]}}\n${config}`,
    'values.yaml': values,
  };
}

/** The objects that `render --stdout` gives. It must succeed. */
export async function rendered(files: Record<string, string | Uint8Array>, ...args: string[]) {
  const { exitCode, stdout, stderr } = await karpctl(project(files), ['render', '--stdout', ...args]);
  expect(exitCode, stderr).toBe(0);
  return objectsIn(stdout);
}

/** What `validate` finds, without its notes, each as `severity code file:line` or `severity code flag`. */
export async function findings(files: Record<string, string | Uint8Array>, ...args: string[]) {
  const { stdout } = await karpctl(project(files), ['validate', '--format', 'json', ...args]);
  const diagnostics: Record<string, string>[] = JSON.parse(stdout).diagnostics;
  return diagnostics
    .filter(({ severity }) => severity !== 'note')
    .map(({ severity, code, file, line, flag }) => `${severity} ${code} ${file ? `${file}:${line}` : flag}`);
}
