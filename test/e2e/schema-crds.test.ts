// Compares our schema with the CRDs of every minor version, node by node, in both directions.

import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { firstMinor } from '../../src/karpenter/features.js';
import { checkValue, objectSchema, type Kind, type Schema } from '../../src/karpenter/schema/index.js';
import { KINDS } from '../../src/karpenter/schema/kinds.js';
import { karpenterVersion, NEWEST_MINOR } from '../../src/karpenter/version.js';
import { describeWith, SHARED, type Json } from './rig/index.js';
import { celRules, quotedIn, readCrd, type Crd } from './schema/crds.js';
import { digest, DIGESTS } from './schema/digests.js';

/** KARPCTL_TEST_CRDS names another folder of releases, such as one with every kind of each. */
const FOLDER = process.env.KARPCTL_TEST_CRDS ?? join(SHARED, 'data', 'crds');
const MINORS = Array.from({ length: NEWEST_MINOR + 1 }, (_, minor) => minor);

/** Keys that are walked separately, or that change no verdict. Any other key of either side must match. */
const THEIR_OTHER_KEYS =
  /^(description|properties|items|additionalProperties|anyOf|x-kubernetes-(validations|map-type))$/;
const OUR_OTHER_KEYS = /^(description|properties|items|additionalProperties|rules|expects|hints|since|until|later.*)$/;

function without(node: object, keys: RegExp): Json {
  const entries = Object.entries(node).filter(([key, value]) => !keys.test(key) && value !== undefined);
  return Object.fromEntries(
    entries.map(([key, value]) => [key, key === 'enum' || key === 'required' ? value.toSorted() : value]),
  );
}

function theirConstraints(node: Json) {
  const {
    'x-kubernetes-int-or-string': intOrString,
    'x-kubernetes-list-type': listType,
    ...rest
  } = without(node, THEIR_OTHER_KEYS);
  if (intOrString) rest.type = 'int-or-string';
  if (listType === 'set') rest.uniqueItems = true;
  else if (listType && listType !== 'atomic') rest.listType = listType;
  // The CRDs put these two on the list of a requirement's values, where they have no effect.
  return rest.type === 'array' ? without(rest, /^(pattern|maxLength)$/) : rest;
}

function ourConstraints(schema: Schema) {
  const constraints = without(schema, OUR_OTHER_KEYS);
  if (constraints.uniqueItems === false) delete constraints.uniqueItems;
  if (constraints.required?.length === 0) delete constraints.required;
  return constraints;
}

/** A rule about `oldSelf` applies only to an update. */
function theirRules(node: Json) {
  const ids = celRules(node)
    .filter((rule) => !rule.includes('oldSelf'))
    .flatMap((rule) => {
      const known = Object.keys(DIGESTS).filter((id) => DIGESTS[id]!.includes(digest(rule)));
      return known.length > 0 ? known : [`unknown rule ${digest(rule)}: ${rule}`];
    });
  return [...new Set(ids)].sort();
}

/** Every node of either side's schema, by its path. */
function nodesOf(node: Json, path = ''): [string, Json][] {
  const children = [
    ...Object.entries(node.properties ?? {}).map(([key, child]) => [`${path}.${key}`, child] as const),
    ...(node.items ? [[`${path}[]`, node.items] as const] : []),
    ...(node.additionalProperties ? [[`${path}.*`, node.additionalProperties] as const] : []),
  ];
  return [[path, node], ...children.flatMap(([childPath, child]) => nodesOf(child, childPath))];
}

/** A new object's `status` is discarded, so only its fields count. No CRD describes `metadata`. */
function outline(root: Json, constraints: (node: Json) => Json, rules: (node: Json) => string[]) {
  return Object.fromEntries(
    nodesOf(root)
      .filter(([path]) => !path.startsWith('.metadata.'))
      .map(([path, node]) => [
        path,
        /^\.(status|metadata)/.test(path)
          ? { type: constraints(node).type }
          : { ...constraints(node), rules: rules(node) },
      ]),
  );
}

const read = new Map<number, Crd[]>();

function crdsOf(minor: number) {
  const folder = join(FOLDER, karpenterVersion(minor).release);
  if (!read.has(minor))
    read.set(
      minor,
      readdirSync(folder).map((name) => readCrd(join(folder, name))),
    );
  return read.get(minor)!;
}

function awsLabelsOf(node: Json) {
  return quotedIn(celRules(node)).filter((key) => key.startsWith('karpenter.k8s.aws/'));
}

describeWith(['shared'], 'the schema and the CRDs', () => {
  test('cover the same versions and kinds', () => {
    expect(readdirSync(FOLDER).sort()).toEqual(MINORS.map((minor) => karpenterVersion(minor).release).sort());
    expect(
      crdsOf(NEWEST_MINOR)
        .map(({ kind }) => kind)
        .sort(),
    ).toEqual(Object.keys(KINDS).sort());
  });

  test.each(MINORS)('have the same fields, constraints, defaults and rules in 1.%i', (minor) => {
    for (const { kind, apiVersion, namespaced, schema, subresources } of crdsOf(minor)) {
      const definition = KINDS[kind as Kind];
      expect([definition.apiVersion, definition.namespaced ?? false]).toEqual([apiVersion, namespaced]);
      expect(firstMinor(definition.since)).toBeLessThanOrEqual(minor);
      expect(subresources.status).toBeDefined();

      const theirs = outline(schema, theirConstraints, theirRules);
      if (subresources.scale) theirs[subresources.scale.specReplicasPath].maximum = 2 ** 31 - 1;
      const ourRules = (node: Schema) => (node.rules ?? []).map(({ id }) => id).sort();
      expect(outline(objectSchema(kind as Kind, minor), ourConstraints, ourRules), kind).toEqual(theirs);
    }
  });

  test.each(MINORS)("allow the same labels of the provider's domain in 1.%i", (minor) => {
    const candidates = new Set(
      crdsOf(NEWEST_MINOR).flatMap(({ schema }) => nodesOf(schema).flatMap(([, node]) => awsLabelsOf(node))),
    );
    expect(candidates.size).toBeGreaterThan(20);
    for (const { kind, schema } of crdsOf(minor).filter((crd) => crd.kind !== 'EC2NodeClass')) {
      const ours = new Map(nodesOf(objectSchema(kind as Kind, minor)));
      for (const [path, node] of nodesOf(schema).filter(([, each]) => awsLabelsOf(each).length > 0)) {
        const allowed = [...candidates].filter((key) =>
          checkValue(
            { value: node.type === 'string' ? key : { [key]: 'x' }, locate: () => ({}) },
            ours.get(path),
            () => {},
          ),
        );
        expect(allowed.sort(), kind + path).toEqual(awsLabelsOf(node).sort());
      }
    }
  });
});
