// What happens to a diagnostic between the stage that found it and the user.

import { codes } from '../config/codes.js';
import type { Config } from '../config/config.js';
import { diagnostic, type Diagnostic } from '../../base/diagnostics/diagnostic.js';
import { describeOrigin, type Located, type Origin } from '../../base/diagnostics/origin.js';
import { formatPath } from '../../base/diagnostics/path.js';
import { didYouMean } from '../../base/diagnostics/wording.js';
import type { LoweringContext } from '../lower/fleet.js';
import { byText, getPath, type ValueMap } from '../../base/tree.js';

const NO_RULES: ReadonlySet<string> = new Set();

/** Only warnings and notes can be silenced, and errors of the rules, which can be wrong about a cluster they cannot see. */
export function isIgnored(
  { code, object, severity }: Diagnostic,
  { ignore }: Pick<Config, 'ignore'>,
  rules = NO_RULES,
): boolean {
  if (severity === 'error' && !rules.has(code)) return false;
  const matches = (wanted: string): boolean =>
    wanted.toLowerCase() === object?.toLowerCase() || wanted === object?.slice(object.indexOf('/') + 1);
  return ignore.some((each) => each.code === code && (each.object === undefined || matches(each.object)));
}

/** A value that karpctl supplied has no line, so point at the nearest thing that the user wrote, and say whose it is. */
function atUsersLine(found: Diagnostic, merged: Located<ValueMap>, config: Config): Diagnostic {
  const { origin, path = [], message } = found;
  if (origin?.kind !== 'built-in') return found;
  let own: Origin | undefined;
  for (let depth = path.length - 1; depth >= 2 && !own; depth--) {
    const above = merged.locate(path.slice(0, depth), 'key').origin;
    if (above?.kind !== 'built-in') own = above;
  }
  own ??= config.locate(['name']).origin;
  const what = getPath(merged.value, path) === undefined ? 'entry' : 'value';
  return own ? { ...found, origin: own, message: `${message} The ${what} comes from ${origin.name}.` } : found;
}

/** Without repeats, and by file and line. Those with no place in a file come first, in the order found. */
export function inReadingOrder(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  // The items that one `--set` index skips share their place and their problem.
  const key = ({ code, severity, message, origin, path }: Diagnostic): string =>
    [code, severity, message, origin && describeOrigin(origin), formatPath(path ?? []).replace(/\[\d+\]$/, '')].join(
      '\n',
    );
  const place = ({ origin }: Diagnostic): [string, number, number] =>
    origin?.kind === 'file' ? [origin.file.path, origin.line, origin.column] : ['', 0, 0];
  return [...new Map(diagnostics.map((each) => [key(each), each])).values()].sort((a, b) => {
    const one = place(a);
    const other = place(b);
    return byText(one[0], other[0]) || one[1] - other[1] || one[2] - other[2];
  });
}

function misspeltIgnores(
  shown: readonly Diagnostic[],
  { ignore, locate }: Config,
  rules: ReadonlySet<string>,
): Diagnostic[] {
  const given = new Set(shown.map(({ code }) => code));
  return ignore.flatMap(({ code }, index) => {
    const fix = given.has(code) || rules.has(code) ? undefined : didYouMean(code, given);
    return fix
      ? diagnostic(codes.unknownIgnore, { ...locate(['ignore', index]), message: `"${code}" silences nothing.`, fix })
      : [];
  });
}

/** What the user sees of the diagnostics that were found. Without a merged config, nothing can be silenced. */
export function present(
  found: readonly Diagnostic[],
  context: Pick<LoweringContext, 'config' | 'merged'> | undefined,
  rules = NO_RULES,
): Diagnostic[] {
  if (!context) return inReadingOrder(found);
  const { config, merged } = context;
  const shown = found
    .filter((each) => !isIgnored(each, config, rules))
    .map((each) => atUsersLine(each, merged, config));
  return inReadingOrder([...shown, ...misspeltIgnores(shown, config, rules)]);
}
