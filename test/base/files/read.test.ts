import { execa } from 'execa';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { readSource } from '../../../src/base/files/read.js';
import { project, ROOT } from '../../support/cli.js';

test('standard input is read whole from a slow pipe that does not block', async () => {
  // To touch `process.stdin` makes its pipe non-blocking.
  const script = `
    import { readSource } from './src/base/files/read.ts';
    process.stdin;
    console.error('ready');
    console.log(readSource('-').text);`;
  const child = execa(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', script], { cwd: ROOT });
  await new Promise((resolve) => child.stderr.once('data', resolve));
  for (const part of ['a: ', '1']) {
    await setTimeout(50);
    child.stdin.write(part);
  }
  child.stdin.end();
  expect((await child).stdout).toBe('a: 1');
});

test.each([
  ['half a character', [0xff, 0xfe, 0x61]],
  ['half a surrogate pair', [0xfe, 0xff, 0xd8, 0x3d]],
  ['UTF-32', [0xff, 0xfe, 0, 0, 0x61, 0, 0, 0]],
])('%s after the mark of UTF-16 is refused', (_, bytes) => {
  expect(() => readSource(join(project({ a: Buffer.from(bytes) }), 'a'))).toThrow(/is not UTF-16 text/);
});
