import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { compileAndRender } from '../../../src/actions/deploy/shared.js';
import { parsePlan } from '../../../src/clients/terraform/plan-json.js';
import { unaccounted } from '../../../src/deploy/plan/account/index.js';
import { fingerprint, foreignFiles } from '../../../src/deploy/plan/folder.js';
import { effectsOf } from '../../../src/deploy/plan/propose.js';
import { project, writeFiles } from '../../support/cli.js';
import { configOf, PLAN_CASES, type PlanCase } from './cases.js';

export const recorded = (name: string) =>
  readFileSync(new URL(`../../fixtures/plans/${name}.jsonl`, import.meta.url), 'utf8');

interface More {
  /** By their paths in the output folder. */
  files?: Record<string, string>;
  /** Edits the plan's JSON. */
  edit?: (text: string) => string;
}

/** Renders a case's config, and holds the plan that Terraform wrote for it against that. */
export async function accounted(name: keyof typeof PLAN_CASES, { files = {}, edit = (text) => text }: More = {}) {
  const given: PlanCase = PLAN_CASES[name];
  const config = join(project({ 'karpctl.json': JSON.stringify(configOf(given)) }), 'karpctl.json');
  const host = { report: () => {}, progress: () => {}, confirm: async () => false };
  const { target, folder, rendered } = await compileAndRender({ config }, host, false);
  writeFiles(join(folder, 'terraform'), given.files ?? {});
  writeFiles(folder, files);
  const plan = parsePlan(edit(recorded(name)));
  const foreign = foreignFiles(fingerprint(folder), rendered);
  const { releases, accessLosses } = await effectsOf(plan, folder);
  return {
    plan,
    rendered,
    doubts: unaccounted(plan, { target, rendered, folder, foreign, variables: target.secrets }),
    actions: Object.fromEntries(Object.entries(releases).map(([key, { action }]) => [key, action])),
    accessLosses,
  };
}
