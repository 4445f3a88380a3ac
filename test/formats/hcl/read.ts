import { basename, join } from 'node:path';
import { readHclConfig, type HclOptions } from '../../../src/compiler/config/hcl/index.js';
import { KarpctlError, reportTo, type Diagnostic } from '../../../src/base/diagnostics/diagnostic.js';
import type { Origin } from '../../../src/base/diagnostics/origin.js';
import { project } from '../../support/cli.js';

type Files = Record<string, string | Uint8Array>;
type Options = HclOptions & { file?: string };

/** Reads a folder of these files, or `file` in it. */
export async function read(files: Files, options: Options = {}, problems: Diagnostic[] = []) {
  const result = await readHclConfig(join(project(files), options.file ?? ''), options, reportTo(problems));
  return { ...result, problems };
}

export async function problemsOf(files: Files, options: Options = {}) {
  const problems: Diagnostic[] = [];
  try {
    await read(files, options, problems);
  } catch (error) {
    if (!(error instanceof KarpctlError)) throw error;
    problems.push(...error.diagnostics);
  }
  return problems;
}

/** `main.tf:3`. */
export const lineOf = (origin: Origin | undefined) =>
  origin?.kind === 'file'
    ? `${basename(origin.file.path)}:${origin.line}`
    : origin?.kind === 'flag'
      ? origin.flag
      : undefined;

/** A Helm block whose `body` starts on line 3. */
export const release = (body: string, name = 'pools') =>
  `resource "helm_release" "${name}" {\n  chart = "karpenter-resources"\n${body}\n}\n`;
