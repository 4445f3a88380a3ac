import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { functionNames } from '../../../src/formats/hcl/functions/call.js';
import { loadGrammar } from '../../../src/formats/hcl/syntax/grammar.js';
import { parseBody } from '../../../src/formats/hcl/syntax/parse.js';
import { attempt, reportTo, type Diagnostic } from '../../../src/base/diagnostics/diagnostic.js';
import { project, ROOT } from '../../support/cli.js';
import { EXPRESSIONS, FIXTURES, ourResults, writeCases, type Result } from './cases.js';
import { problemsOf } from './read.js';
import { INVALID, VALID } from './syntax-cases.js';

const recorded = new Map<string, Result>(JSON.parse(readFileSync(join(FIXTURES, 'terraform-results.json'), 'utf8')));

test('every expression gives what Terraform gave', async () => {
  const folder = project();
  writeCases(folder, EXPRESSIONS);
  const ours = await ourResults(folder, EXPRESSIONS);
  for (const text of EXPRESSIONS) expect.soft(ours.get(text), text).toEqual(recorded.get(text));
});

test('every supported function has a case that Terraform evaluates', () => {
  const evaluated = EXPRESSIONS.filter((text) => typeof recorded.get(text) === 'object').join('\n');
  expect(functionNames().filter((name) => !new RegExp(`\\b${name}\\(`).test(evaluated))).toEqual([]);
});

test('the manual lists exactly the supported functions', () => {
  const section = readFileSync(join(ROOT, 'docs', 'hcl.md'), 'utf8')
    .split('\n## Functions')[1]!
    .split('\n## ')[0]!;
  const rows = section.split('\n').filter((line) => line.startsWith('|'));
  expect([...rows.join().matchAll(/`(\w+)`/g)].map(([, name]) => name).sort()).toEqual(functionNames());
});

test.each(VALID)('parses %j', async (text) => {
  const problems = await problemsOf({ 'main.tf': text });
  expect(problems.map(({ code }) => code)).toEqual(['hcl-block']);
});

test.each(INVALID)('refuses %j', async (text, line, says) => {
  const grammar = await loadGrammar();
  const problems: Diagnostic[] = [];
  attempt(reportTo(problems), () => parseBody(grammar, { path: 'main.tf', text }));
  expect(problems).toMatchObject([{ code: 'hcl-syntax', origin: { line } }]);
  expect(`${problems[0]!.message} ${problems[0]!.fix}`).toContain(says);
});
