// A root is often applied with variables that its repository does not hold. Where its defaults switch Karpenter off or
// leave a required field blank, it is also evaluated as its users must be applying it.

import { diagnostic, type Diagnostic } from '../../base/diagnostics/diagnostic.js';
import type { Located } from '../../base/diagnostics/origin.js';
import { listed } from '../../base/diagnostics/wording.js';
import { getKey, type ValueMap } from '../../base/tree.js';
import { unknownNames, unknownValue } from '../../base/unknown.js';
import { codes } from '../../formats/hcl/codes.js';
import { isCheckable } from '../../karpenter/schema/index.js';
import { refusedPaths } from '../refusals.js';
import { evaluateRoot, type EvaluatedRoot, type RootContext } from './root.js';

const MOST_SWITCHES = 6;
const OURS = /karpenter|node_?(pool|class)/i;

/** A root as it is with some variables set to true. */
export interface AssumedRoot {
  readonly root: EvaluatedRoot;
  readonly switchedOn: readonly string[];
}

export function isSwitchNote({ code }: Diagnostic): boolean {
  return code === codes.switchedOff.name;
}

function blocksOff({ yields }: EvaluatedRoot): number {
  return yields.flatMap(({ diagnostics = [] }) => diagnostics).filter(isSwitchNote).length;
}

function holding(wanted: boolean | string | null, { scalars }: EvaluatedRoot, { vars = {} }: RootContext): string[] {
  const isGiven = (name: string): boolean => (getKey(vars, name) ?? getKey(vars, `var.${name}`)) !== undefined;
  return [...scalars].flatMap(([name, value]) => (value === wanted && !isGiven(name) ? name : []));
}

/** With each variable set to true that switches a block of Karpenter's on. Nothing where none does. */
export async function switchedOn(
  path: string,
  base: EvaluatedRoot,
  context: RootContext,
): Promise<AssumedRoot | undefined> {
  let best: AssumedRoot = { root: base, switchedOn: [] };
  const tried = new Set<string>();
  while (blocksOff(best.root) > 0 && tried.size < MOST_SWITCHES) {
    const named = best.root.yields.map(({ switches = [] }) => switches);
    const guessed = holding(false, best.root, context).flatMap((name) => (OURS.test(name) ? [[name]] : []));
    const names = [...named, ...guessed].find((each) => each.length > 0 && !tried.has(each.join()));
    if (!names) break;
    tried.add(names.join());
    const switchedOn = [...new Set([...best.switchedOn, ...names])];
    const root = await evaluateRoot(path, { ...context, switchedOn });
    if (blocksOff(root) < blocksOff(best.root) || objectsOf(root) > objectsOf(best.root)) best = { root, switchedOn };
  }
  if (best.root === base) return undefined;
  return { ...best, root: await withBlanksGiven(path, best.root, { ...context, switchedOn: best.switchedOn }) };
}

function documentsOf({ yields }: EvaluatedRoot): Located<ValueMap>[] {
  return yields.flatMap(({ documents = [] }) => documents).filter(({ value }) => isCheckable(value));
}

function objectsOf(root: EvaluatedRoot): number {
  return documentsOf(root).length;
}

function refusalsOf(root: EvaluatedRoot): number {
  return documentsOf(root).flatMap(refusedPaths).length;
}

function withNote(root: EvaluatedRoot, cause: string, variables: readonly string[]): EvaluatedRoot {
  const [first, ...others] = root.yields;
  const used = unknownNames(documentsOf(root).map(({ value }) => value));
  const names = variables.filter((name) => used.includes(`var.${name}`));
  const note = diagnostic(codes.assumed, {
    message: `${cause} It was checked as if ${listed(names, 'and', 5) || 'those variables'} had a value.`,
    fix: 'To check your own values, give them with --var or --var-file.',
  });
  return first
    ? { ...root, yields: [{ ...first, diagnostics: [...(first.diagnostics ?? []), note] }, ...others] }
    : root;
}

/** Where an object cannot be made from a null or an empty default, the variable counts as one that is not given. */
export async function withBlanksGiven(path: string, base: EvaluatedRoot, context: RootContext): Promise<EvaluatedRoot> {
  // Each try evaluates the whole root again, so it is made only where a null was the cause.
  const withheld = base.yields.some(({ unread = '' }) => /\bnull\b/.test(unread)) ? holding(null, base, context) : [];
  const root = withheld.length > 0 ? await evaluateRoot(path, { ...context, withheld }) : base;
  if (objectsOf(root) <= objectsOf(base)) return withEmptyGiven(path, base, context);
  const cause = 'With its null defaults, this Terraform cannot make its objects.';
  return withNote(await withEmptyGiven(path, root, { ...context, withheld }), cause, withheld);
}

async function withEmptyGiven(path: string, base: EvaluatedRoot, context: RootContext): Promise<EvaluatedRoot> {
  const blanks = holding('', base, context);
  if (blanks.length === 0 || refusalsOf(base) === 0) return base;
  const marks = Object.fromEntries(blanks.map((name) => [name, unknownValue(`var.${name}`)]));
  const root = await evaluateRoot(path, { ...context, vars: { ...context.vars, ...marks } });
  if (objectsOf(root) !== objectsOf(base) || refusalsOf(root) >= refusalsOf(base)) return base;
  return withNote(root, 'With its empty defaults, this Terraform makes an object that the API server refuses.', blanks);
}
