// Users' text must neither steer a terminal nor start a line of its own, which a CI runner would take for a command.

import { unicodeEscape } from './wording.js';

/** Control characters but the tab, what breaks or reorders a line, and spaces that are not plain ones. */
const UNPRINTABLE = /[^\P{Cc}\t]|[\u00a0\u200b\u2028-\u202f\u2066-\u2069\ufeff]/gu;

/** GitHub's runner skips the indentation before one of its commands. */
const WORKFLOW_COMMAND = /^(\s*):(?=:)/;

/** A text as one line, with all that is unprintable spelt out. */
export function oneLine(text: string): string {
  return text
    .replace(UNPRINTABLE, (character) => (character === '\n' ? '\\n' : unicodeEscape(character)))
    .replace(WORKFLOW_COMMAND, `$1${unicodeEscape(':')}`);
}

/** The same for a text whose line breaks are meant, such as another program's output. */
export function printableLines(text: string): string {
  return text.split(/\r?\n/).map(oneLine).join('\n');
}
