import { failure } from '../../base/diagnostics/diagnostic.js';
import { formatPath, type Path } from '../../base/diagnostics/path.js';
import { closest, count, listed } from '../../base/diagnostics/wording.js';
import { codes } from './codes.js';
import type { MergedValues, TraceStep } from './layer.js';
import { parsePath } from './path.js';
import { maskSensitive } from './sensitive.js';
import { byText, getPath, isMap, type Value, type ValueMap } from '../../base/tree.js';

export interface ExplainedStep extends TraceStep {
  /** The result comes from this step. A map or a list that several layers built has several winners. */
  readonly winner: boolean;
}

/** How the value at a path came about. It holds no sensitive value. */
export interface Explanation {
  readonly path: Path;
  /** Absent where the value was deleted. */
  readonly value: Value | undefined;
  readonly steps: readonly ExplainedStep[];
}

const MOST_KEYS_SHOWN = 12;

/** Explains the path that `name` spells. Throws where no layer and no default has ever held it. */
export function explain(merged: MergedValues, name: string): Explanation {
  const path = parsePath(name);
  if (!path) {
    const fix = 'Write it as --set does: nodePools.default.requirements[0].key, with "\\." for a dot within a key.';
    throw failure(codes.unknownPath, { message: `"${name}" is not a path.`, fix });
  }
  const value = getPath(maskSensitive(merged), path);
  const steps = merged.trace(path);
  if (steps.length === 0) {
    const message = `No layer and no default sets ${formatPath(path)}.`;
    throw failure(codes.unknownPath, { message, fix: suggestion(merged.value, path) });
  }
  const isSupplied = getPath(merged.supplied, path) !== undefined;
  const lastWhole = steps.findLastIndex(({ action }) => action !== 'merged');
  const coalesces = isMap(value) && isMap(steps[0]?.value) && path.every((step) => typeof step === 'string');
  const takesDefault = value !== undefined && (!isSupplied || coalesces);
  const wins = ({ action }: TraceStep, index: number): boolean =>
    action === 'default' ? takesDefault : index >= lastWhole && (isSupplied || value === undefined);
  return { path, value, steps: steps.map((step, index) => ({ ...step, winner: wins(step, index) })) };
}

/** The nearest path that exists, or else what there is where this one leaves the values. */
function suggestion(root: Value, path: Path): string {
  const guess = nearest(root, path);
  if (guess) return `Did you mean ${formatPath(guess)}?`;
  const known = path.slice(
    0,
    path.findIndex((_, index) => getPath(root, path.slice(0, index + 1)) === undefined),
  );
  const parent = getPath(root, known);
  const name = formatPath(known) || 'The top level';
  if (Array.isArray(parent)) return `${name} is a list of ${count(parent.length, 'item')}, counted from [0].`;
  if (!isMap(parent)) return `${name} is a single value, with nothing under it.`;
  const keys = Object.keys(parent).sort(byText);
  return keys.length === 0 ? `${name} is empty.` : `${name} has ${listed(keys, 'and', MOST_KEYS_SHOWN)}.`;
}

/** Mends misspelt keys, `.0` for `[0]`, and a key's own dots where they were not escaped. */
function nearest(value: Value | undefined, path: Path): Path | undefined {
  if (value === undefined) return undefined;
  if (path.length === 0) return [];
  for (let length = 1; length <= (isMap(value) ? path.length : 1); length++) {
    const word = path.slice(0, length).join('.');
    const step = isMap(value) ? nearestKey(value, word, length > 1) : Number(word);
    const rest = step === undefined ? undefined : nearest(getPath(value, [step]), path.slice(length));
    if (rest && step !== undefined) return [step, ...rest];
  }
  return undefined;
}

function nearestKey(map: ValueMap, word: string, hasDots: boolean): string | undefined {
  if (Object.hasOwn(map, word)) return word;
  return closest(
    word,
    Object.keys(map).filter((key) => !hasDots || key.includes('.')),
  );
}
