import type { Command } from 'commander';
import { shippedCatalog } from '../../catalog/store.js';
import { fails } from '../../base/diagnostics/collect.js';
import { diagnostic, failure, KarpctlError, type Diagnostic } from '../../base/diagnostics/diagnostic.js';
import { compareFleets } from '../../analysis/impact/compare.js';
import { impactJson } from '../../analysis/impact/json.js';
import type { FleetImpact, Side } from '../../analysis/impact/types.js';
import { codes as schemaCodes } from '../../karpenter/schema/codes.js';
import { writeJson } from '../../base/json.js';
import { codes as cliCodes } from '../codes.js';
import { addCompileOptions, compileOptions, printDiagnostics, type CompileFlags } from '../compiling.js';
import { codes } from '../diff/codes.js';
import { readInput, type Input } from '../diff/input.js';
import type { Io } from '../io.js';
import { addExamples, formatOption } from '../options.js';
import { formatImpact } from '../views/impact.js';

interface Flags extends CompileFlags {
  readonly against?: string;
  readonly detailedExitcode?: boolean;
  readonly format: 'text' | 'json' | 'markdown';
}

function usage(message: string): Error {
  return failure(cliCodes.usage, {
    message,
    fix: 'Run `karpctl diff OLD NEW`, or `karpctl diff --against GIT_REF [CONFIG]`.',
  });
}

/** The old side's warnings are history, so `--strict` is for the new side alone. */
async function readSides(first: string | undefined, second: string | undefined, flags: Flags): Promise<[Input, Input]> {
  const oldOptions = compileOptions(first, { ...flags, strict: false });
  if (flags.against === undefined) {
    if (second === undefined) throw usage('diff needs two sides to compare.');
    if (first === '-' && second === '-') throw usage('Only one side can come from standard input.');
    return [await readInput(oldOptions), await readInput(compileOptions(second, flags))];
  }
  if (second !== undefined || first === '-')
    throw usage('With --against, diff takes one path in the repository, or none.');
  const after = await readInput(compileOptions(first, flags));
  const { readRevision } = await import('../diff/revision.js');
  return [await readRevision(flags.against, oldOptions), after];
}

/** A side with nothing in it may be right, but is more often a failed export or a wrong path. */
function emptySides(before: Input, after: Input): Diagnostic[] {
  const empty = Object.entries({ old: before.side, new: after.side }).filter(
    ([, { controller, nodePools, nodeClasses }]) => !controller && nodePools.length + nodeClasses.length === 0,
  );
  const problem = { fix: 'Check the paths, and the command that wrote the files.' };
  if (empty.length === 2) {
    const message = 'Neither side has a NodePool or an EC2NodeClass.';
    throw failure(schemaCodes.noKarpenterObjects, { ...problem, severity: 'error', message });
  }
  return empty.map(([name]) =>
    diagnostic(schemaCodes.noKarpenterObjects, {
      ...problem,
      message: `The ${name} side has no NodePool or EC2NodeClass.`,
    }),
  );
}

function compare(before: Input, after: Input): FleetImpact {
  const sideOf = ({ side, workloads }: Input): Side =>
    before.workloads && after.workloads ? { ...side, extras: [...(side.extras ?? []), ...(workloads ?? [])] } : side;
  return compareFleets(sideOf(before), sideOf(after), { catalog: before.catalog ?? after.catalog ?? shippedCatalog() });
}

async function formatted(impact: FleetImpact, { format, env }: Flags, io: Io): Promise<string> {
  if (format === 'text') return formatImpact(impact, io.out.paint);
  if (format === 'json') return writeJson(impactJson(impact));
  return (await import('../views/impact-markdown.js')).impactMarkdown(impact, env);
}

async function action(first: string | undefined, second: string | undefined, flags: Flags, io: Io): Promise<void> {
  const [before, after] = await readSides(first, second, flags);
  const diagnostics = [...after.diagnostics, ...emptySides(before, after)];
  if (fails(diagnostics, flags.strict)) throw new KarpctlError(diagnostics);
  printDiagnostics(diagnostics, io);
  const impact = compare(before, after);
  io.out.write(await formatted(impact, flags, io));
  if (flags.format !== 'text') {
    // The result goes to a file or a program, so the log must say why the command fails.
    const refused = impact.refusals.map(({ site, object, reason, fix }) => ({ ...site, object, message: reason, fix }));
    printDiagnostics(
      refused.map((problem) => diagnostic(codes.refusedEdit, problem)),
      io,
    );
  }
  io.exitCode = impact.refusals.length > 0 ? 1 : flags.detailedExitcode && impact.changed ? 2 : 0;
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
