import { readdirSync, readFileSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { expect, test } from 'vitest';
import { moduleFiles } from '../../../../src/compiler/emit/terraform/module.js';
import { packagePath } from '../../../../src/base/package-files.js';

test('modules/karpenter is up to date (if not: npm run module)', () => {
  const folder = packagePath('modules', 'karpenter');
  const committed = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.name !== 'README.md')
    .map((entry) => join(entry.parentPath, entry.name))
    .map((path) => [relative(folder, path).split(sep).join('/'), readFileSync(path, 'utf8')]);
  expect(Object.fromEntries(committed)).toEqual(
    Object.fromEntries(moduleFiles().map(({ path, text }) => [path, text])),
  );
});
