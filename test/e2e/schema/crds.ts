import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import type { Json } from '../rig/index.js';

/** The parts of a CRD that tests compare with: those of its storage version. */
export function readCrd(file: string) {
  const { spec } = parse(readFileSync(file, 'utf8'));
  const version = spec.versions.find((each: Json) => each.storage);
  return {
    kind: spec.names.kind as string,
    apiVersion: `${spec.group}/${version.name}`,
    namespaced: spec.scope === 'Namespaced',
    collection: `/apis/${spec.group}/${version.name}${spec.scope === 'Namespaced' ? '/namespaces/NAMESPACE' : ''}/${spec.names.plural}`,
    subresources: version.subresources as Json,
    schema: version.schema.openAPIV3Schema as Json,
  };
}
export type Crd = ReturnType<typeof readCrd>;

/** The CEL rules of one node of a CRD's schema. */
export function celRules(node: Json): string[] {
  return (node['x-kubernetes-validations'] ?? []).map((each: Json) => each.rule);
}

/** The texts that CEL rules quote, such as label keys. */
export function quotedIn(rules: string[]): string[] {
  return [...new Set(rules.flatMap((rule) => [...rule.matchAll(/["']([\w.:/-]+)["']/g)].map((match) => match[1]!)))];
}
