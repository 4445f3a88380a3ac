/** What `!!` stands for in a tag. */
export const CORE_TAG = 'tag:yaml.org,2002:';

/** A scalar as Helm's YAML library types it. Every integer is a `bigint`, since a key keeps all of its digits. */
export type Typed = null | boolean | bigint | number | string;

const words = (value: Typed, spellings: string): [string, Typed][] =>
  spellings.split(' ').map((spelling) => [spelling, value]);

const WORDS = new Map([
  ...words(true, 'y Y yes Yes YES true True TRUE on On ON'),
  ...words(false, 'n N no No NO false False FALSE off Off OFF'),
  ...words(null, ' ~ null Null NULL'),
  ...words(NaN, '.nan .NaN .NAN'),
  ...words(Infinity, '.inf .Inf .INF +.inf +.Inf +.INF'),
  ...words(-Infinity, '-.inf -.Inf -.INF'),
]);

const INTEGER = /^([+-]?)(0x[\da-f]+|0o?[0-7]+|0b[01]+|0|[1-9]\d*)$/i;
const FLOAT = /^[+-]?(?:\.\d+|\d+(?:\.\d*)?)(?:e[+-]?\d+)?$/i;
const DOT_FLOAT = /^\.\d+(?:_\d+)*(?:e[+-]?\d+(?:_\d+)*)?$/i;
const TIMESTAMP =
  /^\d{4}-\d\d?-\d\d?(?:[Tt]\d\d?:\d\d?:\d\d?(?:[.,]\d+)?(?:Z|[+-]\d\d:\d\d)| +\d\d?:\d\d?:\d\d?(?:[.,]\d+)?)?$/;
const BASE64 = /^[A-Za-z\d+/]*={0,2}$/;
const INT64 = 2n ** 63n;

/** The value of a bare scalar: `yes` is true, `0644` is 420, `1e3` is 1000, and a date stays text. */
export function typePlain(text: string): Typed {
  const word = text.length <= 5 ? WORDS.get(text) : undefined;
  if (word !== undefined) return word;
  const first = text.charAt(0);
  if (first > '9' || first < '+' || first === '/' || first === ',') return text;
  const digits = text.includes('_') ? text.replaceAll('_', '') : text;
  const whole = integer(digits);
  if (whole !== undefined) return whole;
  const isFloat = first === '.' ? DOT_FLOAT.test(text) : FLOAT.test(digits);
  return isFloat && Number.isFinite(Number(digits)) ? Number(digits) : text;
}

/** An int64, or without a sign a uint64. Helm also takes a sign after `0b`. */
function integer(digits: string): bigint | undefined {
  const [, sign, magnitude] = INTEGER.exec(digits.replace(/^0b([+-])/, '$10b')) ?? [];
  if (magnitude === undefined || magnitude.length > 1000) return undefined;
  const value = BigInt(magnitude.replace(/^0(?=\d)/, '0o'));
  if (sign === '-') return value <= INT64 ? -value : undefined;
  return value < (sign ? INT64 : 2n * INT64) ? value : undefined;
}

/** The value of a scalar with a tag, or nothing where it does not fit the tag. An unknown tag gives text. */
export function typeTagged(text: string, tag: string): Typed | undefined {
  const value = typePlain(text);
  switch (tag.startsWith(CORE_TAG) && tag.slice(CORE_TAG.length)) {
    case 'null':
      return value === null ? value : undefined;
    case 'bool':
      return typeof value === 'boolean' ? value : undefined;
    case 'int':
      return typeof value === 'bigint' ? value : undefined;
    case 'float':
      return typeof value === 'number' || (typeof value === 'bigint' && value < INT64) ? Number(value) : undefined;
    case 'timestamp':
      return isTimestamp(text) ? text : undefined;
    case 'binary':
      return fromBase64(text.replace(/[\r\n]/g, ''));
    default:
      return text;
  }
}

function isTimestamp(text: string): boolean {
  const [year = 0, month = 0, day = 0, hour = 0, minute = 0, second = 0] = text.split(/\D+/).map(Number);
  const date = new Date(Date.UTC(year, month - 1, day));
  const isDay = date.getUTCMonth() === month - 1 && date.getUTCDate() === day;
  return TIMESTAMP.test(text) && isDay && hour < 24 && minute < 60 && second < 60;
}

function fromBase64(text: string): string | undefined {
  return text.length % 4 === 0 && BASE64.test(text) ? Buffer.from(text, 'base64').toString('utf8') : undefined;
}

/** The text that a key becomes on its way to JSON, or nothing for a key that Helm refuses. */
export function keyText(key: Typed): string | undefined {
  if (key === null || (typeof key === 'bigint' && key >= INT64)) return undefined;
  return typeof key === 'number' ? float32Text(Math.fround(key)) : String(key);
}

/** The shortest digits that give this 32-bit float back, laid out as Go's `%g`. */
function float32Text(value: number): string {
  if (Number.isNaN(value)) return '.nan';
  if (!Number.isFinite(value)) return value > 0 ? '.inf' : '-.inf';
  if (Object.is(value, -0)) return '-0';
  let decimals = 0;
  while (Math.fround(Number(value.toExponential(decimals))) !== value) decimals++;
  const shortest = value.toExponential(decimals);
  const exponent = Number(shortest.split('e')[1]);
  return exponent < -4 || exponent >= 6 ? shortest.replace(/(?<=e[+-])\d$/, '0$&') : String(Number(shortest));
}
