import { SENSITIVE_PLACEHOLDER } from './tree.js';

/** A text of this length does not occur by chance, so it is hidden wherever it stands. */
const DISTINCTIVE_LENGTH = 6;
/** A text of this length is also hidden as a part of a name, as `prod` is of `prod-c5n`. A shorter one only alone. */
const NAME_PART_LENGTH = 4;
/** Hiding one of these in the middle of a sentence would spoil the sentence, and give the secret away. */
const FILLER_WORD = /^(a|an|and|are|as|at|be|but|by|can|for|has|if|in|is|it|its|no|not|of|on|one|or|so|the|to)$/i;

/** The ways in which another program may print a value: whole or line by line, plain or inside a JSON string. */
function spellings(secret: string): string[] {
  const lines = secret.split(/\r?\n/).map((line) => line.trim());
  const parts = [secret, ...lines.filter((line) => lines.length === 1 || line.length >= DISTINCTIVE_LENGTH)];
  return parts.flatMap((part) => {
    const json = JSON.stringify(part).slice(1, -1);
    return [part, json, json.replace(/[<>&]/g, (char) => `\\u00${char.charCodeAt(0).toString(16)}`)];
  });
}

function pattern(text: string, distinctive: number): string {
  // Terraform wraps the lines of its errors.
  const literal = text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/\s+/g, '\\s+');
  if (text.length >= distinctive) return literal;
  if (text.length >= NAME_PART_LENGTH) return `(?<![a-zA-Z\\d])${literal}(?![a-zA-Z\\d])`;
  const word = FILLER_WORD.test(text) ? `(?:(?<=\\S)${literal}|${literal}(?! ))` : literal;
  return `(?<!\\w[./-]{0,3})${word}(?![./-]{0,3}\\w)`;
}

/** Hides sensitive values in a text: karpctl's own, or that of Terraform, Helm or the API server, which quote them. */
export class Redactor {
  private readonly texts = new Set<string>();
  private expression: RegExp | undefined;

  /** With `insideWords`, a secret as short as a name's part is hidden even within a longer word. */
  constructor(private readonly options: { readonly insideWords?: boolean } = {}) {}

  add(secrets: readonly string[]): this {
    for (const text of secrets.flatMap(spellings)) if (text.trim()) this.texts.add(text);
    const longestFirst = [...this.texts].sort((a, b) => b.length - a.length);
    const distinctive = this.options.insideWords ? NAME_PART_LENGTH : DISTINCTIVE_LENGTH;
    const patterns = longestFirst.map((text) => pattern(text, distinctive));
    if (patterns.length > 0) this.expression = new RegExp(patterns.join('|'), 'g');
    return this;
  }

  hide(text: string): string {
    return this.expression ? text.replace(this.expression, SENSITIVE_PLACEHOLDER) : text;
  }

  /** For a value that is copied and never composed, as a label is. A secret inside it is there by chance. */
  hideWhole(value: string): string {
    return this.texts.has(value) ? SENSITIVE_PLACEHOLDER : value;
  }

  /** For a value that may be a copy of a secret, or hold a long one. */
  hideCopies(value: string): string {
    const holdsLong =
      this.expression && [...this.texts].some((text) => text.length >= DISTINCTIVE_LENGTH && value.includes(text));
    return holdsLong ? this.hide(value) : this.hideWhole(value);
  }

  /** Whether a value holds a sensitive one, at any depth. */
  finds(value: unknown): boolean {
    if (this.expression === undefined || value === undefined || value === null) return false;
    if (typeof value === 'object') return Object.values(value).some((item) => this.finds(item));
    const text = typeof value === 'string' ? value : (value as number | boolean | bigint).toString();
    return this.hide(text) !== text;
  }
}
