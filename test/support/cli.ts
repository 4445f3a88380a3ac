import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { run } from '../../src/cli/run.js';
import { painter } from '../../src/base/diagnostics/text.js';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

export function writeFiles(folder: string, files: Record<string, string | Uint8Array>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}

/** A folder with these files, removed when the test ends. */
export function project(files: Record<string, string | Uint8Array> = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'karpctl-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  writeFiles(folder, files);
  return folder;
}

/** Runs a command line in this process, from `folder`. `answer` plays a user at a terminal. */
export async function karpctl(folder: string, args: string[], answer?: string) {
  const result = { exitCode: 0, stdout: '', stderr: '' };
  const stream = (key: 'stdout' | 'stderr') => ({
    write: (text: string) => void (result[key] += text),
    paint: painter(false),
    isTerminal: false,
  });
  const ask = answer === undefined ? undefined : async () => answer;
  const before = process.cwd();
  process.chdir(folder);
  try {
    result.exitCode = await run(args, { out: stream('stdout'), err: stream('stderr'), ask, exitCode: 0 });
  } finally {
    process.chdir(before);
  }
  return result;
}
