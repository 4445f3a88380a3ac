import { expect, test } from 'vitest';
import { parseDuration } from '../../src/karpenter/duration.js';
import { nextHit, parseSchedule } from '../../src/karpenter/schedule.js';

const FRIDAY = Date.parse('2025-03-07T09:00:00Z');

// Recorded from robfig/cron 3.0.1, called as Karpenter calls it.
test.each([
  ['0 9 * * mon-fri', '2025-03-10T09:00'],
  ['0 0 * * SAT,sun', '2025-03-08T00:00'],
  ['*/15 * * * *', '2025-03-07T09:15'],
  ['5/20 3 * * *', '2025-03-08T03:05'],
  ['0 0 13 * fri', '2025-03-13T00:00'],
  ['0 0 */2 * mon', '2025-03-09T00:00'],
  ['0 0 */1 * mon', '2025-03-10T00:00'],
  ['0 0 1,* * mon', '2025-03-10T00:00'],
  ['0 0 ? * 1', '2025-03-10T00:00'],
  ['? ? ? ? ?', '2025-03-07T09:01'],
  ['0 0 29 feb *', '2028-02-29T00:00'],
  ['0 0 30 2 *', 'never'],
  ['0 0 31 * *', '2025-03-31T00:00'],
  ['+5 04 * * *', '2025-03-08T04:05'],
  ['0,,30 1 * * *', '2025-03-08T01:00'],
  [', 1 * * *', 'never'],
  ['*-5 1 * * *', '2025-03-08T01:00'],
  ['0\t0  1 1 *', '2026-01-01T00:00'],
  [' 0 0 * * * ', '2025-03-08T00:00'],
  ['@hourly', '2025-03-07T10:00'],
  ['@daily', '2025-03-08T00:00'],
  ['@midnight', '2025-03-08T00:00'],
  ['@weekly', '2025-03-09T00:00'],
  ['@monthly', '2025-04-01T00:00'],
  ['@yearly', '2026-01-01T00:00'],
  ['@annually', '2026-01-01T00:00'],
  ['@every 90m', '2025-03-07T10:30'],
  ['0 0 * * sat-sun', 'refused'],
  ['0 22-2 * * *', 'refused'],
  ['0 0 * * 7', 'refused'],
  ['0 0 L * *', 'refused'],
  ['0 0 * * 1#2', 'refused'],
  ['0 0 0 * * *', 'refused'],
  ['0 0 * *', 'refused'],
  ['60 0 * * *', 'refused'],
  ['0 24 * * *', 'refused'],
  ['0 0 0 * *', 'refused'],
  ['*/0 * * * *', 'refused'],
  ['1/2/3 * * * *', 'refused'],
  ['1-2-3 * * * *', 'refused'],
  ['0 0 * * monday', 'refused'],
  ['@Daily', 'refused'],
  ['@daily x', 'refused'],
  ['@reboot', 'refused'],
  ['TZ=Europe/Berlin 0 9 * * *', 'refused'],
  ['CRON_TZ=UTC 0 9 * * *', 'refused'],
  ['', 'refused'],
])('the schedule %j next fires at %s', (text, expected) => {
  const schedule = parseSchedule(text);
  const hit = 'error' in schedule ? 'refused' : (nextHit(schedule, FRIDAY) ?? 'never');
  expect(typeof hit === 'string' ? hit : new Date(hit).toISOString().slice(0, 16)).toBe(expected);
});

// Recorded from Go's time.ParseDuration.
test.each([
  ['720h', 2592000000000000n],
  ['43200m', 2592000000000000n],
  ['1h30m', 5400000000000n],
  ['1.5h', 5400000000000n],
  ['.5s', 500000000n],
  ['3.s', 3000000000n],
  ['-1m', -60000000000n],
  ['+1m', 60000000000n],
  ['0', 0n],
  ['007s', 7000000000n],
  ['1us', 1000n],
  ['1µs', 1000n],
  ['1ms1ns', 1000001n],
  ['2562047h', 9223369200000000000n],
  ['2562048h', undefined],
  ['', undefined],
  ['1', undefined],
  ['1d', undefined],
  ['h', undefined],
  ['1h ', undefined],
  ['1h-1m', undefined],
  ['.s', undefined],
  ['Never', undefined],
])('the duration %j is %s ns', (text, expected) => {
  expect(parseDuration(text)).toBe(expected);
});
