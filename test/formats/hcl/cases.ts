import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { vi } from 'vitest';
import { Folder } from '../../../src/formats/hcl/folder.js';
import { encodeJson } from '../../../src/formats/hcl/functions/json.js';
import { typeOf } from '../../../src/formats/hcl/language/types.js';
import { gapsOf, type Type } from '../../../src/formats/hcl/language/value.js';
import { RootModule } from '../../../src/formats/hcl/root-module.js';
import { loadGrammar } from '../../../src/formats/hcl/syntax/grammar.js';
import { ROOT } from '../../support/cli.js';

export const FIXTURES = join(ROOT, 'test', 'fixtures', 'hcl');
export const EXPRESSIONS = readFileSync(join(FIXTURES, 'expressions.txt'), 'utf8').trimEnd().split('\n> ').slice(1);
export const VARS = {
  flag_text: '[1]',
  flag_number: '1.50',
  flag_bool: 'true',
  flag_list: '["a", 1]',
  flag_any: '{a = 1}',
};
export const ENVIRONMENT = { TF_VAR_from_environment: 'from-environment', TF_VAR_from_file: 'from-environment' };

/** The value as JSON text, which keeps every digit, and its type as `terraform output -json` writes it. */
export type Result = { json: string; type: unknown } | 'error';

/** Writes the root module with a local `case_N` for each expression: a list of its value, or empty where it fails. */
export function writeCases(folder: string, expressions: readonly string[]) {
  cpSync(join(FIXTURES, 'module'), folder, { recursive: true });
  const locals = expressions.map((text, index) => `case_${index} = try([${text}\n], [])\n`);
  writeFileSync(join(folder, 'cases.tf'), `locals {\n${locals.join('')}}\n`);
}

function typeJson(type: Type): unknown {
  if ('element' in type) return [type.kind, typeJson(type.element)];
  if (type.kind === 'tuple') return ['tuple', type.elements.map(typeJson)];
  if (type.kind !== 'object') return type.kind === 'any' ? 'dynamic' : type.kind;
  return ['object', Object.fromEntries([...type.attributes].map(([name, each]) => [name, typeJson(each)]))];
}

/** What karpctl gives for the cases that `writeCases` wrote, by expression. */
export async function ourResults(path: string, expressions: readonly string[]) {
  for (const [name, value] of Object.entries(ENVIRONMENT)) vi.stubEnv(name, value);
  const grammar = await loadGrammar();
  const folder = new Folder(path, grammar, []);
  const { scope } = new RootModule(folder, { vars: VARS }, grammar);
  const results = expressions.map((text, index): [string, Result | string] => {
    const value = scope.global!('local', `case_${index}`, { kind: 'built-in', name: 'a test' });
    const [gap] = gapsOf([value]);
    if (gap) return [text, gap.kind === 'problem' ? gap.diagnostic.message : gap.name];
    const json = encodeJson(value).value;
    return [text, json === '[]' ? 'error' : { json, type: typeJson(typeOf(value)) }];
  });
  vi.unstubAllEnvs();
  return new Map(results);
}
