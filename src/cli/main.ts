import { processIo } from './io.js';
import { run } from './run.js';

/** The process's entry point. */
export async function main(args: readonly string[]): Promise<void> {
  process.exitCode = await run(args, processIo());
}
