import { createContext, Script, type Context } from 'node:vm';
import { RE2JS, RE2JSSyntaxException } from 're2js';
import { asString } from '../language/convert.js';
import { invalid, overLimit, unsupported } from '../language/errors.js';
import { SLOW_STEP, type HclHost } from '../language/scope.js';
import { typeOf } from '../language/types.js';
import { checkCount, checkSize, mapping, sequence, STRING, string, type HclValue } from '../language/value.js';
import type { Definitions } from './definition.js';

const TIMEOUT_MS = 1000;

function compile(pattern: string): RE2JS {
  try {
    return RE2JS.compile(pattern);
  } catch (error) {
    if (!(error instanceof RE2JSSyntaxException)) throw error;
    // Go lets two groups share a name, and re2js does not.
    if (error.getDescription().startsWith('duplicate')) throw unsupported('two groups of one name in a pattern');
    throw invalid(`The pattern is not valid: ${error.getDescription()}.`);
  }
}

let sandbox: { context: Context; script: Script } | undefined;

/** A long pattern on a long text takes time by the product of their lengths, and only `vm` can interrupt it. */
function inTime<T>(run: () => T): T {
  sandbox ??= { context: createContext(), script: new Script('run()') };
  sandbox.context.run = run;
  try {
    return sandbox.script.runInContext(sandbox.context, { timeout: TIMEOUT_MS }) as T;
  } catch (error) {
    const isSlow = (error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
    throw isSlow ? overLimit('This regular expression takes too long.') : error;
  }
}

/** Unlike `matchAll`, Go skips an empty match right after another match. */
function matches(host: HclHost, expression: RE2JS, text: string): RegExpExecArray[] {
  host.budget.spend(2 * SLOW_STEP);
  return inTime(() => {
    const found: RegExpExecArray[] = [];
    let end = -1;
    for (const match of expression.matchAll(text) as Iterable<RegExpExecArray>) {
      if (match[0] !== '' || match.index !== end) checkCount(found.push(match));
      end = match.index + match[0].length;
    }
    return found;
  });
}

function captures(expression: RE2JS, match: readonly (string | undefined)[]): HclValue {
  const group = (index: number): HclValue =>
    match[index] === undefined ? { kind: 'null', type: STRING } : string(match[index]);
  const count = expression.groupCount();
  const named = Object.entries(expression.namedGroups());
  if (count === 0) return group(0);
  if (named.length === 0)
    return sequence(
      'tuple',
      Array.from({ length: count }, (_, index) => group(index + 1)),
    );
  if (named.length < count) throw invalid('The pattern mixes named and unnamed groups.');
  return mapping(
    'object',
    named.map(([name, index]) => [name, group(index)]),
  );
}

function expand(replacement: string, match: RegExpExecArray): string {
  return replacement.replace(
    /\$(?:\$|([\p{L}\p{Nd}_]+)|\{([\p{L}\p{Nd}_]+)\})/gu,
    (_, bare?: string, braced?: string) => {
      const name = bare ?? braced;
      if (name === undefined) return '$';
      return (/^(?:0|[1-9]\d*)$/.test(name) ? match[Number(name)] : match.groups?.[name]) ?? '';
    },
  );
}

function replace(host: HclHost, source: HclValue, search: HclValue, substitute: HclValue): HclValue {
  const text = asString(source);
  const wanted = asString(search);
  const replacement = asString(substitute);
  if (wanted.length < 2 || !wanted.startsWith('/') || !wanted.endsWith('/')) {
    const pieces = wanted === '' ? ['', ...text, ''] : text.split(wanted);
    checkSize(pieces.length * replacement.length);
    return string(pieces.join(replacement));
  }
  let result = '';
  let end = 0;
  for (const match of matches(host, compile(wanted.slice(1, -1)), text)) {
    checkSize(result.length + replacement.length * Math.max(1, match[0].length));
    result += text.slice(end, match.index) + expand(replacement, match);
    end = match.index + match[0].length;
  }
  return string(result + text.slice(end));
}

function firstMatch(host: HclHost, pattern: HclValue, text: HclValue): HclValue {
  const expression = compile(asString(pattern));
  const [first] = matches(host, expression, asString(text));
  if (!first) throw invalid('The pattern does not match.');
  return captures(expression, first);
}

function allMatches(host: HclHost, pattern: HclValue, text: HclValue): HclValue {
  const expression = compile(asString(pattern));
  const found = matches(host, expression, asString(text)).map((match) => captures(expression, match));
  return sequence('list', found, typeOf(captures(expression, [])));
}

export const regexFunctions: Definitions = {
  regex: { arity: [2, 2], run: firstMatch },
  regexall: { arity: [2, 2], run: allMatches },
  replace: { arity: [3, 3], run: replace },
};
