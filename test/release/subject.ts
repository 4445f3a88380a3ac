import type { Command } from 'commander';

/** A version of karpctl, as far as its users can see it: the release, or this checkout. */
export interface Subject {
  /** The package's folder. */
  root: string;
  /** A copy of the release's examples, which commands may write into. */
  examples: string;
  karpctl: (folder: string, args: string[]) => Promise<{ exitCode: number; stdout: string; stderr: string }>;
  /** Imports a file of `src/`. */
  load: <T = Record<string, unknown>>(file: 'index' | 'cdktf' | 'cli/program') => Promise<T>;
}

export async function programOf({ load }: Subject) {
  const { createProgram } = await load<{ createProgram: (...args: unknown[]) => Promise<Command> }>('cli/program');
  const stream = { write: () => undefined };
  return createProgram({ out: stream, err: stream, exitCode: 0 }, () => true);
}

/** The output of a command line that must succeed. */
export async function outputOf({ karpctl, examples }: Subject, args: string[]) {
  const { exitCode, stdout, stderr } = await karpctl(examples, args);
  if (exitCode !== 0) throw new Error(`"karpctl ${args.join(' ')}" exited with ${exitCode}.\n${stderr}`);
  return stdout;
}
