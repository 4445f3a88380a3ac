// All that stands outside literal text.

import { closeBracket } from './brackets.js';
import type { Frame, Masker } from './masker.js';
import { openHeredoc } from './text.js';

const WORD = /[\p{ID_Start}_][\p{ID_Continue}-]*(?:::[\p{ID_Continue}-]+)*/uy;
const NUMBER = /\d+(?:\.\d+)?(?:[eE][-+]?\d+)?/y;
const COMMENT = /(?:#|\/\/)[^\n]*|\/\*[^]*?\*\//y;
const OMISSION = /(?:\.\.\.|…)(?!\s*(?:[)}]|if\b))[^\n]*|(?:\.\.\.|…)(?=[ \t]*\n)/y;
const FOR_AHEAD = /(?:\s|(?:#|\/\/)[^\n]*\n)*for\s+[\p{ID_Start}_]/uy;

export function maskCode(masker: Masker, frame: Frame | undefined): void {
  const char = masker.text.charAt(masker.at);
  const inBody = !frame || frame.kind === 'block';
  if (char === '\n') return maskLineEnd(masker, frame);
  const blank = masker.match(/[ \t\r]+/y) ?? masker.match(COMMENT);
  if (blank) return masker.put('', blank.length);
  const word = masker.match(WORD);
  if (word) return maskWord(masker, word, frame);
  const number = masker.match(NUMBER);
  if (number?.includes('.') && masker.text[masker.at - 1] === '.')
    masker.mistake('Two indexes cannot both follow dots.', 'Write them as [0][1].');
  if (number) return masker.put(/[eE]/.test(number) ? '0'.repeat(number.length) : number);
  if ('}])'.includes(char)) return closeBracket(masker, char, frame);
  if (char === '"') return masker.open({ kind: 'quoted' }, char);
  if (char === '(') return masker.open({ kind: 'parens' }, char);
  if (char === '[') return maskBracket(masker);
  if (char === '{') {
    if (inBody && !masker.inArgument) return masker.open({ kind: 'block' }, char);
    return masker.open({ kind: masker.match(FOR_AHEAD, masker.at + 1) ? 'for' : 'object' }, char);
  }
  if (masker.text.startsWith('<<', masker.at)) return openHeredoc(masker);
  if (masker.text.startsWith('/*', masker.at)) return masker.stop('This comment never ends.', 'Close it with */.');
  if (char === '~' && masker.text[masker.at + 1] !== '}' && masker.text[masker.at - 1] !== '{') {
    return masker.stop('A strip marker must touch its brace.', 'Write ${~ or ~} with no space.');
  }
  if (char === ',' && frame?.kind === 'object' && masker.startsLine()) {
    masker.mistake('In an object, a comma cannot start a line.', 'Delete it: the line end already separates the two.');
  }
  if (char === ',' && inBody) {
    masker.mistake(
      'The arguments of a block are not separated by commas.',
      'Delete the comma, and give each its own line.',
    );
    return masker.put('\n');
  }
  if (char === '=' && inBody) masker.inArgument = true;
  if (char === '?' && frame) frame.expectsColon = true;
  if (!maskForeignText(masker, char, frame)) masker.put(char);
}

function maskBracket(masker: Masker): void {
  const splat = masker.match(/\[\s*\*\s*\]/y);
  if (splat) masker.put('[*]', splat.length);
  else masker.open({ kind: 'list' }, '[');
}

function maskLineEnd(masker: Masker, frame: Frame | undefined): void {
  if (!frame || frame.kind === 'block') {
    masker.inArgument = false;
    return masker.put('\n');
  }
  if (frame.kind !== 'object') return masker.put(' ');
  // The grammar would take a computed key on the next line for the arguments of a call.
  const beforeKey = /[\p{ID_Continue}]/u.test(masker.previous) && masker.match(/\n[ \t]*\(/y);
  masker.put(beforeKey ? ',' : '\n');
}

function maskWord(masker: Masker, word: string, frame: Frame | undefined): void {
  if (word === 'for' && frame) frame.expectsColon = true;
  if (word === 'for' && frame?.kind === 'object' && masker.text.slice(frame.offset + 1, masker.at).trim() === '') {
    masker.mistake('An object cannot start with the key for.', 'Quote it: "for".');
    return masker.put('key');
  }
  const colon = masker.match(/[ \t]*:(?!:)/y, masker.at + word.length);
  if (colon && frame?.kind === 'list' && !frame.expectsColon) {
    const rest = masker.match(/(?:"[^"\n]*"|\[[^\]\n]*\]|[^\n,\]#])*/y) ?? word;
    const fix = `Write it as a string, "${word}: ...", as a heredoc, or as yamlencode({ ${word} = ... }).`;
    masker.mistake(`"${word}:" is YAML, which cannot stand bare in an HCL list.`, fix);
    const isLast = masker.match(/\s*(?:[,\]#]|$)/y, masker.at + rest.length) !== undefined;
    return masker.put(isLast ? '0' : '0,', rest.length);
  }
  if (colon && (!frame || frame.kind === 'block') && !masker.inArgument) {
    masker.mistake('An argument takes "=", not ":".', `Write ${word} = ...`, masker.at + word.length);
    masker.inArgument = true;
    return masker.put(`${word}=`, word.length + colon.length);
  }
  masker.put(word);
}

/** Text that comes from a document, a word processor or another language. */
function maskForeignText(masker: Masker, char: string, frame: Frame | undefined): boolean {
  const mayExpand = frame?.kind === 'parens' || frame?.kind === 'for';
  const omission = !mayExpand && masker.startsLine() ? masker.match(OMISSION) : undefined;
  if (omission) {
    masker.mistake('This line stands for text that was left out, and is not HCL.', 'Delete it, or start it with #.');
    masker.put('', omission.length);
  } else if (/['‘’“”„]/.test(char)) {
    const kind = char === "'" ? 'single' : 'curly';
    masker.mistake(`HCL does not take ${kind} quotes.`, 'Put the text between straight double quotes (").');
    const length = masker.match(/.[^'‘’“”"\n]*['‘’“”"]/y)?.length;
    masker.put(length ? `"${' '.repeat(length - 2)}"` : '', length ?? 1);
  } else if (char === '\xa0') {
    masker.mistake('HCL does not take a no-break space (U+00A0).', 'Replace it with a plain space.');
    masker.put(' ');
  } else if (!/[-+*/%=!<>&|?:.,~]/.test(char)) {
    const point = (masker.text.codePointAt(masker.at) ?? 0).toString(16).toUpperCase().padStart(4, '0');
    const name = /[!-~]/.test(char) ? `"${char}"` : `U+${point}`;
    const fix = char === '$' ? 'Outside a string, write the expression without ${ }.' : 'Delete it, or quote the text.';
    masker.stop(`The character ${name} cannot stand outside a string.`, fix);
  } else return false;
  return true;
}
