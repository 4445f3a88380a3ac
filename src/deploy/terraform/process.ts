import { execa } from 'execa';

export interface Outcome {
  readonly failed: boolean;
  readonly interrupted: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

export interface ProcessOptions {
  readonly cwd: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  /** Takes standard output as it comes. */
  readonly onLine?: ((line: string) => void) | undefined;
  /** Called for each request to stop, the first being 1. */
  readonly onInterrupt: (times: number, pid: number | undefined) => void;
}

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/**
 * Runs Terraform to its end, whatever happens to this process meanwhile. One interrupt makes Terraform save its state
 * and stop, but a second makes it exit at once, and a terminal signals its whole process group. So Terraform gets a
 * group of its own, and only the first signal is passed on. A Windows console delivers Ctrl-C to it directly.
 */
export async function runToEnd(program: string, args: readonly string[], options: ProcessOptions): Promise<Outcome> {
  const { cwd, env, onLine, onInterrupt } = options;
  const detached = process.platform !== 'win32';
  const child = execa(program, args, {
    cwd,
    env,
    extendEnv: false,
    detached,
    cleanup: false,
    stdin: 'ignore',
    maxBuffer: 500_000_000,
    reject: false,
  });
  let interrupts = 0;
  const interrupt = (): void => {
    if (++interrupts === 1 && detached) child.kill('SIGINT');
    onInterrupt(interrupts, child.pid);
  };
  for (const signal of STOP_SIGNALS) process.on(signal, interrupt);
  try {
    if (onLine) for await (const line of child) onLine(line);
    const { failed, stdout = '', stderr = '', shortMessage = '' } = await child;
    return { failed, interrupted: interrupts > 0, stdout, stderr: stderr || (failed ? shortMessage : '') };
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, interrupt);
  }
}
