import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { writeFiles } from '../../../src/base/files/write.js';
import { karpctl, project } from '../../support/cli.js';

/** Fails the call that `disk.calls` counts down to. One that makes a file has by then made it. */
function fillingDisk() {
  const disk = { calls: Infinity };
  const { closeSync, openSync } = fs;
  for (const [name, made] of [['writeFileSync', 0], ['copyFileSync', 1], ['renameSync'], ['mkdirSync']] as const) {
    const real = fs[name];
    vi.spyOn(fs, name).mockImplementation((...args) => {
      if (disk.calls-- !== 0) return real(...args);
      if (made !== undefined) closeSync(openSync(args[made], 'w'));
      throw Object.assign(new Error('ENOSPC'), { code: 'ENOSPC' });
    });
  }
  syncBuiltinESMExports();
  onTestFinished(() => (vi.restoreAllMocks(), syncBuiltinESMExports()));
  return disk;
}

function contents(folder: string) {
  const names = fs.readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort();
  return names.map((name) => [
    name,
    fs.statSync(join(folder, name)).isFile() && fs.readFileSync(join(folder, name), 'utf8'),
  ]);
}

test('a failure at any step leaves every file as it was, and no other', () => {
  const folder = project({ a: 'old', 'stale/b': 'old', z: 'old' });
  const before = contents(folder);
  const files = new Map(['a', 'new/er/c', 'z'].map((name) => [join(folder, name), 'new']));
  const write = () => writeFiles(files, { remove: [join(folder, 'stale/b')] });
  const disk = fillingDisk();
  // One folder, three new files, one copy and four renames.
  for (let step = 0; step < 9; step++) {
    disk.calls = step;
    expect(write).toThrow(/^Cannot (write|remove) .*: the disk is full\.$/);
    expect(contents(folder)).toEqual(before);
  }
  disk.calls = Infinity;
  write();
  expect(Object.fromEntries(contents(folder).filter(([, text]) => text))).toEqual({
    a: 'new',
    [join('new/er/c')]: 'new',
    z: 'new',
  });
});

test('init keeps the config that it would replace where the schema cannot be written', async () => {
  const folder = project({ 'karpctl.yaml': 'name: mine\n', 'karpctl.schema.json/x': '' });
  const before = contents(folder);
  const { stderr } = await karpctl(folder, ['init', '--name', 'demo', '--region', 'us-east-1', '--force']);
  expect(stderr).toContain('Cannot write karpctl.schema.json: it is a folder.');
  expect(contents(folder)).toEqual(before);
});

test('render refuses a stale folder that is a link, and writes through one that is not stale', async () => {
  const workload = '{image: web, replicas: 1, pool: default, resources: {requests: {cpu: 1}}}';
  const folder = project({ 'karpctl.yaml': 'name: demo\n', 'on.yaml': `workloads: {web: ${workload}}\n` });
  expect(await karpctl(folder, ['render', '-f', 'on.yaml'])).toMatchObject({ exitCode: 0 });
  for (const name of ['workloads', 'manifests']) {
    fs.renameSync(join(folder, 'karpctl.out', name), join(folder, name));
    fs.symlinkSync(join(folder, name), join(folder, 'karpctl.out', name));
  }
  const before = contents(folder);
  const render = () => karpctl(folder, ['render', '--set', 'nodePools.default.weight=3']);
  expect((await render()).stderr).toContain(
    'Cannot remove karpctl.out/workloads, which is no longer generated: it is a symbolic link.',
  );
  expect(contents(folder)).toEqual(before);

  fs.rmSync(join(folder, 'karpctl.out/workloads'));
  expect((await render()).exitCode).toBe(0);
  expect(fs.readdirSync(join(folder, 'manifests'))).toEqual(['ec2nodeclasses.yaml', 'nodepools.yaml']);
});
