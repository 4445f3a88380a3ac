// How a program runs an action: with its own optional host, and with plain data for results and errors.

import { KarpctlError } from '../base/diagnostics/diagnostic.js';
import { diagnosticJson, type DiagnosticJson } from '../base/diagnostics/json.js';
import type { Host } from './host.js';
import type { PlanReport, TeardownReport } from './results.js';

/** How a program follows a call, and answers its question. */
export interface CallerHost<Plan = PlanReport | TeardownReport> {
  /** Takes each diagnostic that does not end the call, as it is found. */
  readonly report?: ((diagnostic: DiagnosticJson) => void) | undefined;
  readonly progress?: ((line: string) => void) | undefined;
  /** Only `true` goes on. Without it, nothing changes unless `autoApprove` is set. */
  readonly confirm?: ((question: string, plan: Plan) => boolean | Promise<boolean>) | undefined;
}

export interface Reported {
  /** All that the call reported. */
  diagnostics: DiagnosticJson[];
}

/** A call cannot go on, for a reason that its diagnostics give. Any other error is a bug, or comes from the host. */
export class CompileError extends Error {
  override readonly name = 'CompileError';

  constructor(readonly diagnostics: readonly DiagnosticJson[]) {
    const lines = diagnostics.filter(({ severity }) => severity !== 'note');
    super(lines.map(({ file, line, message }) => (file === null ? message : `${file}:${line}: ${message}`)).join('\n'));
  }
}

/** `work` shows the plan, if it has one, before it asks. The result is a copy, which the caller may change. */
export async function call<Result extends object, Plan>(
  caller: CallerHost<Plan> | undefined,
  work: (host: Host, show: (plan: Plan) => void) => Promise<Result>,
): Promise<Result & Reported> {
  const diagnostics: DiagnosticJson[] = [];
  let shown: Plan | undefined;
  const host: Host = {
    report(found) {
      for (const each of found.map(diagnosticJson)) {
        diagnostics.push(each);
        caller?.report?.(each);
      }
    },
    progress: (line) => caller?.progress?.(line),
    confirm: async (question) => (shown === undefined ? undefined : caller?.confirm?.(question, shown)),
  };
  try {
    const result = await work(host, (plan) => (shown = structuredClone(plan)));
    return { ...structuredClone(result), diagnostics };
  } catch (error) {
    if (!(error instanceof KarpctlError)) throw error;
    throw new CompileError([...diagnostics, ...error.diagnostics.map(diagnosticJson)]);
  }
}
