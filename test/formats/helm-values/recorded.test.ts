import { describe, expect, test } from 'vitest';
import { hasErrors, reportTo, type Diagnostic } from '../../../src/base/diagnostics/diagnostic.js';
import { fileLayers } from '../../../src/formats/helm-values/files.js';
import { writeJson } from '../../../src/base/json.js';
import { mergeValues } from '../../../src/formats/helm-values/merge.js';
import { releaseSetLayers } from '../../../src/formats/helm-values/release.js';
import { karpctl, project } from '../../support/cli.js';
import { filesOf, helmCases, parseExact, providerCases } from './recorded.js';
import { mergeFlags, NO_DEFAULTS, read } from './support.js';

describe.each([3, 4] as const)('Helm %i', (helm) => {
  test.each(helmCases)('$name', async (recorded) => {
    const { merged, failed } = await mergeFlags(project(filesOf(recorded)), recorded.args, helm);
    expect(failed ? { error: true } : { values: parseExact(writeJson(merged.value)) }).toEqual(recorded[`helm${helm}`]);
  });
});

describe('the values command', () => {
  async function result(folder: string, args: string[]) {
    const { exitCode, stdout, stderr } = await karpctl(folder, [
      'values',
      '--defaults',
      'defaults.yaml',
      '--format',
      'json',
      ...args,
    ]);
    expect(stderr).not.toContain('internal-error');
    return exitCode === 0 ? { values: parseExact(stdout) } : { error: exitCode === 1 && stdout === '' };
  }

  test.each(helmCases)('as Helm: $name', async (recorded) => {
    const folder = project(filesOf(recorded));
    expect(await result(folder, recorded.args)).toEqual(recorded.helm3);
    expect(await result(folder, [...recorded.args, '--helm', '4'])).toEqual(recorded.helm4);
  });

  test.each(providerCases)('as the provider: $name', async ({ defaults, release, provider }) => {
    const config = JSON.stringify({ name: 'demo', karpenter: { karpenter_resources: release } });
    const secret = JSON.stringify(provider).replace('"secret"', '"(sensitive value)"');
    expect(await result(project({ 'defaults.yaml': defaults, 'karpctl.json': config }), [])).toEqual(
      JSON.parse(secret),
    );
  });
});

describe("Terraform's Helm provider", () => {
  test.each(providerCases)('$name', async ({ defaults, release, provider }) => {
    const diagnostics: Diagnostic[] = [];
    const report = reportTo(diagnostics);
    const layers = [];
    for (const text of release.values ?? []) {
      layers.push(...(await fileLayers({ path: 'values', text }, { helm: 3, vars: {}, reader: 'provider' }, report)));
    }
    layers.push(...releaseSetLayers(read(JSON.stringify(release))[0], report));
    const { value } = mergeValues(layers, read(defaults)[0] ?? NO_DEFAULTS, 3, report);
    expect(hasErrors(diagnostics) ? { error: true } : { values: value }).toEqual(provider);
  });
});
