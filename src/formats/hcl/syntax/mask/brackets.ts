import { isText, type Frame, type Masker } from './masker.js';
import { reportUnclosedText } from './text.js';

const CLOSERS = { block: '}', object: '}', for: '}', insert: '}', list: ']', parens: ')' } as const;

function closerOf({ kind }: Frame): string {
  return kind === 'quoted' || kind === 'heredoc' || kind === 'file' ? '' : CLOSERS[kind];
}

export function closeBracket(masker: Masker, char: string, frame: Frame | undefined): void {
  if (!frame || isText(frame)) return masker.stop(`This "${char}" closes nothing.`, 'Delete it, or open it above.');
  if (closerOf(frame) !== char) {
    const opener = masker.text.charAt(frame.offset);
    const fix = `Add "${closerOf(frame)}" before the "${char}" on line ${masker.text.slice(0, masker.at).split('\n').length}.`;
    return masker.stop(`This "${frame.kind === 'insert' ? `${opener}{` : opener}" is never closed.`, fix, frame.offset);
  }
  if (masker.startsLine() && masker.indentAt(masker.at) < masker.indentAt(frame.offset)) masker.outdented.push(frame);
  masker.frames.pop();
  masker.put(char);
}

export function reportUnclosed(masker: Masker): void {
  const open = masker.frames.filter(({ kind }) => kind !== 'file');
  const last = open.at(-1);
  if (last && isText(last)) return reportUnclosedText(masker, last);
  const [likely] = masker.outdented;
  for (const frame of likely && open.length === 1 ? [likely] : open.filter((each) => !isText(each))) {
    const opener =
      frame.kind === 'insert' ? masker.text.slice(frame.offset, frame.offset + 2) : masker.text[frame.offset];
    masker.stop(`This "${opener}" is never closed.`, `Add "${closerOf(frame)}" after its last item.`, frame.offset);
  }
}
