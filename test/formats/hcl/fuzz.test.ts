import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { functionNames } from '../../../src/formats/hcl/functions/call.js';
import { readHclConfig } from '../../../src/compiler/config/hcl/index.js';
import { KarpctlError } from '../../../src/base/diagnostics/diagnostic.js';
import { project } from '../../support/cli.js';
import { EXPRESSIONS } from './cases.js';
import { problemsOf, read, release } from './read.js';

const RUNS = Number(process.env.FUZZ_RUNS ?? 500);
const PIECES = [
  ...'{}[]()"$%~\\\n.,:?=*-#',
  '${',
  '%{',
  '<<E\n',
  '\nE\n',
  '...',
  'for ',
  'null',
  '__proto__',
  '/*',
  '\r',
  '😀',
  '1e9',
  'module.a',
];
const VALUES = [
  'null',
  '""',
  '"a"',
  '"%d("',
  '"\\u0000"',
  '"/(/"',
  '-1',
  '0',
  '1.5',
  '1e18',
  'true',
  '[]',
  '[null]',
  '[[1], "a"]',
  '{}',
  '{ __proto__ = { polluted = 1 } }',
  'toset(["a"])',
  'tomap({ a = [1] })',
  'module.a',
  '[module.a]',
  '{ a = uuid() }',
  '"."',
];

async function givesOnlyDiagnostics(texts: fc.Arbitrary<string>) {
  const path = join(project(), 'main.tf');
  const property = fc.asyncProperty(texts, async (text) => {
    writeFileSync(path, text);
    await readHclConfig(path, {}, () => undefined).catch((error: unknown) => {
      if (!(error instanceof KarpctlError) || error.diagnostics.length === 0) throw error;
    });
  });
  await fc.assert(property, { seed: 5, numRuns: RUNS });
  expect(Object.keys(Object.prototype)).toEqual([]);
}

test('damaged files give only diagnostics', async () => {
  const edit = fc.tuple(fc.nat(), fc.nat(3), fc.constantFrom('', ...PIECES));
  await givesOnlyDiagnostics(
    fc
      .tuple(fc.constantFrom(...EXPRESSIONS), fc.array(edit, { minLength: 1, maxLength: 3 }))
      .map(([expression, edits]) =>
        edits.reduce(
          (text, [seed, cut, piece]) => {
            const at = seed % text.length;
            return text.slice(0, at) + piece + text.slice(at + cut);
          },
          release(`values = [${expression}\n]`),
        ),
      ),
  );
});

test('any function with any arguments gives only diagnostics', async () => {
  const call = fc.tuple(
    fc.constantFrom(...functionNames()),
    fc.array(fc.constantFrom(...VALUES), { maxLength: 3 }),
    fc.constantFrom('values', 'set', 'count'),
  );
  await givesOnlyDiagnostics(call.map(([name, args, key]) => release(`${key} = ${name}(${args.join(', ')})`)));
});

const chain = (first: string, next: (earlier: string) => string, length = 60) =>
  `locals {\nl0 = ${first}\n${Array.from({ length }, (_, i) => `l${i + 1} = ${next(`local.l${i}`)}\n`).join('')}top = local.l${length}\n}\n`;
const top = (expression: string) => `locals {\ntop = ${expression}\n}\n`;

test.each([
  ['a doubling string', chain('"a"', (x) => `"\${${x}}\${${x}}"`)],
  ['a doubling list', chain('[1]', (x) => `[${x}, ${x}]`)],
  ['a squaring number', chain('10', (x) => `${x} * ${x}`)],
  ['an ever deeper value', chain('[1]', (x) => `[${x}]`, 250)],
  ['a long chain of locals', chain('1', (x) => `upper(${x})`, 5000)],
  ['nested loops', top('[for a in range(1000) : [for b in range(1000) : [for c in range(1000) : 1 if false]]]')],
  [
    'comparing a large value in a loop',
    chain('[1]', (x) => `[${x}, ${x}]`, 14).replace(/top = (.*)/, 'top = [for i in range(999) : $1 == $1]'),
  ],
  [
    'the length of a huge non-ASCII text',
    chain('"é"', (x) => `"\${${x}}\${${x}}"`, 20).replace(/top = (.*)/, 'top = length($1)'),
  ],
  ['a huge product', top('setproduct(range(1000), range(1000), range(1000))')],
  ['a huge indent', top('indent(1e12, "a\\nb")')],
  ['a huge exponent', top('1e999999999')],
  ['a long sum', top(`1${' + 1'.repeat(5000)}`)],
  ['deep brackets', top('['.repeat(100_000))],
  ['deep strings', top(`${'"${'.repeat(90)}1${'}"'.repeat(90)}`)],
  ['deep negation', top(`${'!'.repeat(5000)}true`)],
  ['deep directives', top(`"${'%{if true}'.repeat(1000)}${'%{endif}'.repeat(1000)}"`)],
  ['deep JSON', top(`jsondecode("${'['.repeat(5000)}${']'.repeat(5000)}")`)],
  ['a template that includes itself', top('templatefile("self", {})')],
  ['a pattern that reads the whole text for each match', top('regexall(" *[bc]| ", indent(400000, "\\n"))')],
])('%s is refused', async (_, locals) => {
  const problems = await problemsOf({
    'main.tf': release('values = [local.top]') + locals,
    self: 'a${templatefile("self", {})}',
  });
  expect(problems).toHaveLength(1);
  expect(problems[0]?.message).toMatch(/too (large|long|deeply)|larger than|nested more/);
});

test('a thousand pools that a loop builds are within the limit of steps', async () => {
  const clock = vi.spyOn(process, 'cpuUsage').mockReturnValue({ user: 0, system: 0 });
  onTestFinished(() => clock.mockRestore());
  const pools = `{ for name, team in { for i in range(1000) : "team-\${i}" => { index = i } } : name => {
    labels = merge({ owner = "platform" }, { team = name, tier = lookup(team, "tier", "standard") })
    taints = try(team.dedicated, false) ? [{ key = "team", value = name, effect = "NoSchedule" }] : []
    requirements = [
      { key = "kubernetes.io/arch", operator = "In", values = ["amd64"] },
      { key = "karpenter.k8s.aws/instance-category", operator = "In", values = try(team.categories, ["c", "m", "r"]) },
      { key = "karpenter.sh/capacity-type", operator = "In", values = team.index % 2 == 0 ? ["spot"] : ["on-demand"] },
      { key = "topology.kubernetes.io/zone", operator = "In", values = [for z in ["a", "b", "c"] : "eu-west-1\${z}"] },
    ]
    limits = { cpu = 100 + team.index, memory = format("%dGi", (100 + team.index) * 4) }
    disruption = { consolidationPolicy = "WhenEmpty", consolidateAfter = "1m", budgets = [{ nodes = "10%" }] }
  } }`;
  const { config } = await read({ 'main.tf': release(`values = [yamlencode({ nodePools = ${pools} })]`) });
  expect(JSON.stringify(config.value).match(/consolidateAfter/g)).toHaveLength(1000);
});
