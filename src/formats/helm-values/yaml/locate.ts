import type { Locate, Origin } from '../../../base/diagnostics/origin.js';
import { OffsetMap } from '../offsets.js';
import type { Composer } from './compose.js';
import { scalarText } from './scalar-text.js';
import { pairsOf, type YamlNode, type YamlText } from './tree.js';

export type OriginAt = (offset: number) => Origin;

/** A map's entry or a list's item. */
interface Entry {
  readonly key?: YamlNode;
  readonly value: YamlNode;
}

/** Finds the origins of the document at `root`. An aliased value is where its anchor is. */
export function locator(composer: Composer, root: YamlNode, originAt: OriginAt): Locate {
  const known = new Map<YamlNode, Map<string | number, Entry>>();

  function entriesOf(written: YamlNode): ReadonlyMap<string | number, Entry> {
    const node = written.target ?? written;
    let entries = known.get(node);
    if (entries) return entries;
    entries = new Map(
      node.kind === 'map'
        ? pairsOf(node).flatMap(mapEntries)
        : node.children?.map((value, index) => [index, { value }]),
    );
    known.set(node, entries);
    return entries;
  }

  function mapEntries([key, value]: [YamlNode, YamlNode]): [string | number, Entry][] {
    const name = composer.key(key);
    if (name !== undefined) return [[name, { key, value }]];
    const sources = value.kind === 'list' ? value.children?.toReversed() : undefined;
    return (sources ?? [value]).flatMap((source) => [...entriesOf(source)]);
  }

  return (path, part) => {
    let entry: Entry = { value: root };
    let found = 0;
    for (const step of path) {
      const child = entriesOf(entry.value).get(step);
      if (!child) break;
      entry = child;
      found++;
    }
    const isExact = found === path.length;
    const { key, value } = entry;
    if (key && isExact && part === 'key') return { path, origin: nodeOrigin(composer.source, key, originAt) };
    const node = value.target ?? value;
    // A block map or list starts on a later line than its key, and the key is what a reader looks for.
    if (key && node.children && node.indent !== undefined) return { path, origin: originAt(key.start) };
    return { path, origin: isExact ? nodeOrigin(composer.source, node, originAt) : originAt(node.start) };
  };
}

function nodeOrigin(source: YamlText, node: YamlNode, originAt: OriginAt): Origin {
  const origin = originAt(node.start);
  if (node.children || node.kind === 'alias') return origin;
  let offsets: OffsetMap | undefined;
  const within = (offset: number): Origin => {
    if (!offsets) {
      const map = (offsets = new OffsetMap());
      scalarText(source, node, (decoded, written) => map.add(decoded, written));
    }
    return originAt(Math.min(offsets.sourceOf(offset) ?? node.start, node.end));
  };
  const spelling = source.text.slice(node.start, node.end);
  const isOneLine = node.kind === 'plain' && !/[\r\n\x85\u2028\u2029]/.test(spelling);
  return isOneLine ? { ...origin, spelling, within } : { ...origin, within };
}
