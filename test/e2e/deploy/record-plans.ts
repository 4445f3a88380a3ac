// Writes test/fixtures/plans. accounting.test.ts runs it where KARPCTL_RECORD_PLANS is set.

import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { configOf, PLAN_CASES, SECRET, type PlanCase } from '../../deploy/plans/cases.js';
import { ROOT, type Json } from '../rig/index.js';
import { startStack } from './stack.js';

/** What is long, differs on each run, and is never read. */
const LEFT_OUT =
  /^(planned_values|relevant_attributes|checks|timestamp|references|certificate_authority|\w+_sensitive|sensitive_values|policy|\w*identity)$/;

function save(name: string, json: Json) {
  const text = JSON.stringify(json, (key, value) =>
    LEFT_OUT.test(key) && key !== 'set_sensitive' ? undefined : value,
  );
  writeFileSync(join(ROOT, 'test/fixtures/plans', `${name}.jsonl`), `${text}\n`);
}

export async function recordPlans() {
  const { box, charts, root, karpctl, apply } = await startStack();
  cpSync(charts.folder, box.path('charts'), { recursive: true });
  const configure = (given?: PlanCase) => box.write({ 'karpctl.json': JSON.stringify(configOf(given)) });
  const env = { TF_VAR_resources_ec2NodeClasses_default_tags_token: SECRET };
  const terraform = (...args: string[]) => box.run('terraform', args, { cwd: root, env });
  configure();
  await apply();
  const applied = readFileSync(join(root, 'terraform.tfstate'), 'utf8');
  save('state', JSON.parse(applied));

  for (const [name, given] of Object.entries<PlanCase>(PLAN_CASES)) {
    configure(given);
    await karpctl(['render']);
    const state = JSON.parse(applied);
    given.state?.(Object.fromEntries(state.resources.map((each: Json) => [`${each.type}.${each.name}`, each])));
    const files = Object.entries({ ...given.files, 'terraform.tfstate': JSON.stringify(state) });
    for (const [path, text] of files) writeFileSync(join(root, path), text);
    await terraform('plan', '-input=false', '-out=plan', ...(given.args ?? []));
    const plan = JSON.parse((await terraform('show', '-json', 'plan')).stdout);
    const prior = plan.prior_state.values.root_module;
    prior.resources = prior.resources.filter(({ mode }: Json) => mode === 'data');
    save(name, { ...plan, resource_drift: undefined });
    for (const [path] of files) rmSync(join(root, path));
  }
}
