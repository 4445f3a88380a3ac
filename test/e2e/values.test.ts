// Compares karpctl's values with real Helm's and the real Terraform provider's. VALUES_SEED and VALUES_SCALE vary the run.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hasErrors, reportTo, type Diagnostic } from '../../src/base/diagnostics/diagnostic.js';
import { fileLayers } from '../../src/formats/helm-values/files.js';
import { writeJson } from '../../src/base/json.js';
import { mergeValues } from '../../src/formats/helm-values/merge.js';
import { releaseSetLayers } from '../../src/formats/helm-values/release.js';
import { writeYaml } from '../../src/formats/helm-values/yaml/write.js';
import { writeFiles } from '../support/cli.js';
import { DIALECT } from '../formats/helm-values/dialect-cases.js';
import {
  damaged,
  mergeCase,
  oddText,
  plainValues,
  Random,
  setName,
  setWord,
  yamlFile,
} from '../formats/helm-values/generate.js';
import { filesOf, parseExact } from '../formats/helm-values/recorded.js';
import { mergeFlags, NO_DEFAULTS, read } from '../formats/helm-values/support.js';
import { describeWith, sandbox } from './rig/index.js';

const SEED = Number(process.env.VALUES_SEED ?? 1);
const SCALE = Number(process.env.VALUES_SCALE ?? 1);

/** A chart that prints what a template expression gives, in base64 so that no YAML reader touches it. */
const chartOf = (expression: string) => ({
  'chart/Chart.yaml': 'apiVersion: v2\nname: probe\nversion: 1.0.0\n',
  'chart/templates/out.yaml': `kind: Probe\n{{- $out := dict }}\n${expression}\nout: x{{ toJson $out | b64enc }}\n`,
});
const VALUES_CHART = chartOf('{{- $out = .Values }}');
const printed = (manifest: string) =>
  parseExact(
    Buffer.from(/^out: x(\S+)/m.exec(manifest)?.[1] ?? '', 'base64')
      .toString()
      .replace(/"(?:[^"\\]|\\.)*"|-0(?![.\d])/g, (token) => (token === '-0' ? '0' : token)),
  );
const exact = (value: unknown) => parseExact(writeJson(value));

/** Compares as JSON texts, since a key may be `constructor` or `__proto__`. */
const canonical = (value: unknown) =>
  JSON.stringify(value, (_, item) =>
    item && typeof item === 'object' && !Array.isArray(item)
      ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1)))
      : item,
  );

/** Has Helm read many texts in one run. `fromYaml` is the reader of Helm 3's `-f`, and of each document in Helm 4's. */
async function helmReads(helm: 'helm3' | 'helm4', texts: string[]) {
  const box = sandbox({
    ...chartOf(
      '{{- range $i, $t := .Files.Get "texts.json" | fromJsonArray }}{{ $_ := set $out (print $i) (fromYaml $t) }}{{ end }}',
    ),
    'chart/texts.json': JSON.stringify(texts),
  });
  const results = printed((await box.run(helm, ['template', 'chart'])).stdout);
  return texts.map((_, index) => (results[index]?.Error ? 'error' : canonical(results[index] ?? {})));
}

async function karpctlReads(text: string) {
  const diagnostics: Diagnostic[] = [];
  const [layer] = await fileLayers({ path: 'a', text }, { helm: 3, vars: {}, reader: 'helm' }, reportTo(diagnostics));
  return hasErrors(diagnostics) ? 'error' : canonical(exact(layer?.values.value ?? {}));
}

describeWith(['helm3', 'helm4'], 'values against real Helm', () => {
  test.each([
    ['everyday YAML', 3000, (random: Random) => yamlFile(random)],
    ['rare YAML', 1000, (random: Random) => yamlFile(random, true)],
    ['damaged YAML', 4000, (random: Random) => damaged(random, yamlFile(random))],
  ])('%s is read as Helm reads it', async (_, amount, make) => {
    const random = new Random(SEED);
    const differences = [];
    for (let round = 0; round < SCALE; round++) {
      const texts = Array.from({ length: amount }, () => make(random));
      const expected = await helmReads(round % 2 ? 'helm4' : 'helm3', texts);
      expect(expected.filter((result) => result !== 'error').length).toBeGreaterThan(amount / 4);
      for (const [index, text] of texts.entries()) {
        const karpctl = await karpctlReads(text);
        if (karpctl !== expected[index]) differences.push({ text, helm: expected[index], karpctl });
      }
    }
    expect(differences.sort((a, b) => a.text.length - b.text.length).slice(0, 5)).toEqual([]);
  });

  test.each(['helm3', 'helm4'] as const)('%s gives the results that the tests of its dialect expect', async (helm) => {
    const texts = DIALECT.map(([, text]) => text);
    const results = DIALECT.map(([, , result]) => (result === 'error' ? result : canonical(result)));
    expect(await helmReads(helm, texts)).toEqual(results);
  });

  test.each(['helm3', 'helm4'] as const)('%s reads back whatever writeYaml writes', async (helm) => {
    const random = new Random(SEED);
    const text = () => oddText(random);
    const values = Array.from({ length: 2000 }, () => ({
      [text()]: text(),
      list: [text(), text()],
      deep: [[{ k: text() }]],
    }));
    const results = await helmReads(
      helm,
      values.map((value) => writeYaml(value)),
    );
    expect(results).toEqual(values.map(canonical));
    const box = sandbox({ ...VALUES_CHART, 'chart/values.yaml': writeYaml({ values }) });
    expect(canonical(printed((await box.run(helm, ['template', 'chart'])).stdout))).toBe(canonical({ values }));
  });

  test.each([3, 4] as const)('files, flags and defaults merge as in Helm %i', async (helm) => {
    const random = new Random(SEED + helm);
    const box = sandbox();
    const differences = [];
    let merges = 0;
    for (let index = 0; index < 100 * SCALE; index++) {
      const given = mergeCase(random);
      writeFiles(box.folder, { ...VALUES_CHART, ...filesOf(given), [join('chart', 'values.yaml')]: given.defaults });
      const run = await box.run(`helm${helm}`, ['template', 'chart', ...given.args], { reject: false });
      const expected = run.exitCode === 0 ? canonical(printed(run.stdout)) : 'error';
      const { merged, failed } = await mergeFlags(box.folder, given.args, helm);
      const karpctl = failed ? 'error' : canonical(exact(merged.value));
      if (karpctl !== expected) differences.push({ ...given, helm: expected, karpctl });
      if (!failed) merges++;
    }
    expect(differences.slice(0, 5)).toEqual([]);
    expect(merges).toBeGreaterThan(40 * SCALE);
  });
});

describeWith(['terraform'], "values against Terraform's Helm provider", () => {
  test('set, set_list and set_sensitive apply as in a release', async () => {
    const random = new Random(SEED);
    const entry = (...types: string[]) => ({ name: setName(random), value: setWord(random), type: random.pick(types) });
    const releases = [];
    // Where karpctl reports a conflict the provider panics, and takes the whole plan with it, so only successes are compared.
    while (releases.length < 60 * SCALE) {
      const release = {
        values: [JSON.stringify(plainValues(random))],
        // The data source, unlike a release, holds its entries as an unordered set.
        set: [entry('auto', 'string', 'literal')],
        set_list: random.some(0, 2, () => ({ name: setName(random), value: random.some(0, 2, () => setWord(random)) })),
        set_sensitive: random.some(0, 1, () => entry('auto', 'string')),
      };
      const diagnostics: Diagnostic[] = [];
      const report = reportTo(diagnostics);
      const file = { kind: 'map', name: 'values', values: read(release.values[0])[0] };
      const sets = releaseSetLayers(read(JSON.stringify(release))[0], report);
      const { value } = mergeValues([file, ...sets], NO_DEFAULTS, 3, report);
      if (!hasErrors(diagnostics)) releases.push({ release, result: canonical(exact(value)) });
    }
    const box = sandbox({
      ...VALUES_CHART,
      'releases.json': JSON.stringify(releases.map(({ release }) => release)),
      'main.tf': `
        terraform {
          required_providers { helm = { source = "hashicorp/helm" } }
        }
        locals { releases = jsondecode(file("releases.json")) }
        data "helm_template" "probe" {
          count         = length(local.releases)
          name          = "probe"
          chart         = "./chart"
          values        = local.releases[count.index].values
          set           = local.releases[count.index].set
          set_list      = local.releases[count.index].set_list
          set_sensitive = local.releases[count.index].set_sensitive
        }
        output "manifests" { value = data.helm_template.probe[*].manifest }`,
    });
    await box.run('terraform', ['init']);
    await box.run('terraform', ['apply', '-auto-approve']);
    const manifests: string[] = JSON.parse((await box.run('terraform', ['output', '-json', 'manifests'])).stdout);
    expect(releases).toEqual(
      releases.map(({ release }, index) => ({ release, result: canonical(printed(manifests[index])) })),
    );
  });
});
