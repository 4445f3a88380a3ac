// Records test/fixtures/release from a built checkout of the release:
//
//   npx tsx test/release/record.ts FOLDER
//
// The fixtures in live/ need the rig, which builds the release itself:
//
//   KARPCTL_RECORD_RELEASE=1 npm run test:e2e -- upgrade
//
// Record to pin more of the release, never to make a test pass.

import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { example, EXAMPLES } from './examples.js';
import { FIXTURES, writeFacts, type Facts } from './facts.js';
import { recordTypes } from './record-types.js';
import type { Subject } from './subject.js';
import { SURFACES } from './surfaces.js';

if (process.argv.length !== 3) throw new Error('Give the folder of a built checkout of the release.');
const root = resolve(process.argv[2]);
const subject: Subject = {
  root,
  examples: mkdtempSync(join(tmpdir(), 'karpctl-')),
  load: (file) => import(pathToFileURL(join(root, 'src', `${file}.ts`)).href),
  async karpctl(cwd, args) {
    const result = await execa(process.execPath, [join(root, 'bin', 'karpctl.js'), ...args], { cwd, reject: false });
    return { ...result, exitCode: result.exitCode ?? -1 };
  },
};

try {
  for (const copy of [subject.examples, join(FIXTURES, 'examples')]) {
    cpSync(join(root, 'examples'), copy, { recursive: true, filter: (path) => !path.endsWith('karpctl.out') });
  }
  for (const [name, gather] of Object.entries(SURFACES)) writeFacts(name, await gather(subject));
  const examples: Facts = {};
  for (const line of EXAMPLES) examples[line] = await example(subject, line);
  writeFacts('examples', examples);
  await recordTypes(root);
} finally {
  rmSync(subject.examples, { recursive: true, force: true });
}
