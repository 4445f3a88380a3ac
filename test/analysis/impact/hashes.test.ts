// Replays what each release's own Hash functions said about an edit. `npm run karpenter` records it.

import { describe, expect, test } from 'vitest';
import { committedFacts } from '../../../scripts/karpenter/facts.js';
import { diffClass, diffPool } from './support.js';

describe.each(committedFacts())('Karpenter $release', ({ release, hashCases }) => {
  const diff = (kind: string, field: string, was, is) =>
    (kind === 'NodePool' ? diffPool : diffClass)(
      { [field]: was },
      { [field]: is },
      '--detailed-exitcode',
      `--karpenter-version=${release}`,
    );
  const cases = (drifts: boolean) =>
    hashCases
      .filter((each) => each.drifts === drifts)
      .map(({ kind, field, before, after }) => [kind, field, before, after]);

  test.each(cases(true))(
    "replaces all nodes when a %s's %s goes from %j to %j, and back",
    async (kind, field, before, after) => {
      for (const [was, is] of [
        [before, after],
        [after, before],
      ]) {
        const { impact, pools } = await diff(kind, field, was, is);
        expect(impact).toBe('all');
        expect(pools[0].causes[0].field.startsWith(field)).toBe(true);
      }
    },
  );

  test.each(cases(false))("is unchanged when a %s's %s goes from %j to %j", async (kind, field, before, after) => {
    expect(await diff(kind, field, before, after)).toMatchObject({ impact: 'none', changed: false, exitCode: 0 });
  });
});
