import type { Command } from 'commander';
import { importConfig } from '../../actions/import/index.js';
import type { ImportConfigOptions } from '../../actions/options.js';
import type { ImportReport } from '../../actions/results.js';
import { count, listed } from '../../base/diagnostics/wording.js';
import { collectVariable, type CompileFlags } from '../compiling.js';
import { hostOf, type Io } from '../io.js';
import { addExamples, collect } from '../options.js';

type Flags = ImportConfigOptions & Pick<CompileFlags, 'var' | 'varFile'>;

function summary({ file, cluster, pools, nodeClasses, others, warnings }: ImportReport): string {
  const amounts = [
    count(pools.length, 'pool'),
    count(nodeClasses.length, 'class', 'classes'),
    ...(others.length > 0 ? [count(others.length, 'other object')] : []),
  ];
  return (
    `Imported ${listed(amounts)} of the cluster ${cluster} into ${file}.\n` +
    (warnings > 0 ? `"karpctl validate" has ${count(warnings, 'warning')} about them.\n` : '') +
    'Next, in that folder: "karpctl plan", then "karpctl apply --adopt".\n'
  );
}

export function define(command: Command, io: Io): void {
  command
    .argument(
      '[source...]',
      'manifests, a chart, a kustomization or Terraform, as files or folders, or - for standard input',
    )
    .option('-o, --output <dir>', 'the folder to write karpctl.yaml into', '.')
    .option('--cluster', 'read the pools and classes of a running cluster')
    .option('--kubeconfig <file>', 'with --cluster: the kubeconfig to use')
    .option('--context <name>', "with --cluster: the kubeconfig's context")
    .option('--name <cluster>', 'the EKS cluster, where the sources do not name it')
    .option('--region <region>', "the cluster's AWS region")
    .option('--karpenter-version <version>', 'the Karpenter version that runs')
    .option('--var <name=value>', "fill a placeholder, or set one of Terraform's variables", collectVariable)
    .option('--var-file <file>', "read Terraform's variables from a .tfvars file", collect)
    .option('--force', 'replace an existing karpctl.yaml')
    .action(async (sources: string[], { var: vars, varFile: varFiles, ...flags }: Flags) => {
      const options = { ...flags, sources, vars: vars && Object.fromEntries(vars), varFiles };
      io.out.write(summary(await importConfig(options, hostOf(io))));
    });
  addExamples(
    command,
    'karpctl import manifests/ -o karpenter',
    'karpctl import --cluster --context prod -o karpenter',
    'kubectl get nodepools,ec2nodeclasses -o yaml | karpctl import - --name prod -o karpenter',
  );
}
