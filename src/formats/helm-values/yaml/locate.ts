import type { Locate, Origin } from '../../../base/diagnostics/origin.js';
import { OffsetMap } from '../offsets.js';
import type { Composer } from './compose.js';
import { scalarText } from './scalar-text.js';
import { Kind, type Tape } from './tape.js';

export type OriginAt = (offset: number) => Origin;

/** A map's entry or a list's item, as nodes of the tape. */
interface Entry {
  readonly key?: number;
  readonly value: number;
}

type Entries = Map<string | number, Entry>;

/** Collections with fewer nodes than this are searched again on each look-up, which saves more than it costs. */
const WORTH_KEEPING = 24;

/** Finds the origins of the document at `root`. An aliased value is where its anchor is. */
export function locator(composer: Composer, root: number, originAt: OriginAt): Locate {
  const { tape, targets } = composer;
  const known = new Map<number, Entries>();
  const resolve = (node: number): number => tape.content(targets.get(node) ?? node);

  function entriesOf(collection: number): Entries {
    let entries = known.get(collection);
    if (entries) return entries;
    const children = tape.children(collection);
    entries = tape.isMap(collection)
      ? mapEntries(children)
      : new Map(children.map((value, index) => [index, { value }]));
    if (Math.max(tape.detail(collection), entries.size) >= WORTH_KEEPING) known.set(collection, entries);
    return entries;
  }

  function mapEntries(children: number[]): Entries {
    const entries: Entries = new Map();
    for (let index = 0; index < children.length; index += 2) {
      const [key, value] = [children[index] as number, children[index + 1] as number];
      const name = composer.key(key);
      if (name !== undefined) entries.set(name, { key, value });
      else {
        const merged = resolve(value);
        for (const source of tape.isMap(merged) ? [merged] : tape.children(merged).reverse()) {
          for (const [step, entry] of entriesOf(resolve(source))) entries.set(step, entry);
        }
      }
    }
    return entries;
  }

  return (path, part) => {
    let entry: Entry = { value: root };
    let found = 0;
    for (const step of path) {
      const parent = resolve(entry.value);
      const child = tape.isCollection(parent) ? entriesOf(parent).get(step) : undefined;
      if (!child) break;
      entry = child;
      found++;
    }
    const node = resolve(entry.value);
    const isExact = found === path.length;
    // A block map or list starts on a later line than its key, and the key is what a reader looks for.
    const isBlock = tape.kind(node) === Kind.blockMap || tape.kind(node) === Kind.blockList;
    if (entry.key !== undefined && (isBlock || (isExact && part === 'key'))) {
      const key = tape.content(entry.key);
      return { path, origin: isExact && part === 'key' ? nodeOrigin(tape, key, originAt) : originAt(tape.start(key)) };
    }
    return { path, origin: isExact ? nodeOrigin(tape, node, originAt) : originAt(tape.start(node)) };
  };
}

function nodeOrigin(tape: Tape, node: number, originAt: OriginAt): Origin {
  const origin = originAt(tape.start(node));
  if (tape.kind(node) < Kind.plain) return origin;
  let offsets: OffsetMap | undefined;
  const within = (offset: number): Origin => {
    if (!offsets) {
      const map = (offsets = new OffsetMap());
      scalarText(tape, node, (decoded, source) => map.add(decoded, source));
    }
    return originAt(Math.min(offsets.sourceOf(offset) ?? tape.start(node), tape.end(node)));
  };
  return tape.kind(node) === Kind.plain ? { ...origin, spelling: tape.source(node), within } : { ...origin, within };
}
