/**
 * tree-sitter's HCL grammar is made for editors: it ignores line ends, misreads some heredocs and numbers, and cannot
 * say what is wrong. So it gets a masked copy of the text, of the same length, in which every template is a quoted
 * string of blanks, comments are blank, and only the line ends that end an argument remain. Names and literal text are
 * then read from the original. The same pass names the mistakes that people commonly make, and masks those too.
 */

import { reportUnclosed } from './brackets.js';
import { maskCode } from './code.js';
import { isText, Masker, type Mistake } from './masker.js';
import { maskText } from './text.js';

export { MAX_NESTING } from './masker.js';

export interface Masked {
  readonly text: string;
  /** Where the literal text of each heredoc starts and ends, by the offset of its `<<`. */
  readonly heredocs: ReadonlyMap<number, { start: number; end: number }>;
  readonly mistakes: readonly Mistake[];
  /** False where the masked text is too broken to be worth parsing. */
  readonly parsable: boolean;
}

/** Tokens, gaps and lines of text: some 40,000 lines of ordinary Terraform. */
const MAX_PIECES = 400_000;
const MOST_MISTAKES = 20;

export function mask(text: string, isTemplate: boolean): Masked {
  const masker = new Masker(text);
  const { frames, pieces, heredocs, mistakes } = masker;
  if (isTemplate) frames.push({ kind: 'file', offset: 0 });
  while (masker.at < text.length && masker.parsable) {
    const frame = frames.at(-1);
    if (frame && isText(frame)) maskText(masker, frame);
    else maskCode(masker, frame);
    if (pieces.length > MAX_PIECES)
      masker.stop('This file is too large to read as HCL.', 'Move long texts into files of their own.');
    if (mistakes.length >= MOST_MISTAKES) masker.parsable = false;
  }
  if (masker.parsable) reportUnclosed(masker);
  return { text: pieces.join(''), heredocs, mistakes, parsable: masker.parsable };
}
