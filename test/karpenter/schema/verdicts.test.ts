import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { checkObject } from '../../../src/karpenter/schema/index.js';
import { karpenterVersion } from '../../../src/karpenter/version.js';
import { EDGE_CASES } from './edge-cases.js';
import { problemsOf } from './objects.js';

// Model-written manifests, with the verdicts of kube-apiserver 1.34.3 under Karpenter 1.14.1's CRDs.
const cases = readFileSync(new URL('../../fixtures/api-verdicts.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line, index) => ({ line: index + 1, ...JSON.parse(line) }));

test.each(cases)('agrees with the API server on line $line: $edited', ({ manifest, accepted }) => {
  const messages: string[] = [];
  const verdict = checkObject({ value: manifest, locate: (path) => ({ path }) }, karpenterVersion(14), (_, problem) =>
    messages.push(problem.message),
  );
  expect(verdict, messages.join('\n')).toBe(accepted);
  expect(messages.length === 0).toBe(accepted);
});

test.each(EDGE_CASES)('on %s, accepts: %s', (_, accepted, manifest) => {
  expect(problemsOf(manifest).length === 0).toBe(accepted);
});
