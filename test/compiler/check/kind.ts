import { describe, expect, it } from 'vitest';
import { verdict, type Input } from './manifests.js';

type Row = [title: string, finding: string, input: Input, ...nearMisses: Input[]];

/** Each row is an input with its one finding, and then its near misses. */
export function kind(title: string, rows: Row[]) {
  describe(title, () => {
    it.each(rows)('%s: %s', async (_, finding, input, ...nearMisses) => {
      expect(await verdict(input)).toEqual([finding]);
      for (const each of nearMisses) expect(await verdict(each)).toEqual([]);
    });
  });
}
