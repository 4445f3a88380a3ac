import { SENSITIVE_PLACEHOLDER } from './tree.js';

/** A shorter text also occurs by chance, so it is hidden only where it stands alone. */
const DISTINCTIVE_LENGTH = 6;

/** The ways in which another program may print a value: whole or line by line, plain or inside a JSON string. */
function spellings(secret: string): string[] {
  const lines = secret.split(/\r?\n/).map((line) => line.trim());
  const parts = [secret, ...lines.filter((line) => lines.length === 1 || line.length >= DISTINCTIVE_LENGTH)];
  return parts.flatMap((part) => {
    const json = JSON.stringify(part).slice(1, -1);
    return [part, json, json.replace(/[<>&]/g, (char) => `\\u00${char.charCodeAt(0).toString(16)}`)];
  });
}

function pattern(text: string): string {
  // Terraform wraps the lines of its errors.
  const literal = text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/\s+/g, '\\s+');
  return text.length >= DISTINCTIVE_LENGTH ? literal : `(?<![\\w./-])${literal}(?![\\w/-]|\\.\\w)`;
}

/** Hides sensitive values in what Terraform, Helm or the API server say: each of them quotes a value that it rejects. */
export class Redactor {
  private readonly texts = new Set<string>();
  private expression: RegExp | undefined;

  add(secrets: Iterable<string>): this {
    for (const secret of secrets) for (const text of spellings(secret)) if (text.trim()) this.texts.add(text);
    const longestFirst = [...this.texts].sort((a, b) => b.length - a.length);
    if (longestFirst.length > 0) this.expression = new RegExp(longestFirst.map(pattern).join('|'), 'g');
    return this;
  }

  hide(text: string): string {
    return this.expression ? text.replace(this.expression, SENSITIVE_PLACEHOLDER) : text;
  }

  /** Whether a value holds a sensitive one, at any depth. */
  finds(value: unknown): boolean {
    if (this.expression === undefined || value === undefined || value === null) return false;
    if (typeof value === 'object') return Object.values(value).some((item) => this.finds(item));
    const text = typeof value === 'string' ? value : (value as number | boolean | bigint).toString();
    return this.hide(text) !== text;
  }
}
