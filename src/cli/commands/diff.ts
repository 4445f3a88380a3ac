import type { Command } from 'commander';
import { diff, refusalErrors } from '../../actions/diff/index.js';
import { impactJson } from '../../actions/diff/json.js';
import type { FleetImpact } from '../../analysis/impact/types.js';
import { writeJson } from '../../base/json.js';
import { addCompileOptions, optionsOf, type CompileFlags } from '../compiling.js';
import { hostOf, type Io } from '../io.js';
import { addExamples, formatOption } from '../options.js';
import { formatImpact } from '../views/impact.js';

interface Flags extends CompileFlags {
  readonly against?: string;
  readonly detailedExitcode?: boolean;
  readonly format: 'text' | 'json' | 'markdown';
}

async function formatted(impact: FleetImpact, { format, env }: Flags, io: Io): Promise<string> {
  if (format === 'text') return formatImpact(impact, io.out.paint);
  if (format === 'json') return writeJson(impactJson(impact));
  return (await import('../views/impact-markdown.js')).impactMarkdown(impact, env);
}

async function action(first: string | undefined, second: string | undefined, flags: Flags, io: Io): Promise<void> {
  const host = hostOf(io);
  const sides = second === undefined ? { new: first } : { old: first, new: second };
  const impact = await diff({ ...optionsOf(undefined, flags), ...sides }, host);
  io.out.write(await formatted(impact, flags, io));
  // The result goes to a file or a program, so the log must say why the command fails.
  if (flags.format !== 'text') host.report(refusalErrors(impact));
  if (impact.refusals.length > 0) io.exitCode = 1;
  else if (flags.detailedExitcode && impact.changed) io.exitCode = 2;
}

export function define(command: Command, io: Io): void {
  command
    .usage('[options] OLD NEW\n       karpctl diff [options] --against GIT_REF [CONFIG]')
    .argument('[old]', 'a config, an output folder, or manifests as a file, a folder or -')
    .argument('[new]', 'the same, after the change')
    .option('--against <git-ref>', 'compare a config with itself at this Git revision')
    .option('--detailed-exitcode', 'exit with 2 where anything changed')
    .addOption(formatOption('text', 'json', 'markdown'))
    .action((first: string | undefined, second: string | undefined, flags: Flags) => action(first, second, flags, io));
  addCompileOptions(command);
  addExamples(
    command,
    'karpctl diff --against HEAD',
    'karpctl diff --against origin/main --env prod --format markdown',
    'karpctl diff old/karpctl.yaml karpctl.yaml',
    'kubectl get nodepools,ec2nodeclasses -o yaml | karpctl diff - karpctl.yaml',
  );
}
