// Runs the everyday commands once, and saves the code that V8 compiled for them. It is plain JavaScript because V8
// takes that code back only in a process with the same flags, which rules out a TypeScript loader.

import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadBundle } from '../dist/cli.cjs';

// V8 keeps what it compiled for one kind when it loads the same bundle for the next, so the smaller comes first.
const COMMANDS = {
  help: ['--help'],
  plain: ['validate pools', 'render pools --stdout', 'diff pools pools'],
  terraform: ['init', 'render', 'render pools --name demo'],
};

const folder = mkdtempSync(join(tmpdir(), 'karpctl-'));
cpSync('examples/pools', join(folder, 'pools'), { recursive: true, filter: (path) => !path.endsWith('karpctl.out') });
process.chdir(folder);
for (const [kind, commands] of Object.entries(COMMANDS)) {
  const { script, cacheFile, exports } = loadBundle(kind);
  for (const command of commands) {
    await exports.main(command.split(' '));
    if (process.exitCode !== 0) throw new Error(`karpctl ${command} failed.`);
  }
  writeFileSync(cacheFile, script.createCachedData());
}
process.chdir(tmpdir());
rmSync(folder, { recursive: true });
