// The names that the package publishes, apart from the command line's.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isMap, note, type Facts } from './facts.js';
import { outputOf, type Subject } from './subject.js';
import { terraformFacts } from './terraform.js';

/** test/docs holds the page to the codes of `src/`. */
export function codes({ root }: Subject) {
  const page = readFileSync(join(root, 'docs', 'codes.md'), 'utf8');
  return { codes: [...page.matchAll(/^\| `([^`]+)` \|/gm)].map(([, code]) => code).sort() };
}

export async function entryPoints({ root, load }: Subject) {
  const { bin, exports } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  return {
    bin: Object.keys(bin),
    exports: Object.keys(exports),
    karpctl: Object.keys(await load('index')),
    'karpctl/cdktf': Object.keys(await load('cdktf')),
    modules: Object.fromEntries(
      readdirSync(join(root, 'modules')).map((name) => [name, terraformFacts(join(root, 'modules', name))]),
    ),
  };
}

/** The keys and choices that a JSON Schema allows, by path. */
function schemaKeys(schema: Facts) {
  const found: Record<string, string[]> = {};
  const walk = (node: unknown, path: string, references: string[]) => {
    if (!isMap(node)) return;
    const { $ref, properties = {}, anyOf = [], oneOf = [], allOf = [], enum: choices = [] } = node;
    if (typeof $ref === 'string' && !references.includes($ref)) {
      const steps = $ref.split('/').slice(1);
      const target = steps.reduce((parent, key) => parent[key] as Facts, schema);
      walk(target, path, [...references, $ref]);
    }
    for (const choice of choices as unknown[]) note(found, `${path} takes`, String(choice));
    for (const [key, member] of Object.entries(properties as Facts)) {
      note(found, path, key);
      walk(member, `${path}.${key}`, references);
    }
    for (const variant of [anyOf, oneOf, allOf].flat()) walk(variant, path, references);
    walk(node.items, `${path}[]`, references);
    walk(node.additionalProperties, `${path}.*`, references);
  };
  walk(schema, '$', []);
  return found;
}

export async function schemas(subject: Subject) {
  return {
    config: schemaKeys(JSON.parse(await outputOf(subject, ['schema', 'config']))),
    values: schemaKeys(JSON.parse(await outputOf(subject, ['schema', 'values']))),
  };
}
