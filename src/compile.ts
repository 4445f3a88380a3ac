import type { ConfigOptions } from './config/options.js';
import type { Diagnostic } from './diagnostics/diagnostic.js';
import type { Lowered } from './lower/fleet.js';

export interface CompileOptions extends ConfigOptions {
  /** Fails on a warning too. */
  readonly strict?: boolean | undefined;
  /** `false` leaves out the rules of `check/`. The API server's verdict always applies. */
  readonly checks?: boolean | undefined;
}

/** A config that compiled. Its diagnostics hold no error. */
export interface Compilation extends Lowered {
  readonly diagnostics: readonly Diagnostic[];
}
