// The literal text of quoted strings, heredocs and template files.

import type { Frame, Masker } from './masker.js';

const ESCAPE = /\\(?:[nrt"\\]|u(?![dD][89a-fA-F])[\da-fA-F]{4}|U00(?:10|0[\da-fA-F])[\da-fA-F]{4})/y;

export function openHeredoc(masker: Masker): void {
  const opener = masker.match(/<<-?[\p{ID_Start}_][\p{ID_Continue}-]*/uy);
  if (!opener) return masker.stop('A heredoc needs a bare word right after "<<".', 'Write <<-EOT, without quotes.');
  const rest = masker.match(/[^\n]*/y, masker.at + opener.length) ?? '';
  if (rest !== '') {
    const isComment = /^\s*(?:#|\/[/*])/.test(rest);
    masker.mistake(
      `Nothing may follow ${opener} on its line, not even ${isComment ? 'a comment' : 'a space'}.`,
      isComment ? 'Move the comment to the line above.' : `End the line right after ${opener}.`,
      masker.at + opener.length + Math.max(0, rest.search(/\S/)),
    );
  }
  const length = opener.length + rest.length + 1;
  masker.open(
    { kind: 'heredoc', heredoc: { marker: opener.replace(/^<<-?/, ''), start: masker.at + length } },
    '"',
    length,
  );
}

export function maskText(masker: Masker, frame: Frame): void {
  if (frame.heredoc && masker.text[masker.at - 1] === '\n') {
    const line = masker.match(/[^\n]*/y) ?? '';
    if (line.trim() === frame.heredoc.marker) {
      masker.heredocs.set(frame.offset, { start: frame.heredoc.start, end: masker.at });
      masker.frames.pop();
      return masker.put('"', line.length);
    }
  }
  const plain = masker.match(frame.kind === 'quoted' ? /[^$%"\\\n]+|\$\$\{|%%\{/y : /[^$%\n]+|\$\$\{|%%\{/y);
  if (plain) return masker.put('', plain.length);
  const opener = masker.match(/[$%]\{/y);
  if (opener) return masker.open({ kind: 'insert' }, opener);
  if (frame.kind === 'quoted') maskQuotedCharacter(masker, frame);
  else masker.put(' ');
}

function maskQuotedCharacter(masker: Masker, frame: Frame): void {
  const char = masker.text.charAt(masker.at);
  if (char === '\n') return reportUnclosedText(masker, frame);
  if (char === '"') {
    masker.frames.pop();
    return masker.put(char);
  }
  const escape = char === '\\' ? masker.match(ESCAPE) : char;
  if (!escape) masker.mistake('HCL has no such escape sequence.', 'Write a backslash as \\\\, as in "a\\\\.b".');
  masker.put('', escape?.length ?? 1);
}

export function reportUnclosedText(masker: Masker, { heredoc, offset }: Frame): void {
  if (heredoc) masker.stop('This heredoc never ends.', `End it with a line that holds only ${heredoc.marker}.`, offset);
  else
    masker.stop(
      'This string is not closed on its line.',
      'Close it with ", or use a heredoc for several lines.',
      offset,
    );
}
