import { expect, it } from 'vitest';
import { withValues } from '../../support/render.js';
import { brief, check, validate } from './support.js';

it('warns of a section whose lines are all commented out, since it deletes the default pool', async () => {
  const found = await validate(withValues('nodePools:\n#  default: {weight: 1}\n'));
  expect(brief(found)).toEqual(['warning empty-key-deletes @ nodePools:']);
  expect(found[0].message).toContain('the module layer');
});

it("warns of an empty key over the chart's defaults", async () => {
  expect(brief(await check({ pool: 'limits:' }))).toEqual(['warning empty-key-deletes @ limits:']);
});

it.each(['limits: null', 'limits: ~', 'taints:', 'weight:'])('is quiet on "%s"', async (pool) => {
  expect(await check({ pool })).toEqual([]);
});
