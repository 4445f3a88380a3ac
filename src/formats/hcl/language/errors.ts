import { diagnostic, type Diagnostic } from '../../../base/diagnostics/diagnostic.js';
import type { Origin } from '../../../base/diagnostics/origin.js';
import { codes } from '../codes.js';

/**
 * Stops an expression. `invalid` is an error in Terraform too, and is all that `try` and `can` catch. `unsupported`
 * makes the value unknown, which matters only if it is needed. The others end the run. No message quotes a value, since
 * any value may be on its way to `set_sensitive`.
 */
export class EvaluationError extends Error {
  /** The innermost expression fills this in. */
  origin: Origin | undefined;

  constructor(
    readonly reason: 'invalid' | 'unsupported' | 'limit' | 'cycle',
    message: string,
    readonly fix?: string,
  ) {
    super(message);
  }

  at(origin: Origin | undefined): this {
    this.origin ??= origin;
    return this;
  }

  toDiagnostic(): Diagnostic {
    const code = {
      invalid: codes.hclInvalid,
      unsupported: codes.hclUnsupported,
      limit: codes.hclLimit,
      cycle: codes.hclInvalid,
    }[this.reason];
    return diagnostic(code, { origin: this.origin, message: this.message, fix: this.fix });
  }
}

export function invalid(message: string, fix?: string): EvaluationError {
  return new EvaluationError('invalid', message, fix);
}

export function unsupported(what: string): EvaluationError {
  const fix = 'Write the result in its place, or move it into a variable and give that with --var.';
  return new EvaluationError('unsupported', `karpctl does not evaluate ${what}.`, fix);
}

export function overLimit(message: string): EvaluationError {
  return new EvaluationError('limit', message, 'Look for a loop or a chain of locals that multiplies its input.');
}

/** The result of a step, or the error that Terraform would give for it. */
export function caught<T>(step: () => T): T | EvaluationError {
  try {
    return step();
  } catch (error) {
    if (error instanceof EvaluationError && error.reason === 'invalid') return error;
    throw error;
  }
}
