import * as z from 'zod/mini';
import type { Report } from './diagnostics/diagnostic.js';
import type { Located, Site } from './diagnostics/origin.js';
import { formatPath, type Path } from './diagnostics/path.js';
import { didYouMean, listed } from './diagnostics/wording.js';
import { isUnknownAt } from './gaps.js';
import { describeValue, getPath, withPath, type Value } from './tree.js';
import { codes } from './codes.js';
import { holdsUnknown } from './unknown.js';

type Issue = z.core.$ZodIssue;

const KINDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a map',
  record: 'a map',
};

/** What the schema wants at an issue. For unknown keys it is the known ones, a line each. */
function expectation(issue: z.core.$ZodRawIssue): string {
  switch (issue.code) {
    case 'unrecognized_keys':
      return Object.keys((issue.inst as z.ZodMiniObject).shape).join('\n');
    case 'invalid_type':
      return KINDS[issue.expected] ?? issue.expected;
    case 'invalid_value':
      return listed(issue.values.map(String), 'or');
    case 'too_small':
      return issue.origin === 'number' ? `at least ${issue.minimum}` : `of length ${issue.minimum} or more`;
    case 'too_big':
      return issue.origin === 'number' ? `at most ${issue.maximum}` : `of length ${issue.maximum} or less`;
    default:
      return 'of another form';
  }
}

/** Replaces a union's issue by those of the alternative that the value is nearest to. */
function flatten(issues: readonly Issue[], prefix: readonly PropertyKey[] = []): Issue[] {
  return issues.flatMap((issue) => {
    const path = [...prefix, ...issue.path];
    if (issue.code === 'invalid_key') return flatten(issue.issues, path);
    if (issue.code !== 'invalid_union') return [{ ...issue, path }];
    const wrongKind = ({ code, path }: Issue): boolean => path.length === 0 && /^invalid_(type|value)$/.test(code);
    const [nearest] = issue.errors.filter((each) => !each.some(wrongKind)).sort((a, b) => a.length - b.length);
    if (nearest) return flatten(nearest, path);
    const kinds = issue.errors.flatMap((each) => each.filter(wrongKind).map(({ message }) => message));
    return [{ code: 'custom', path, message: listed([...new Set(kinds)], 'or') || issue.message }];
  });
}

/**
 * An empty key counts as absent, and so does an unknown value that does not fit. A bare scalar where text belongs is
 * read as it was typed: `1.30`, not 1.3.
 */
function mend(root: unknown, issue: Issue, source: Located<unknown>): unknown {
  const path = issue.path as Path;
  const value = getPath(root, path);
  if (value === null && typeof path.at(-1) === 'string') return withPath(root, path, undefined);
  if (typeof value === 'string' && holdsUnknown(value) && typeof path.at(-1) === 'string') {
    return withPath(root, path, undefined);
  }
  const wantsText = issue.code === 'invalid_type' && issue.expected === 'string';
  if (!wantsText || (typeof value !== 'number' && typeof value !== 'boolean')) return root;
  return withPath(root, path, source.locate(path).origin?.spelling ?? String(value));
}

/** Advice for a key that belongs somewhere else. */
export type Elsewhere = (key: string) => string | undefined;

/** In a map between braces, what follows a comma in a value becomes a key. So this key is not named. */
function reportSpilledSecret({ origin, path }: Site, known: readonly string[], report: Report): void {
  report(codes.unknownKey, {
    origin,
    path: path?.slice(0, -1),
    message: 'This set_sensitive entry has an unknown key. It is not shown, since it may be a part of the value.',
    fix: `The keys here are ${listed(known)}. If the value holds a comma, put it in single quotes and write "\\," for the comma.`,
  });
}

function reportIssue(
  issue: Issue,
  value: Value | undefined,
  source: Located<unknown>,
  report: Report,
  elsewhere?: Elsewhere,
): void {
  const path = issue.path as Path;
  if (issue.code === 'unrecognized_keys') {
    const known = issue.message.split('\n').filter((key) => key !== '$schema');
    for (const key of issue.keys) {
      if (path.includes('set_sensitive'))
        return reportSpilledSecret(source.locate([...path, key], 'key'), known, report);
      report(codes.unknownKey, {
        ...source.locate([...path, key], 'key'),
        message: `Unknown key "${key}"${path.length > 0 ? ` under ${formatPath(path)}` : ''}.`,
        fix: didYouMean(key, known) ?? elsewhere?.(key) ?? `The keys here are ${listed(known)}.`,
      });
    }
    return;
  }
  const site = source.locate(path);
  const subject = formatPath(path.length > 0 ? path : (site.path ?? [])) || 'The document';
  const found = path.includes('set_sensitive') ? '' : `, not ${describeValue(value)}`;
  const isSentence = /^[A-Z`].*\.$/s.test(issue.message);
  report(codes.invalid, {
    ...site,
    message: isSentence
      ? issue.message
      : value === undefined
        ? `${subject} is missing.`
        : `${subject} must be ${issue.message}${found}.`,
    fix: isSentence ? undefined : `${value === undefined ? 'Add it, as' : 'Write it as'} ${issue.message}.`,
  });
}

/**
 * Checks what a user wrote against a zod schema, and reports each problem at its line. A check's own `error` is either
 * what the value must be ("a region, such as …") or a whole sentence.
 */
export function checkShape<T>(
  source: Located<unknown>,
  schema: z.ZodMiniType<T>,
  report: Report,
  elsewhere?: Elsewhere,
): T | undefined {
  for (let root = source.value; ;) {
    const result = schema.safeParse(root, { error: expectation });
    if (result.success) return result.data;
    const issues = flatten(result.error.issues);
    const mended = issues.reduce((each, issue) => mend(each, issue, source), root);
    if (mended === root) {
      const known = issues.filter(({ path }) => !isUnknownAt(source.value, path as Path));
      for (const issue of known) reportIssue(issue, getPath(root, issue.path as Path), source, report, elsewhere);
      return undefined;
    }
    root = mended;
  }
}
