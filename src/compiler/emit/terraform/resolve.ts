/** Text that cannot hold a token of any kind, or anything that CDKTF treats specially. */
const PLAIN = /^[\w:*/. -]*$/;

function isPlain(value: unknown): boolean {
  return typeof value === 'string' ? PLAIN.test(value) : typeof value === 'boolean' || value === null;
}

/**
 * Resolves the tokens in data as `resolve` does, but hands it only the parts that may hold one. CDKTF makes several
 * objects and searches for every value, which would be most of a stack's time, and most of a policy is plain text.
 */
export function resolveData(value: unknown, resolve: (value: unknown) => unknown): unknown {
  if (value === undefined || isPlain(value)) return value;
  if (Array.isArray(value)) {
    // A list of tokens and a token of a list are told apart by CDKTF alone.
    if (!value.every((item) => isPlain(item) || typeof item === 'object')) return resolve(value);
    return value.map((item) => resolveData(item, resolve)).filter((item) => item !== undefined);
  }
  const isData = typeof value === 'object' && Object.getPrototypeOf(value) === Object.prototype;
  const entries = isData ? Object.entries(value as object) : [];
  if (!isData || entries.some(([key, item]) => !PLAIN.test(key) || typeof item === 'function')) return resolve(value);
  const resolved = entries.map(([key, item]) => [key, resolveData(item, resolve)]);
  return Object.fromEntries(resolved.filter(([, item]) => item !== undefined));
}
