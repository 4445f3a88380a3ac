import { resolve } from 'node:path';

/** Options that say how to run, which an apply takes too. The rest say what to plan, and a saved plan refuses them. */
const RUN_OPTIONS = ['parallelism', 'lock', 'lock-timeout', 'compact-warnings', 'no-color'];
const TAKES_VALUE = ['parallelism', 'lock-timeout', 'var', 'var-file', 'target', 'exclude', 'replace'];

/** Options that karpctl must set itself, each with what to do instead. */
const RESERVED: Readonly<Record<string, string>> = {
  out: 'Use "karpctl plan --out FILE".',
  'auto-approve': 'Use --auto-approve, before the "--".',
  'detailed-exitcode': 'Use --detailed-exitcode, before the "--".',
  json: 'Use "karpctl plan --format json".',
  input: 'Give each variable with -var.',
  chdir: 'Use --output to name the output folder.',
  state: 'Set terraform.backend in the config.',
  'state-out': 'Set terraform.backend in the config.',
};

/** The arguments after `--`. */
export interface EngineArguments {
  readonly plan: readonly string[];
  /** The arguments that also go to the apply. */
  readonly run: readonly string[];
}

/**
 * Sorts the arguments after `--`. Nothing here keeps nodes safe: the guards judge the plan that comes of them, which
 * also covers `TF_CLI_ARGS` and variable files.
 */
export function engineArguments(args: readonly string[]): EngineArguments | { message: string; fix: string } {
  const plan: string[] = [];
  const run: string[] = [];
  for (let index = 0; index < args.length; index++) {
    const [, name, attached] = /^--?([a-z][a-z-]*)(?:=(.*))?$/s.exec(args[index] ?? '') ?? [];
    if (name === undefined) {
      // The argument is not quoted, since it may be half of a -var with a sensitive value.
      const message = `Argument ${index + 1} after "--" is not an option of Terraform.`;
      return { message, fix: 'Put the config before the "--", and write options as -name=value.' };
    }
    if (Object.hasOwn(RESERVED, name))
      return { message: `karpctl cannot pass -${name} to Terraform.`, fix: RESERVED[name] ?? '' };
    let value = attached ?? (TAKES_VALUE.includes(name) ? args[++index] : undefined);
    // Terraform runs in the output folder, but the user means a path from here.
    if (name === 'var-file' && value !== undefined) value = resolve(value);
    const option = value === undefined ? `-${name}` : `-${name}=${value}`;
    plan.push(option);
    if (RUN_OPTIONS.includes(name)) run.push(option);
  }
  return { plan, run };
}
