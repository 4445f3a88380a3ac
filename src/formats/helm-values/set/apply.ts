import { codes as baseCodes } from '../../../base/codes.js';
import { failure, type Report } from '../../../base/diagnostics/diagnostic.js';
import { originAt, type Origin } from '../../../base/diagnostics/origin.js';
import { formatPath, type Path } from '../../../base/diagnostics/path.js';
import { count } from '../../../base/diagnostics/wording.js';
import { codes } from '../codes.js';
import { Draft } from '../draft.js';
import type { HelmVersion, SetLayer } from '../layer.js';
import { LIMITS } from '../../../base/limits.js';
import { displayPath, readBytes } from '../../../base/files/read.js';
import { isMap, type Value, type ValueMap } from '../../../base/tree.js';
import { SetProblem, SetScanner, tooDeep, typeWord } from './scanner.js';

/** One `name=value` of an argument, as it was applied. */
export interface Assignment {
  readonly path: Path;
  readonly value: Value;
  /** The word as typed, or for `--set-file` the file's path. Absent for a list or JSON. */
  readonly word?: string;
}

/** What the `set` layers of one merge share. */
export interface SetContext {
  readonly helm: HelmVersion;
  readonly report: Report;
  /** How many list items their indexes have skipped. */
  gaps: number;
}

/** `end`: the argument ran out before a value. Helm then stops without an error, and keeps only a part of the path. */
type Outcome = 'more' | 'end';

const ESCAPE_COMMA = 'A comma starts another key. Write "\\," for a comma in a value, or {a,b} for a list.';

/** Applies one argument to the values so far, by Helm's grammar. Throws where Helm would fail. */
export function applySet(root: Draft<ValueMap>, layer: SetLayer, context: SetContext): Assignment[] {
  try {
    return new SetApplier(layer, context).apply(root);
  } catch (error) {
    if (!(error instanceof SetProblem)) throw error;
    const origin = error.code === codes.setConflict ? (layer.keyOrigin ?? layer.origin) : layer.origin;
    throw failure(error.code, { origin, message: error.message, fix: error.fix });
  }
}

/** Where a value that `layer` set was written. `assignment` is the one that set exactly this value, if any. */
export function setOrigin(layer: SetLayer, assignment: Assignment | undefined): Origin {
  const { spelling, within, ...origin } = layer.origin;
  const { word, value } = assignment ?? {};
  if (word === undefined || origin.sensitive) return origin;
  if (typeof value !== 'string') return { ...origin, spelling: word };
  if (layer.syntax === 'file') {
    const file = { path: displayPath(word), text: value };
    return { ...origin, within: (offset) => originAt(file, offset) };
  }
  return within && layer.text.slice(layer.text.indexOf('=') + 1) === value ? { ...origin, within } : origin;
}

class SetApplier {
  private readonly scanner: SetScanner;
  private readonly assignments: Assignment[] = [];

  constructor(
    private readonly layer: SetLayer,
    private readonly context: SetContext,
  ) {
    this.scanner = new SetScanner(layer.text, layer.syntax !== 'literal');
  }

  apply(root: Draft<ValueMap>): Assignment[] {
    while (!this.scanner.atEnd) {
      const before = this.assignments.length;
      // What follows the comma would become a key, and keys are printed.
      if (before > 0 && this.layer.origin.sensitive) {
        throw new SetProblem('This sensitive value goes on after a comma or a list.', ESCAPE_COMMA);
      }
      this.key(root, [], 0);
      if (this.assignments.length === before) this.warnIgnored();
    }
    return this.assignments;
  }

  private warnIgnored(): void {
    this.context.report(codes.valuesIgnored, {
      origin: this.layer.origin,
      message: 'Helm stores no value for this, and does not say so.',
      fix: 'Write name=value, with no empty key and every "[" closed. An empty value in a new list item needs a comma after it.',
    });
  }

  /** Reads a key of `map` and all that follows it, up to the end of its value. */
  private key(map: Draft<ValueMap>, parent: Path, dots: number): Outcome {
    const { word: key, stop } = this.scanner.until(this.layer.syntax === 'literal' ? '=[.' : '=[.,');
    const path = [...parent, key];
    map.lastSet = this.layer;
    if (stop === undefined && key === '') return 'end';
    if (stop === '=') return this.assign(path, (value) => this.store(map, key, value));
    if (stop === '.') return this.innerMap(map, key, path, dots + 1);
    if (stop !== '[') {
      const fix = this.assignments.length > 0 ? ESCAPE_COMMA : 'Write it as name=value.';
      throw new SetProblem(key ? `The key "${formatPath(path)}" has no value.` : 'A comma has no key before it.', fix);
    }
    const index = this.index();
    if (index === undefined) return 'end';
    const list = this.list(map, key, path);
    const outcome = this.item(list, index, path, dots);
    this.store(map, key, list.value, list);
    return outcome;
  }

  private innerMap(map: Draft<ValueMap>, key: string, path: Path, dots: number): Outcome {
    if (path.length > LIMITS.depth) throw tooDeep();
    if (dots > LIMITS.setDots && !this.layer.provider) {
      const message = `The name has more than ${LIMITS.setDots} dots, the most that Helm takes.`;
      throw new SetProblem(message, 'Set it in a values file.', baseCodes.limitExceeded);
    }
    const current = map.get(key);
    if (current !== undefined && !isMap(current)) throw conflict(path, current, 'a map');
    const inner = current ? map.open(key, current) : new Draft<ValueMap>({}, this.layer);
    const outcome = this.key(inner, path, dots);
    if (inner.parts.size > 0 || Object.keys(inner.value).length > 0) this.store(map, key, inner.value, inner);
    else if (outcome === 'more' || this.layer.provider) {
      throw new SetProblem(`The name has an empty key after "${formatPath(path)}".`, 'Remove the extra dot.');
    }
    return outcome;
  }

  private list(parent: Draft, step: string | number, path: Path): Draft<Value[]> {
    const current = parent.get(step);
    if (Array.isArray(current)) return parent.open(step, current);
    if (current === undefined || (current === null && typeof step === 'number')) return new Draft([], this.layer);
    throw conflict(path, current, 'a list');
  }

  /** Reads what follows `[index]`. */
  private item(list: Draft<Value[]>, index: number, parent: Path, dots: number): Outcome {
    const path = [...parent, index];
    if (path.length > LIMITS.depth) throw tooDeep();
    list.lastSet = this.layer;
    const { word, stop } = this.scanner.until('[.=');
    if (word !== '') {
      throw new SetProblem(`"${formatPath(path)}" must be followed by ".", "[" or "=".`, 'Add a dot before the key.');
    }
    if (stop === undefined) return 'end';
    if (stop === '=') {
      this.assign(path, (value) => this.storeItem(list, index, value));
      return 'more';
    }
    const before = this.assignments.length;
    const { inner, outcome } =
      stop === '.' ? this.mapItem(list, index, path, dots) : this.listItem(list, index, path, dots);
    if (outcome === 'more' || this.layer.provider) this.storeItem(list, index, inner.value, inner);
    else if (list.get(index) !== inner.value) this.assignments.length = before;
    return outcome;
  }

  /** Unlike a map's key, an item of another type is simply replaced. */
  private mapItem(list: Draft<Value[]>, index: number, path: Path, dots: number): { inner: Draft; outcome: Outcome } {
    const current = list.get(index);
    const inner = isMap(current) ? list.open(index, current) : new Draft<ValueMap>({}, this.layer);
    if (current !== undefined) list.put(index, inner.value, inner);
    return { inner, outcome: this.key(inner, path, dots) };
  }

  private listItem(list: Draft<Value[]>, index: number, path: Path, dots: number): { inner: Draft; outcome: Outcome } {
    const innerIndex = this.index();
    if (innerIndex === undefined) return { inner: list, outcome: 'end' };
    const inner = this.list(list, index, path);
    return { inner, outcome: this.item(inner, innerIndex, path, dots) };
  }

  /** Reads up to `]`. Helm 4 takes a bracket that is never closed for the end of the argument. */
  private index(): number | undefined {
    const { word, stop } = this.scanner.until(']');
    if (stop === undefined && this.context.helm === 4 && !this.layer.provider) return undefined;
    if (stop === undefined) throw new SetProblem('A "[" in the name is never closed.', 'Write an index as name[0].');
    if (/^(?:\+?\d+|-0+)$/.test(word) && Math.abs(Number(word)) < 2 ** 63) return Math.abs(Number(word));
    throw new SetProblem('A list index must be a whole number from 0 on.', 'Write "\\[" for a bracket in a key.');
  }

  private assign(path: Path, store: (value: Value) => void): Outcome {
    const { syntax } = this.layer;
    const isEmpty = this.scanner.atEnd && syntax !== 'json' && syntax !== 'literal';
    const read = isEmpty ? { value: '' } : this.value();
    store(read.value);
    if (!path.includes('')) this.assignments.push({ path, ...read });
    return isEmpty ? 'end' : 'more';
  }

  private value(): { value: Value; word?: string } {
    const { scanner } = this;
    const { syntax } = this.layer;
    if (syntax === 'json') return { value: scanner.json() };
    if (syntax === 'literal' || !scanner.take('{')) {
      const { word } = scanner.until(syntax === 'literal' ? '' : ',');
      return { value: this.meaning(word), word };
    }
    const items: Value[] = [];
    for (;;) {
      const { word, stop } = scanner.until(',}');
      if (stop === undefined) {
        throw new SetProblem('A list that starts with "{" must end with "}".', 'Write "\\{" if the value is text.');
      }
      items.push(this.meaning(word));
      if (stop === '}') break;
    }
    scanner.take(',');
    return { value: items };
  }

  private meaning(word: string): Value {
    const { syntax, origin } = this.layer;
    if (syntax === 'file') return readBytes(word.trim() === '-' ? '-' : word, { origin }).toString('utf8');
    return syntax === 'typed' ? typeWord(word) : word;
  }

  /** Helm drops a value whose key is empty. */
  private store(map: Draft<ValueMap>, key: string, value: Value, draft?: Draft): void {
    if (key !== '') map.put(key, value, draft ?? this.layer);
  }

  private storeItem(list: Draft<Value[]>, index: number, value: Value, draft?: Draft): void {
    this.context.gaps += Math.min(Math.max(0, index - list.value.length), LIMITS.setIndex);
    if (index > LIMITS.setIndex || (index > list.value.length && this.context.gaps > LIMITS.setGaps)) {
      const message =
        index > LIMITS.setIndex
          ? `A list index can be at most ${LIMITS.setIndex}.`
          : `The list indexes skip more than ${count(LIMITS.setGaps, 'item')} in all.`;
      throw new SetProblem(message, 'Number the items from 0 on.', baseCodes.limitExceeded);
    }
    while (list.value.length < index) list.value.push(null);
    list.put(index, value, draft ?? this.layer);
  }
}

/** Names only the type of the earlier value, which may be a secret. */
function conflict(path: Path, current: Value, wanted: string): SetProblem {
  const scalar = typeof current === 'string' ? 'a text' : typeof current === 'boolean' ? 'a boolean' : 'a number';
  const type = current === null ? 'null' : Array.isArray(current) ? 'a list' : isMap(current) ? 'a map' : scalar;
  return new SetProblem(
    `This treats ${formatPath(path)} as ${wanted}, but an earlier layer made it ${type}.`,
    `Correct the name, or remove the earlier value.${current === null ? ' A key with nothing after it is null.' : ''}`,
    codes.setConflict,
  );
}
