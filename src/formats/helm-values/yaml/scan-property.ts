import { isGap, type Cursor } from './cursor.js';
import { QUOTE_IT, YamlProblem } from './problem.js';
import type { Kind, Tape } from './tape.js';
import { CORE_TAG } from './typing.js';

const NAME = /[&*][\w-]+(?=[ \t\r\n\x85\u2028\u2029?:,\]}%@`]|$)/y;
const URI = String.raw`[\w;/?:@&=+$,.!~*'()[\]%-]`;
const TAG = new RegExp(`!<(${URI}+)>|(![\\w-]*!|!)(${URI}*)`, 'y');
const HANDLES: Readonly<Record<string, string>> = { '!': '!', '!!': CORE_TAG };

/** Reads `&name` or `*name`. */
export function scanName(cursor: Cursor, tape: Tape, kind: Kind): void {
  const start = cursor.offset;
  if (!cursor.take(NAME)) {
    const message = `"${cursor.text[start]}" must be followed by a name of letters, digits, "-" and "_".`;
    throw new YamlProblem(start, message, QUOTE_IT);
  }
  cursor.keyAllowed = false;
  tape.add(kind, start, cursor.offset);
}

/** Reads a tag such as `!!str`. `handles` are the prefixes that `%TAG` directives declare. */
export function scanTag(cursor: Cursor, tape: Tape, handles = HANDLES): void {
  const start = cursor.offset;
  const [, verbatim, handle = '!', suffix = ''] = cursor.take(TAG) ?? [];
  const prefix = handles[handle] ?? HANDLES[handle];
  const isWhole = prefix !== undefined && (handle === '!' || suffix !== '') && isGap(cursor.peek());
  const name = isWhole ? unescape(verbatim ?? prefix + suffix) : undefined;
  if (name === undefined) throw new YamlProblem(start, '"!" starts a tag, and this is not a valid one.', QUOTE_IT);
  cursor.keyAllowed = false;
  tape.addTag(name, start, cursor.offset);
}

function unescape(uri: string): string | undefined {
  try {
    return decodeURIComponent(uri);
  } catch {
    return undefined;
  }
}
