import { existsSync } from 'node:fs';
import { describe, inject, test } from 'vitest';
import { prefixHolding, programPath, SHARED, type Program } from './programs.js';

const GROUPS = {
  helm: ['helm3', 'helm4'],
  cluster: ['etcd', 'kube-apiserver'],
  aws: ['moto_server'],
  registry: ['crane'],
  crds: ['go'],
} as const;

/** A program, a group of them, or `shared` for the reference data beside the checkout. */
export type Need = Program | keyof typeof GROUPS | 'shared';

function whyNoData(needs: readonly Need[]) {
  if (!needs.includes('shared') || existsSync(SHARED)) return undefined;
  return 'it reads documents or data from ../shared, which is absent and may not be copied here';
}

function whyMissing(need: Need) {
  if (need === 'shared') return undefined;
  const programs = need in GROUPS ? GROUPS[need as keyof typeof GROUPS] : [need as Program];
  const absent = programs.find((program) => !existsSync(programPath(program)));
  return absent && `${absent} is missing: ${inject('installProblems')[prefixHolding(absent)] ?? 'no package holds it'}`;
}

/** `describe`, for tests that need real programs. A missing one fails in CI, and elsewhere skips with the reason. */
export function describeWith(needs: readonly Need[], name: string, body: () => void) {
  const program = needs.map(whyMissing).find(Boolean);
  const reason = program || whyNoData(needs);
  if (!reason) return void describe(name, body);
  test(name, ({ skip }) => {
    if (program && process.env.CI) throw new Error(program);
    skip(reason);
  });
}
