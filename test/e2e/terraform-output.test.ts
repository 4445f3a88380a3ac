import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { AwsProvider } from '@cdktf/provider-aws/lib/provider/index.js';
import { HelmProvider } from '@cdktf/provider-helm/lib/provider/index.js';
import { TerraformStack, TerraformVariable } from 'cdktf';
import { Construct } from 'constructs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { printBlock } from '../../src/compiler/emit/terraform/hcl/print.js';
import { literal, literalMap } from '../../src/compiler/emit/terraform/hcl/template.js';
import { Karpenter, localChart } from '../../src/compiler/emit/terraform/karpenter.js';
import { hostileText } from '../compiler/emit/terraform/support.js';
import { describeWith, ROOT, sandbox, type Sandbox } from './rig/index.js';
import { initFolder } from './rig/terraform.js';

/** Settings that no example has, so that every construct is validated. */
const SETTINGS = {
  own: {
    terraform: { nodeRole: 'n', accessEntry: true, controllerRole: 'r', queue: 'q', kubeContext: 'c', crds: false },
  },
  everything: {
    provisioner: { enabled: true, repository: 'registry.example/provisioner' },
    terraform: {
      identity: 'irsa',
      tags: { team: 'a' },
      backend: { remote: { organization: 'o', workspaces: { name: 'w' } } },
      permissionsBoundary: 'arn:aws:iam::123456789012:policy/boundary',
      charts: { controller: { repository: 'https://charts.example' }, crds: 'oci://registry.example/crds' },
    },
    karpenter: {
      version: '1.6',
      karpenter_resources: { set_sensitive: [{ name: 'global.role', value: 'secret' }] },
    },
  },
};

/** The warnings that come only of calling a root as a module. */
const CALLED_AS_MODULE = ['Backend configuration ignored', 'Redundant empty provider block'];

/** Renders every example. Gives the Terraform folders, and the roots that the examples hold. */
async function renderAll(box: Sandbox) {
  cpSync(join(ROOT, 'examples'), box.path('examples'), {
    recursive: true,
    filter: (path) => !path.endsWith('karpctl.out'),
  });
  for (const [name, config] of Object.entries(SETTINGS)) {
    box.write({ [`examples/settings-${name}/karpctl.json`]: JSON.stringify({ name: 'demo', ...config }) });
  }
  const configs = readdirSync(box.path('examples'), { recursive: true, encoding: 'utf8' }).filter((path) =>
    /^[^/]+\/karpctl\.(ya?ml|json)$/.test(path),
  );
  for (const config of configs) {
    const { exitCode, stderr } = await box.karpctl(['render', join('examples', config)]);
    expect(exitCode, stderr).toBe(0);
  }
  const folders = readdirSync(box.path('examples'), { recursive: true, encoding: 'utf8' })
    .filter((path) => /karpctl\.out\/terraform$/.test(path))
    .map((path) => box.path('examples', path));
  expect(folders).toHaveLength(configs.length);
  expect(existsSync(box.path('examples', 'child-module', 'main.tf'))).toBe(true);
  return [...folders, box.path('examples', 'child-module')];
}

/** The construct as CDKTF itself synthesizes it, without the exact provider versions that it would pin. */
function usersOwnStack() {
  const stack = new TerraformStack(new Construct(undefined as never, ''), 'own');
  new AwsProvider(stack, 'aws');
  new HelmProvider(stack, 'helm');
  const clusterName = new TerraformVariable(stack, 'name', { default: 'demo' }).stringValue;
  new Karpenter(stack, 'karpenter', { clusterName, identity: 'irsa', resources: localChart('chart') });
  return JSON.stringify({ ...stack.toTerraform(), terraform: undefined, provider: undefined });
}

describeWith(['terraform', 'tofu'], 'generated Terraform', () => {
  test('is formatted and valid for every example, in Terraform and OpenTofu', async () => {
    const box = sandbox();
    const folders = await renderAll(box);
    cpSync(join(ROOT, 'modules'), box.path('modules'), { recursive: true });
    await box.run('terraform', ['fmt', '-check', '-diff', '-recursive', 'modules', ...folders]);

    box.write({ 'cdktf/main.tf.json': usersOwnStack() });

    // Starting the AWS provider is what takes time, so one root calls every folder and one run validates them all.
    const calls = [...folders, box.path('modules', 'karpenter'), box.path('cdktf')].map((folder, index) => {
      const inputs = Object.fromEntries(requiredVariables(folder).map((name) => [name, 'x']));
      const source = relative(box.path('root'), folder);
      return printBlock({ type: 'module', labels: [`m${index}`], groups: [{ source, ...inputs }] });
    });
    for (const engine of ['terraform', 'tofu'] as const) {
      const root = box.path(engine);
      box.write({ [`${engine}/main.tf`]: calls.join('\n') });
      await initFolder(box, engine, root);
      const { stdout } = await box.run(engine, ['validate', '-json'], { cwd: root, reject: false });
      const { valid, diagnostics } = JSON.parse(stdout);
      expect(diagnostics.filter(({ summary }) => !CALLED_AS_MODULE.includes(summary))).toEqual([]);
      expect(valid).toBe(true);
    }
  });

  test('reads any text back as it was, and finds it formatted', async () => {
    const texts = [...new Set(fc.sample(hostileText, { seed: 4, numRuns: 1500 }))];
    const value = { list: texts.map(literal), map: literalMap(Object.fromEntries(texts.map((text) => [text, text]))) };
    const box = sandbox({ 'main.tf': `${printBlock({ type: 'output', labels: ['texts'], groups: [{ value }] })}\n` });
    await box.run('terraform', ['fmt', '-check', '-diff']);
    await box.run('terraform', ['apply', '-auto-approve']);
    const { list, map } = JSON.parse((await box.run('terraform', ['output', '-json', 'texts'])).stdout);
    expect(list).toEqual(texts);
    expect(map).toEqual(Object.fromEntries(texts.map((text) => [text, text])));
  });
});

function requiredVariables(folder: string) {
  const path = join(folder, 'variables.tf');
  const blocks = existsSync(path) ? [...readFileSync(path, 'utf8').matchAll(/^variable "(\w+)" \{[^]*?^\}/gm)] : [];
  return blocks.filter(([text]) => !/^ {2}default +=/m.test(text)).map(([, name]) => name);
}
