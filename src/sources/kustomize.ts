// Kustomizations. Each that is no mere base is a source. Kustomize is needed only for one that patches.

import { basename, dirname, resolve } from 'node:path';
import { attempt } from '../base/diagnostics/diagnostic.js';
import type { Located } from '../base/diagnostics/origin.js';
import { findProgram } from '../base/program.js';
import type { ValueMap } from '../base/tree.js';
import { readYaml } from '../formats/helm-values/yaml/read.js';
import { isCheckable } from '../karpenter/schema/index.js';
import type { FileTree, Form, FormContext, Source, Unread } from './form.js';
import { isKustomization, readKustomization, type Kustomization } from './kustomization.js';
import { borrowedBy } from './kustomize-borrowed.js';
import { chartsOf, PIPE_INFLATED } from './kustomize-charts.js';
import { kustomizeTracer } from './kustomize-trace.js';
import { objectsIn } from './manifests.js';
import { fillPlaceholders } from './placeholders.js';
import { concernsNodes, KUSTOMIZATION_NAMES, readManifestFile } from './plain.js';
import { build } from './program.js';
import { passesSchema } from './refusals.js';
import { holdsObjects, PIPE_IN } from './signs.js';
import { filesNamed, glance, ignore, isWithin } from './tree.js';

/** The kustomizations of one tree, each read once. */
class Graph {
  private readonly nodes = new Map<string, Kustomization>();

  node(file: string): Kustomization {
    const node = this.nodes.get(file) ?? readKustomization(file);
    this.nodes.set(file, node);
    return node;
  }

  /** A kustomization's file and every file that it reaches, overlays before their bases. */
  reach(file: string, seen = new Set<string>()): string[] {
    if (seen.has(file)) return [];
    seen.add(file);
    if (!isKustomization(file)) return [file];
    const { modifiers, resources } = this.node(file);
    return [file, ...[...modifiers, ...resources].flatMap((each) => this.reach(each, seen))];
  }

  holdsObjects(file: string): boolean {
    return this.reach(file).some((each) => holdsObjects(glance(each) ?? ''));
  }
}

/** The kustomizations that reach an object. Only one whose text names a file or folder that does is parsed. */
function relevantIn(tree: FileTree, graph: Graph): Kustomization[] {
  const files = filesNamed(tree, KUSTOMIZATION_NAMES);
  const holders = files.length > 0 ? tree.candidates.filter((file) => holdsObjects(glance(file) ?? '')) : [];
  const texts = new Map(files.map((file) => [file, glance(file) ?? '']));
  const reached = new Set(holders);
  const leavesTree = (file: string): boolean =>
    [...(texts.get(file) ?? '').matchAll(/(?<![\w./])\.\.\/[\w./-]*/g)].some(
      ([path]) => !isWithin(tree.root, resolve(dirname(file), path)),
    );
  const relevant = files.filter((file) => reached.has(file) || (leavesTree(file) && graph.holdsObjects(file)));
  for (let fresh = [...holders, ...relevant]; fresh.length > 0; relevant.push(...fresh)) {
    const names = [...new Set(fresh.map((file) => basename(isKustomization(file) ? dirname(file) : file)))];
    const above = fresh.filter(isKustomization).map((file) => dirname(file));
    fresh = files.filter((file) => {
      const text = texts.get(file) ?? '';
      const mayName = names.some((name) => text.includes(name)) || above.some((folder) => file.startsWith(folder));
      if (relevant.includes(file) || !mayName) return false;
      const { resources, modifiers } = graph.node(file);
      return [...resources, ...modifiers].some((each) => reached.has(each) || relevant.includes(each));
    });
  }
  return relevant.map((file) => graph.node(file));
}

const PIPE_BUILD = `Pipe "kustomize build" of its folder ${PIPE_IN}.`;

const NEEDS_CHARTS = 'Its patches need its helmCharts, and karpctl downloads none.';

/** A URL may hold a token. */
function needs(remote: string): string {
  return `It needs ${remote.replace(/\/\/[^/@]*@/, '//')}, and karpctl works offline.`;
}

async function run(file: string, graph: Graph, context: FormContext): Promise<Located<ValueMap>[] | string> {
  const files = graph.reach(file);
  const remote = files.filter(isKustomization).flatMap((each) => graph.node(each).remote ?? [])[0];
  if (remote !== undefined) return needs(remote);
  if (files.some((each) => isKustomization(each) && graph.node(each).hasCharts)) return NEEDS_CHARTS;
  const kustomize = findProgram('kustomize');
  const program = kustomize ?? findProgram('kubectl');
  if (!program) return 'Its patches need kustomize or kubectl, and neither is on PATH.';
  // Flux, and most who run Kustomize by hand on shared files, lift the restriction to the folder too.
  const args = [kustomize ? 'build' : 'kustomize', '--load-restrictor=LoadRestrictionsNone', '.'];
  const built = await build(program, args, dirname(file));
  if ('complaint' in built) return `Kustomize cannot build it: ${built.complaint}.`;
  const { text } = fillPlaceholders({ path: file, text: built.text }, context.vars);
  const documents = attempt(ignore, () => readYaml({ path: file, text }, { exactIntegers: true }).flatMap(objectsIn));
  if (!documents) return 'What it builds is not YAML once its placeholders are filled.';
  const tracer = kustomizeTracer(files, context);
  return documents.map((each) => ({ value: each.value, locate: tracer(each) }));
}

interface Collected {
  readonly documents: Located<ValueMap>[];
  readonly unread: Unread[];
}

/** Where a build fails, the whole objects of its bases still say which pools it concerns. */
async function collect(
  file: string,
  graph: Graph,
  context: FormContext,
  above: readonly string[] = [],
): Promise<Collected> {
  if (above.includes(file)) return { documents: [], unread: [] };
  if (!isKustomization(file)) {
    const { documents, unread } = readManifestFile(file, context);
    return { documents, unread: unread ? [unread] : [] };
  }
  const { transforms, resources, remote } = graph.node(file);
  const built = transforms ? await run(file, graph, context) : undefined;
  if (Array.isArray(built)) return { documents: built, unread: [] };
  const parts: Collected[] = [];
  for (const each of resources.filter((path) => graph.holdsObjects(path)))
    parts.push(await collect(each, graph, context, [...above, file]));
  const documents = parts.flatMap((part) => part.documents);
  const unread = parts.flatMap((part) => part.unread);
  const isOfKarpenter = remote !== undefined && /karpenter|node-?(pool|class)/i.test(remote);
  const offline = isOfKarpenter ? [{ file, reason: `${needs(remote)} ${PIPE_BUILD}`, onlyIfChanged: true }] : [];
  if (built === undefined) return { documents, unread: [...unread, ...offline] };
  const reason = `${built} ${built === NEEDS_CHARTS ? PIPE_INFLATED : PIPE_BUILD}`;
  return {
    documents: documents.filter((each) => isCheckable(each.value) && passesSchema(each)),
    unread: [...unread, { file, reason, inputs: graph.reach(file) }],
  };
}

export const kustomizeForm: Form = async (tree, context) => {
  const graph = new Graph();
  const relevant = tree.isFile
    ? tree.files.filter(isKustomization).map((file) => graph.node(file))
    : relevantIn(tree, graph);
  const included = new Set(relevant.flatMap(({ resources, modifiers }) => [...resources, ...modifiers]));
  const borrowed = new Set(relevant.flatMap((each) => borrowedBy(each, context)));
  const tops = relevant.filter(({ file, isComponent }) => (!included.has(file) || borrowed.has(file)) && !isComponent);
  const sources: Source[] = [];
  const unread = new Map<string, Unread>();
  const accounted: string[] = [];
  for (const { file } of tops) {
    const collected = await collect(file, graph, context);
    const files = graph.reach(file);
    const includes = files.filter(isKustomization).map((each) => dirname(each));
    const charts = files.filter((each) => isKustomization(each) && graph.node(each).hasCharts).map(chartsOf);
    const controller = charts.find((each) => each.controller)?.controller;
    sources.push({ path: dirname(file), documents: collected.documents, controller, includes });
    accounted.push(...charts.flatMap((each) => each.accounted));
    for (const each of [...charts.flatMap((chart) => chart.unread), ...collected.unread]) unread.set(each.file, each);
    const isBuilt = files.some((each) => isKustomization(each) && graph.node(each).transforms);
    const isRead = (each: string): boolean =>
      isKustomization(each) || readManifestFile(each, context).documents.some(concernsNodes);
    const own = files.filter((each) => isKustomization(each) || !borrowed.has(each));
    accounted.push(...own.filter((each) => isBuilt || (holdsObjects(glance(each) ?? '') && isRead(each))));
  }
  for (const { file } of relevant.filter((each) => each.isComponent && !included.has(each.file))) {
    const inputs = graph.reach(file);
    unread.set(file, {
      file,
      inputs,
      reason: `It is a component that no kustomization here includes. Pipe "kustomize build" of one that does ${PIPE_IN}.`,
    });
    accounted.push(...inputs);
  }
  return { sources, accounted, unread: [...unread.values()] };
};
