// In Terraform's JSON syntax, which CDKTF synthesizes, every string is a template: `${…}` in it is an expression.

import { unicodeEscape } from '../../../../base/diagnostics/wording.js';

const ESCAPES: Readonly<Record<string, string>> = { '\\': '\\\\', '"': '\\"', '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** Quotes, backslashes, and characters that an editor would hide or change. */
const NEEDS_ESCAPE = /["\\\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/** The start of a text that CDKTF would take for one of its tokens. */
const TOKEN_LOOKALIKE = /T(?=fToken\[)|-(?=[\d.]+e\+?0*[23]\d\d)|M(?=ap Token Value)/g;

/** Text that means itself to both CDKTF and Terraform. A leading `_` is left out for `__proto__`. */
const PLAIN = /^(?!_)[\w .,:/@=*~-]*$/;

function escapeCharacters(text: string): string {
  return text.replace(NEEDS_ESCAPE, (character) => ESCAPES[character] ?? unicodeEscape(character));
}

/** Text as it stands between the quotes of an HCL string. */
function escapeText(text: string): string {
  return escapeCharacters(text)
    .replace(/[$%]+(?=\{)/g, (run) => {
      // `$${` is HCL's escape, but HCL misreads it after another `$` or `%`.
      return run.length === 1 ? run + run : [...run].map(unicodeEscape).join('');
    })
    .replace(TOKEN_LOOKALIKE, unicodeEscape);
}

/** The template that gives exactly this text. All that a user wrote passes through here on its way to a construct. */
export function literal(text: string): string {
  return PLAIN.test(text) && text.search(TOKEN_LOOKALIKE) < 0 ? text : `\${"${escapeText(text)}"}`;
}

export function literalMap(map: Readonly<Record<string, string>>): Record<string, string> {
  return Object.fromEntries(Object.entries(map).map(([key, value]) => [literal(key), literal(value)]));
}

/** The offset just past the quote that closes the string whose text starts at `start`. */
function endOfString(source: string, start: number): number {
  for (let at = start; at < source.length;) {
    if (source[at] === '"') return at + 1;
    if (source.startsWith('$${', at)) at += 3;
    else if (source.startsWith('${', at)) at = endOfExpression(source, at + 2);
    else at += source[at] === '\\' ? 2 : 1;
  }
  throw new Error(`A string in a Terraform template is not closed: ${source}`);
}

/** The offset just past the brace that closes the expression which starts at `start`. */
function endOfExpression(source: string, start: number): number {
  for (let at = start; at < source.length;) {
    if (source[at] === '}') return at + 1;
    if (source[at] === '{') at = endOfExpression(source, at + 1);
    else at = source[at] === '"' ? endOfString(source, at + 1) : at + 1;
  }
  throw new Error(`An expression in a Terraform template is not closed: ${source}`);
}

/** Whether a string is, or holds, something that only Terraform can evaluate. */
export function isComputed(template: string): boolean {
  return template.includes('${');
}

/** A template in HCL's own syntax: a bare expression if that is all it holds, and otherwise a quoted string. */
export function printTemplate(template: string): string {
  let quoted = '';
  let at = 0;
  for (let start; (start = template.indexOf('${', at)) >= 0;) {
    const end = endOfExpression(template, start + 2);
    if (start === 0 && end === template.length) return template.slice(2, -1);
    quoted += escapeCharacters(template.slice(at, start)) + template.slice(start, end);
    at = end;
  }
  return `"${quoted}${escapeCharacters(template.slice(at))}"`;
}
