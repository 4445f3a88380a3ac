import { createContext, Script, type Context } from 'node:vm';
import { asString } from '../language/convert.js';
import { invalid, overLimit, unsupported } from '../language/errors.js';
import { SLOW_STEP, type Host } from '../language/scope.js';
import { typeOf } from '../language/types.js';
import { checkCount, checkSize, mapping, sequence, STRING, string, type HclValue } from '../language/value.js';
import type { Definitions } from './definition.js';

const TIMEOUT_MS = 1000;
const SPACE = '\\t\\n\\f\\r ';
const POSIX_CLASSES = new Map(
  Object.entries({
    alnum: '0-9A-Za-z',
    alpha: 'A-Za-z',
    digit: '0-9',
    lower: 'a-z',
    upper: 'A-Z',
    space: `${SPACE}\\v`,
    word: '\\w',
    xdigit: '0-9A-Fa-f',
  }),
);
const TOKEN = /\\[^]|\[:\w+:\]|\(\?P?<(?=\w)|\(\?:?|\{\d+(?:,\d*)?\}|\[\^?\]?|[^]/gu;

const beyondReach = (): Error => unsupported('this regular expression');
const literal = (char: string): string => `\\u{${(char.codePointAt(0) ?? 0).toString(16)}}`;

function translateEscape(letter: string, inClass: boolean): string {
  if (/[!-/:-@[-`{-~ ]/.test(letter)) return literal(letter);
  if (/[dDwWnrtfvx]/.test(letter)) return `\\${letter}`;
  if (letter === 's') return inClass ? SPACE : `[${SPACE}]`;
  const outside = new Map([
    ['S', `[^${SPACE}]`],
    ['b', '\\b'],
    ['B', '\\B'],
    ['A', '(?<![^])'],
    ['z', '(?![^])'],
  ]).get(letter);
  if (inClass || !outside) throw beyondReach();
  return outside;
}

/** Translates the part of Go's syntax that means the same in JavaScript, and refuses the rest. */
function compile(pattern: string): RegExp {
  const [prefix = '', flags = ''] = /^\(\?([ims]+)\)/.exec(pattern) ?? [];
  const special = new Map([
    ['.', flags.includes('s') ? '[^]' : '[^\\n]'],
    ['^', flags.includes('m') ? '(?<![^\\n])' : '^'],
    ['$', flags.includes('m') ? '(?![^\\n])' : '$'],
    ['(?P<', '(?<'],
  ]);
  let inClass = false;
  const source = pattern.slice(prefix.length).replace(TOKEN, (token) => {
    if (token.startsWith('\\')) return translateEscape(token.slice(1), inClass);
    if (inClass) {
      const posix = POSIX_CLASSES.get(token.slice(2, -2));
      if (token.startsWith('[:') && !posix) throw beyondReach();
      inClass = token.startsWith('[:') || !token.endsWith(']');
      return posix ?? token;
    }
    if (token === '(?' || token.startsWith('[:') || /\d{4}/.test(token)) throw beyondReach();
    inClass = token.startsWith('[');
    if (inClass) return token.replace(']', '\\]');
    return '{}]'.includes(token) ? literal(token) : (special.get(token) ?? token);
  });
  try {
    return new RegExp(source, flags.includes('i') ? 'giu' : 'gu');
  } catch {
    throw beyondReach();
  }
}

let sandbox: { context: Context; script: Script } | undefined;

/** JavaScript's matching can take exponential time where Go's cannot, and only `vm` can interrupt it. */
function inTime<T>(run: () => T): T {
  sandbox ??= { context: createContext(), script: new Script('run()') };
  sandbox.context.run = run;
  try {
    return sandbox.script.runInContext(sandbox.context, { timeout: TIMEOUT_MS }) as T;
  } catch (error) {
    const isSlow =
      error instanceof RangeError || (error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
    throw isSlow ? overLimit('This regular expression takes too long.') : error;
  }
}

/** Unlike JavaScript, Go skips an empty match right after another match. */
function matches(host: Host, pattern: string, text: string): RegExpExecArray[] {
  host.budget.spend(2 * SLOW_STEP);
  const expression = compile(pattern);
  return inTime(() => {
    const found: RegExpExecArray[] = [];
    let end = -1;
    for (const match of text.matchAll(expression)) {
      if (match[0] !== '' || match.index !== end) checkCount(found.push(match));
      end = match.index + match[0].length;
    }
    return found;
  });
}

function captures(match: RegExpExecArray): HclValue {
  const capture = (text: string | undefined): HclValue =>
    text === undefined ? { kind: 'null', type: STRING } : string(text);
  if (!match.groups) return match.length === 1 ? string(match[0]) : sequence('tuple', match.slice(1).map(capture));
  const named = Object.entries(match.groups);
  if (named.length !== match.length - 1) throw invalid('The pattern mixes named and unnamed groups.');
  return mapping(
    'object',
    named.map(([name, text]) => [name, capture(text)]),
  );
}

function expand(replacement: string, match: RegExpExecArray): string {
  return replacement.replace(/\$(?:\$|(\w+)|\{(\w+)\})/g, (_, bare?: string, braced?: string) => {
    const name = bare ?? braced;
    if (name === undefined) return '$';
    return (/^(?:0|[1-9]\d*)$/.test(name) ? match[Number(name)] : match.groups?.[name]) ?? '';
  });
}

function replace(host: Host, source: HclValue, search: HclValue, substitute: HclValue): HclValue {
  const [text, wanted, replacement] = [asString(source), asString(search), asString(substitute)];
  if (wanted.length < 2 || !wanted.startsWith('/') || !wanted.endsWith('/')) {
    const pieces = wanted === '' ? ['', ...text, ''] : text.split(wanted);
    checkSize(pieces.length * replacement.length);
    return string(pieces.join(replacement));
  }
  let [result, end] = ['', 0];
  for (const match of matches(host, wanted.slice(1, -1), text)) {
    checkSize(result.length + replacement.length * Math.max(1, match[0].length));
    result += text.slice(end, match.index) + expand(replacement, match);
    end = match.index + match[0].length;
  }
  return string(result + text.slice(end));
}

function firstMatch(host: Host, pattern: HclValue, text: HclValue): HclValue {
  const [first] = matches(host, asString(pattern), asString(text));
  if (!first) throw invalid('The pattern does not match.');
  return captures(first);
}

function allMatches(host: Host, pattern: HclValue, text: HclValue): HclValue {
  const found = matches(host, asString(pattern), asString(text)).map(captures);
  return sequence('list', found, found[0] ? typeOf(found[0]) : undefined);
}

export const regexFunctions: Definitions = {
  regex: { arity: [2, 2], run: firstMatch },
  regexall: { arity: [2, 2], run: allMatches },
  replace: { arity: [3, 3], run: replace },
};
