import { hasErrors, KarpctlError, reportTo, type Diagnostic, type Report } from './diagnostic.js';

/** Runs steps that report into one list, and adds the problems of a step that cannot go on. */
export async function collecting<T>(
  steps: (report: Report, stopOnError: () => void) => Promise<T>,
): Promise<{ result?: T; found: Diagnostic[] }> {
  const found: Diagnostic[] = [];
  const stopOnError = (): void => {
    if (hasErrors(found)) throw new KarpctlError([]);
  };
  try {
    return { result: await steps(reportTo(found), stopOnError), found };
  } catch (error) {
    if (!(error instanceof KarpctlError)) throw error;
    return { found: [...found, ...error.diagnostics] };
  }
}

/** Whether diagnostics fail a command: an error does, and under `strict` a warning. */
export function fails(diagnostics: readonly Diagnostic[], strict: boolean | undefined): boolean {
  return diagnostics.some(({ severity }) => severity === 'error' || (strict && severity === 'warning'));
}
