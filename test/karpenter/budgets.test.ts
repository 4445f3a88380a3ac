import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { budgetGaps } from '../../src/karpenter/budget-gaps.js';
import { allowedDisruptions, alwaysBlocked, nextOpening } from '../../src/karpenter/budgets.js';
import type { Budget } from '../../src/karpenter/types.js';

const during = (schedule: string, duration: string, nodes = '0'): Budget => ({ nodes, schedule, duration });
const office = during('0 9 * * mon-fri', '8h');
const monday = (clock: string) => new Date(`2025-03-03T${clock}Z`);

test.each<[string, Budget[], string, number]>([
  ['a percentage rounds up', [{ nodes: '10%' }], '12:00:00', 5],
  ['the default is 10%', [{}], '12:00:00', 5],
  ['the strictest wins', [{ nodes: '50%' }, { nodes: '3' }], '12:00:00', 3],
  ['other reasons do not count', [{ nodes: '1', reasons: ['Empty'] }], '12:00:00', Infinity],
  ['a window has not begun a second before', [office], '08:59:59', Infinity],
  ['a window begins on the minute', [office], '09:00:00', 0],
  ['a window holds to its last second', [office], '16:59:59', 0],
  ['a window ends on the minute', [office], '17:00:00', Infinity],
  ['a window runs on past midnight', [during('0 22 * * sun', '4h', '2')], '01:00:00', 2],
  ['a schedule that never fires always holds', [during('0 0 30 2 *', '1h')], '12:00:00', 0],
  ['a refused schedule stops all', [{ ...during('0 0 * * 7', '1h', '9'), reasons: ['Empty'] }], '12:00:00', 0],
])('of 41 nodes: %s', (_, budgets, clock, allowed) => {
  expect(allowedDisruptions(budgets, 'Drifted', 41, monday(clock))).toBe(allowed);
});

test('the next opening is the first hour at which a node may go', () => {
  const window = fc.tuple(fc.nat(23), fc.constantFrom('*', '1-5', '0,6', '3'), fc.integer({ min: 1, max: 40 }));
  const property = fc.property(fc.array(window, { maxLength: 3 }), fc.nat(167), (windows, start) => {
    const budgets = windows.map(([hour, days, length]) => during(`0 ${hour} * * ${days}`, `${length}h`));
    const hours = Array.from(
      { length: 168 },
      (_, hour) => new Date(monday('00:00:00').getTime() + (start + hour) * 3600_000),
    );
    const first = hours.find((time) => allowedDisruptions(budgets, 'Drifted', 10, time) > 0);
    expect(nextOpening(budgets, 'Drifted', hours[0]!)).toEqual(first);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test('windows of zero that join up block for good', () => {
  expect(alwaysBlocked([during('0 0 * * *', '12h'), during('0 12 * * *', '12h')], 'Drifted')).toBe(true);
  expect(alwaysBlocked([during('0 0 * * *', '23h59m')], 'Drifted')).toBe(false);
});

describe('gaps', () => {
  const ALL = ['Drifted', 'Empty', 'Underutilized'];
  test.each<[Budget[], object[]]>([
    [[{ nodes: '10%' }, office], []],
    [[during('@daily', '24h', '1')], []],
    [[], [{ reasons: ALL, hours: 'at all times' }]],
    [[{ nodes: '1', reasons: ['Drifted'] }], [{ reasons: ['Empty', 'Underutilized'], hours: 'at all times' }]],
    [[office], [{ reasons: ALL, hours: 'Mon-Fri 00:00-09:00 and 17:00-24:00; Sat-Sun all day', variesByWeek: false }]],
    [[during('30 22 * * *', '23h')], [{ reasons: ALL, hours: 'daily 21:30-22:30' }]],
    [[during('0 0 * * tue-sat,sun', '24h')], [{ reasons: ALL, hours: 'Mon all day' }]],
    [[during('0 0 * 1-6 *', '24h')], [{ reasons: ALL, hours: 'at all times', variesByWeek: true }]],
    [[during('0 0 * 1-6 *', '24h'), during('0 0 * 7-12 *', '24h')], []],
  ])('of %j', (budgets, gaps) => {
    expect(budgetGaps(budgets)).toMatchObject(gaps);
  });
});
