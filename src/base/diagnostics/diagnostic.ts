import { allAsWritten, holdsUnknown } from '../unknown.js';
import { describeOrigin, type Site } from './origin.js';

/** An error cannot work, a warning is very likely a mistake, and a note is worth knowing. */
export type Severity = 'error' | 'warning' | 'note';

/** A kind of problem. Users silence and script against its name, so a released name never changes. */
export interface Code {
  /** Lower case with hyphens, such as `unknown-key`. */
  readonly name: string;
  readonly severity: Severity;
  /** One or two sentences for the reference in `docs/codes.md`. */
  readonly summary: string;
}

/** One occurrence of a problem. */
export interface Problem extends Site {
  /** The cause, as a full sentence. */
  readonly message: string;
  /** What to do about it. */
  readonly fix?: string | undefined;
  /** The object that it concerns, as `Kind/name`, by which a user can silence it. */
  readonly object?: string | undefined;
  /** Replaces the code's usual severity. */
  readonly severity?: Severity | undefined;
}

export interface Diagnostic extends Problem {
  readonly code: string;
  readonly severity: Severity;
}

/** Takes problems as a stage finds them, so that one run shows them all. */
export type Report = (code: Code, problem: Problem) => void;

export function diagnostic(code: Code, problem: Problem): Diagnostic {
  const { origin, ...said } = problem;
  const shown = holdsUnknown(said) ? { ...problem, ...allAsWritten(said) } : problem;
  return { ...shown, code: code.name, severity: problem.severity ?? code.severity };
}

/** A `Report` that appends to a list. */
export function reportTo(diagnostics: Diagnostic[]): Report {
  return (code, problem) => void diagnostics.push(diagnostic(code, problem));
}

export function hasErrors(diagnostics: readonly Diagnostic[]): boolean {
  return diagnostics.some(({ severity }) => severity === 'error');
}

/** Thrown when work cannot go on. Every expected failure is one of these; anything else is a bug in karpctl. */
export class KarpctlError extends Error {
  override readonly name = 'KarpctlError';

  constructor(readonly diagnostics: readonly Diagnostic[]) {
    super(
      diagnostics
        .filter(({ severity }) => severity === 'error')
        .map(({ origin, message }) => (origin ? `${describeOrigin(origin)}: ${message}` : message))
        .join('\n'),
    );
  }
}

/** The error for one problem: `throw failure(codes.fileNotFound, {...})`. */
export function failure(code: Code, problem: Problem): KarpctlError {
  return new KarpctlError([diagnostic(code, problem)]);
}

/** Runs a step that may throw a `KarpctlError`, and reports its problems instead, so that the next step can still run. */
export function attempt<T>(report: Report, step: () => T): T | undefined {
  try {
    return step();
  } catch (error) {
    if (!(error instanceof KarpctlError)) throw error;
    for (const { code, ...problem } of error.diagnostics) {
      report({ name: code, severity: problem.severity, summary: '' }, problem);
    }
    return undefined;
  }
}

/** For a mistake that should stop nothing, such as one that a change does not touch. */
export function asWarning(problem: Diagnostic): Diagnostic {
  return problem.severity === 'error' ? { ...problem, severity: 'warning' } : problem;
}
