// Runs the everyday commands once, and saves the code that V8 compiled for them. It is plain JavaScript because V8
// takes that code back only in a process with the same flags, which rules out a TypeScript loader.

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadBundle } from '../dist/cli.js';

const COMMANDS = { help: ['--help'], karpctl: ['init', 'render', 'render --stdout', 'validate', 'diff . .'] };

const folder = mkdtempSync(join(tmpdir(), 'karpctl-'));
process.chdir(folder);
for (const [bundle, commands] of Object.entries(COMMANDS)) {
  const { script, cacheFile, exports } = loadBundle(bundle);
  for (const command of commands) {
    await exports.main(command.split(' '));
    if (process.exitCode !== 0) throw new Error(`karpctl ${command} failed.`);
  }
  writeFileSync(cacheFile, script.createCachedData());
}
process.chdir(tmpdir());
rmSync(folder, { recursive: true });
