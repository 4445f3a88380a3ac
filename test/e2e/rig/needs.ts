import { existsSync } from 'node:fs';
import { describe, inject, test } from 'vitest';
import { prefixHolding, programPath, PULLS_CRDS, SHARED, type Program } from './programs.js';

const GROUPS = {
  helm: ['helm3', 'helm4'],
  cluster: ['etcd', 'kube-apiserver'],
  aws: ['moto_server'],
  registry: ['crane'],
} as const;

/** A program, a group of them, `shared` for the reference data beside the checkout, or `crds` for Karpenter's. */
export type Need = Program | keyof typeof GROUPS | 'shared' | 'crds';

function whyNoData(needs: readonly Need[]) {
  if (existsSync(SHARED)) return undefined;
  if (needs.includes('shared')) return 'it reads ../shared, which is absent';
  if (!needs.includes('crds') || PULLS_CRDS) return undefined;
  return "it reads Karpenter's CRDs from ../shared, which is absent; KARPCTL_PULL_CRDS=1 pulls them instead";
}

function whyMissing(need: Need) {
  if (need === 'shared' || need === 'crds') return undefined;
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
    console.warn(`Skipped "${name}": ${reason}.`);
    skip(reason);
  });
}
