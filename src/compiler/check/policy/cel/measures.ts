// Quantities and durations, each held exactly.

import { parseDuration } from '../../../../karpenter/duration.js';
import { parseQuantity, type Quantity } from '../../../../karpenter/quantity.js';
import { Amount, fail, Span, type Overloads } from './values.js';

const UNIT = 1_000_000_000n;

/** Whether Go's parser keeps a quantity in an int64 with no fraction. */
function isSpeltAsInteger(text: string): boolean {
  const [, whole = '', fraction = '', suffix = ''] = /^[+-]?0*(\d*)\.?(\d*)(.*)$/.exec(text) ?? [];
  const digits = Math.max(whole.length, 1) + fraction.length;
  if (suffix.endsWith('i')) return fraction === '' && digits + 3 * 'KMGTPE'.indexOf(suffix.charAt(0)) <= 11;
  const scale = /^[eE]./.test(suffix) ? Number(suffix.slice(1)) : 3 * 'num kMGTPE'.indexOf(suffix || ' ') - 9;
  return digits <= 18 && scale >= fraction.length;
}

/** Go takes a quantity with no digits, such as `Gi`, for zero. */
function parsed(text: string): Quantity | undefined {
  return parseQuantity(text && text.replace(/^[+-]?\.?(?=$|[a-zA-Z])(?![PE]i)/, '0'));
}

function quantity(text: string): Amount {
  const { nanos } = parsed(text) ?? fail('the text is not a quantity');
  return new Amount(nanos, isSpeltAsInteger(text) && BigInt.asIntN(64, nanos / UNIT) === nanos / UNIT);
}

function plus(sign: bigint) {
  return (a: Amount, b: Amount | bigint): Amount => {
    const other = typeof b === 'bigint' ? new Amount(b * UNIT, true) : b;
    return new Amount(a.nanos + sign * other.nanos, a.isInteger && other.isInteger);
  };
}

const signOf = (amount: bigint): bigint => BigInt(Math.sign(Number(amount)));
const span = (nanos: bigint): Span => (BigInt.asIntN(64, nanos) === nanos ? new Span(nanos) : fail('integer overflow'));

export const MEASURES: Overloads = {
  'quantity(string)': quantity,
  'isQuantity(string)': (text: string) => parsed(text) !== undefined,
  'sign(quantity)': ({ nanos }: Amount) => signOf(nanos),
  'quantity.isGreaterThan(quantity)': (a: Amount, b: Amount) => a.nanos > b.nanos,
  'quantity.isLessThan(quantity)': (a: Amount, b: Amount) => a.nanos < b.nanos,
  'quantity.compareTo(quantity)': (a: Amount, b: Amount) => signOf(a.nanos - b.nanos),
  'quantity.isInteger()': ({ isInteger }: Amount) => isInteger,
  'quantity.asInteger()': (a: Amount) => (a.isInteger ? a.nanos / UNIT : fail('cannot convert value to integer')),
  'quantity.asApproximateFloat()': ({ nanos }: Amount) => Number(`${nanos}e-9`),
  'quantity.add(quantity)': plus(1n),
  'quantity.add(int)': plus(1n),
  'quantity.sub(quantity)': plus(-1n),
  'quantity.sub(int)': plus(-1n),

  'duration(string)': (text: string) =>
    new Span(parseDuration(text) ?? fail("type conversion error from 'string' to a duration")),
  'duration(duration)': (value: Span) => value,
  'int(duration)': ({ nanos }: Span) => nanos,
  'string(duration)': ({ nanos }: Span) =>
    `${Number(`${nanos}e-9`).toLocaleString('en-US', { useGrouping: false, maximumFractionDigits: 9 })}s`,
  '+(duration,duration)': (a: Span, b: Span) => span(a.nanos + b.nanos),
  '-(duration,duration)': (a: Span, b: Span) => span(a.nanos - b.nanos),
  'duration.getHours()': ({ nanos }: Span) => nanos / (3600n * UNIT),
  'duration.getMinutes()': ({ nanos }: Span) => nanos / (60n * UNIT),
  'duration.getSeconds()': ({ nanos }: Span) => nanos / UNIT,
  'duration.getMilliseconds()': ({ nanos }: Span) => nanos / 1_000_000n,
};
