const NANOSECONDS: Readonly<Record<string, bigint>> = {
  ns: 1n,
  us: 1_000n,
  '\u00b5s': 1_000n,
  '\u03bcs': 1_000n,
  ms: 1_000_000n,
  s: 1_000_000_000n,
  m: 60_000_000_000n,
  h: 3_600_000_000_000n,
};

const PART = /(?=\.?\d)(\d*)(?:\.(\d*))?(ns|[u\u00b5\u03bc]s|ms|s|m|h)/gy;
const INT64_LIMIT = 2n ** 63n;

/** A duration as Go reads it, such as `1h30m`, in nanoseconds. Nothing where Go refuses it, as it does past 292 years. */
export function parseDuration(text: string): bigint | undefined {
  const body = text.replace(/^[+-]/, '');
  if (body === '0') return 0n;
  let total = 0n;
  let read = 0;
  for (const [part, whole = '', fraction = '', unit = ''] of body.matchAll(PART)) {
    total += (BigInt(whole + fraction) * (NANOSECONDS[unit] ?? 0n)) / 10n ** BigInt(fraction.length);
    read += part.length;
  }
  if (read === 0 || read < body.length) return undefined;
  const signed = text.startsWith('-') ? -total : total;
  return signed >= -INT64_LIMIT && signed < INT64_LIMIT ? signed : undefined;
}

/** The same in milliseconds. */
export function durationMs(text: string): number | undefined {
  const nanoseconds = parseDuration(text);
  return nanoseconds === undefined ? undefined : Number(nanoseconds / 1_000_000n);
}
