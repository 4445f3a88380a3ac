import type { Located } from '../base/diagnostics/origin.js';
import { startsWith, type Path } from '../base/diagnostics/path.js';
import { getPath, withPath, type Value, type ValueMap } from '../base/tree.js';

type Content = ValueMap & { apiVersion: string; kind: string; metadata: ValueMap & { name: string } };

/** A Kubernetes-style document whose kind and name are known to be there. */
export interface Document extends Located<Content> {
  /** Present on a class that was written as v1beta1: what it said of its images. */
  readonly betaImage?: BetaImage;
}

export interface BetaImage {
  readonly family: string | undefined;
  /** The release that an alias gets. */
  readonly version: string;
}

export function documentId({ value }: Document): string {
  return `${value.kind}/${value.metadata.name}`;
}

/** With `value` at `path`, or without that key. */
export function edited<T extends Located<ValueMap>>(document: T, path: Path, value: Value | undefined): T {
  if (value === undefined && getPath(document.value, path) === undefined) return document;
  return { ...document, value: withPath(document.value, path, value) };
}

/** With what `source` holds at `from` placed at `to`, still pointing to where it was written. */
export function copied<T extends Located<ValueMap>>(document: T, to: Path, source: Located<ValueMap>, from: Path): T {
  const locate: T['locate'] = (path, part) =>
    startsWith(path, to) ? source.locate([...from, ...path.slice(to.length)], part) : document.locate(path, part);
  return { ...edited(document, to, getPath(source.value, from)), locate };
}

/** With `value` at `path`, all of which points to the one thing at `cause` that gave rise to it. */
export function derived<T extends Located<ValueMap>>(document: T, path: Path, value: Value, cause: Path): T {
  const locate: T['locate'] = (at, part) => (startsWith(at, path) ? document.locate(cause) : document.locate(at, part));
  return { ...edited(document, path, value), locate };
}
