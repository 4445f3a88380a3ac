import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { ROOT } from '../../support/cli.js';
import { linkProviders, startStack } from '../deploy/stack.js';
import { describeWith, REGION, type Json } from '../rig/index.js';
import { useWarmProvider } from '../rig/warm-provider.js';

const PROVIDER = `provider "aws" {\n  region = "${REGION}"\n}\n`;
const MODULE = 'module "karpenter" {\n  source  = "./karpenter"\n  cluster = "demo"\n}\n';

describeWith(
  ['terraform', 'helm', 'cluster', 'crds', 'aws'],
  'a root like the sub-module of terraform-aws-modules/eks',
  () => {
    test('is taken over whole, with nothing replaced, and can then be retired', { timeout: 1_800_000 }, async () => {
      const stack = await startStack({}, { crds: undefined });
      const { box, karpctl, charts, aws } = stack;
      await useWarmProvider(box);
      const old = (...args: string[]) => box.run('terraform', [...args, '-no-color'], { cwd: 'old' });
      const stateOf = (folder: string): Json[] =>
        JSON.parse(readFileSync(join(folder, 'terraform.tfstate'), 'utf8'))
          .resources.filter(({ mode }: Json) => mode === 'managed')
          .flatMap(({ type, instances }: Json) =>
            instances.map(({ attributes }: Json) => ({ ...attributes, kind: type })),
          );
      box.write({
        'old/main.tf': PROVIDER + MODULE,
        'old/karpenter/main.tf': readFileSync(join(ROOT, 'test/fixtures/takeover/karpenter/main.tf'), 'utf8'),
      });
      linkProviders(box.path('old'));
      await old('get');
      await old('apply', '-auto-approve');
      const made = stateOf(box.path('old'));
      const nodeRole = made.find(({ name_prefix }) => name_prefix === 'Karpenter-demo-').name;

      // The team's own release of the controller, and its pools, with a node.
      const queue = 'settings.interruptionQueue=Karpenter-demo,settings.clusterName=demo';
      await box.run('helm', ['install', 'karpenter', charts.controller, '-n', 'kube-system', '--set', queue]);
      await karpctl(['render', '--set', `global.role=${nodeRole}`]);
      await box.run('kubectl', ['apply', '-f', 'karpctl.out/manifests']);
      await stack.addClaim('a', 'default');
      const objects = async () =>
        [await stack.pool(), await stack.nodeClass()].map(({ metadata, spec }) => [
          metadata.uid,
          metadata.generation,
          spec,
        ]);
      const before = await objects();

      const { stderr: advice } = await karpctl(['apply', '--auto-approve', '--adopt', '--allow-node-replacement'], 1);
      const [snippet = ''] = /^( +)terraform:\n(\1 .*\n)+/m.exec(advice) ?? [];
      const { names } = parse(snippet).terraform;
      expect(names).toMatchObject({ nodeRole, queue: 'Karpenter-demo' });
      expect(Object.keys(names.rules)).toHaveLength(5);

      const oldPolicy = made.find(({ kind }) => kind === 'aws_iam_policy').arn;
      stack.configure({
        terraform: { names, nodePolicies: ['CloudWatchAgentServerPolicy'], controllerPolicies: [oldPolicy] },
      });
      const plan = await stack.planJson('--out', 'p');
      expect(plan).toMatchObject({ needs: ['--adopt'], pools: [{ impact: 'none', nodes: { total: 1, affected: 0 } }] });
      expect(plan.resources.filter(({ action }: Json) => ['replace', 'delete'].includes(action))).toEqual([]);
      expect((await karpctl(['apply', 'p', '--auto-approve'], 1)).stderr).toContain(`AWS already has the `);

      const calls = aws.calls.length;
      const { stdout } = await stack.apply('p', '--adopt');
      const undoing = aws.calls.slice(calls).filter(({ action }) => /^(Delete|Detach|Remove)/.test(action));
      expect(undoing.map(({ action }) => action)).toEqual([]);
      expect(await objects()).toEqual(before);

      // Only the old policy itself has no counterpart. It stays attached.
      const identity = ({
        kind,
        arn,
        unique_id,
        association_id,
        access_entry_arn,
        policy_arn,
        role,
        rule,
        target_id,
      }: Json) =>
        JSON.stringify([kind, arn, unique_id, association_id, access_entry_arn, policy_arn, role, rule, target_id]);
      const held = stateOf(stack.root).map(identity);
      expect(made.filter((each) => !held.includes(identity(each))).map(({ arn }) => arn)).toEqual([oldPolicy]);

      const [removed] = /^removed \{\n {2}from = module\.karpenter\n[^]*?^\}/m.exec(stdout) ?? [];
      box.write({ 'old/main.tf': `${PROVIDER}${removed}\n` });
      await old('apply', '-auto-approve');
      expect(stateOf(box.path('old'))).toEqual([]);
      await karpctl(['plan', '--detailed-exitcode']);
    });
  },
);
