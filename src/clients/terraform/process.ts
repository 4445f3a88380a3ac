import { execa, type Options } from 'execa';
import { Transcript } from './transcript.js';

export interface ProcessOutcome {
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
const POLL_MS = 100;

/**
 * Runs Terraform to its end, whatever happens to this process meanwhile. One interrupt makes Terraform save its state
 * and stop, but a second makes it exit at once, and a terminal signals its whole process group. So Terraform gets a
 * group of its own, and only the first signal is passed on. A Windows console delivers Ctrl-C to it directly.
 */
export async function runToEnd(
  program: string,
  args: readonly string[],
  options: ProcessOptions,
): Promise<ProcessOutcome> {
  const { cwd, env, onLine, onInterrupt } = options;
  const detached = process.platform !== 'win32';
  const out = new Transcript();
  const err = new Transcript();
  const child = execa(program, args, {
    cwd,
    env,
    extendEnv: false,
    detached,
    cleanup: false,
    // execa takes any file descriptor, though its types stop at 9.
    stdio: ['ignore', out.descriptor, err.descriptor] as Options['stdio'],
    reject: false,
  });
  let interrupts = 0;
  const interrupt = (): void => {
    if (++interrupts === 1 && detached) child.kill('SIGINT');
    onInterrupt(interrupts, child.pid);
  };
  for (const signal of STOP_SIGNALS) process.on(signal, interrupt);
  let stdout = '';
  let unfinished = '';
  const follow = (): void => {
    const text = out.read();
    stdout += text;
    const lines = (unfinished + text).split(/\r?\n/);
    unfinished = lines.pop() ?? '';
    for (const line of lines) onLine?.(line);
  };
  const poll = setInterval(follow, POLL_MS);
  try {
    const { failed, shortMessage = '' } = await child;
    follow();
    if (unfinished) onLine?.(unfinished);
    return { failed, interrupted: interrupts > 0, stdout, stderr: err.read() || (failed ? shortMessage : '') };
  } finally {
    clearInterval(poll);
    out.close();
    err.close();
    for (const signal of STOP_SIGNALS) process.off(signal, interrupt);
  }
}
