import { isMap, setKey, type Scalar, type Value, type ValueMap } from '../../../base/tree.js';
import { QUOTE_IT, YamlProblem } from './problem.js';
import { scalarText } from './scalar-text.js';
import { Kind, type Tape } from './tape.js';
import { CORE_TAG, keyText, typePlain, typeTagged, type Typed } from './typing.js';

/** Stands for a key that Helm refuses. No YAML text can spell it, since it is half of a surrogate pair. */
const NO_KEY = '\uD800';

export interface ComposeOptions {
  readonly exactIntegers: boolean;
  /** These are told of what Helm accepts, but is very likely a mistake. */
  readonly duplicateKey: (key: string, offset: number, firstOffset: number) => void;
  readonly curlyQuotes: (offset: number) => void;
}

/** Builds the values of a tape's documents, as Helm does: types, aliases, merge keys, and keys turned into text. */
export class Composer {
  /** The values of nodes with an anchor, which their aliases share. */
  private readonly anchored = new Map<number | undefined, Value>();
  /** The last value or key that JSON cannot hold. Helm fails on one only if no later key replaces it. */
  private notJson: YamlProblem | undefined;

  constructor(
    readonly tape: Tape,
    /** The anchored node of each alias. */
    readonly targets: ReadonlyMap<number, number>,
    private readonly options: ComposeOptions,
  ) {}

  document(root: number): Value {
    const value = this.value(root);
    if (this.notJson && !fitsJson(value)) throw this.notJson;
    return value;
  }

  /** The name of the key at `node`, or nothing for a merge key. */
  key(node: number): string | undefined {
    const { tape } = this;
    const start = tape.start(tape.content(node));
    const scalar = tape.kind(node) === Kind.alias ? (this.targets.get(node) ?? node) : node;
    if (tape.isCollection(tape.content(scalar))) {
      const fix = 'Put text such as "{{ name }}" in quotes. Only a file whose name ends in .hbs is a template.';
      throw new YamlProblem(start, 'A map or a list cannot be a key.', fix);
    }
    const typed = this.typed(scalar);
    if (typeof typed === 'string') return typed === '<<' && this.isMergeKey(node) ? undefined : typed;
    const key = keyText(typed);
    if (key !== undefined) return key;
    this.notJson = new YamlProblem(start, 'Helm cannot use null or so large a number as a key.', 'Put it in quotes.');
    return NO_KEY;
  }

  private isMergeKey(node: number): boolean {
    const tag = this.tagOf(node);
    if (tag === undefined) return this.tape.kind(this.tape.content(node)) === Kind.plain;
    return tag === '!' || tag === `${CORE_TAG}merge`;
  }

  private value(node: number): Value {
    const { tape } = this;
    const content = tape.content(node);
    if (tape.kind(content) === Kind.alias) return this.anchored.get(this.targets.get(content)) ?? null;
    let value: Value;
    if (!tape.isCollection(content)) value = this.scalar(node, tape.start(content));
    else value = tape.isMap(content) ? this.map(content) : tape.children(content).map((item) => this.value(item));
    if (content !== node) this.anchored.set(node, value);
    return value;
  }

  private scalar(node: number, start: number): Scalar {
    this.checkQuotes(start);
    const typed = this.typed(node);
    if (typeof typed === 'bigint') {
      // Helm passes values through JSON, so that every number is a float.
      const isKept = this.options.exactIntegers && !Number.isSafeInteger(Number(typed)) && typed < 2n ** 63n;
      return isKept ? typed : Number(typed);
    }
    if (typeof typed === 'number' && !Number.isFinite(typed)) {
      this.notJson = new YamlProblem(start, 'Helm cannot hold infinity or "not a number".', QUOTE_IT);
    }
    // Minus zero equals zero, and is printed as zero.
    return typed === 0 ? 0 : typed;
  }

  private checkQuotes(start: number): void {
    const first = this.tape.text.charCodeAt(start);
    if (first >= 0x2018 && first <= 0x201e) this.options.curlyQuotes(start);
  }

  private tagOf(node: number): string | undefined {
    const { tape } = this;
    if (tape.kind(node) === Kind.anchor) node++;
    return tape.kind(node) === Kind.tag ? tape.tagName(node) : undefined;
  }

  private typed(node: number): Typed {
    const { tape } = this;
    if (tape.kind(node) === Kind.plain) return typePlain(tape.source(node));
    const content = tape.content(node);
    const text = scalarText(tape, content);
    const tag = this.tagOf(node);
    if (tag === undefined) return tape.kind(content) === Kind.plain ? typePlain(text) : text;
    const typed = typeTagged(text, tag);
    if (typed !== undefined) return typed;
    const message = `This value does not fit its tag, ${tag.replace(CORE_TAG, '!!')}.`;
    throw new YamlProblem(tape.start(content), message, 'Correct the value, or remove the tag.');
  }

  private map(node: number): ValueMap {
    const { tape } = this;
    const map: ValueMap = {};
    /** Where each key was written. Needed only once a key comes again, which a merge key makes harmless. */
    let written: Map<string | undefined, number> | undefined;
    for (let at = node + 1, end = tape.next(node); at < end;) {
      const valueNode = tape.next(at);
      // A key can have an anchor too.
      if (valueNode > at + 1) this.value(at);
      this.checkQuotes(tape.start(at));
      const key = this.key(at);
      if (key === undefined) this.mergeInto(map, valueNode);
      // The NaN makes the document fail, if this map is still in it at the end.
      else if (key === NO_KEY) map[key] = [NaN, this.value(valueNode)];
      else {
        if (Object.hasOwn(map, key)) written ??= this.keysBefore(node, at);
        const first = written?.get(key);
        if (first === undefined) written?.set(key, at);
        else this.options.duplicateKey(key, tape.start(at), tape.start(first));
        setKey(map, key, this.value(valueNode));
      }
      at = tape.next(valueNode);
    }
    return map;
  }

  private keysBefore(map: number, end: number): Map<string | undefined, number> {
    const keys = this.tape.children(map).filter((node, index) => index % 2 === 0 && node < end);
    return new Map(keys.map((node) => [this.key(node), node]));
  }

  /** Unlike the YAML specification, Helm lets a merge key replace the keys written before it. */
  private mergeInto(map: ValueMap, node: number): void {
    const value = this.value(node);
    const isList = Array.isArray(value) && this.tape.kind(node) !== Kind.alias;
    for (const source of isList ? value.toReversed() : [value]) {
      if (!isMap(source)) {
        throw new YamlProblem(
          this.tape.start(node),
          'The merge key "<<" takes a map, or a list of maps written in place.',
        );
      }
      for (const key of Object.keys(source)) setKey(map, key, source[key] as Value);
    }
  }
}

function fitsJson(value: Value): boolean {
  if (typeof value === 'number') return Number.isFinite(value);
  return typeof value !== 'object' || value === null || Object.values(value).every(fitsJson);
}
