// karpctl's own configs. The compiler reads them; here they only claim the files that they name.

import { dirname, resolve } from 'node:path';
import { CONFIG_NAMES } from '../base/files/config-names.js';
import { isMap, type Value } from '../base/tree.js';
import type { Form } from './form.js';
import { readFirstMap } from './manifests.js';
import { filesNamed, isWithin } from './tree.js';

/** The texts under the keys that can name a file. */
function pathsIn(value: Value | undefined, isPath = false): string[] {
  if (typeof value === 'string') return isPath && value !== '' ? [value] : [];
  if (Array.isArray(value)) return value.flatMap((item) => pathsIn(item, isPath));
  if (!isMap(value)) return [];
  return Object.entries(value).flatMap(([key, item]) =>
    pathsIn(item, ['resources', 'policies', 'values', 'file'].includes(key)),
  );
}

/** Tells whether a config names a file, or its folder, in any of its environments. */
export function namedBy(config: string): (file: string) => boolean {
  const paths = pathsIn(readFirstMap(config)?.value).map((path) => resolve(dirname(config), path));
  return (file) => file === config || paths.some((path) => isWithin(path, file));
}

export const configForm: Form = (tree) => {
  const configs = filesNamed(tree, CONFIG_NAMES);
  const tests = configs.map(namedBy);
  // A folder with two configs is one source, and the compiler says that it is ambiguous.
  const folders = [...new Set(configs.map(dirname))];
  return {
    sources: folders.map((path) => ({ path, documents: [], config: {} })),
    accounted: configs.length > 0 ? tree.files.filter((file) => tests.some((isNamed) => isNamed(file))) : [],
    unread: [],
  };
};
