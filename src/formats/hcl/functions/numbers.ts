import { asInteger, asItems, asNumber, convert } from '../language/convert.js';
import { invalid, unsupported } from '../language/errors.js';
import { add, ceiling, compareNumbers, floor, magnitudeOf, wholeNumber, type Num } from '../language/number.js';
import { BOOL, NUMBER, number, sequence, type HclValue } from '../language/value.js';
import { fixed, variadic, type Definitions } from './definition.js';

/** Terraform's own limit. */
const MAX_RANGE = 1024;

function range(...args: HclValue[]): HclValue {
  const numbers = args.map(asNumber);
  const [start = wholeNumber(0), end = start, given] = numbers.length === 1 ? [undefined, ...numbers] : numbers;
  const step = given ?? wholeNumber(compareNumbers(end, start) < 0 ? -1 : 1);
  const direction = step.top < 0n ? -1 : 1;
  if (step.top === 0n || compareNumbers(end, start) === -direction) throw invalid('The step does not lead to the end.');
  const items: HclValue[] = [];
  for (let at = start; compareNumbers(end, at) === direction; at = add(at, step)) {
    if (items.push(number(at)) > MAX_RANGE) throw invalid(`The range has more than ${MAX_RANGE} elements.`);
  }
  return sequence('list', items, NUMBER);
}

function parseInteger(text: HclValue, radix: HclValue): HclValue {
  const base = asInteger(radix);
  if (text.kind !== 'string' || base < 2 || base > 62) throw invalid('It takes a string and a base from 2 to 62.');
  if (base > 36 || text.value.length > 100) throw unsupported('parseint() with a base over 36 or over 100 digits');
  const digits = [...text.value.replace(/^[-+]/, '')].map((digit) => parseInt(digit, base));
  if (digits.length === 0 || digits.some(Number.isNaN)) throw invalid('The text is not a whole number in that base.');
  const size = digits.reduce((total, digit) => total * BigInt(base) + BigInt(digit), 0n);
  return number(text.value.startsWith('-') ? -size : size);
}

/** Terraform computes powers in 64-bit floats, whose last digit depends on the library unless the result is exact. */
function power(base: HclValue, exponent: HclValue): HclValue {
  const a = asNumber(base);
  const b = asNumber(exponent);
  const isSmall = a.bottom === 1n && b.bottom === 1n && b.top >= 0n && b.top < 64n;
  const result = isSmall ? a.top ** b.top : undefined;
  if (result === undefined || !Number.isSafeInteger(Number(result)))
    throw unsupported('pow() beyond whole numbers below 2^53');
  return number({ top: result, bottom: 1n, bits: 53 });
}

function sum(list: HclValue): HclValue {
  const numbers = asItems(list).map(asNumber);
  if (numbers.length === 0) throw invalid('The list is empty.');
  return number(numbers.reduce(add));
}

const extreme =
  (sign: number) =>
  (...args: HclValue[]): HclValue =>
    number(args.map(asNumber).reduce((best, each) => (compareNumbers(each, best) === sign ? each : best)));

const onNumber =
  (change: (value: Num) => Num) =>
  (value: HclValue): HclValue =>
    number(change(asNumber(value)));

export const numberFunctions: Definitions = {
  abs: fixed(onNumber(magnitudeOf)),
  ceil: fixed(onNumber(ceiling)),
  floor: fixed(onNumber(floor)),
  max: variadic(1, extreme(1)),
  min: variadic(1, extreme(-1)),
  parseint: fixed(parseInteger),
  pow: fixed(power),
  range: variadic(1, range, 3),
  signum: fixed((value) => number(Math.sign(asInteger(value)))),
  sum: fixed(sum),
  tobool: fixed((value) => convert(value, BOOL)),
  tonumber: fixed((value) => convert(value, NUMBER)),
};
