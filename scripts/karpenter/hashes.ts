// The pairs of objects whose hashes a release is asked for.

import { isMap, withPath, type Value, type ValueMap } from '../../src/base/tree.js';
import { nodesOf, type Crd, type SchemaNode } from './crds.js';
import { CLASS_EDITS, POOL_EDITS, type Edit } from './edits.js';

export interface HashCase {
  readonly kind: string;
  readonly field: string;
  readonly before?: Value | undefined;
  readonly after?: Value | undefined;
}

export interface HashQuestion<T> {
  readonly about: T;
  readonly objects: readonly Value[];
}

const KINDS: { kind: string; edits: Edit[]; spec: ValueMap }[] = [
  { kind: 'NodePool', edits: POOL_EDITS, spec: { template: { spec: { nodeClassRef: { name: 'main' } } } } },
  { kind: 'EC2NodeClass', edits: CLASS_EDITS, spec: { role: 'node', amiSelectorTerms: [{ alias: 'al2023@v1' }] } },
];

/** A value as the API server stores it, with defaults and without nulls. It refuses a field that the CRD lacks. */
function stored(written: Value | undefined, node: SchemaNode | undefined): Value {
  if (!node) throw new RangeError('The CRD lacks a field.');
  const value = written ?? node.default ?? null;
  if (Array.isArray(value) && node.items) return value.map((item) => stored(item, node.items));
  if (!isMap(value) || node.type !== 'object') return value;
  const keys = new Set([...Object.keys(value), ...Object.keys(node.properties ?? {})]);
  const entries = [...keys].map((key) => [
    key,
    stored(value[key], node.properties?.[key] ?? node.additionalProperties),
  ]);
  return Object.fromEntries(entries.filter(([, child]) => child !== null)) as ValueMap;
}

function schemaOf(crds: readonly Crd[], kind: string): SchemaNode {
  return crds.find((crd) => crd.kind === kind)?.schema ?? {};
}

/** Each edit of edits.ts whose fields the release has. */
export function editQuestions(crds: readonly Crd[]): HashQuestion<HashCase>[] {
  return KINDS.flatMap(({ kind, edits, spec }) =>
    edits.flatMap(([field, before, after]) => {
      const edited = (value: Value | undefined): Value =>
        withPath<Value>({ kind, spec }, field.split('.'), value) ?? null;
      try {
        const objects = [before, after].map((value) => stored(edited(value), schemaOf(crds, kind)));
        return { about: { kind, field, before, after }, objects };
      } catch (error) {
        if (error instanceof RangeError) return [];
        throw error;
      }
    }),
  );
}

/** Two values that Go can decode into a field. They need not be ones that the API server takes. */
function samplesOf(path: string, node: SchemaNode & { format?: string }): Value[] {
  if (path.endsWith('.alias')) return ['al2023@v1', 'al2023@v2'];
  if (node.type === 'boolean') return [false, true];
  if (node.type !== 'string') return [1, 2];
  if (node.format === 'date-time') return ['2025-01-01T00:00:00Z', '2026-01-01T00:00:00Z'];
  // Each reads as a duration, as a quantity and as a plain text.
  return ['1m', '2m'];
}

/** An object that has nothing but a value at a path such as `.spec.taints[].key`. */
function only(path: string, value: Value): Value {
  const steps = path.match(/\[\]|[^.[]+/g) ?? [];
  return steps.reduceRight((inner: Value, step) => (step === '[]' ? [inner] : { [step]: inner }), value);
}

/** For every field of both specs, two objects that differ only there. So a new field needs no edit to be judged. */
export function fieldQuestions(crds: readonly Crd[]): HashQuestion<string>[] {
  return KINDS.flatMap(({ kind }) =>
    nodesOf(schemaOf(crds, kind))
      .filter(([path, node]) => path.startsWith('.spec.') && node.type !== 'object' && node.type !== 'array')
      .map(([path, node]) => ({
        about: kind + path,
        objects: samplesOf(path, node).map((value) => ({ kind, ...(only(path, value) as ValueMap) })),
      })),
  );
}
