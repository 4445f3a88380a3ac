// Lists the files under a path, and picks by a quick look at their bytes the few that are worth parsing.

import { closeSync, openSync, readSync } from 'node:fs';
import { basename, dirname, resolve, sep } from 'node:path';
import { attempt, type Report } from '../base/diagnostics/diagnostic.js';
import { OUTPUT_NAME, OUTPUT_RECORD } from '../base/files/output-folder.js';
import { isFolder, readFolder, readSource } from '../base/files/read.js';
import type { FileTree } from './form.js';
import { isSnapshot } from './signs.js';

const SKIPPED = new Set(['node_modules', '__pycache__', 'site-packages', 'cdk.out', 'cdktf.out', OUTPUT_NAME]);

export const DATA_ENDING = /\.(ya?ml|json)$/i;
export const TEMPLATE_ENDING = /\.(tpl|tftpl|tmpl|template|envsubst)$|\.ya?ml\.in$/i;
const SCANNED =
  /\.(ya?ml|json|tpl|tftpl|tmpl|template|envsubst|in|tf|tofu|tfvars|hcl|j2|jinja2?|erb|hbs|gotmpl|jsonnet|libsonnet|cue|k|pkl|nix|[cm]?[jt]s|py|go|cs|java|kt|sh|bash|ps1)$/i;

const MENTION = /karpenter|node_?pool|node_?class/i;
export const WORKLOAD =
  /kind["']?: *["']?(Deployment|StatefulSet|DaemonSet|ReplicaSet|Job|CronJob|Pod|PodDisruptionBudget|HorizontalPodAutoscaler|ScaledObject|PersistentVolume(Claim)?|StorageClass)\b/;

const HEAD = Buffer.allocUnsafeSlow(256 * 1024);

/** A file's text, or nothing where it cannot be read. Whoever needs the file then says why. */
export function textOf(path: string): string {
  return attempt(ignore, () => readSource(path).text) ?? '';
}

export const ignore: Report = () => undefined;

/** Enough of a text to search it for ASCII. Most files are small, and take one read into a buffer that all share. */
export function glance(path: string): string | undefined {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, 'r');
    const length = readSync(descriptor, HEAD, 0, HEAD.length, 0);
    const head = HEAD.toString('latin1', 0, length);
    const isWide = length > 1 && (HEAD[0] === 0 || HEAD[1] === 0 || (HEAD[0] ?? 0) >= 0xfe);
    const bytes = isWide ? head.replaceAll('\0', '') : head;
    return length < HEAD.length || isSnapshot(bytes) ? bytes : textOf(path) || bytes;
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** Of an output folder only the manifests count: its chart and its Terraform repeat them. */
function walk(folder: string, files: string[], report: Report, isShallow: boolean): void {
  const entries = attempt(report, () => readFolder(folder)) ?? [];
  const isOutput = entries.some(({ name }) => name === OUTPUT_RECORD);
  const prefix = folder.endsWith(sep) ? folder : folder + sep;
  for (const entry of entries) {
    const { name } = entry;
    if (name.startsWith('.') || SKIPPED.has(name) || (isOutput && name !== 'manifests')) continue;
    if (entry.isDirectory() && !isShallow) walk(prefix + name, files, report, false);
    else if (entry.isFile() || (entry.isSymbolicLink() && !isFolder(prefix + name))) files.push(prefix + name);
  }
}

/** A file that cannot be opened is a candidate if it may be a manifest, since nothing proves that it is none. */
export function readTree(path: string, report: Report, isShallow = false): FileTree {
  const root = resolve(path);
  if (!isFolder(root)) return { root: dirname(root), isFile: true, files: [root], candidates: [root], workloads: [] };
  const files: string[] = [];
  walk(root, files, report, isShallow);
  const candidates: string[] = [];
  const workloads: string[] = [];
  for (const file of files) {
    if (!SCANNED.test(file)) continue;
    const text = glance(file);
    if (text !== undefined && isSnapshot(text)) continue;
    const isData = DATA_ENDING.test(file);
    if (text === undefined ? isData : MENTION.test(text)) candidates.push(file);
    if (isData && text !== undefined && WORKLOAD.test(text)) workloads.push(file);
  }
  return { root, isFile: false, files, candidates, workloads };
}

/** Whether a path is a folder itself, or lies below it. */
export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

export function filesNamed({ files }: FileTree, names: readonly string[]): string[] {
  return files.filter((file) => names.some((name) => file.endsWith(name)) && names.includes(basename(file)));
}
