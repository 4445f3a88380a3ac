// Mends two faults of `npm install --global GIT-URL`, which pre-commit uses too. npm runs `prepare` twice for it, in a
// temporary clone: first without the devDependencies, and then to pack it. So this is plain JavaScript.

import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { basename, join } from 'node:path';

function npm(...args) {
  return execFileSync(process.execPath, [process.env.npm_execpath, ...args], { encoding: 'utf8' }).trim();
}

/** npm would unpack the package through a link to the clone, and then delete the clone. */
function unlinkClone() {
  const [installed, here] = [join(npm('root', '--global'), process.env.npm_package_name), realpathSync('.')];
  if (!basename(here).startsWith('git-clone') || !existsSync(installed) || realpathSync(installed) !== here) return;
  unlinkSync(installed);
  mkdirSync(installed);
}

if (process.env.npm_config_global === 'true') {
  if (existsSync('node_modules')) unlinkClone();
  else npm('ci', '--include=dev', '--ignore-scripts', '--global=false', '--prefix=.');
}
