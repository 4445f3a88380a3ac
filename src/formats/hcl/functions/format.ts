import { asBool, asNumber, asString } from '../language/convert.js';
import { invalid, unsupported } from '../language/errors.js';
import { fixedText, numberText, type Num } from '../language/number.js';
import { checkSize, isSequence, string, stringList, type HclValue } from '../language/value.js';
import { variadic, type Definitions } from './definition.js';
import { encodeJson } from './json.js';
import { characters } from './strings.js';

interface Verb {
  readonly flags: string;
  readonly width: number;
  readonly precision: number | undefined;
  readonly letter: string;
}

const VERB = /%(?:%|([-+ #0]*)(\d{0,6})(?:\.(\d{1,3}))?(?:\[(\d+)\])?([a-zA-Z])?)/g;
const BASES = new Map([
  ['b', 2],
  ['o', 8],
  ['d', 10],
  ['x', 16],
  ['X', 16],
]);

function padded(text: string, { flags, width }: Verb): string {
  const padding = (flags.includes('0') ? '0' : ' ').repeat(width && Math.max(0, width - characters(text).length));
  return flags.includes('-') ? text + padding : padding + text;
}

function paddedNumber(text: string, { flags, width }: Verb): string {
  const sign = text.startsWith('-') ? '-' : (['+', ' '].find((flag) => flags.includes(flag)) ?? '');
  const digits = text.replace('-', '');
  if (flags.includes('-')) return (sign + digits).padEnd(width);
  return flags.includes('0') ? sign + digits.padStart(width - sign.length, '0') : (sign + digits).padStart(width);
}

/** Go's `%g`, which has an exponent from a million up and below 0.0001. */
function generalText(value: Num): string {
  const text = numberText(value);
  const [whole = '', fraction = ''] = text.replace('-', '').split('.');
  const exponent = whole.length - 1 - (whole + fraction).search(/[1-9]/);
  if (value.top === 0n || (exponent >= -4 && exponent < 6)) return text;
  const digits = (whole + fraction).replace(/^0+|0+$/g, '').replace(/^\d(?=\d)/, '$&.');
  return `${value.top < 0n ? '-' : ''}${digits}e${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(2, '0')}`;
}

function formatValue(value: HclValue, verb: Verb): string {
  const { flags, precision, letter } = verb;
  if (letter === 'v') {
    if (!flags.includes('#') && value.kind === 'string') return padded(value.value, verb);
    return padded(
      !flags.includes('#') && value.kind === 'number' ? generalText(value.value) : encodeJson(value).value,
      verb,
    );
  }
  if (letter === 't') return String(asBool(value));
  if (letter === 's' || letter === 'q') {
    const text = precision ? characters(asString(value)).slice(0, precision).join('') : asString(value);
    return padded(letter === 'q' ? encodeJson(string(text)).value : text, verb);
  }
  if (letter === 'f') return paddedNumber(fixedText(asNumber(value), precision ?? 6), verb);
  const base = BASES.get(letter);
  if (!base && !'eEgG'.includes(letter)) throw invalid(`There is no verb %${letter}.`);
  if (!base || precision !== undefined || flags.includes('#')) throw unsupported(`this use of %${letter} in format()`);
  const { top, bottom } = asNumber(value);
  if (bottom !== 1n) throw invalid(`%${letter} needs a whole number.`);
  return paddedNumber(letter === 'X' ? top.toString(base).toUpperCase() : top.toString(base), verb);
}

function format(pattern: string, args: readonly HclValue[]): string {
  let next = 0;
  let highest = 0;
  let size = 0;
  const text = pattern.replace(
    VERB,
    (whole, flags: string, width: string, precision?: string, index?: string, letter?: string) => {
      if (whole === '%%') return '%';
      if (!letter)
        throw /%[-+ #0]*(?:\d{7}|\d*\.)/.test(pattern)
          ? unsupported('this verb in format()')
          : invalid('A "%" has no verb.', 'Write %% for a percent sign.');
      if (index) next = Number(index) - 1;
      const value = args[next++];
      if (!value) throw invalid('There are too few arguments for the verbs.');
      highest = Math.max(highest, next);
      const piece = formatValue(value, {
        flags,
        width: Number(width),
        precision: precision ? Number(precision) : undefined,
        letter,
      });
      checkSize((size += piece.length));
      return piece;
    },
  );
  if (highest < args.length) throw invalid('There are more arguments than verbs.');
  return text;
}

function formatList(pattern: HclValue, ...args: HclValue[]): HclValue {
  const [length = 1, other] = new Set(args.filter(isSequence).map(({ items }) => items.length));
  if (other !== undefined) throw invalid('The lists differ in length.');
  let size = 0;
  return stringList(
    Array.from({ length }, (_, row) => {
      const text = format(
        asString(pattern),
        args.map((each) => (isSequence(each) ? (each.items[row] ?? each) : each)),
      );
      checkSize((size += text.length));
      return text;
    }),
  );
}

export const formatFunctions: Definitions = {
  format: variadic(1, (pattern, ...args) => string(format(asString(pattern), args))),
  formatlist: variadic(1, formatList),
};
