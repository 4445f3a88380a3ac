import { existsSync } from 'node:fs';
import { Option, type Command } from 'commander';
import { validate } from '../../actions/validate/index.js';
import { annotated, validationFails, validationJson } from '../../actions/validate/result.js';
import { formatGithub } from '../../base/diagnostics/github.js';
import { sarifLog } from '../../base/diagnostics/sarif.js';
import { writeJson } from '../../base/json.js';
import { packageVersion } from '../../base/package-files.js';
import { CONFIG_NAMES } from '../../compiler/config/find.js';
import { addCompileOptions, optionsOf, repeatedEnvOption, type CompileFlags } from '../compiling.js';
import type { Io } from '../io.js';
import { addExamples, collect, formatOption } from '../options.js';
import { formatValidation } from '../views/validation.js';

interface Flags extends Omit<CompileFlags, 'env'> {
  readonly env?: readonly string[];
  readonly schemaOnly?: boolean;
  readonly policy?: readonly string[];
  readonly allEnvs?: boolean;
  readonly format: 'text' | 'json' | 'github' | 'sarif';
}

async function action(inputs: readonly string[], flags: Flags, io: Io): Promise<void> {
  const { env: envs, policy: policies, ...others } = flags;
  const validation = await validate({ ...optionsOf(undefined, others), envs, policies, paths: inputs });
  const diagnostics = annotated(validation);
  const failed = validationFails(validation, flags.strict);
  // GitHub wants paths from the checkout's root, whichever folder a step runs in.
  const root = process.env.GITHUB_WORKSPACE || process.cwd();
  const fallbackPath = [...inputs, ...CONFIG_NAMES].find((path) => existsSync(path)) ?? '.';
  const formats: Record<Flags['format'], () => string> = {
    text: () => formatValidation(validation, !failed, io.out.paint),
    json: () => writeJson(validationJson(validation)),
    github: () => formatGithub(diagnostics, root),
    sarif: () => writeJson(sarifLog(diagnostics, { toolVersion: packageVersion(), root, fallbackPath })),
  };
  io.out.write(formats[flags.format]());
  io.exitCode = failed ? 1 : 0;
}

export function define(command: Command, io: Io): void {
  command
    .argument(
      '[inputs...]',
      "configs, Nomad pool files, manifests, any folder of a repository, or - (default: this folder's config)",
    )
    .option('--schema-only', "give only the API server's verdict: no repairs and no other checks")
    .option(
      '--policy <path>',
      'also enforce a file or folder of ValidatingAdmissionPolicy; it can be repeated',
      collect,
    )
    .addOption(new Option('--all-envs', 'check every environment of the config').conflicts('env'))
    .addOption(formatOption('text', 'json', 'github', 'sarif'))
    .action((inputs: string[], flags: Flags) => action(inputs, flags, io));
  addCompileOptions(command, repeatedEnvOption('check this environment; repeat it, or give a glob'));
  addExamples(
    command,
    'karpctl validate --all-envs --strict',
    'karpctl validate clusters/prod --schema-only --karpenter-version 1.6',
    'karpctl validate clusters/prod --policy policies/',
    'kustomize build . | karpctl validate -',
    'karpctl validate --format github',
  );
}
