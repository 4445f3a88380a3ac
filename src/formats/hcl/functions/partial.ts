// The functions that only move their arguments' text around, so that a mark passes through them whole.

import { getKey } from '../../../base/tree.js';
import { caught, EvaluationError } from '../language/errors.js';
import { fromOutline, isOpaque, outlined } from '../language/outline.js';
import { gapsOf, isKnown, unknown, type HclValue } from '../language/value.js';

type Test = (args: readonly HclValue[]) => boolean;

const hasOutlines: Test = (args) => !args.some(isOpaque);

function isText(value: HclValue | undefined, pattern: RegExp): boolean {
  return value?.kind === 'string' && pattern.test(value.value);
}

const PASSES_MARKS: Readonly<Record<string, Test>> = {
  chomp: hasOutlines,
  compact: hasOutlines,
  format: ([spec]) => isText(spec, /^(?:[^%]|%[sv%])*$/),
  indent: hasOutlines,
  join: hasOutlines,
  jsondecode: hasOutlines,
  jsonencode: hasOutlines,
  nonsensitive: hasOutlines,
  replace: (args) => hasOutlines(args.slice(0, 1)) && isText(args[1], /^[^/]/),
  split: (args) => hasOutlines(args) && isText(args[0], /---/),
  toset: hasOutlines,
  tostring: hasOutlines,
  trimspace: hasOutlines,
  yamldecode: hasOutlines,
  yamlencode: hasOutlines,
};

/** What is known of a call's result where not all its arguments are. */
export function callPartly(
  name: string,
  args: readonly HclValue[],
  run: (args: HclValue[]) => HclValue,
): HclValue | undefined {
  if (name === 'templatefile') return args[0] && isKnown(args[0]) ? run([...args]) : undefined;
  if (!getKey(PASSES_MARKS, name)?.(args)) return undefined;
  const result = caught(() => run(args.map(outlined)));
  if (result instanceof EvaluationError) return undefined;
  // A part that was not evaluated may have left no mark, and so casts doubt on the whole.
  return gapsOf(args).some(({ kind }) => kind === 'problem') ? unknown(args, result) : fromOutline(result, args);
}
