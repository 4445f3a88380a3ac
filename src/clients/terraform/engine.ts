import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { failure } from '../../base/diagnostics/diagnostic.js';
import { findProgram } from '../../base/program.js';
import { codes } from './codes.js';

export interface Engine {
  readonly name: 'Terraform' | 'OpenTofu';
  readonly path: string;
  /** As the user would type it. */
  readonly command: string;
}

/** The lock file names the registry of the engine that last set the folder up. */
function usedOpenTofu(folder: string): boolean {
  const lock = join(folder, '.terraform.lock.hcl');
  return existsSync(lock) && readFileSync(lock, 'utf8').includes('provider "registry.opentofu.org/');
}

/** The engine that the user chose, or else the one that this folder was last run with, or else either. */
export function findEngine(chosen: string | undefined, folder: string): Engine {
  const either = usedOpenTofu(folder) ? ['tofu', 'terraform'] : ['terraform', 'tofu'];
  const named = chosen === 'opentofu' ? 'tofu' : chosen;
  for (const command of named ? [named] : either) {
    const path = findProgram(command);
    if (path) return { name: /tofu/i.test(basename(path)) ? 'OpenTofu' : 'Terraform', path, command };
  }
  throw failure(codes.engineMissing, {
    message: chosen
      ? `The engine "${chosen}" is not a program on PATH, nor the path of one.`
      : 'Neither terraform nor tofu is on PATH.',
    fix: "Install Terraform or OpenTofu, or give the program's path with --engine.",
  });
}
