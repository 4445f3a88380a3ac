// One root module with one set of variables: what it installs, and what of that was not read.

import { resolve } from 'node:path';
import { attempt, reportTo, type Diagnostic } from '../../base/diagnostics/diagnostic.js';
import { writeJson } from '../../base/json.js';
import { Folder, type OpenFile } from '../../formats/hcl/folder.js';
import { ModuleNode } from '../../formats/hcl/module-tree.js';
import { hideSecrets, remembered } from '../../formats/hcl/root-module.js';
import type { Grammar } from '../../formats/hcl/syntax/grammar.js';
import { chartFiles, readChart } from '../chart.js';
import type { FileTree, SourceOptions, Unread } from '../form.js';
import { renderChart } from '../helm.js';
import { concernsNodes } from '../plain.js';
import { holdsObjects, holdsValues } from '../signs.js';
import { glance, isWithin, readTree, ignore } from '../tree.js';
import { explain, USE_PLAN, type BlockYield } from './finding.js';
import { terraformFilesIn, withoutComments, type ModuleIndex } from './roots.js';
import { matters, walk } from './walk.js';

const UNUSED = `It holds Karpenter objects that reach no kubectl_manifest or kubernetes_manifest. ${USE_PLAN}`;

export interface RootContext extends Pick<SourceOptions, 'vars' | 'varFiles'> {
  readonly tree: FileTree;
  readonly index: ModuleIndex;
  readonly grammar: Grammar;
  readonly switchedOn?: readonly string[] | undefined;
  readonly withheld?: readonly string[] | undefined;
}

export interface EvaluatedRoot {
  readonly yields: readonly BlockYield[];
  readonly unread: readonly Unread[];
  /** Every file that it read. */
  readonly files: readonly string[];
  /** The root's variables that its objects depend on. */
  readonly variables: readonly string[];
  /** The values of those that are texts, booleans or null. */
  readonly scalars: ReadonlyMap<string, string | boolean | null>;
}

function concernsKarpenter(file: string): boolean {
  const text = withoutComments(glance(file) ?? '');
  return holdsObjects(text) || holdsValues(text);
}

/** A chart that names no Karpenter object and no such dependency is not worth rendering. */
async function withChart(found: BlockYield, tree: FileTree): Promise<{ found: BlockYield; files: string[] }> {
  const { chart, address, origin } = found;
  if (!chart) return { found, files: found.vendored === undefined ? [] : chartFiles(tree, found.vendored) };
  const own = isWithin(tree.root, chart.folder) && !tree.isFile ? tree : readTree(chart.folder, ignore);
  const files = chartFiles(own, chart.folder);
  const { source, unread } = await readChart(own, chart);
  const isOurs = source.controller !== undefined || source.documents.some(concernsNodes) || unread.length > 0;
  if (found.unread !== undefined && (isOurs || files.some((file) => holdsObjects(glance(file) ?? ''))))
    return { found: { ...found, digest: undefined }, files };
  const reason = unread[0]?.reason.replace('this chart', 'its chart');
  const { documents, controller } = source;
  if (isOurs)
    return { found: { address, origin, documents, ...(controller && { controller }), unread: reason }, files };
  // A chart that renders whatever its values hold has no sign of Karpenter in its own files.
  const isGeneric = holdsObjects(writeJson(chart.values.value));
  const rendered = isGeneric ? await renderChart(chart) : { documents: [] };
  const result = 'reason' in rendered ? { unread: rendered.reason } : rendered;
  return { found: { address, origin, ...result }, files };
}

function unreadOf(
  { address, origin, unread, errors, onlyIfChanged, digest }: BlockYield,
  inputs: readonly string[],
): Unread[] {
  if (unread === undefined) return [];
  const reason = `${address}, on line ${origin.line}: ${unread}`;
  return [
    { file: resolve(origin.file.path), reason, errors, onlyIfChanged, inputs, digest: digest && address + digest },
  ];
}

/** `target` is a folder, or one file of it. */
export async function evaluateRoot(target: string, context: RootContext): Promise<EvaluatedRoot> {
  const { tree, index, grammar, vars, varFiles, switchedOn, withheld } = context;
  const sources: OpenFile[] = [];
  const broken = new Map<string, Unread>();
  const onBroken = (file: string, problems: readonly Diagnostic[]): void => {
    const reason = explain(problems.map((diagnostic) => ({ kind: 'problem', diagnostic })));
    const isOurs = file === target || concernsKarpenter(file);
    broken.set(file, { file, reason, onlyIfChanged: !isOurs, errors: isOurs ? problems : undefined });
  };
  const folders = new Map<string, Folder>();
  const open = (path: string): Folder => remembered(folders, path, () => new Folder(path, grammar, sources, onBroken));
  const problems: Diagnostic[] = [];
  const root = attempt(
    reportTo(problems),
    () => new ModuleNode(open(target), { grammar, vars, varFiles, switchedOn, withheld, open }),
  );
  const found = root ? walk(root, index) : [];
  hideSecrets(sources, root);

  const files = [...sources.map(({ path }) => resolve(path)), ...(root?.included.keys() ?? [])];
  const yields: BlockYield[] = [];
  for (const each of found) {
    const read = await withChart(each, tree);
    yields.push(read.found);
    files.push(...read.files);
  }
  const inputs = [...new Set(files)];
  // The objects of a local that no known block uses must not pass for checked.
  const isSilent = !yields.some((each) => matters(each) || each.diagnostics?.length);
  const why = root ? UNUSED : explain(problems.map((diagnostic) => ({ kind: 'problem', diagnostic })));
  const isLeft = (file: string): boolean =>
    root ? holdsObjects(withoutComments(glance(file) ?? '')) : concernsKarpenter(file);
  const own = root ? inputs : [tree.isFile ? target : terraformFilesIn(target)].flat();
  const left = isSilent ? own.filter((file) => file.endsWith('.tf') && !broken.has(file) && isLeft(file)) : [];
  return {
    yields,
    unread: [
      ...yields.flatMap((each) => unreadOf(each, inputs)),
      ...[...broken.values()].filter(({ onlyIfChanged }) => !onlyIfChanged || !isSilent),
      ...left.map((file) => ({ file, reason: why, inputs })),
    ],
    files: inputs,
    variables: root?.variableNames() ?? [],
    scalars: root?.scalarVariables() ?? new Map<string, string>(),
  };
}
