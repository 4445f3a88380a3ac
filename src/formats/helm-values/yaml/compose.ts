import { isMap, setKey, type Scalar, type Value, type ValueMap } from '../../../base/tree.js';
import { QUOTE_IT, YamlProblem } from './problem.js';
import { scalarText } from './scalar-text.js';
import { pairsOf, type YamlNode, type YamlText } from './tree.js';
import { CORE_TAG, keyText, typePlain, typeTagged, type Typed } from './typing.js';

/** Stands for a key that Helm refuses. No YAML text can spell it, since it is half of a surrogate pair. */
const NO_KEY = '\uD800';

export interface ComposeOptions {
  readonly exactIntegers: boolean;
  /** These are told of what Helm accepts, but is very likely a mistake. */
  readonly duplicateKey: (key: string, offset: number, firstOffset: number) => void;
  readonly curlyQuotes: (offset: number) => void;
}

/** Builds the values of a text's documents, as Helm does: types, aliases, merge keys, and keys turned into text. */
export class Composer {
  /** The values of nodes with an anchor, which their aliases share. */
  private readonly anchored = new Map<YamlNode | undefined, Value>();
  /** The last value or key that JSON cannot hold. Helm fails on one only if no later key replaces it. */
  private notJson: YamlProblem | undefined;

  constructor(
    readonly source: YamlText,
    private readonly options: ComposeOptions,
  ) {}

  document(root: YamlNode): Value {
    const value = this.value(root);
    if (this.notJson && !fitsJson(value)) throw this.notJson;
    return value;
  }

  /** The name of the key at `node`, or nothing for a merge key. */
  key(node: YamlNode): string | undefined {
    const { start, target: scalar = node } = node;
    if (scalar.children) {
      const fix = 'Put text such as "{{ name }}" in quotes. Only a file whose name ends in .hbs is a template.';
      throw new YamlProblem(start, 'A map or a list cannot be a key.', fix);
    }
    const typed = this.typed(scalar);
    if (typeof typed === 'string') return typed === '<<' && isMergeKey(node) ? undefined : typed;
    const key = keyText(typed);
    if (key !== undefined) return key;
    this.notJson = new YamlProblem(start, 'Helm cannot use null or so large a number as a key.', 'Put it in quotes.');
    return NO_KEY;
  }

  private value(node: YamlNode): Value {
    if (node.kind === 'alias') return this.anchored.get(node.target) ?? null;
    let value: Value;
    if (node.kind === 'map') value = this.map(node);
    else value = node.children?.map((item) => this.value(item)) ?? this.scalar(node);
    if (node.anchor) this.anchored.set(node, value);
    return value;
  }

  private scalar(node: YamlNode): Scalar {
    this.checkQuotes(node);
    const typed = this.typed(node);
    if (typeof typed === 'bigint') {
      // Helm passes values through JSON, so that every number is a float.
      const isKept = this.options.exactIntegers && !Number.isSafeInteger(Number(typed)) && typed < 2n ** 63n;
      return isKept ? typed : Number(typed);
    }
    if (typeof typed === 'number' && !Number.isFinite(typed)) {
      this.notJson = new YamlProblem(node.start, 'Helm cannot hold infinity or "not a number".', QUOTE_IT);
    }
    // Minus zero equals zero, and is printed as zero.
    return typed === 0 ? 0 : typed;
  }

  private checkQuotes({ start }: YamlNode): void {
    const first = this.source.text.charCodeAt(start);
    if (first >= 0x2018 && first <= 0x201e) this.options.curlyQuotes(start);
  }

  private typed(node: YamlNode): Typed {
    const { tag } = node;
    const text = scalarText(this.source, node);
    if (tag === undefined) return node.kind === 'plain' ? typePlain(text) : text;
    const typed = typeTagged(text, tag);
    if (typed !== undefined) return typed;
    const message = `This value does not fit its tag, ${tag.replace(CORE_TAG, '!!')}.`;
    throw new YamlProblem(node.start, message, 'Correct the value, or remove the tag.');
  }

  private map(node: YamlNode): ValueMap {
    const map: ValueMap = {};
    /** Where each key was first written. To repeat one that a merge key gave is harmless. */
    const written = new Map<string, number>();
    for (const [keyNode, valueNode] of pairsOf(node)) {
      if (keyNode.anchor) this.value(keyNode);
      else this.checkQuotes(keyNode);
      const key = this.key(keyNode);
      if (key === undefined) this.mergeInto(map, valueNode);
      // The NaN makes the document fail, if this map is still in it at the end.
      else if (key === NO_KEY) map[key] = [NaN, this.value(valueNode)];
      else {
        const first = written.get(key);
        if (first === undefined) written.set(key, keyNode.start);
        else this.options.duplicateKey(key, keyNode.start, first);
        setKey(map, key, this.value(valueNode));
      }
    }
    return map;
  }

  /** Unlike the YAML specification, Helm lets a merge key replace the keys written before it. */
  private mergeInto(map: ValueMap, node: YamlNode): void {
    const value = this.value(node);
    const isList = Array.isArray(value) && node.kind !== 'alias';
    for (const source of isList ? value.toReversed() : [value]) {
      if (!isMap(source))
        throw new YamlProblem(node.start, 'The merge key "<<" takes a map, or a list of maps written in place.');
      for (const key of Object.keys(source)) setKey(map, key, source[key] as Value);
    }
  }
}

function isMergeKey({ kind, tag }: YamlNode): boolean {
  return tag === undefined ? kind === 'plain' : tag === '!' || tag === `${CORE_TAG}merge`;
}

function fitsJson(value: Value): boolean {
  if (typeof value === 'number') return Number.isFinite(value);
  return typeof value !== 'object' || value === null || Object.values(value).every(fitsJson);
}
