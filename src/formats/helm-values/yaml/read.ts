import {
  diagnostic,
  failure,
  KarpctlError,
  type Diagnostic,
  type Report,
} from '../../../base/diagnostics/diagnostic.js';
import { originAt as originInFile, type Located, type SourceFile } from '../../../base/diagnostics/origin.js';
import { codes } from '../codes.js';
import type { Value } from '../../../base/tree.js';
import { resolveAliases } from './aliases.js';
import { Composer, type ComposeOptions } from './compose.js';
import { locator, type OriginAt } from './locate.js';
import { parseYaml, type ParsedYaml } from './parse.js';
import { YamlProblem } from './problem.js';

export interface ReadYamlOptions {
  /** Helm keeps the last of two equal keys, which is the default. */
  readonly duplicateKeys?: 'last' | 'error' | undefined;
  /** For a text that stands inside another, such as inline YAML: where each of its offsets was written. */
  readonly originAt?: OriginAt | undefined;
  /** Takes warnings of what is valid but hardly meant: curly quotes, and a key that replaces its twin. */
  readonly report?: Report | undefined;
  /** Keeps an int64 whole, as kubectl does. Helm rounds it to a float. */
  readonly exactIntegers?: boolean | undefined;
}

type Reading = ReadYamlOptions & { readonly originAt: OriginAt };

const MOST_SUSPICIONS = 20;

/** The documents of a YAML or JSON text that are not empty, typed as Helm types them. */
export function readYaml(file: SourceFile, options: ReadYamlOptions = {}): Located<Value>[] {
  const originAt = options.originAt ?? ((offset) => originInFile(file, offset));
  return read(file.text, false, { ...options, originAt }).documents;
}

/** Reads as Helm does: one document at most, whatever follows it. `end` is the offset at which it stopped. */
export function readFirstDocument(
  text: string,
  options: Reading,
): { document: Located<Value> | undefined; end: number } {
  const { documents, end } = read(text, true, options);
  return { document: documents[0], end };
}

function read(text: string, firstOnly: boolean, options: Reading): { documents: Located<Value>[]; end: number } {
  const { originAt } = options;
  if (text.startsWith('\uFEFF')) {
    const { documents, end } = read(text.slice(1), firstOnly, { ...options, originAt: (at) => originAt(at + 1) });
    return { documents, end: end + 1 };
  }
  try {
    const parsed = parseYaml(text, firstOnly);
    return { documents: composeDocuments(parsed, options), end: parsed.end };
  } catch (error) {
    if (!(error instanceof YamlProblem)) throw error;
    const { code, message, offset } = error;
    throw failure(code, { origin: originAt(offset), message, fix: hiddenCause(text, offset) ?? error.fix });
  }
}

function composeDocuments(parsed: ParsedYaml, options: Reading): Located<Value>[] {
  const errors: Diagnostic[] = [];
  resolveAliases(parsed);
  const composer = new Composer(parsed, composeOptions(options, errors));
  const documents = parsed.roots.map((root) => ({
    value: composer.document(root),
    locate: locator(composer, root, options.originAt),
  }));
  if (errors.length > 0) throw new KarpctlError(errors);
  return documents.filter(({ value }) => value !== null);
}

function composeOptions(options: Reading, errors: Diagnostic[]): ComposeOptions {
  const { duplicateKeys, originAt, report } = options;
  let duplicates = 0;
  let quotes = 0;
  return {
    exactIntegers: options.exactIntegers ?? false,
    duplicateKey(key, offset, firstOffset) {
      if (++duplicates > MOST_SUSPICIONS || (duplicateKeys !== 'error' && !report)) return;
      const first = originAt(firstOffset);
      // The key may be the rest of a secret that holds a comma.
      const subject = first.kind === 'file' && first.file.confidential ? 'This key' : `The key "${key}"`;
      const problem = {
        origin: originAt(offset),
        message: `${subject} is already in this map${first.kind === 'file' ? `, on line ${first.line}` : ''}.`,
        fix: 'Join the two into one. Otherwise the later replaces the earlier, with all that is under it.',
      };
      if (duplicateKeys === 'error') errors.push(diagnostic(codes.duplicateKey, problem));
      else report?.(codes.duplicateKey, { ...problem, severity: 'warning' });
    },
    curlyQuotes(offset) {
      if (++quotes > MOST_SUSPICIONS) return;
      report?.(codes.curlyQuotes, {
        origin: originAt(offset),
        message: 'Curly quotes do not quote in YAML: they become part of the text.',
        fix: 'Replace them with straight quotes ("). To keep them, put straight quotes around the whole text.',
      });
    },
  };
}

/** What a word processor or a merge leaves behind explains a syntax error better than the grammar does. */
function hiddenCause(text: string, offset: number): string | undefined {
  const lineEnd = text.indexOf('\n', offset);
  const line = text.slice(text.lastIndexOf('\n', offset - 1) + 1, lineEnd < 0 ? undefined : lineEnd);
  if (/[\u2018-\u201e]/.test(line)) return 'This line has curly quotes. Replace them with straight quotes (").';
  if (/\{\{(?:-|\s*\.[A-Z])/.test(line)) return 'This line is a Go template. Give what "helm template" prints instead.';
  if (line.startsWith('```')) return 'This line is a Markdown fence. Delete it, and the one at the end.';
  // These two turn a line into text that runs on, so the error shows only on the next.
  const before =
    text
      .slice(Math.max(0, offset - 1000), offset)
      .split('\n')
      .at(-2) ?? '';
  if ((before + line).includes('\xa0'))
    return 'This line or the one above has a no-break space (U+00A0). Replace it with a plain space.';
  if (/^[ \t]*\/\//m.test(`${before}\n${line}`)) return 'Neither YAML nor JSON has comments that start with //.';
  return /^<{7} /m.test(text) ? 'The file holds the markers of a merge conflict. Resolve it.' : undefined;
}
