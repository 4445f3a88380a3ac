import type { Path } from './diagnostics/path.js';

/** A `bigint` appears only for an integer that a `number` cannot hold exactly, which `--set` keeps as an int64. */
export type Scalar = null | boolean | number | bigint | string;
export type Value = Scalar | Value[] | ValueMap;

/**
 * A plain object with the user's own keys. Any key can occur, `__proto__` and `constructor` too, so read a key that
 * the user chose with `getKey` and write it with `setKey`. Stages share values and never change one in place.
 */
export interface ValueMap {
  [key: string]: Value;
}

/** What files and messages hold in place of a `set_sensitive` value. */
export const SENSITIVE_PLACEHOLDER = '(sensitive value)';

export function isMap(value: unknown): value is ValueMap {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function getKey<T>(map: Readonly<Record<string, T>>, key: string): T | undefined {
  return Object.hasOwn(map, key) ? map[key] : undefined;
}

export function setKey<T>(map: Record<string, T>, key: string, value: T): void {
  if (key !== '__proto__') map[key] = value;
  else Object.defineProperty(map, key, { value, enumerable: true, writable: true, configurable: true });
}

export function getPath(root: unknown, path: Path): Value | undefined {
  let value = root as Value | undefined;
  for (const step of path) {
    if (typeof step === 'number') value = Array.isArray(value) ? value[step] : undefined;
    else value = isMap(value) ? getKey(value, step) : undefined;
  }
  return value;
}

/** A copy of `root` with `value` at `path`, or without that key where `value` is undefined. The rest is shared. */
export function withPath<T>(root: T, path: Path, value: Value | undefined): T {
  const [step, ...rest] = path;
  if (step === undefined) return value as T;
  const child = withPath(getPath(root, [step]), rest, value);
  if (typeof step === 'number') {
    const list = Array.isArray(root) ? [...(root as Value[])] : [];
    while (list.length < step) list.push(null);
    list[step] = child ?? null;
    return list as T;
  }
  const map: ValueMap = isMap(root) ? { ...root } : {};
  if (child === undefined) delete map[step];
  else setKey(map, step, child);
  return map as T;
}

/** Deep equality, in which the order of a map's keys does not count. */
export function equal(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((item, i) => equal(item, b[i]));
  if (!isMap(a) || !isMap(b)) return false;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => equal(a[key], getKey(b, key)));
}

/** Orders texts by code unit, which is the same on every machine and in every locale. */
export function byText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** What a value is, for a message: `a list`, `the number 3`. */
export function describeValue(value: unknown): string {
  if (value === null || value === undefined) return 'null';
  if (Array.isArray(value)) return 'a list';
  if (typeof value === 'boolean') return `the boolean ${value}`;
  if (typeof value === 'number' || typeof value === 'bigint') return `the number ${value}`;
  if (typeof value !== 'string') return 'a map';
  return value.length > 60 ? 'a text' : `the text ${JSON.stringify(value)}`;
}
