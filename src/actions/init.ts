import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { failure } from '../base/diagnostics/diagnostic.js';
import { displayPath } from '../base/files/read.js';
import { writeFiles } from '../base/files/write.js';
import { writeJson } from '../base/json.js';
import { renderTemplate } from '../base/template.js';
import { CONFIG_NAMES } from '../compiler/config/find.js';
import { codes } from '../compiler/emit/codes.js';
import { configJsonSchema } from '../compiler/emit/config-schema.js';
import { writeYaml } from '../formats/helm-values/yaml/write.js';
import { karpenterVersion } from '../karpenter/version.js';
import { checkClusterFlags } from './compiling.js';

export const SCHEMA_FILE = 'karpctl.schema.json';

export interface InitOptions {
  readonly folder: string;
  readonly name: string;
  readonly region: string;
  readonly force?: boolean;
}

/** Returns the config's path. */
export function init({ folder, name, region, force }: InitOptions): string {
  checkClusterFlags({ name, region });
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
    region,
    version: karpenterVersion().release,
    schema: SCHEMA_FILE,
  };
  writeFiles(
    new Map([
      [path, renderTemplate('karpctl.yaml.hbs', data)],
      [join(folder, SCHEMA_FILE), writeJson(configJsonSchema())],
    ]),
  );
  return path;
}
