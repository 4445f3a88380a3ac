// The folders of test/fixtures/sources that no test of a single form runs.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { diffIn } from '../analysis/impact/support.js';
import { karpctl } from '../support/cli.js';
import { caseFolder, validated } from './support.js';

test.each([
  ['environment', 'old.yaml new.yaml', { name: 'ledger', environment: 'prod', impact: 'deleted' }],
  ['new-environment', 'old.yaml new.yaml --env edge', { name: 'default', impact: 'created' }],
  ['namespace', 'a.yaml namespace.yaml', { name: 'default', impact: 'deleted' }],
  ['namespace', 'a.yaml controller.yaml', { name: 'default', impact: 'deleted' }],
  ['label-newer-than-nodes', 'before.yaml after.yaml', { name: 'default', impact: 'some' }],
])('%s: diff %s', async (name, args, pool) => {
  expect((await diffIn(caseFolder(name), ...args.split(' '))).pools).toContainEqual(expect.objectContaining(pool));
});

const POOL = expect.arrayContaining([expect.stringMatching(/^NodePool\//)]);

test.each([
  ['repeated-env', '--env broken --env fine', { exitCode: 1, checked: POOL, problems: [{ code: 'unknown-field' }] }],
  ['kubectl-manifest', '.', { exitCode: 0, checked: POOL }],
  ['own-chart-same-name', '. --name pond', { checked: [], problems: [], unread: [{ file: 'main.tf' }] }],
  ['another-module', '.', { checked: [], problems: [{ code: 'no-karpenter-objects' }] }],
  ['another-module', 'with-login', { checked: [], problems: [{ code: 'no-karpenter-objects' }] }],
  ['auto-mode', 'all.yaml', { checked: POOL, diagnostics: [] }],
])('%s: validate %s', async (name, args, result) => {
  expect(await validated(caseFolder(name), ...args.split(' '))).toMatchObject(result);
});

test('import-is-noisy: the comment is kept, and the config raises no note about the access entry', async () => {
  const folder = caseFolder('import-is-noisy');
  await karpctl(folder, ['import', 'all.yaml']);
  expect(readFileSync(join(folder, 'karpctl.yaml'), 'utf8')).toContain('# Why this pool exists');
  expect(await karpctl(folder, ['validate'])).toMatchObject({
    exitCode: 0,
    stdout: expect.not.stringMatching(/access entry/i),
  });
});
