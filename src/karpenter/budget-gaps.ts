import { listed } from '../base/diagnostics/wording.js';
import { holdsUntil, limitsFor, REFERENCE_MONDAY, USUAL_REASONS, type Limit } from './budgets.js';
import { isWeekly, MINUTE_MS, nextHit } from './schedule.js';
import type { Budget, DisruptionReason } from './types.js';

/** Hours in which no budget is active for some reasons, so that any number of nodes may go at once. */
export interface BudgetGap {
  readonly reasons: readonly DisruptionReason[];
  /** In UTC: `at all times`, or such as `Mon-Fri 00:00-09:00 and 17:00-24:00; Sat-Sun all day`. */
  readonly hours: string;
  /** Whether a schedule goes by the date, so that some of these hours are covered in some weeks. */
  readonly variesByWeek: boolean;
}

const DAYS = ['Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat', 'Sun'];
const DAY = 24 * 60;
const WEEK = 7 * DAY;

function cover(covered: Uint8Array, limit: Limit): void {
  const start = REFERENCE_MONDAY.getTime();
  const minuteOf = (time: number): number => Math.min(covered.length, Math.ceil((time - start) / MINUTE_MS));
  for (let minute = 0; minute < covered.length;) {
    const time = start + minute * MINUTE_MS;
    const until = holdsUntil(limit, time);
    const nextStart = (): number => (limit.window && nextHit(limit.window.schedule, time)) ?? Infinity;
    const next = minuteOf(until ?? nextStart());
    if (until !== undefined) covered.fill(1, minute, next);
    minute = Math.max(next, minute + 1);
  }
}

/** For each minute of the week from Monday on, 1 if it is uncovered in any of `weeks` weeks. */
function uncoveredMinutes(limits: readonly Limit[], weeks: number): Uint8Array {
  const covered = new Uint8Array(weeks * WEEK);
  for (const limit of limits) cover(covered, limit);
  const uncovered = new Uint8Array(WEEK);
  covered.forEach((isCovered, minute) => isCovered || (uncovered[minute % WEEK] = 1));
  return uncovered;
}

function describeDay(minutes: Uint8Array): string {
  const clock = (minute: number): string =>
    [Math.floor(minute / 60), minute % 60].map((part) => String(part).padStart(2, '0')).join(':');
  const spans = [...minutes.join('').matchAll(/1+/g)].map(({ index, 0: run }) =>
    run.length === DAY ? 'all day' : `${clock(index)}-${clock(index + run.length)}`,
  );
  return listed(spans, 'and', 4);
}

function describeWeek(minutes: Uint8Array): string {
  if (!minutes.includes(0)) return 'at all times';
  const texts = DAYS.map((_, day) => describeDay(minutes.subarray(day * DAY, (day + 1) * DAY)));
  const parts: string[] = [];
  for (let first = 0, last = 0; first < DAYS.length; first = ++last) {
    while (texts[last + 1] === texts[first]) last++;
    const span = last > first ? `${DAYS[first]}-${DAYS[last]}` : DAYS[first];
    if (texts[first]) parts.push(`${last - first === 6 ? 'daily' : span} ${texts[first]}`);
  }
  return parts.join('; ');
}

/** The hours of the week and the reasons that no budget covers. Reasons with the same hours share an entry. */
export function budgetGaps(budgets: readonly Budget[], reasons = USUAL_REASONS): BudgetGap[] {
  const gaps = new Map<string, BudgetGap>();
  for (const reason of reasons) {
    const limits = limitsFor(budgets, reason);
    if (limits.some(({ window }) => !window)) continue;
    const variesByWeek = limits.some(({ window }) => window && !isWeekly(window.schedule));
    const hours = describeWeek(uncoveredMinutes(limits, variesByWeek ? 53 : 1));
    const key = `${variesByWeek} ${hours}`;
    if (hours) gaps.set(key, { reasons: [...(gaps.get(key)?.reasons ?? []), reason], hours, variesByWeek });
  }
  return [...gaps.values()];
}
