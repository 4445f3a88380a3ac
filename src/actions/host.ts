import { fails } from '../base/diagnostics/collect.js';
import { diagnostic, KarpctlError, type Diagnostic, type Report } from '../base/diagnostics/diagnostic.js';

/** How an action meets whoever runs it: the terminal, a program that uses the library, or a test. */
export interface Host {
  /** Takes the problems that do not end the action. Those that do are thrown. */
  readonly report: (diagnostics: readonly Diagnostic[]) => void;
  readonly progress: (line: string) => void;
  /** Gives `undefined` where there is nobody to ask. */
  readonly confirm: (question: string) => Promise<boolean | undefined>;
}

/** The host of an action that has something to show before it goes on, such as a plan. */
export interface ShowingHost<T> extends Host {
  readonly show: (shown: T) => void;
}

/** A `Report` that hands each problem to the host at once. */
export function reporter(host: Host): Report {
  return (code, problem) => host.report([diagnostic(code, problem)]);
}

/** Reports diagnostics, or throws them where they fail the action. */
export function reportOrFail(diagnostics: readonly Diagnostic[], strict: boolean | undefined, host: Host): void {
  if (fails(diagnostics, strict)) throw new KarpctlError(diagnostics);
  host.report(diagnostics);
}
