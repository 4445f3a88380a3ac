// Which environments one side of a comparison has, learnt without compiling any.

import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../../analysis/impact/types.js';
import { OUTPUT_RECORD } from '../../base/files/output-folder.js';
import { isFolder } from '../../base/files/read.js';
import { environmentNames } from '../../compiler/config/environment.js';
import { findConfig } from '../../compiler/config/find.js';
import { inputKind } from '../../compiler/config/input-kind.js';
import type { CompileOptions } from '../../compiler/config/options.js';
import { readProject } from '../../compiler/config/project.js';

export interface SideLayout {
  /** `cluster` is what cannot have environments: manifests, HCL, or a single output folder. */
  readonly kind: 'config' | 'outputs' | 'cluster';
  readonly environments: readonly string[];
  /** Whether there is a cluster beside the environments. A config that leaves `name` to them has none. */
  readonly hasBase: boolean;
}

const CLUSTER: SideLayout = { kind: 'cluster', environments: [], hasBase: true };

async function configLayout(options: CompileOptions): Promise<SideLayout> {
  if (findConfig(options.config)?.syntax !== 'yaml') return CLUSTER;
  // Each environment's own compilation reports the config's problems.
  const { root } = await readProject(options, () => undefined);
  const environments = environmentNames(root);
  const hasBase = environments.length === 0 || (options.name ?? root.value.name) != null;
  return { kind: 'config', environments, hasBase };
}

/** Nothing for a path that is no output folder, and holds none. */
export function outputLayout(path: string): SideLayout | undefined {
  if (!isFolder(path) || findConfig(path)) return undefined;
  const isOutput = (...names: string[]): boolean => existsSync(join(path, ...names, OUTPUT_RECORD));
  const environments = readdirSync(path).filter((name) => isOutput(name));
  if (environments.length > 0) return { kind: 'outputs', environments, hasBase: isOutput() };
  return isOutput() ? CLUSTER : undefined;
}

export async function layoutOf(options: CompileOptions): Promise<SideLayout> {
  const path = options.config;
  if (path === undefined || inputKind(path) === 'config') return configLayout(options);
  return outputLayout(path) ?? CLUSTER;
}

/** The environments to read of one side. */
export function covered(own: SideLayout, other: SideLayout, chosen: readonly string[]): Environment[] {
  if (chosen.length > 0) return chosen.filter((name) => own.kind === 'cluster' || own.environments.includes(name));
  if (own.kind === 'cluster' || other.kind === 'cluster') return [null];
  // `render --all-envs` writes no output for the base config.
  const isUnrendered = own.kind === 'config' && other.kind === 'outputs' && !other.hasBase;
  return own.hasBase && !isUnrendered ? [null, ...own.environments] : [...own.environments];
}
