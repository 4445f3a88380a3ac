import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { CONFIG_NAMES } from '../../compiler/config/find.js';
import { settingsSchema } from '../../compiler/config/schema.js';
import { checkShape } from '../../base/shape.js';
import { failure, KarpctlError, reportTo, type Diagnostic } from '../../base/diagnostics/diagnostic.js';
import { codes } from '../../compiler/emit/codes.js';
import { configJsonSchema } from '../../compiler/emit/config-schema.js';
import { renderTemplate } from '../../base/template.js';
import { writeFiles } from '../../base/files/write.js';
import { karpenterVersion } from '../../karpenter/version.js';
import { writeJson } from '../../base/json.js';
import { displayPath } from '../../base/files/read.js';
import { writeYaml } from '../../formats/helm-values/yaml/write.js';
import type { Io } from '../io.js';
import { addExamples } from '../options.js';

const SCHEMA_FILE = 'karpctl.schema.json';

interface Flags {
  readonly name: string;
  readonly region: string;
  readonly force?: boolean;
}

function init(folder: string, { name, region, force }: Flags, io: Io): void {
  const problems: Diagnostic[] = [];
  const locate = ([key]: readonly unknown[]) => ({ origin: { kind: 'flag', flag: `--${String(key)}` } }) as const;
  if (!checkShape({ value: { name, region }, locate }, settingsSchema, reportTo(problems)))
    throw new KarpctlError(problems);
  const path = join(folder, CONFIG_NAMES[0]);
  const existing = CONFIG_NAMES.map((each) => join(folder, each)).find(
    (each) => existsSync(each) && !(force && each === path),
  );
  if (existing !== undefined) {
    throw failure(codes.foreignFile, {
      message: `${displayPath(existing)} already exists.`,
      fix: existing === path ? 'Edit it, or pass --force to replace it.' : 'Edit it, or remove it first.',
    });
  }
  const data = {
    cluster: writeYaml({ name, region }).trimEnd(),
    version: karpenterVersion().release,
    schema: SCHEMA_FILE,
  };
  writeFiles(
    new Map([
      [path, renderTemplate('karpctl.yaml.hbs', data)],
      [join(folder, SCHEMA_FILE), writeJson(configJsonSchema())],
    ]),
  );
  io.out.write(
    `Wrote ${displayPath(path)}, and ${SCHEMA_FILE} for your editor.\nEdit the config, then run "karpctl render".\n`,
  );
}

export function define(command: Command, io: Io): void {
  command
    .argument('[dir]', 'the folder to write into', '.')
    .option('--name <cluster>', 'the EKS cluster', 'my-cluster')
    .option('--region <region>', "the cluster's AWS region", 'us-east-1')
    .option('--force', 'replace an existing karpctl.yaml')
    .action((folder: string, flags: Flags) => init(folder, flags, io));
  addExamples(command, 'karpctl init --name prod --region eu-west-1');
}
