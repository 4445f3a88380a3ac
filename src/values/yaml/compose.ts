import { codes } from '../codes.js';
import { LIMITS } from '../limits.js';
import { isMap, setKey, type Value, type ValueMap } from '../value.js';
import { depthProblem, QUOTE_IT, YamlProblem } from './problem.js';
import { scalarText } from './scalar-text.js';
import { Kind, type Tape } from './tape.js';
import { CORE_TAG, keyText, typePlain, typeTagged, type Typed } from './typing.js';

/** A node with an anchor. Its aliases share its value, and count towards the limits as if it were copied. */
interface Anchored {
  readonly node: number;
  /** Absent while the node itself is being read. */
  built?: { readonly value: Value; readonly nodes: number; readonly characters: number; readonly height: number };
}

/** Stands for a key that Helm refuses. No YAML text can spell it, since it is half of a surrogate pair. */
const NO_KEY = '\uD800';

/** Told of what Helm accepts, but is very likely a mistake. */
export interface Suspicions {
  readonly duplicateKey: (key: string, offset: number, firstOffset: number) => void;
  readonly curlyQuotes: (offset: number) => void;
}

/** Builds the values of a tape's documents, as Helm does: types, anchors, merge keys, and keys turned into text. */
export class Composer {
  /** The anchored node of each alias. */
  readonly targets = new Map<number, number>();
  private readonly anchors = new Map<string, Anchored>();
  private nodes = 0;
  private aliasedNodes = 0;
  private characters = 0;
  private deepest = 0;
  /** The last value or key that JSON cannot hold. Helm fails on one only if no later key replaces it. */
  private notJson: YamlProblem | undefined;

  constructor(
    readonly tape: Tape,
    private readonly suspicions: Suspicions,
  ) {}

  document(root: number): Value {
    this.anchors.clear();
    this.nodes++;
    const value = this.value(root, 0);
    if (this.notJson && holdsInfinity(value)) throw this.notJson;
    return value;
  }

  /** The name of the key at `node`, or nothing for a merge key. */
  key(node: number): string | undefined {
    const { tape } = this;
    const content = tape.content(node);
    const scalar = this.targets.get(content) ?? node;
    if (tape.isCollection(tape.content(scalar))) {
      const fix = 'Put text such as "{{ name }}" in quotes. Only a file whose name ends in .hbs is a template.';
      throw new YamlProblem(tape.start(content), 'A map or a list cannot be a key.', fix);
    }
    const typed = this.scalar(scalar);
    if (typed === '<<' && scalar === node) {
      const tag = this.tagOf(node);
      if (tag === undefined ? tape.kind(content) === Kind.plain : tag === '!' || tag === `${CORE_TAG}merge`) return;
    }
    const key = typeof typed === 'string' ? typed : keyText(typed);
    if (key !== undefined) return key;
    this.notJson = new YamlProblem(
      tape.start(content),
      'Helm cannot use null or so large a number as a key.',
      'Put it in quotes.',
    );
    return NO_KEY;
  }

  private value(node: number, depth: number): Value {
    const { tape } = this;
    const content = tape.content(node);
    const anchored = content === node ? undefined : this.anchor(node, content);
    if (!anchored) return this.build(node, content, depth);
    const { nodes, characters, deepest } = this;
    this.deepest = depth;
    const value = this.build(node, content, depth);
    const height = this.deepest - depth;
    anchored.built = { value, nodes: this.nodes - nodes, characters: this.characters - characters, height };
    this.deepest = Math.max(deepest, this.deepest);
    return value;
  }

  private anchor(node: number, content: number): Anchored | undefined {
    const { tape } = this;
    if (content - node > 2 || tape.kind(node) === tape.kind(node + 1) || tape.kind(content) === Kind.alias) {
      throw new YamlProblem(tape.start(node), 'A value can have one anchor and one tag, and an alias neither.');
    }
    const at = tape.kind(node) === Kind.anchor ? node : node + 1;
    if (at === content) return undefined;
    const anchored = { node };
    this.anchors.set(tape.source(at).slice(1), anchored);
    return anchored;
  }

  private build(node: number, content: number, depth: number): Value {
    const { tape } = this;
    this.nodes++;
    if (tape.kind(content) === Kind.alias) return this.alias(content, depth);
    if (tape.isCollection(content)) {
      this.deepest = Math.max(this.deepest, depth + 1);
      if (tape.isMap(content)) return this.map(content, depth + 1);
      return tape.children(content).map((item) => this.value(item, depth + 1));
    }
    this.noteScalar(content);
    const typed = this.scalar(node);
    if (typeof typed !== 'number' && typeof typed !== 'bigint') return typed;
    if (typeof typed === 'number' && !Number.isFinite(typed)) {
      this.notJson = new YamlProblem(tape.start(content), 'Helm cannot hold infinity or "not a number".', QUOTE_IT);
    }
    // Helm passes values through JSON, so that every number is a float.
    return typed === 0 ? 0 : Number(typed);
  }

  private noteScalar(node: number): void {
    const start = this.tape.start(node);
    const first = this.tape.text.charCodeAt(start);
    this.characters += this.tape.end(node) - start;
    if (first >= 0x2018 && first <= 0x201e) this.suspicions.curlyQuotes(start);
  }

  private tagOf(node: number): string | undefined {
    const { tape } = this;
    if (tape.kind(node) === Kind.anchor) node++;
    return tape.kind(node) === Kind.tag ? tape.tagName(node) : undefined;
  }

  private scalar(node: number): Typed {
    const { tape } = this;
    const content = tape.content(node);
    const text = scalarText(tape, content);
    const tag = this.tagOf(node);
    if (tag === undefined) return tape.kind(content) === Kind.plain ? typePlain(text) : text;
    const typed = typeTagged(text, tag);
    if (typed !== undefined) return typed;
    const message = `This value does not fit its tag, ${tag.replace(CORE_TAG, '!!')}.`;
    throw new YamlProblem(tape.start(content), message, 'Correct the value, or remove the tag.');
  }

  private map(node: number, depth: number): ValueMap {
    const { tape } = this;
    const map: ValueMap = {};
    /** Where each key was written. Needed only once a key comes again, which a merge key makes harmless. */
    let written: Map<string | undefined, number> | undefined;
    for (let at = node + 1, end = tape.next(node); at < end;) {
      const valueNode = tape.next(at);
      if (tape.kind(at) < Kind.plain) this.value(at, depth);
      else {
        this.nodes++;
        this.noteScalar(at);
      }
      const key = this.key(at);
      if (key === undefined) this.mergeInto(map, valueNode, depth);
      else {
        if (Object.hasOwn(map, key)) written ??= this.keysBefore(node, at);
        const first = key === NO_KEY ? undefined : written?.get(key);
        if (first === undefined) written?.set(key, at);
        else this.suspicions.duplicateKey(key, tape.start(at), tape.start(first));
        const value = this.value(valueNode, depth);
        setKey(map, key, key === NO_KEY ? NaN : value);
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
  private mergeInto(map: ValueMap, node: number, depth: number): void {
    const { tape } = this;
    const value = this.value(node, depth - 1);
    const isList = Array.isArray(value) && tape.kind(tape.content(node)) !== Kind.alias;
    for (const source of isList ? value.toReversed() : [value]) {
      if (!isMap(source)) {
        throw new YamlProblem(tape.start(node), 'The merge key "<<" takes a map, or a list of maps written in place.');
      }
      for (const key of Object.keys(source)) setKey(map, key, source[key] as Value);
    }
  }

  private alias(node: number, depth: number): Value {
    const offset = this.tape.start(node);
    const anchored = this.anchors.get(this.tape.source(node).slice(1));
    if (!anchored) {
      throw new YamlProblem(offset, 'No anchor of this name comes before this alias in its document.', QUOTE_IT);
    }
    if (!anchored.built) throw new YamlProblem(offset, 'This alias is inside the value that it stands for.');
    const { value, nodes, characters, height } = anchored.built;
    this.targets.set(node, anchored.node);
    this.nodes += nodes;
    this.aliasedNodes += nodes;
    this.characters += characters;
    this.deepest = Math.max(this.deepest, depth + height);
    if (this.deepest > LIMITS.depth) throw depthProblem(offset);
    if (
      this.aliasedNodes > allowedAliases(this.nodes) ||
      this.characters > this.tape.text.length + LIMITS.aliasedText
    ) {
      const fix = 'Use fewer aliases within aliases, or split the file.';
      throw new YamlProblem(offset, "The file's aliases expand to too many values.", fix, codes.limitExceeded);
    }
    return value;
  }
}

/** Helm lets 99% of a small file come from aliases, falling to 10% between 400,000 and 4 million nodes. */
function allowedAliases(nodes: number): number {
  const progress = Math.min(1, Math.max(0, (nodes - 400_000) / 3_600_000));
  return nodes <= 1000 ? nodes : nodes * (0.99 - 0.89 * progress);
}

function holdsInfinity(value: Value): boolean {
  if (typeof value === 'number') return !Number.isFinite(value);
  return typeof value === 'object' && value !== null && Object.values(value).some(holdsInfinity);
}
