/** How a quantity was spelt, which Kubernetes keeps when it writes it back: `1Gi`, `1G` or `1e9`. */
export type QuantityFormat = 'binary' | 'decimal' | 'exponent';

/** A Kubernetes resource quantity, held exactly. */
export interface Quantity {
  /** Billionths of a unit, the finest step that Kubernetes keeps. */
  readonly nanos: bigint;
  readonly format: QuantityFormat;
}

const UNIT = 1_000_000_000n;
const LARGEST_BINARY = (2n ** 63n - 1n) * UNIT;
const BINARY_SUFFIXES = ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];
/** From 10^-9 up, in steps of a thousand. */
const DECIMAL_SUFFIXES = ['n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E'];
/** Far past any real amount. It keeps `1e999999999` from filling memory. */
const LARGEST_EXPONENT = 1000;
const QUANTITY = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:([KMGTPE]i)|[eE]([+-]?\d+)|([numkMGTPE]?))$/;

/** Divides, and rounds away from zero as Kubernetes does. */
function divideUp(amount: bigint, divisor: bigint): bigint {
  return (amount + (amount < 0n ? 1n - divisor : divisor - 1n)) / divisor;
}

/** Reads `100m`, `1.5Gi`, `1e3` or a number. Gives nothing for a text that is not a quantity. */
export function parseQuantity(text: string | number | bigint): Quantity | undefined {
  const match = QUANTITY.exec(String(text));
  if (!match) return undefined;
  const [, sign, whole = '', fraction = '', binary, exponent, decimal = ''] = match;
  const power = exponent === undefined ? DECIMAL_SUFFIXES.indexOf(decimal) * 3 - 9 : Number(exponent);
  if (Math.abs(power) > LARGEST_EXPONENT) return undefined;

  const digits = BigInt(whole + fraction) << BigInt(10 * BINARY_SUFFIXES.indexOf(binary ?? ''));
  const shift = power + 9 - fraction.length;
  let nanos = shift >= 0 ? digits * 10n ** BigInt(shift) : divideUp(digits, 10n ** BigInt(-shift));
  if (binary && nanos > LARGEST_BINARY) nanos = LARGEST_BINARY;
  const notBinary = exponent ? 'exponent' : 'decimal';
  return { nanos: sign === '-' ? -nanos : nanos, format: binary ? 'binary' : notBinary };
}

/** A whole number of units, such as bytes or pods. */
export function quantityOf(units: number, format: QuantityFormat = 'decimal'): Quantity {
  return { nanos: BigInt(Math.ceil(units)) * UNIT, format };
}

/** A whole number of thousandths, such as millicores. */
export function milliQuantityOf(thousandths: number): Quantity {
  return { nanos: BigInt(Math.ceil(thousandths)) * 1_000_000n, format: 'decimal' };
}

/** Whole units, rounded up. */
export function quantityValue({ nanos }: Quantity): number {
  return Number(divideUp(nanos, UNIT));
}

/** Thousandths, rounded up. */
export function milliValue({ nanos }: Quantity): number {
  return Number(divideUp(nanos, 1_000_000n));
}

/** Negative where `a` is less than `b`, zero where they are equal in any spelling, and otherwise positive. */
export function compareQuantities(a: Quantity, b: Quantity): number {
  return Math.sign(Number(a.nanos - b.nanos));
}

/** Takes out `step` as often as it divides `amount`, up to `most` times. */
function factorOut(amount: bigint, step: bigint, most: number): { rest: bigint; times: number } {
  let rest = amount;
  let times = 0;
  for (; times < most && rest % step === 0n; times++) rest /= step;
  return { rest, times };
}

/** The canonical spelling: no fraction, and the largest suffix that loses nothing. `1.5Gi` becomes `1536Mi`. */
export function formatQuantity({ nanos, format }: Quantity): string {
  if (nanos === 0n) return '0';
  const size = nanos < 0n ? -nanos : nanos;
  if (format === 'binary' && size >= 1024n * UNIT && nanos % UNIT === 0n) {
    const { rest, times } = factorOut(nanos / UNIT, 1024n, BINARY_SUFFIXES.length - 1);
    return `${rest}${BINARY_SUFFIXES[times]}`;
  }
  const { rest, times } = factorOut(nanos, 1000n, format === 'exponent' ? Infinity : DECIMAL_SUFFIXES.length - 1);
  if (format !== 'exponent') return `${rest}${DECIMAL_SUFFIXES[times]}`;
  return times === 3 ? `${rest}` : `${rest}e${times * 3 - 9}`;
}
