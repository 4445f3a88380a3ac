import { pathToFileURL } from 'node:url';
import { expect, it } from 'vitest';
import { sandbox } from '../rig/index.js';
import { copyOfWorkTree, npm } from '../rig/package.js';

it('installs globally from a git URL', async () => {
  const repository = await copyOfWorkTree();
  const box = sandbox();
  await npm(box.folder, 'install', '--global', '--prefix', box.folder, `git+${pathToFileURL(repository).href}`);
  expect((await box.run(process.execPath, [box.path('bin', 'karpctl'), 'init'])).stdout).toContain('Wrote');
});
