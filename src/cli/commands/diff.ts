import { Option, type Command } from 'commander';
import { IMPACTS } from '../../actions/diff/gate.js';
import { diff, gateErrors, refusalErrors, rehearsalDiagnostics } from '../../actions/diff/index.js';
import { impactJson } from '../../actions/diff/json.js';
import type { FleetImpact, Impact } from '../../analysis/impact/types.js';
import { fails } from '../../base/diagnostics/collect.js';
import { writeJson } from '../../base/json.js';
import { addCompileOptions, optionsOf, repeatedEnvOption, type CompileFlags } from '../compiling.js';
import { hostOf, type Io } from '../io.js';
import { addExamples, formatOption, snapshotOption } from '../options.js';
import { formatImpact } from '../views/impact.js';

interface Flags extends Omit<CompileFlags, 'env'> {
  readonly env?: readonly string[];
  readonly against?: string;
  readonly terraformPlan?: string;
  readonly failOn?: readonly Impact[];
  readonly verbose?: boolean;
  readonly detailedExitcode?: boolean;
  readonly format: 'text' | 'json' | 'markdown';
}

async function formatted(impact: FleetImpact, { format, verbose }: Flags, io: Io): Promise<string> {
  if (format === 'text') return formatImpact(impact, io.out.paint, verbose);
  if (format === 'json') return writeJson(impactJson(impact));
  return (await import('../views/impact-markdown.js')).impactMarkdown(impact, verbose);
}

async function action(first: string | undefined, second: string | undefined, flags: Flags, io: Io): Promise<void> {
  const host = hostOf(io);
  const { env: envs, ...others } = flags;
  const sides = second === undefined ? { new: first } : { old: first, new: second };
  const impact = await diff({ ...optionsOf(undefined, others), ...sides, envs }, host);
  const warnings = rehearsalDiagnostics(impact, { ignore: flags.ignore });
  host.report(warnings);
  io.out.write(await formatted(impact, flags, io));
  // The result goes to a file or a program, so the log must say why the command fails.
  if (flags.format !== 'text') host.report(refusalErrors(impact));
  const gated = gateErrors(impact, flags.failOn);
  host.report(gated);
  if (impact.refusals.length + gated.length > 0 || fails(warnings, flags.strict)) io.exitCode = 1;
  else if (flags.detailedExitcode && impact.changed) io.exitCode = 2;
}

function collectImpacts(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(',').map((name) => name.trim())];
}

export function define(command: Command, io: Io): void {
  command
    .usage('[options] OLD NEW\n       karpctl diff [options] --against GIT_REF [CONFIG]')
    .argument('[old]', 'a config, an output folder, or manifests as a file, a folder or -')
    .argument('[new]', 'the same, after the change')
    .option('--against <git-ref>', 'compare a config with itself at this Git revision')
    .option('--terraform-plan <file>', 'judge what "terraform show -json PLAN" prints, from a file or -')
    .addOption(snapshotOption())
    .option('--verbose', 'with --snapshot: list every node and pod')
    .addOption(new Option('--all-envs', 'compare every environment, as is the default').conflicts('env'))
    .option(
      '--fail-on <impact,...>',
      `exit with 1 where a pool has one of these: ${IMPACTS.join(', ')}`,
      collectImpacts,
    )
    .option('--detailed-exitcode', 'exit with 2 where anything changed')
    .addOption(formatOption('text', 'json', 'markdown'))
    .action((first: string | undefined, second: string | undefined, flags: Flags) => action(first, second, flags, io));
  addCompileOptions(command, repeatedEnvOption('compare only this environment; repeat it, or give a glob'));
  addExamples(
    command,
    'karpctl diff --against HEAD',
    'karpctl diff --against origin/main --env prod --format markdown',
    'karpctl diff --against origin/main --fail-on deleted,unknown',
    'karpctl diff --against origin/main --env prod --snapshot prod.json',
    'terraform show -json tfplan | karpctl diff --terraform-plan -',
    'karpctl diff old/karpctl.yaml karpctl.yaml',
    'kubectl get nodepools,ec2nodeclasses -o yaml | karpctl diff - karpctl.yaml',
  );
}
