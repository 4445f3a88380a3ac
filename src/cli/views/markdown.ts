// Users' text in Markdown.

import { printable } from './impact-words.js';

/** A run of backticks that is longer than any in the text, so that the text cannot end it. */
export function fenceFor(text: string, least: number): string {
  return '`'.repeat(Math.max(least, ...[...text.matchAll(/`+/g)].map(([run]) => run.length + 1)));
}

export function code(text: string): string {
  const fence = fenceFor(text, 1);
  return fence.length > 1 ? `${fence} ${printable(text)} ${fence}` : `${fence}${printable(text)}${fence}`;
}

/** A sentence as plain text. It may quote what users wrote, which must not become a link, a mention or markup. */
export function plain(text: string): string {
  return printable(text)
    .replace(/[\\`*_[\]<>|~&#$]/g, '\\$&')
    .replaceAll('@', '@<!-- -->');
}
