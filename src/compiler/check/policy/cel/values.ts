// CEL's values: a bigint is an int, a number a double, an array a list and a Map a map. The library has the rest.

import type { Path } from '../../../../base/diagnostics/path.js';
import { listed } from '../../../../base/diagnostics/wording.js';
import { isMap } from '../../../../base/tree.js';
import { holdsUnknown, isUnknown, unknownNames } from '../../../../base/unknown.js';

/**
 * Why an expression has no value. An `error` is one in the cluster too. With `unknown` it needs an unknown value of the
 * object, and with `offline` something that only the cluster has. The message then names that.
 */
export class NoValue extends Error {
  constructor(
    readonly kind: 'error' | 'unknown' | 'offline',
    message: string,
    readonly at?: Path,
  ) {
    super(message);
  }
}

/** Stands in the data for what only the cluster has. */
export class Offline {
  constructor(readonly name: string) {}
}

/** An optional, which is empty with `undefined`. */
export class Maybe {
  constructor(readonly value?: unknown) {}
}

/** A quantity. Kubernetes calls it an integer by its spelling: `1000m` is none. */
export class Amount {
  constructor(
    readonly nanos: bigint,
    readonly isInteger: boolean,
  ) {}
}

/** A duration. The library's own rounds to milliseconds. */
export class Span {
  constructor(readonly nanos: bigint) {}
}

/** By signature. A method's first parameter is its receiver, and the signature has made sure of each type. */
export type Overloads = Readonly<Record<string, (...values: never[]) => unknown>>;

export type CelMap = ReadonlyMap<unknown, unknown>;

/** A value, with the field of the object that did most to decide it. */
export interface Traced {
  readonly value: unknown;
  readonly at?: Path | undefined;
}

export const isList = (value: unknown): value is readonly unknown[] => Array.isArray(value);
export const isCelMap = (value: unknown): value is CelMap => value instanceof Map;

/** For a list or a map: the field that each member came from. */
const places = new WeakMap<object, (key: unknown) => Path | undefined>();

export function placeOf(container: object, key: unknown): Path | undefined {
  return places.get(container)?.(key);
}

export function listOf(items: readonly Traced[]): unknown[] {
  const list = items.map(({ value }) => value);
  places.set(list, (index) => items[Number(index)]?.at);
  return list;
}

/** Plain data as the API server decodes it. Given its own path, it remembers that of each member. */
export function toCel(value: unknown, path?: Path): unknown {
  if (typeof value === 'number') return Number.isSafeInteger(value) ? BigInt(value) : value;
  if (value instanceof Offline || (!isList(value) && !isMap(value))) return value;
  const container = isList(value)
    ? value.map((item, index) => toCel(item, path && [...path, index]))
    : new Map(Object.entries(value).map(([key, item]) => [key, toCel(item, path && [...path, key])]));
  if (path) places.set(container, (key) => [...path, typeof key === 'string' ? key : Number(key)]);
  return container;
}

export function typeName(value: unknown): string {
  if (value === null) return 'null';
  if (isList(value)) return 'list';
  if (isCelMap(value)) return 'map';
  if (value instanceof Maybe) return 'optional';
  if (value instanceof Amount) return 'quantity';
  if (value instanceof Span) return 'duration';
  if (value instanceof Uint8Array) return 'bytes';
  // The library's two classes. Only a uint has a primitive value.
  if (typeof value === 'object') return typeof value.valueOf() === 'bigint' ? 'uint' : 'type';
  const names: Record<string, string> = { bigint: 'int', number: 'double', boolean: 'bool' };
  return names[typeof value] ?? typeof value;
}

export function fail(message: string, at?: Path): never {
  throw new NoValue('error', message, at);
}

function unknown(value: unknown, at: Path | undefined): NoValue {
  const names = unknownNames(value).map((name) => `\${${name}}`);
  return new NoValue('unknown', listed(names), at);
}

/** Throws unless at least the type of a value is known. */
export function needType(value: unknown, at?: Path): void {
  if (value instanceof Offline) throw new NoValue('offline', value.name, at);
  if (isUnknown(value)) throw unknown(value, at);
}

/** Throws unless all of a value is known. */
export function needWhole(value: unknown, at?: Path): void {
  needType(value, at);
  if (typeof value === 'string' && holdsUnknown(value)) throw unknown(value, at);
  if (value instanceof Maybe) needWhole(value.value, at);
  if (isList(value) || isCelMap(value)) for (const item of value) needWhole(item, at);
}

/** Throws unless it is known which keys a map has, or how many items a list. */
export function needMembers(value: readonly unknown[] | CelMap, at?: Path): void {
  if (isCelMap(value)) needWhole([...value.keys()], at);
  else for (const item of value) needType(item, at);
}
