import { CommanderError } from 'commander';
import { diagnostic, KarpctlError } from '../base/diagnostics/diagnostic.js';
import { formatDiagnostics } from '../base/diagnostics/text.js';
import { cannotWrite } from '../base/files/write.js';
import { codes } from './codes.js';
import type { Io } from './io.js';
import { createProgram } from './program.js';

/** Runs one command line, and returns its exit status. No failure leaves it as a stack trace. */
export async function run(args: readonly string[], io: Io): Promise<number> {
  try {
    const wanted = args[0] === 'help' ? args[1] : args[0];
    const program = await createProgram(io, (name) => name === wanted);
    await program.parseAsync(args, { from: 'user' });
    return io.exitCode;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 1;
    io.err.write(
      formatDiagnostics((error instanceof KarpctlError ? error : unexpected(error)).diagnostics, io.err.paint),
    );
    return 1;
  }
}

function unexpected(error: unknown): KarpctlError {
  // A scratch file, as for Terraform's plan or a Git revision, can meet these anywhere.
  const { code = '', path } = (error ?? {}) as NodeJS.ErrnoException;
  if (/^E(NOSPC|DQUOT|ROFS)$/.test(code)) return cannotWrite(path ?? 'a temporary file', error);
  const detail = process.env.KARPCTL_DEBUG ? 'stack' : 'message';
  const cause = error instanceof Error ? error[detail] : String(error);
  return new KarpctlError([
    diagnostic(codes.internal, {
      message: `karpctl failed unexpectedly: ${cause}`,
      fix: 'Run it again with KARPCTL_DEBUG=1, and report the output as a bug.',
    }),
  ]);
}
