// Writes modules/karpenter again. Run it after a change to src/emit/terraform or to the chart.

import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { moduleFiles } from '../src/compiler/emit/terraform/module.js';
import { packagePath } from '../src/base/package-files.js';

const folder = packagePath('modules', 'karpenter');
const files = moduleFiles();

mkdirSync(folder, { recursive: true });
for (const name of readdirSync(folder)) {
  if (name !== 'README.md') rmSync(join(folder, name), { recursive: true });
}
for (const { path, text } of files) {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), text);
}
