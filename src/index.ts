// karpctl as a library. All that this file exports keeps working in every later release, so it exports little.

import { analyze } from './compiler/compile.js';
import { defaultOutputFolder } from './compiler/config/find.js';
import type { CompileOptions } from './compiler/config/options.js';
import { KarpctlError, reportTo, type Diagnostic as Found } from './base/diagnostics/diagnostic.js';
import { diagnosticJson, type DiagnosticJson as Diagnostic } from './base/diagnostics/json.js';
import { fleetManifests } from './compiler/emit/manifests.js';
import type { OutputFile } from './compiler/emit/output.js';
import type { KubeObject } from './karpenter/types.js';

export type { EC2NodeClass, KubeObject, NodePool } from './karpenter/types.js';
export type { Diagnostic, OutputFile };

/** The command line's flags, in camel case. `values` is `-f`, and `vars` is `--var`. */
export type Options = Omit<CompileOptions, 'optional' | 'release' | 'checks' | 'cache' | 'relocate' | 'zones'>;

export interface Compilation {
  /** Warnings and notes. */
  readonly diagnostics: readonly Diagnostic[];
  /** What `render --stdout` prints, with a placeholder for each sensitive value. */
  readonly objects: readonly KubeObject[];
  /** The files that `render` would write into `folder`, by default `karpctl.out` beside the config. It writes nothing. */
  readonly files: (folder?: string) => Promise<readonly OutputFile[]>;
}

/** The config has an error, or a warning under `strict`. */
export class CompileError extends Error {
  override readonly name = 'CompileError';

  constructor(readonly diagnostics: readonly Diagnostic[]) {
    const lines = diagnostics.filter(({ severity }) => severity !== 'note');
    super(lines.map(({ file, line, message }) => (file === null ? message : `${file}:${line}: ${message}`)).join('\n'));
  }
}

/** Every problem of a config, or of `options.manifests`. It does not throw for anything that a user wrote. */
export async function validate(options: Options = {}): Promise<Diagnostic[]> {
  return (await analyze(options)).diagnostics.map(diagnosticJson);
}

/** Compiles a config, with all checks. Throws a `CompileError` where `render` would fail. */
export async function compile(options: Omit<Options, 'manifests' | 'schemaOnly'> = {}): Promise<Compilation> {
  const { compilation, diagnostics } = await analyze(options);
  if (!compilation) throw new CompileError(diagnostics.map(diagnosticJson));
  const { config } = compilation;
  return {
    diagnostics: diagnostics.map(diagnosticJson),
    objects: structuredClone(Object.values(fleetManifests(compilation)).flat()),
    async files(folder = defaultOutputFolder(config)) {
      const { renderOutput } = await import('./compiler/emit/render.js');
      const found: Found[] = [];
      try {
        return (await renderOutput(compilation, folder, reportTo(found))).files;
      } catch (error) {
        throw error instanceof KarpctlError
          ? new CompileError([...found, ...error.diagnostics].map(diagnosticJson))
          : error;
      }
    },
  };
}
