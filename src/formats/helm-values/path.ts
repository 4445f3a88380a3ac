import type { Path } from '../../base/diagnostics/path.js';
import { SetScanner } from './set/scanner.js';

/** Reads a path as `--set` and `formatPath` spell it, such as `tags.karpenter\.sh/discovery` or `taints[0].key`. */
export function parsePath(text: string): Path | undefined {
  const scanner = new SetScanner(text, true);
  const path: (string | number)[] = [];
  for (;;) {
    const key = scanner.until('.[');
    if (key.word === '') return undefined;
    path.push(key.word);
    let { stop } = key;
    while (stop === '[') {
      const index = scanner.until(']');
      const after = scanner.until('.[');
      if (!index.stop || !/^\d+$/.test(index.word) || after.word !== '') return undefined;
      path.push(Number(index.word));
      stop = after.stop;
    }
    if (!stop) return path;
  }
}
