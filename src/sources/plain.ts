// Plain manifests, with or without placeholders.

import { dirname } from 'node:path';
import { attempt, diagnostic, reportTo, type Diagnostic } from '../base/diagnostics/diagnostic.js';
import type { Located } from '../base/diagnostics/origin.js';
import { count } from '../base/diagnostics/wording.js';
import { readSource } from '../base/files/read.js';
import { getPath, type ValueMap } from '../base/tree.js';
import { readYaml } from '../formats/helm-values/yaml/read.js';
import { isCheckable } from '../karpenter/schema/index.js';
import { codes } from './codes.js';
import type { FileTree, Form, FormContext, Source, SourceOptions, Unread } from './form.js';
import { objectsIn } from './manifests.js';
import { fillPlaceholders } from './placeholders.js';
import { holdsObjects, PIPE_IN } from './signs.js';
import { DATA_ENDING, filesNamed, glance, TEMPLATE_ENDING } from './tree.js';

/** Past this, a folder is a repository of many things, and reading them all would take longer than it is worth. */
const MOST_WORKLOAD_FILES = 200;

/** Go's and Jinja's tags, Terraform's directives, a line that is only an expression, and ytt's annotations. */
const OTHER_SYNTAX = /\{\{|\{%|%\{|<%|^[ \t]*\$\{.*\}[ \t]*$|^[ \t]*#@ /m;
/** A tag that is the whole of a value parses as a map. This is its JSON. */
const BARE_TAG = /"\{ ?[^"]*\}":null/;
const TAG = /\{\{.*\}\}|\{%.*%\}|%\{.*\}|<%.*%>/;

export interface ManifestFile {
  readonly documents: Located<ValueMap>[];
  readonly warnings: readonly Diagnostic[];
  /** Present where nothing was read. */
  readonly unread?: Unread;
}

/** Any kind of class or pool, EKS Auto Mode's too. */
export function concernsNodes({ value }: Located<ValueMap>): boolean {
  return isCheckable(value);
}

/** User data and annotations may hold any syntax. In a file that the user named, so may any text. */
function hasTags({ value }: Located<ValueMap>, isNamed: boolean): boolean {
  const isFree = (key: string): boolean => ['userData', 'annotations'].includes(key);
  const text = JSON.stringify(value, (key, item: unknown) => (isFree(key) || typeof item === 'bigint' ? null : item));
  return BARE_TAG.test(text) || (!isNamed && TAG.test(text));
}

export function readManifestFile(path: string, { vars }: SourceOptions, isNamed = false): ManifestFile {
  const found: Diagnostic[] = [];
  const report = reportTo(found);
  const file = attempt(report, () => readSource(path));
  const filled = file && fillPlaceholders(file, vars);
  const read = (): Located<ValueMap>[] | undefined =>
    filled &&
    readYaml({ ...file, text: filled.text }, { report, exactIntegers: true, originAt: filled.originAt }).flatMap(
      objectsIn,
    );
  const documents = attempt(report, read);
  const isTemplate =
    OTHER_SYNTAX.test(file?.text ?? '') &&
    (!documents ||
      /^[ \t]*#@ /m.test(file?.text ?? '') ||
      documents.filter(concernsNodes).some((each) => hasTags(each, isNamed)));
  if (documents && !isTemplate) return { documents, warnings: found };
  const reason = isTemplate
    ? `It is a template that another tool fills in. Pipe what that tool prints ${PIPE_IN}.`
    : `It cannot be read as YAML or JSON. ${found.at(-1)?.message ?? ''}`;
  const errors = isTemplate || TEMPLATE_ENDING.test(path) ? undefined : found;
  return { documents: [], warnings: [], unread: { file: path, reason, errors } };
}

/** `NodePool/default`, for an object that a cluster has only one of. */
export function identityOf(document: Located<ValueMap>): string | undefined {
  const { kind } = document.value;
  const name = getPath(document.value, ['metadata', 'name']);
  return typeof kind === 'string' && typeof name === 'string' && concernsNodes(document)
    ? `${kind}/${name}`
    : undefined;
}

function workloadFiles(tree: FileTree, context: FormContext): { files: string[]; note?: Source } {
  const files = tree.workloads.filter((file) => !context.accounted.has(file));
  if (context.allWorkloads || files.length <= MOST_WORKLOAD_FILES) return { files };
  const note = diagnostic(codes.workloadsSkipped, {
    message: `${count(files.length, 'file')} hold workloads, which is too many to check them against the pools unasked.`,
    fix: 'To check some, name their folder as a further argument.',
  });
  return { files: [], note: { path: tree.root, documents: [], diagnostics: [note], isPlain: true } };
}

export const KUSTOMIZATION_NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

/** In a folder, a file counts only if it holds something of Karpenter's or a workload. A named file always counts. */
export const plainForm: Form = (tree, context) => {
  const isManifest = (file: string): boolean => DATA_ENDING.test(file) || TEMPLATE_ENDING.test(file);
  const mayHold = (file: string): boolean => {
    const text = glance(file);
    return text === undefined || holdsObjects(text) || (/nodeClassRef/.test(text) && /^kind:/m.test(text));
  };
  const own = tree.candidates.filter(
    (file) => !context.accounted.has(file) && (tree.isFile || (isManifest(file) && mayHold(file))),
  );
  const isOwn = new Set(own);
  const workloads = workloadFiles(tree, context);
  const kustomized = new Set(filesNamed(tree, KUSTOMIZATION_NAMES).map((file) => dirname(file)));
  const sources: Source[] = workloads.note ? [workloads.note] : [];
  const unread: Unread[] = [];
  const accounted: string[] = [];
  for (const path of [...new Set([...own, ...workloads.files])].sort()) {
    const file = readManifestFile(path, context, tree.isFile);
    const hasObjects = file.documents.some(concernsNodes);
    if (file.unread && isOwn.has(path)) unread.push(file.unread);
    if (hasObjects) accounted.push(path);
    const variant = hasObjects && kustomized.has(dirname(path)) ? 'not in its kustomization' : undefined;
    const diagnostics = hasObjects || tree.isFile ? file.warnings : [];
    if (!file.unread) sources.push({ path, variant, documents: file.documents, diagnostics, isPlain: true });
  }
  return { sources, accounted, unread };
};
