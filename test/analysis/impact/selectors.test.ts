import { describe, expect, test } from 'vitest';
import { diffClass } from './support.js';

const ids = (...names: string[]) => names.map((id) => ({ id }));
const tags = (map: Record<string, string>) => [{ tags: map }];
const alias = (name: string) => [{ alias: name }];
const demo = tags({ cluster: 'demo' });

const CASES = {
  subnetSelectorTerms: [
    [ids('subnet-a'), ids('subnet-a', 'subnet-b'), 'none'],
    [demo, [...tags({ cluster: 'more' }), ...demo], 'none'],
    [tags({ cluster: 'demo', tier: 'a' }), demo, 'none'],
    [demo, tags({ cluster: '*' }), 'none'],
    [ids('subnet-a', 'subnet-b'), ids('subnet-a'), 'some'],
    [ids('subnet-a'), ids('subnet-b'), 'all'],
    [demo, tags({ cluster: 'demo', tier: 'a' }), 'unknown'],
    [tags({ cluster: '*' }), demo, 'unknown'],
    [demo, ids('subnet-a'), 'unknown'],
    [ids('subnet-a'), demo, 'unknown'],
  ],
  securityGroupSelectorTerms: [
    [ids('sg-a'), ids('sg-a', 'sg-b'), 'all'],
    [ids('sg-a', 'sg-b'), ids('sg-a'), 'all'],
    [ids('sg-a', 'sg-b'), ids('sg-b', 'sg-a', 'sg-a'), 'none'],
    [demo, [...demo, ...tags({ cluster: 'demo', tier: 'a' })], 'none'],
    [demo, [...demo, ...ids('sg-a')], 'unknown'],
    [[{ name: 'a' }], [{ name: 'b' }], 'unknown'],
  ],
  capacityReservationSelectorTerms: [
    [undefined, demo, 'none'],
    [ids('cr-a'), ids('cr-a', 'cr-b'), 'none'],
    [ids('cr-a', 'cr-b'), ids('cr-a'), 'some'],
    [demo, undefined, 'some'],
    [demo, [{ ...demo[0], ownerID: '123456789012' }], 'unknown'],
  ],
  amiSelectorTerms: [
    [alias('al2023@v20250101'), alias('al2023@v20250202'), 'all'],
    [alias('bottlerocket@1.30.0'), alias('bottlerocket@v1.30.0'), 'none'],
    [alias('al2023@latest'), alias('al2023@v20250202'), 'unknown'],
    [alias('al2023@v20250101'), ids('ami-a'), 'unknown'],
    [ids('ami-a'), ids('ami-b'), 'all'],
    [ids('ami-a', 'ami-b'), ids('ami-a'), 'some'],
    [ids('ami-a', 'ami-b'), ids('ami-b', 'ami-a'), 'none'],
    [ids('ami-a'), ids('ami-a', 'ami-b'), 'unknown'],
    [[{ name: 'a-*' }], [{ name: 'b-*' }], 'unknown'],
  ],
};

describe.each(Object.entries(CASES))('%s', (field, cases) => {
  test.each(cases as [[], [], string][])('from %j to %j is %s', async (before, after, impact) => {
    const family = { 'spec.amiFamily': 'Custom' };
    const result = await diffClass({ ...family, [`spec.${field}`]: before }, { ...family, [`spec.${field}`]: after });
    expect(result.impact).toBe(impact);
  });
});
