import { invalid, overLimit, unsupported } from './errors.js';

/**
 * Terraform's number: a binary float whose mantissa has 512 bits, or 64 where a function counted it. It is held as the
 * fraction `top / bottom`, where `bottom` is a power of two, so that every digit comes out as Terraform prints it.
 */
export interface Num {
  readonly top: bigint;
  readonly bottom: bigint;
  readonly bits: number;
  /** A zero has a sign too, and prints with it. */
  readonly negativeZero?: boolean;
}

const FULL_BITS = 512;
const MAX_EXPONENT = 1000;

const abs = (n: bigint): bigint => (n < 0n ? -n : n);
const isNegative = (a: Num): boolean => a.top < 0n || a.negativeZero === true;
const signed = (a: Num, negative: boolean): Num => (a.top === 0n ? { ...a, negativeZero: negative } : a);
const bitLength = (n: bigint): number => abs(n).toString(2).length;

/** The nearest whole number to a fraction that is not negative, and the even one in a tie. */
function nearest(top: bigint, bottom: bigint): bigint {
  const whole = top / bottom;
  const twiceRest = (top % bottom) * 2n;
  return twiceRest > bottom || (twiceRest === bottom && whole % 2n === 1n) ? whole + 1n : whole;
}

function rounded(top: bigint, bottom: bigint, bits: number): Num {
  if (top === 0n || (bottom === 1n && abs(top) >> BigInt(bits) === 0n)) return { top, bottom: 1n, bits };
  const sign = top < 0n === bottom < 0n ? 1n : -1n;
  const magnitude = bitLength(top) - bitLength(bottom);
  if (Math.abs(magnitude) > MAX_EXPONENT * 4) throw overLimit('This number is too large or too small.');
  const scaled = (shift: bigint): [bigint, bigint] =>
    shift >= 0n ? [abs(top) << shift, abs(bottom)] : [abs(top), abs(bottom) << -shift];
  let shift = BigInt(bits - magnitude);
  const [trialTop, trialBottom] = scaled(shift);
  if (bitLength(trialTop / trialBottom) > bits) shift--;
  const mantissa = nearest(...scaled(shift));
  if (shift <= 0n) return { top: sign * (mantissa << -shift), bottom: 1n, bits };
  const lowestBit = mantissa & -mantissa;
  const common = lowestBit < 1n << shift ? lowestBit : 1n << shift;
  return { top: (sign * mantissa) / common, bottom: (1n << shift) / common, bits };
}

export function wholeNumber(value: number | bigint): Num {
  const top = BigInt(value);
  return { top, bottom: 1n, bits: Math.max(64, bitLength(top)) };
}

/** Reads a decimal number, or gives nothing for any other text. */
export function parseNumber(text: string): Num | undefined {
  if (/^\d{1,30}$/.test(text)) return { top: BigInt(text), bottom: 1n, bits: FULL_BITS };
  if (/^[-+]?(?:inf|[\d.]+p[-+]?\d+)$/i.test(text)) throw unsupported('infinite numbers or binary exponents');
  const [, sign, whole = '', fraction = '', exponent = '0'] =
    /^([-+]?)(\d*)(?:\.(\d*))?(?:[eE]([-+]?\d+))?$/.exec(text) ?? [];
  if (whole + fraction === '') return undefined;
  const power = Number(exponent) - fraction.length;
  if (Math.abs(power) > MAX_EXPONENT || text.length > MAX_EXPONENT)
    throw overLimit('This number is too large or too small.');
  const digits = BigInt(whole + fraction) * (sign === '-' ? -1n : 1n);
  const scale = 10n ** BigInt(Math.abs(power));
  return signed(power >= 0 ? rounded(digits * scale, 1n, FULL_BITS) : rounded(digits, scale, FULL_BITS), sign === '-');
}

export function compareNumbers(a: Num, b: Num): number {
  const difference = a.top * b.bottom - b.top * a.bottom;
  return Math.sign(Number(difference));
}

export function negate(a: Num): Num {
  return signed({ ...a, top: -a.top }, !isNegative(a));
}

export function magnitudeOf(a: Num): Num {
  return isNegative(a) ? negate(a) : a;
}

export function add(a: Num, b: Num): Num {
  const sum = rounded(a.top * b.bottom + b.top * a.bottom, a.bottom * b.bottom, Math.max(a.bits, b.bits));
  return signed(sum, isNegative(a) && isNegative(b));
}

/** A product keeps as many bits as it needs, up to the full mantissa. */
export function multiply(a: Num, b: Num): Num {
  const product = rounded(a.top * b.top, a.bottom * b.bottom, FULL_BITS);
  const needed = product.top === 0n ? 0 : bitLength(product.top / (product.top & -product.top));
  return signed({ ...product, bits: Math.max(a.bits, b.bits, needed) }, isNegative(a) !== isNegative(b));
}

export function divide(a: Num, b: Num): Num {
  if (b.top === 0n) throw a.top === 0n ? invalid('Zero cannot be divided by zero.') : unsupported('a division by zero');
  return signed(rounded(a.top * b.bottom, a.bottom * b.top, Math.max(a.bits, b.bits)), isNegative(a) !== isNegative(b));
}

export function remainder(a: Num, b: Num): Num {
  if (b.top === 0n) return a;
  const quotient = divide(a, b);
  const taken = rounded((quotient.top / quotient.bottom) * b.top, b.bottom, a.bits);
  return add(a, negate(signed(taken, isNegative(b))));
}

export function floor({ top, bottom, bits }: Num): Num {
  return { top: top / bottom - (top % bottom < 0n ? 1n : 0n), bottom: 1n, bits };
}

export function ceiling({ top, bottom, bits }: Num): Num {
  return { top: top / bottom + (top % bottom > 0n ? 1n : 0n), bottom: 1n, bits };
}

/** With exactly `places` digits after the point. */
export function fixedText(value: Num, places: number): string {
  const { top, bottom } = value;
  const digits = String(nearest(abs(top) * 10n ** BigInt(places), bottom)).padStart(places + 1, '0');
  const point = digits.length - places;
  return `${isNegative(value) ? '-' : ''}${digits.slice(0, point)}${places > 0 ? '.' : ''}${digits.slice(point)}`;
}

/** The fewest digits that read back as the same number, without an exponent. */
export function numberText(value: Num): string {
  const { top, bottom, bits } = value;
  if (bottom === 1n && bitLength(top) <= bits) return value.negativeZero ? '-0' : String(top);
  const roundedTo = (places: number): [top: bigint, bottom: bigint] => {
    const scale = 10n ** BigInt(Math.abs(places));
    const sign = top < 0n ? -1n : 1n;
    return places < 0
      ? [sign * nearest(abs(top), scale) * scale, 1n]
      : [sign * nearest(abs(top) * scale, bottom), scale];
  };
  // A fraction is exact with one decimal place for each binary one. Search for the fewest that are enough.
  let tooFew = bottom === 1n ? -String(abs(top)).length : -1;
  let enough = bitLength(bottom) - 1;
  while (enough - tooFew > 1) {
    const places = (tooFew + enough) >> 1;
    if (compareNumbers(rounded(...roundedTo(places), bits), value) === 0) enough = places;
    else tooFew = places;
  }
  return enough < 0 ? String(roundedTo(enough)[0]) : fixedText(value, enough);
}
