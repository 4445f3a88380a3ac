import { resolve } from 'node:path';
import { fails } from '../../base/diagnostics/collect.js';
import { KarpctlError, reportTo, type Diagnostic } from '../../base/diagnostics/diagnostic.js';
import { checkUnlocked } from '../../base/files/lock.js';
import { present } from '../../compiler/check/present.js';
import type { Compiled } from '../../compiler/compile.js';
import { defaultOutputFolder } from '../../compiler/config/find.js';
import type { Output } from '../../compiler/emit/output.js';
import { renderOutput } from '../../compiler/emit/render.js';
import { prepareOutputs } from '../../compiler/emit/write-output.js';
import type { Host } from '../host.js';

export function outputFolder({ config }: Compiled, flag?: string): string {
  return flag === undefined ? defaultOutputFolder(config) : resolve(flag);
}

/** Renders compilations by their folders, and writes all of them or none. */
export async function renderToFolders(
  compilations: ReadonlyMap<string, Compiled>,
  host: Host,
): Promise<Map<string, Output>> {
  const outputs = new Map<string, Output>();
  const found: Diagnostic[] = [];
  for (const [folder, compilation] of compilations)
    outputs.set(folder, await renderOutput(compilation, folder, reportTo(found)));
  for (const folder of outputs.keys()) checkUnlocked(folder);
  const write = prepareOutputs(outputs, reportTo(found));
  const [first] = compilations.values();
  const diagnostics = present(found, first);
  if (fails(diagnostics, first?.strict)) throw new KarpctlError(diagnostics);
  write();
  host.report(diagnostics);
  return outputs;
}
