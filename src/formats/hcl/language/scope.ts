import type { Origin, SourceFile } from '../../../base/diagnostics/origin.js';
import type { Expression } from '../syntax/ast.js';
import { overLimit } from './errors.js';
import type { HclValue } from './value.js';

const MAX_STEPS = 500_000;
const MAX_DEPTH = 600;
/** What to charge for a call to the system, a pattern's match or a 512-bit division, as against one step. */
export const SLOW_STEP = 25;
/** The CPU time that a run starts with, and that each step earns: several times what an ordinary one takes. */
const MICROSECONDS = { atStart: 1_000_000, perStep: 6 };
const TOO_LONG = 'This takes too long to evaluate.';

function cpuTime(): number {
  const { user, system } = process.cpuUsage();
  return user + system;
}

/** Bounds one run. Steps make the limit the same on every machine, and the clock catches whatever they undercount. */
export class WorkLimit {
  private steps = 0;
  private nextClockCheck = 0;
  private depth = 0;
  private start = cpuTime();

  spend(steps: number): void {
    this.steps += steps;
    if (this.steps > MAX_STEPS) throw overLimit(TOO_LONG);
    this.checkClock();
  }

  /** For work that visits every part of these values. */
  spendOnParts(...values: HclValue[]): void {
    this.spend(values.reduce((steps, value) => steps + ('size' in value ? value.size >> 5 : 0), 0));
  }

  /** Only CPU time counts, so that a busy machine refuses nothing. It is dearer to read, so it is read less often. */
  private checkClock(): void {
    if (Date.now() < this.nextClockCheck) return;
    this.nextClockCheck = Date.now() + 100;
    if (cpuTime() - this.start > MICROSECONDS.atStart + this.steps * MICROSECONDS.perStep) throw overLimit(TOO_LONG);
  }

  /** For parsing a file, which happens once and has a limit of its own. */
  unclocked<T>(work: () => T): T {
    const before = cpuTime();
    try {
      return work();
    } finally {
      this.start += cpuTime() - before;
    }
  }

  enter(): void {
    if (++this.depth > MAX_DEPTH) throw overLimit('This depends on too long a chain of other expressions.');
    this.spend(1);
  }

  leave(): void {
    this.depth--;
  }
}

/** What functions may ask of the outside. Paths start from the root module's folder. */
export interface HclHost {
  readonly budget: WorkLimit;
  readonly folder: string;
  /** What stands before the addresses in a child module: `module.eks.`. */
  readonly address?: string;
  /** Collects where an object's key replaces an earlier one, which Terraform allows without a word. */
  readonly repeatedKeys: Set<Origin>;
  /** Whether to work out the known parts of a value that is not all known. */
  readonly isPartial?: boolean;
  /** The identity of what a reference stands for. */
  identify?(reference: string): string;
  readFile(path: string): SourceFile;
  readTemplate(path: string): Expression;
  /** The value that `--var` gives for a reference, if any. */
  given(reference: string): HclValue | undefined;
}

export interface Scope {
  readonly host: HclHost;
  /** Finds a name that a `for`, a `dynamic` block or a template's variables bind. */
  readonly bound: (name: string) => HclValue | undefined;
  /** Finds `var.x`, `local.x`, `module.x` and the like. Templates and `.tfvars` files have none. */
  readonly global?: ((root: string, name: string, origin: Origin) => HclValue) | undefined;
}

export function bind(scope: Scope, name: string | undefined, value: HclValue): Scope {
  return { ...scope, bound: (wanted) => (wanted === name ? value : scope.bound(wanted)) };
}

/** A scope with no names at all. */
export function emptyScope(host: HclHost): Scope {
  return { host, bound: () => undefined };
}

/** A reference that only Terraform could know: what `--var` gives for it, or else an unknown that names it. */
export function reference(host: HclHost, name: string, origin: Origin): HclValue {
  const causes = [{ kind: 'missing', name: (host.address ?? '') + name, origin }] as const;
  const identity = (): string => host.identify?.(name) ?? name;
  return host.given(name) ?? { kind: 'unknown', origin, reference: name, causes, identity };
}
