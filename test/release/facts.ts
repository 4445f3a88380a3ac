// What the release promised is kept as trees of facts. A later version may add to a tree, and may not take from it.

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import { Document, parse, visit } from 'yaml';

export const RELEASE_COMMIT = '27d0dd6';
export const FIXTURES = fileURLToPath(new URL('../fixtures/release', import.meta.url));

export type Facts = Record<string, unknown>;

export const isMap = (value: unknown): value is Facts =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Adds a member to the list under `key`, once. */
export function note(lists: Record<string, string[]>, key: string, member: string) {
  lists[key] ??= [];
  if (!lists[key].includes(member)) lists[key].push(member);
}

/**
 * Each recorded fact that no longer holds. A map may gain keys and a list may gain members, but nothing may be added
 * under `spec`, since a new field can replace nodes.
 */
export function lost(recorded: unknown, today: unknown, path: string[] = []): string[] {
  const place = path.join(' > ');
  if (today === undefined) return [`${place} is gone`];
  const isExact = path.includes('spec');
  if (isMap(recorded) && isMap(today)) {
    const added = isExact ? Object.keys(today).filter((key) => !Object.hasOwn(recorded, key)) : [];
    return [
      ...Object.entries(recorded).flatMap(([key, value]) => lost(value, today[key], [...path, key])),
      ...added.map((key) => `${place} > ${key} is new`),
    ];
  }
  if (!isExact && Array.isArray(recorded) && Array.isArray(today)) {
    return recorded.filter((member) => !today.includes(member)).map((member) => `${place} > ${member} is gone`);
  }
  if (isDeepStrictEqual(recorded, today)) return [];
  return [`${place} was ${JSON.stringify(recorded)}, and is ${JSON.stringify(today)}`];
}

/** The keys of JSON documents, by the path of their object and then by their type. A null may become any type. */
export function keysOf(...documents: unknown[]) {
  const found: Record<string, Record<string, string[]>> = {};
  const walk = (value: unknown, path: string) => {
    if (Array.isArray(value)) value.forEach((item) => walk(item, `${path}[]`));
    if (!isMap(value)) return;
    for (const [key, member] of Object.entries(value)) {
      found[path] ??= {};
      note(found[path], 'keys', key);
      if (member !== null) note(found[path], Array.isArray(member) ? 'array' : typeof member, key);
      walk(member, `${path}.${key}`);
    }
  };
  for (const document of documents) walk(document, '$');
  return found;
}

export function readFacts(name: string): Facts {
  return parse(readFileSync(join(FIXTURES, `${name}.yaml`), 'utf8'), { maxAliasCount: -1 });
}

/** Makes equal parts one object, which YAML then writes once. */
function shared(value: unknown, seen = new Map<string, unknown>()): unknown {
  const text = JSON.stringify(value);
  if (typeof value !== 'object' || text.length < 100) return structuredClone(value);
  if (!seen.has(text)) {
    const entries = Object.entries(value as Facts).map(([key, member]) => [key, shared(member, seen)]);
    seen.set(text, Array.isArray(value) ? structuredClone(value) : Object.fromEntries(entries));
  }
  return seen.get(text);
}

function filled(indent: string, list: string) {
  return indent + list.replaceAll(/(.{80,}?,) /g, `$1\n${indent}  `);
}

export function writeFacts(name: string, facts: Facts) {
  const document = new Document(shared(JSON.parse(JSON.stringify(facts))));
  document.commentBefore = ` Recorded from commit ${RELEASE_COMMIT}. Do not edit: see test/release/record.ts.`;
  visit(document, {
    Collection(_, node) {
      const plain = JSON.stringify(node);
      const isListOfWords = plain.startsWith('["');
      node.flow = isListOfWords || plain.length < 90;
    },
  });
  // The library would give each member of a long list a line of its own.
  const text = document
    .toString({ lineWidth: 0, flowCollectionPadding: false })
    .replaceAll(/^( *)(.+?: (?:&\w+ )?\[.{100,})$/gm, (_, indent: string, line: string) => filled(indent, line));
  writeFileSync(join(FIXTURES, `${name}.yaml`), text);
}
