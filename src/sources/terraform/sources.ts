// Turns a root module into sources: one for each cluster that it may stand for.

import { relative } from 'node:path';
import { diagnostic } from '../../base/diagnostics/diagnostic.js';
import { listed } from '../../base/diagnostics/wording.js';
import { codes } from '../../formats/hcl/codes.js';
import type { FormResult, Source, Unread } from '../form.js';
import { concernsNodes, identityOf } from '../plain.js';
import { passesSchema } from '../refusals.js';
import { withSlashes } from '../revision.js';
import { glance } from '../tree.js';
import { isSwitchNote, switchedOn, withBlanksGiven, type AssumedRoot } from './assumptions.js';
import { byModuleCall } from './calls.js';
import type { BlockYield } from './finding.js';
import { evaluateRoot, type EvaluatedRoot, type RootContext } from './root.js';

const MOST_VARIANTS = 20;

function sourceOf(path: string, variant: string | undefined, yields: readonly BlockYield[]): Source[] {
  const documents = yields.flatMap((each) => each.documents ?? []);
  const diagnostics = yields.flatMap((each) => each.diagnostics ?? []);
  const controller = yields.find((each) => each.controller)?.controller;
  const isOurs = documents.some(concernsNodes) || controller !== undefined || diagnostics.length > 0;
  return isOurs ? [{ path, variant, documents, controller, diagnostics }] : [];
}

function sourcesOf(path: string, variant: string | undefined, { yields }: EvaluatedRoot): Source[] {
  const claimsOf = ({ documents = [] }: BlockYield): string[] => documents.flatMap((each) => identityOf(each) ?? []);
  return byModuleCall(yields, ({ address }) => address, claimsOf).flatMap(({ call, own }) =>
    sourceOf(path, [variant, call].filter(Boolean).join(', ') || undefined, own),
  );
}

function hasPool({ yields }: EvaluatedRoot): boolean {
  return yields.some(({ documents = [] }) => documents.some(({ value }) => value.kind === 'NodePool'));
}

/** Beside a `.tfvars` file for each cluster, the defaults count only if they give whole objects by themselves. */
function isWhole({ yields }: EvaluatedRoot): boolean {
  return yields.every(({ documents = [], unread }) => unread === undefined && documents.every(passesSchema));
}

function unloaded(files: readonly string[], { variables }: EvaluatedRoot): Unread[] {
  const reason =
    'It sets a variable that Karpenter depends on, and Terraform loads it only if asked. Give it with --var-file.';
  const setsOne = (text: string): boolean =>
    [...text.matchAll(/([\w-]+)"?\s*[=:]/g)].some(([, name = '']) => variables.includes(name));
  return files.filter((file) => setsOne(glance(file) ?? '')).map((file) => ({ file, reason, onlyIfChanged: true }));
}

function withAssumed(path: string, found: readonly Source[], { root, switchedOn: names }: AssumedRoot): Source[] {
  const flags = names.map((name) => `${name}=true`);
  const [first] = found.flatMap(({ diagnostics = [] }) => diagnostics.filter(isSwitchNote));
  const note = diagnostic(codes.assumed, {
    origin: first?.origin,
    message: `This block is switched off, so its Terraform was also read with ${listed(flags, 'and')}.`,
  });
  // The variant pairs the revisions of a diff, so it must outlast a variable's name.
  const assumed = sourcesOf(path, 'switched on', root);
  return [
    ...found,
    ...assumed.map((source) => ({ ...source, isAssumed: true, diagnostics: [note, ...(source.diagnostics ?? [])] })),
  ];
}

export async function readRoot(path: string, context: RootContext): Promise<FormResult> {
  const base = await evaluateRoot(path, context);
  const others = context.tree.isFile || context.varFiles?.length ? [] : context.index.variableFiles(path);
  const variants: [variant: string | undefined, root: EvaluatedRoot][] = [];
  const tried = base.variables.length > 0 && others.length <= MOST_VARIANTS ? others : [];
  for (const file of tried)
    variants.push([withSlashes(relative(path, file)), await evaluateRoot(path, { ...context, varFiles: [file] })]);
  const hasVariants = variants.some(([, root]) => hasPool(root));
  const assumed = hasVariants ? undefined : await switchedOn(path, base, context);
  const plain = hasVariants ? base : await withBlanksGiven(path, base, context);
  const runs = [
    ...(!hasVariants || isWhole(base) ? [[undefined, plain] as const] : []),
    ...(hasVariants ? variants : []),
  ];

  const blocks = base.yields.filter(({ isConfig }) => isConfig);
  const configs = blocks.map(({ address }): Source => ({
    path,
    documents: [],
    config: { block: blocks.length > 1 ? address : undefined },
  }));
  const found = runs.flatMap(([variant, root]) => sourcesOf(path, variant, root));
  const sources = [...configs, ...(assumed ? withAssumed(path, found, assumed) : found)];
  const roots = [...runs.map(([, root]) => root), ...(assumed ? [assumed.root] : [])];
  const unread = new Map(
    roots.flatMap((root) => root.unread).map((each) => [each.file + each.reason + each.digest, each]),
  );
  const isOurs = sources.length > 0 && configs.length === 0;
  return {
    sources,
    accounted: [base, ...variants.map(([, root]) => root), ...roots]
      .flatMap(({ files }) => files)
      .filter((file) => isOurs || !others.includes(file)),
    unread: [...unread.values(), ...(isOurs && !hasVariants ? unloaded(others, base) : [])],
  };
}
