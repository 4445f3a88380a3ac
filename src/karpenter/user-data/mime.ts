// MIME multi-part archives, read as Go's net/mail and mime/multipart read them for Karpenter.

import { Flaw } from './flaw.js';

export const SCRIPT_TYPE = 'text/x-shellscript; charset="us-ascii"';
export const NODE_CONFIG_TYPE = 'application/node.eks.aws';

export type Header = readonly [name: string, value: string];

export interface MimePart {
  readonly headers: readonly Header[];
  readonly content: string;
  /** Where the content starts in the user data. */
  readonly offset: number;
}

export function headerOf({ headers }: Pick<MimePart, 'headers'>, name: string): string | undefined {
  return headers.find(([each]) => each.toLowerCase() === name.toLowerCase())?.[1];
}

/** `text/x-shellscript`, without its parameters. */
export function mediaTypeOf(part: Pick<MimePart, 'headers'>): string | undefined {
  return headerOf(part, 'Content-Type')?.split(';')[0]?.trim().toLowerCase();
}

/** Karpenter's test, in which letter case counts. */
export function isMime(text: string): boolean {
  return /^\s*(?:MIME-Version|Content-Type):/.test(text);
}

const TOKEN = "[!#$%&'*+.^_`{|}~\\w-]+";
const PARAMETER = new RegExp(`\\s*;\\s*(${TOKEN})\\s*=\\s*(?:(${TOKEN})|"((?:[^"\\\\]|\\\\.)*)")`, 'gy');
const PART_HEADER = /^[!#$%&'*+.^_`|~\w -]+:/;
const BLANK_LINE_FIX = 'Put an empty line between the headers and what follows them.';

/** The line at an offset, with its line end. */
function lineAt(text: string, offset: number): string {
  return text.slice(offset, text.indexOf('\n', offset) + 1 || undefined);
}

/** `end` is absent where the text ends before the empty line that closes the headers. */
function readHeaders(text: string, start: number, form: RegExp): { headers: Header[]; end?: number } | Flaw {
  const headers: [string, string][] = [];
  for (let offset = start; offset < text.length;) {
    const line = lineAt(text, offset);
    const last = headers.at(-1);
    if (/^\r?\n$/.test(line)) return { headers, end: offset + line.length };
    if (/^[ \t]/.test(line)) {
      if (!last) return new Flaw(offset, 'The first MIME header is indented.', 'Start it at the left edge.');
      last[1] = `${last[1]} ${line.trim()}`.trim();
    } else if (form.test(line)) {
      const colon = line.indexOf(':');
      headers.push([line.slice(0, colon), line.slice(colon + 1).trim()]);
    } else return new Flaw(offset, 'This line is among the MIME headers, but is not one.', BLANK_LINE_FIX);
    offset += line.length;
  }
  return { headers };
}

function readBoundary(text: string, headers: readonly Header[]): string | Flaw {
  const fix = 'Start with the header Content-Type: multipart/mixed; boundary="BOUNDARY", with no empty line above it.';
  const offset = Math.max(0, text.search(/^Content-Type:/im));
  if (!mediaTypeOf({ headers })?.startsWith('multipart/')) {
    return new Flaw(offset, 'The first block of headers has no multipart Content-Type.', fix);
  }
  const parameters = headerOf({ headers }, 'Content-Type')?.replace(/^[^;]*/, '') ?? '';
  const matches = [...parameters.matchAll(PARAMETER)];
  if (!/^\s*;?\s*$/.test(parameters.slice(matches.reduce((length, [whole]) => length + whole.length, 0)))) {
    return new Flaw(offset, 'The parameters of the Content-Type are malformed.', 'Put the boundary in double quotes.');
  }
  const [, , bare, quoted] = matches.find(([, name]) => name?.toLowerCase() === 'boundary') ?? [];
  return (bare ?? quoted?.replace(/\\(\W)/g, '$1')) || new Flaw(offset, 'The Content-Type names no boundary.', fix);
}

/** Where the next line that starts with the delimiter starts, or -1. */
function nextDelimiter(text: string, from: number, delimiter: string, newline: string): number {
  for (let at = text.indexOf(delimiter, from); at >= 0; at = text.indexOf(delimiter, at + 1)) {
    const after = text.slice(at + delimiter.length, at + delimiter.length + 2);
    if ((at === from || text.endsWith(newline, at)) && /^(?:$|[ \t\r\n]|--)/.test(after)) return at;
  }
  return -1;
}

/** The parts of an archive. Like Karpenter, it finds none where the boundary never appears. */
export function readMime(text: string): MimePart[] | Flaw {
  const top = readHeaders(text, 0, /:/);
  if (top instanceof Flaw) return top;
  const boundary = readBoundary(text, top.headers);
  if (boundary instanceof Flaw) return boundary;
  const delimiter = `--${boundary}`;
  const parts: MimePart[] = [];
  let newline: string | undefined;
  for (let offset = top.end ?? text.length; offset < text.length;) {
    const line = lineAt(text, offset);
    const rest = line.startsWith(delimiter) ? /^(--)?[ \t]*(\r?\n|)$/.exec(line.slice(delimiter.length)) : null;
    if (!line.endsWith('\n') || rest?.[1]) break;
    if (!rest || (newline && rest[2] !== newline)) {
      if (newline) return new Flaw(offset, 'This boundary line has more on it than the boundary.');
      offset += line.length;
      continue;
    }
    newline = rest[2] ?? '\n';
    const head = readHeaders(text, offset + line.length, PART_HEADER);
    if (head instanceof Flaw) return head;
    if (head.end === undefined) break;
    const next = nextDelimiter(text, head.end, delimiter, newline);
    if (next < 0) return new Flaw(offset, 'This MIME part is never closed.', `End with the line ${delimiter}--.`);
    parts.push({ headers: head.headers, content: text.slice(head.end, next - newline.length), offset: head.end });
    offset = next;
  }
  return parts;
}

/** An archive that `readMime` reads back as these parts. */
export function writeMime(parts: readonly Pick<MimePart, 'headers' | 'content'>[]): string {
  let boundary = 'BOUNDARY';
  while (parts.some(({ content }) => content.includes(`--${boundary}`))) boundary += '-X';
  const blocks = parts.map(({ headers, content }) => {
    return `--${boundary}\n${headers.map(([name, value]) => `${name}: ${value}\n`).join('')}\n${content}\n`;
  });
  return `MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary="${boundary}"\n\n${blocks.join('')}--${boundary}--\n`;
}
