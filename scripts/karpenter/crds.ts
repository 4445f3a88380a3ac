// Reads a CRD, and boils it down to the facts that decide a verdict of the API server.

import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import type { Value, ValueMap } from '../../src/base/tree.js';
import { digest } from './digests.js';

/** A node of a CRD's schema, or of ours. */
export interface SchemaNode {
  readonly type?: string;
  readonly properties?: Readonly<Record<string, SchemaNode>>;
  readonly items?: SchemaNode;
  readonly additionalProperties?: SchemaNode;
  readonly default?: Value;
  readonly enum?: readonly string[];
  readonly pattern?: string;
  readonly 'x-kubernetes-validations'?: readonly { rule: string }[];
}

interface CrdVersion {
  readonly name: string;
  readonly storage: boolean;
  readonly subresources: { status?: object; scale?: { specReplicasPath: string } };
  readonly schema: { openAPIV3Schema: SchemaNode };
}

/** The parts of a CRD that karpctl follows: those of its storage version. */
export interface Crd extends Pick<CrdVersion, 'subresources'> {
  readonly kind: string;
  readonly apiVersion: string;
  readonly namespaced: boolean;
  readonly collection: string;
  readonly schema: SchemaNode;
}

export function readCrd(file: string): Crd {
  const { spec } = parse(readFileSync(file, 'utf8')) as {
    spec: { group: string; scope: string; names: { kind: string; plural: string }; versions: CrdVersion[] };
  };
  const version = spec.versions.find((each) => each.storage);
  if (!version) throw new Error(`${file} has no storage version.`);
  const apiVersion = `${spec.group}/${version.name}`;
  const namespaced = spec.scope === 'Namespaced';
  return {
    kind: spec.names.kind,
    apiVersion,
    namespaced,
    collection: `/apis/${apiVersion}${namespaced ? '/namespaces/NAMESPACE' : ''}/${spec.names.plural}`,
    subresources: version.subresources,
    schema: version.schema.openAPIV3Schema,
  };
}

/** The CEL rules of one node of a CRD's schema. */
export function celRules(node: SchemaNode): string[] {
  return (node['x-kubernetes-validations'] ?? []).map((each) => each.rule);
}

/** The texts that CEL rules quote, such as label keys. */
export function quotedIn(rules: string[]): string[] {
  return [...new Set(rules.flatMap((rule) => rule.match(/(?<=["'])[\w.:/-]+(?=["'])/g) ?? []))];
}

/** Every node of a schema, by its path. */
export function nodesOf<T extends SchemaNode>(node: T, path = ''): [string, T][] {
  const children = [
    ...Object.entries(node.properties ?? {}).map(([key, child]) => [`${path}.${key}`, child] as const),
    ...(node.items ? [[`${path}[]`, node.items] as const] : []),
    ...(node.additionalProperties ? [[`${path}.*`, node.additionalProperties] as const] : []),
  ];
  return [[path, node], ...children.flatMap(([childPath, child]) => nodesOf(child as T, childPath))];
}

/** A node's keys but for `keys`, with the lists whose order means nothing sorted. */
export function without(node: object, keys: RegExp): ValueMap {
  const entries = Object.entries(node as ValueMap).filter(([key, value]) => !keys.test(key) && value !== undefined);
  const isSet = (key: string): boolean => key === 'enum' || key === 'required';
  return Object.fromEntries(entries.map(([key, value]) => [key, isSet(key) ? (value as string[]).toSorted() : value]));
}

/** A new object's `status` is discarded, so only its fields count. No CRD describes `metadata`. */
export function outline<T extends SchemaNode>(root: T, describe: (node: T) => ValueMap): Record<string, ValueMap> {
  const nodes = nodesOf(root).filter(([path]) => !path.startsWith('.metadata.'));
  return Object.fromEntries(
    nodes.map(([path, node]) => {
      const facts = describe(node);
      return [path, /^\.(status|metadata)/.test(path) ? { type: facts.type ?? null } : facts];
    }),
  );
}

/** Keys that are walked separately, or that change no verdict. Any other key is a fact. */
const OTHER_KEYS = /^(description|properties|items|additionalProperties|anyOf|x-kubernetes-(validations|map-type))$/;

function factsOfNode(node: SchemaNode): ValueMap {
  const {
    'x-kubernetes-int-or-string': intOrString,
    'x-kubernetes-list-type': listType,
    'x-kubernetes-preserve-unknown-fields': open,
    ...facts
  } = without(node, OTHER_KEYS);
  if (intOrString) facts.type = 'int-or-string';
  if (open) facts.open = true;
  if (listType === 'set') facts.uniqueItems = true;
  else if (listType && listType !== 'atomic') facts.listType = listType;
  // A rule about `oldSelf` applies only to an update.
  const rules = celRules(node).filter((rule) => !rule.includes('oldSelf'));
  if (rules.length > 0) facts.rules = rules.map(digest);
  const labels = quotedIn(rules).filter((key) => key.startsWith('karpenter.k8s.aws/'));
  if (labels.length > 1) facts.labels = labels.sort();
  // The CRDs put these two on the list of a requirement's values, where they have no effect.
  return facts.type === 'array' ? without(facts, /^(pattern|maxLength)$/) : facts;
}

/** The constraints, defaults and rules at each path, such as `NodePool.spec.weight`. */
export function schemaFacts(crds: readonly Crd[]): Record<string, ValueMap> {
  return Object.fromEntries(
    crds.flatMap(({ kind, apiVersion, namespaced, subresources, schema }) => {
      const nodes = outline(schema, factsOfNode);
      nodes[''] = { ...nodes[''], apiVersion, namespaced, discardsStatus: subresources.status !== undefined };
      const scaled = subresources.scale?.specReplicasPath;
      if (scaled) nodes[scaled] = { ...nodes[scaled], maximum: 2 ** 31 - 1 };
      return Object.entries(nodes).map(([path, facts]) => [kind + path, facts]);
    }),
  );
}
