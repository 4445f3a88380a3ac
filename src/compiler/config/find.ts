import { basename, join } from 'node:path';
import { failure } from '../../base/diagnostics/diagnostic.js';
import { listed } from '../../base/diagnostics/wording.js';
import { OUTPUT_NAME } from '../../base/files/output-folder.js';
import { displayPath, isFolder, readFolder } from '../../base/files/read.js';
import { CONFIG_NAMES } from '../../base/files/config-names.js';
import { codes } from './codes.js';
import type { Config } from './config.js';

export { CONFIG_NAMES };

export interface ConfigLocation {
  /** A file, or a folder of `.tf` files. */
  readonly path: string;
  readonly syntax: 'yaml' | 'hcl';
}

/** Beside the config, so that one config has one local state, from wherever karpctl is run. */
export function defaultOutputFolder({ folder, environment = '' }: Pick<Config, 'folder' | 'environment'>): string {
  return join(folder, OUTPUT_NAME, environment);
}

function located(path: string): ConfigLocation {
  return { path, syntax: /\.(tf|hcl|tf\.json)$/i.test(basename(path)) ? 'hcl' : 'yaml' };
}

/** The config that a `CONFIG` argument means. A folder without one gives nothing. */
export function findConfig(path = '.'): ConfigLocation | undefined {
  if (!isFolder(path)) return located(path);
  const names = readFolder(path).map(({ name }) => name);
  const [name, ...others] = CONFIG_NAMES.filter((each) => names.includes(each));
  if (name === undefined) return names.some((each) => each.endsWith('.tf')) ? { path, syntax: 'hcl' } : undefined;
  if (others.length > 0) {
    throw failure(codes.noConfig, {
      message: `The folder ${displayPath(path) || '.'} holds ${listed([name, ...others])}, so the config is ambiguous.`,
      fix: 'Remove one, or name the file on the command line.',
    });
  }
  return located(join(path, name));
}
