import { setKey } from '../../../base/tree.js';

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
  if (typeof value !== 'object' || Object.getPrototypeOf(value) !== Object.prototype) return resolve(value);
  const object = value as Record<string, unknown>;
  const keys = Object.keys(object);
  if (keys.some((key) => !PLAIN.test(key) || typeof object[key] === 'function')) return resolve(value);
  const resolved: Record<string, unknown> = {};
  for (const key of keys) {
    const item = resolveData(object[key], resolve);
    if (item !== undefined) setKey(resolved, key, item);
  }
  return resolved;
}
