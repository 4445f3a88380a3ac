import { createInterface } from 'node:readline/promises';
import type { Host } from '../actions/host.js';
import { printableLines } from '../base/diagnostics/printable.js';
import { formatDiagnostics, painter, type Paint } from '../base/diagnostics/text.js';
import { writeCause } from '../base/files/write.js';

export interface Stream {
  readonly write: (text: string) => void;
  readonly paint: Paint;
  readonly isTerminal: boolean;
}

/** How a command meets its user. Tests pass one that records. */
export interface Io {
  /** For results. */
  readonly out: Stream;
  /** For diagnostics and progress. */
  readonly err: Stream;
  /** Asks a question and returns the answer. Absent where there is no terminal to ask on. */
  readonly ask: ((question: string) => Promise<string>) | undefined;
  /** Stands in for the terminal's, where one command runs for each of several environments. */
  readonly host?: Host;
  /** 0 done, 1 failed, 2 changes found. */
  exitCode: number;
}

function stream(target: NodeJS.WriteStream): Stream {
  let hasFailed = false;
  // A reader that has seen enough, such as `head`, closes the pipe, and a terminal can hang up.
  // The command still finishes its work, so that Terraform can save its state.
  target.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE' || error.code === 'EIO' || hasFailed) return;
    hasFailed = true;
    process.once('exit', () => (process.exitCode = 1));
    if (target === process.stdout) process.stderr.write(`karpctl cannot write its output: ${writeCause(error)}.\n`);
  });
  const isTerminal = target.isTTY === true;
  return {
    write: (text) => void target.write(text),
    paint: painter(isTerminal && !process.env.NO_COLOR && process.env.TERM !== 'dumb'),
    isTerminal,
  };
}

async function ask(question: string): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<undefined>((resolve) => terminal.once('close', () => resolve(undefined)));
  try {
    const answer = await Promise.race([terminal.question(question).catch(() => undefined), closed]);
    // Ctrl-C and Ctrl-D leave the cursor on the question's line.
    if (answer === undefined) process.stderr.write('\n');
    return answer ?? '';
  } finally {
    terminal.close();
  }
}

export function processIo(): Io {
  return {
    out: stream(process.stdout),
    err: stream(process.stderr),
    get ask() {
      return process.stdin.isTTY ? ask : undefined;
    },
    exitCode: 0,
  };
}

/** The terminal, as the actions see it. */
export function hostOf(io: Io): Host {
  if (io.host) return io.host;
  return {
    report(diagnostics) {
      if (diagnostics.length > 0) io.err.write(formatDiagnostics(diagnostics, io.err.paint));
    },
    progress: (line) => io.err.write(`${printableLines(line)}\n`),
    confirm: async (question) => io.ask && (await io.ask(`${question} Only "yes" goes on: `)).trim() === 'yes',
  };
}
