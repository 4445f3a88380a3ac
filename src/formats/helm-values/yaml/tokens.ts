// Tokens that the `yaml` package gives and Helm refuses.

import type { CST } from 'yaml';
import { count } from '../../../base/diagnostics/wording.js';
import { LIMITS } from '../../../base/limits.js';
import { QUOTE_IT, sizeProblem, startProblem, tabProblem, YamlProblem } from './problem.js';

// eslint-disable-next-line no-control-regex -- these are the characters that YAML forbids
const FORBIDDEN = /[\0-\x08\v\f\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]/;
const NAME = /[&*][\w-]+(?=[ \t\r\n\x85\u2028\u2029?:,\]}%@`]|$)/y;
const BLOCK_HEADER = /[|>](?:[+-][1-9]?|[1-9][+-]?)?[ \t]*([^#\r\n\x85\u2028\u2029]?)/y;

export function refuseControlCharacters(text: string): void {
  const offset = text.search(FORBIDDEN);
  if (offset < 0) return;
  const point = text.charCodeAt(offset).toString(16).toUpperCase().padStart(4, '0');
  const fix = `Remove it, or write it as \\u${point} in double quotes.`;
  throw new YamlProblem(offset, `YAML does not allow the control character U+${point}.`, fix);
}

export function refuseManySeparators(text: string): void {
  const separator = /[,\n]/g;
  for (let found = 1; text.length > LIMITS.separators && separator.test(text); found++) {
    if (found > LIMITS.separators)
      throw sizeProblem(separator.lastIndex, `${count(LIMITS.separators, 'line')} and commas`);
  }
}

/** Refuses a tab in the first `indent` columns of a later line of a scalar. */
export function refuseTabs(lexeme: string, offset: number, indent: number): void {
  for (const { 0: start, index } of lexeme.matchAll(/\n *\t/g)) {
    if (start.length - 1 <= indent) throw tabProblem(offset + index + start.length - 1);
  }
}

export function checkDirective(line: string, offset: number): void {
  if (!/^%(?:YAML|TAG)[ \t]/.test(line)) throw new YamlProblem(offset, 'A line cannot start with "%".', QUOTE_IT);
}

export function checkToken(type: CST.TokenType | null, lexeme: string, offset: number, text: string): void {
  const first = lexeme.charAt(0);
  if (type === 'scalar') {
    if (',|>%@`'.includes(first)) throw startProblem(offset, first);
  } else if (first === '"' || first === "'") {
    const bare = lexeme.slice(1).replace(first === '"' ? /\\[^]/g : /''/g, '');
    if (!bare.endsWith(first))
      throw new YamlProblem(offset, 'This quote is never closed.', `End the text with ${first}.`);
  } else if (first === '&' || first === '*') {
    NAME.lastIndex = offset;
    if (NAME.test(text)) return;
    throw new YamlProblem(offset, `"${first}" must be followed by a name of letters, digits, "-" and "_".`, QUOTE_IT);
  } else if (type === 'block-scalar-header') {
    BLOCK_HEADER.lastIndex = offset;
    if (!BLOCK_HEADER.exec(text)?.[1]) return;
    const fix = 'Move it to the next line, or put the whole value in quotes.';
    throw new YamlProblem(BLOCK_HEADER.lastIndex - 1, `The text of a block starts on the line after "${first}".`, fix);
  }
}
