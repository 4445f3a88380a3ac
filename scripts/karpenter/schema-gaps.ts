// Compares our schema with the facts of a release's CRDs, node by node, in both directions.

import { equal, type ValueMap } from '../../src/base/tree.js';
import { has } from '../../src/karpenter/features.js';
import { NODE_CLASS_LABEL, wellKnownLabels } from '../../src/karpenter/labels.js';
import { checkValue, objectSchema, type Kind, type Schema } from '../../src/karpenter/schema/index.js';
import { isKind, KINDS } from '../../src/karpenter/schema/kinds.js';
import { nodesOf, outline, without } from './crds.js';
import { DIGESTS } from './digests.js';

/** Keys that are walked separately, or that change no verdict. Any other key must match the CRD. */
const OTHER_KEYS = /^(description|properties|items|additionalProperties|rules|expects|hints|since|until|later.*)$/;

function ourNode(schema: Schema): ValueMap {
  if (schema.checkedByController) return { type: schema.type, open: true };
  const facts = without(schema, OTHER_KEYS);
  if (!schema.uniqueItems) delete facts.uniqueItems;
  if (schema.required?.length === 0) delete facts.required;
  if (schema.rules?.length) facts.rules = schema.rules.map(({ id }) => id).sort();
  return facts;
}

/** A node's facts, with the names of our rules in place of the digests that they stand for. */
function theirNode({ rules, ...facts }: ValueMap): ValueMap {
  if (!Array.isArray(rules)) return facts;
  const ids = (rules as string[]).flatMap((digest) => {
    const known = Object.keys(DIGESTS).filter((id) => DIGESTS[id]?.includes(digest));
    return known.length > 0 ? known : `a CEL rule whose digest ${digest} is not in digests.ts`;
  });
  return { ...facts, rules: [...new Set(ids)].sort() };
}

/** The labels of the provider's domain that a node of our schema takes, as a key or as a map's key. */
function allowedLabels(schema: Schema, theirs: readonly string[]): string[] {
  const ours = [...wellKnownLabels(), NODE_CLASS_LABEL].filter((key) => key.startsWith('karpenter.k8s.aws/'));
  return [...new Set([...ours, ...theirs])].sort().filter((key) => {
    const value = schema.type === 'string' ? key : { [key]: 'x' };
    return checkValue({ value, locate: () => ({}) }, schema, () => undefined);
  });
}

function ourFacts(kind: Kind, minor: number, theirs: Record<string, ValueMap>): [string, ValueMap][] {
  const schema = objectSchema(kind, minor);
  const { apiVersion, namespaced = false } = KINDS[kind];
  const nodes = outline(schema, ourNode);
  nodes[''] = { ...nodes[''], apiVersion, namespaced, discardsStatus: true };
  for (const [path, node] of nodesOf(schema)) {
    const labels = theirs[kind + path]?.labels as string[] | undefined;
    if (labels) nodes[path] = { ...nodes[path], labels: allowedLabels(node, labels) };
  }
  // Where the controller does the checking, the CRD has nothing but keys that take any value.
  const open = Object.keys(nodes).filter((path) => nodes[path]?.open);
  const described = Object.entries(nodes).filter(([path]) => !open.some((parent) => path.startsWith(`${parent}.`)));
  const anyKeys = open.map((path): [string, ValueMap] => [`${path}.*`, { open: true }]);
  return [...described, ...anyKeys].map(([path, facts]) => [kind + path, facts]);
}

function gapsAt(path: string, ours: ValueMap | undefined, theirs: ValueMap | undefined): string[] {
  if (!ours) return [`${path} is new: ${JSON.stringify(theirs)}.`];
  if (!theirs) return [`${path} is gone.`];
  const show = (facts: ValueMap, key: string): string => JSON.stringify(facts[key]) ?? 'none';
  return Object.keys({ ...ours, ...theirs })
    .filter((key) => !equal(ours[key], theirs[key]))
    .map((key) => `${path} has the ${key} ${show(theirs, key)}, and ours has ${show(ours, key)}.`);
}

/** Each difference in a kind that the facts cover, as a sentence. */
export function schemaGaps(theirs: Record<string, ValueMap>, minor: number): string[] {
  const kinds = Object.keys(theirs).filter(isKind);
  const known = kinds.filter((kind) => has(minor, KINDS[kind].since));
  const ours = Object.fromEntries(known.flatMap((kind) => ourFacts(kind, minor, theirs)));
  return Object.keys({ ...theirs, ...ours }).flatMap((path) =>
    gapsAt(path, ours[path], theirs[path] && theirNode(theirs[path])),
  );
}
