import { unicodeEscape } from '../../../base/diagnostics/wording.js';
import { byText } from '../../../base/tree.js';

export interface WriteYamlOptions {
  readonly sortKeys?: boolean | undefined;
}

/** Text that no YAML reader takes for anything else: a word or phrase, or an amount with a unit such as `100Gi`. */
const PLAIN = /^(?:[A-Za-z_/][\w./@+=*:, ()-]*|[1-9][\d.]*[a-df-zA-DF-Z%][\w.%-]*|0[smh%])$/;
const NOT_PLAIN = /^(?:y|n|yes|no|on|off|true|false|null|e[+-]?\d+|[_\d.]+)$|: |[ :]$/i;
/** Characters that must be escaped, beyond those that JSON escapes. */
const UNPRINTABLE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;
const BEYOND_ASCII = /[^ -~]/gu;
/** What a literal block would lose or change, in some reader or in an editor that trims lines. */
const NOT_LITERAL = /^\s|[ \t]$|[ \t]\n|\n\n$|[^\P{Cc}\n\t]|[\p{Cs}\u2028\u2029\ufeff\ufffe\uffff]/u;
/** Readers look only 1,024 characters ahead for the colon of a key, and some count bytes. */
const LONGEST_KEY = 250;
const LONGEST_INLINE_LIST = 60;

/** Block-style YAML that Helm, kubectl and YAML 1.2 readers all read back exactly. Undefined keys are left out. */
export function writeYaml(value: unknown, { sortKeys = false }: WriteYamlOptions = {}): string {
  const keyTexts = new Map<string, string>();

  /** A map or a list of one or more lines, without the indentation of the first. Nothing for any other value. */
  function block(value: unknown, indent: string): string | undefined {
    if (typeof value !== 'object' || value === null) return undefined;
    const inner = `${indent}  `;
    const lines: string[] = [];
    if (Array.isArray(value)) {
      for (const item of value as unknown[]) lines.push(`- ${block(item, inner) ?? leaf(item, inner)}`);
    } else {
      const keys = Object.keys(value);
      for (const key of sortKeys ? keys.sort(byText) : keys) {
        const item = (value as Record<string, unknown>)[key];
        if (item !== undefined) lines.push(keyText(key, indent) + entryValue(item, inner));
      }
    }
    return lines.length > 0 ? lines.join(indent) : undefined;
  }

  function keyText(key: string, indent: string): string {
    let text = keyTexts.get(key);
    if (text === undefined) keyTexts.set(key, (text = inlineText(key)));
    return text.length > LONGEST_KEY ? `? ${text}\n${indent}:` : `${text}:`;
  }

  function entryValue(value: unknown, indent: string): string {
    const list = Array.isArray(value) ? inlineList(value) : undefined;
    if (list !== undefined) return ` ${list}\n`;
    const lines = block(value, indent);
    return lines === undefined ? ` ${leaf(value, indent)}` : `\n${indent}${lines}`;
  }

  return block(value, '') ?? leaf(value, '  ');
}

/** A scalar or an empty collection, with its line end. */
function leaf(value: unknown, indent: string): string {
  if (typeof value !== 'string' || !value.includes('\n') || NOT_LITERAL.test(value) || !isComposed(value))
    return `${inline(value)}\n`;
  const lines = value.replace(/^(?=.)/gm, indent);
  return value.endsWith('\n') ? `|\n${lines}` : `|-\n${lines}\n`;
}

function inlineList(items: readonly unknown[]): string | undefined {
  let text = '';
  for (const item of items) {
    if (typeof item === 'object' && item !== null) return undefined;
    if (typeof item === 'string' && /[\n,: ]/.test(item)) return undefined;
    text += (text && ', ') + inline(item);
    if (text.length > LONGEST_INLINE_LIST) return undefined;
  }
  return `[${text}]`;
}

function inline(value: unknown): string {
  switch (typeof value) {
    case 'string':
      return inlineText(value);
    case 'number':
      // YAML 1.1 wants a point in a float.
      return Number.isFinite(value) ? String(value).replace(/^(-?\d)e/, '$1.0e') : 'null';
    case 'boolean':
    case 'bigint':
      return String(value);
    default:
      if (value === null || value === undefined) return 'null';
      return Array.isArray(value) ? '[]' : '{}';
  }
}

function inlineText(text: string): string {
  if (PLAIN.test(text) && !NOT_PLAIN.test(text)) return text;
  return JSON.stringify(text.replace(/\p{Cs}/gu, '\uFFFD')).replace(
    isComposed(text) ? UNPRINTABLE : BEYOND_ASCII,
    unicodeEscape,
  );
}

/** Terraform's `file()` changes text that is not in Unicode's composed form, unless it is escaped. */
function isComposed(text: string): boolean {
  return text === text.normalize('NFC');
}
