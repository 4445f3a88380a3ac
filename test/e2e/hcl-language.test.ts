import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ENVIRONMENT, EXPRESSIONS, FIXTURES, ourResults, VARS, writeCases, type Result } from '../formats/hcl/cases.js';
import { expressions } from '../formats/hcl/generate.js';
import { INVALID, VALID } from '../formats/hcl/syntax-cases.js';
import { describeWith, sandbox } from './rig/index.js';

async function compare(cases: readonly string[]) {
  const box = sandbox();
  writeCases(box.folder, cases);
  const ours = await ourResults(box.folder, cases);
  const isRefused = (text: string) => String(ours.get(text)).startsWith('karpctl does not evaluate');
  const list = cases.map((text, index) => (isRefused(text) ? '[]' : `local.case_${index}`)).join(', ');
  box.write({
    'outputs.tf': `output "all" { value = [${list}] }\noutput "json" { value = [for each in [${list}] : jsonencode(each)] }\n`,
  });
  const flags = Object.entries(VARS).map(([name, value]) => `-var=${name}=${value}`);
  await box.run('terraform', ['apply', '-auto-approve', '-no-color', ...flags], { env: ENVIRONMENT });
  const { all, json } = JSON.parse((await box.run('terraform', ['output', '-json'])).stdout);
  const result = (index: number): Result =>
    json.value[index] === '[]' ? 'error' : { json: json.value[index], type: all.type[1][index] };
  return { ours, isRefused, theirs: cases.map((text, index) => [text, result(index)] as const) };
}

describeWith(['terraform'], 'HCL against Terraform', () => {
  test('every function and form gives the same value and type, or fails alike', async () => {
    const { ours, theirs } = await compare(EXPRESSIONS);
    for (const [text, result] of theirs) expect.soft(ours.get(text), text).toEqual(result);
    const record = `[\n${theirs.map((pair) => JSON.stringify(pair)).join(',\n')}\n]\n`;
    await expect(record).toMatchFileSnapshot(join(FIXTURES, 'terraform-results.json'));
  });

  test('generated expressions give the same value, or fail alike', async () => {
    const { ours, isRefused, theirs } = await compare(
      fc.sample(expressions, { seed: 5, numRuns: Number(process.env.FUZZ_RUNS ?? 600) }),
    );
    const value = (result: Result | string | undefined) => (typeof result === 'object' ? result.json : result);
    // Terraform also refuses some conditionals for the type of the branch that is not taken, which karpctl reads.
    const judged = theirs.filter(([text, result]) => !isRefused(text) && (result !== 'error' || !text.includes(' ? ')));
    for (const [text, result] of judged) expect.soft(value(ours.get(text)), text).toEqual(value(result));
    expect(judged.filter(([, result]) => result !== 'error').length).toBeGreaterThan(300);
  });

  test('Terraform parses the files that the unit tests call valid, and no others', async () => {
    const texts = [...VALID, ...INVALID.map(([text]) => text)];
    const box = sandbox(
      Object.fromEntries(texts.map((text, index) => [`${index}.tf`, text.replaceAll('NAME', `n${index}`)])),
    );
    const { stdout } = await box.run('terraform', ['validate', '-json'], { reject: false });
    const refused = new Set(
      JSON.parse(stdout).diagnostics.map(({ range }: { range?: { filename: string } }) => range?.filename),
    );
    expect(texts.filter((_, index) => refused.has(`${index}.tf`))).toEqual(INVALID.map(([text]) => text));
  });
});
