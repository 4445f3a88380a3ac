// A budget's schedule, as Karpenter's cron library (robfig/cron v3) reads it. Cron dialects differ at the edges: this
// one has no Sunday 7, no `L` or `#` and no range that wraps, and takes `?` anywhere and `*/2` as a restriction.

import { getKey } from '../base/tree.js';
import { durationMs } from './duration.js';

interface Field {
  readonly values: ReadonlySet<number>;
  /** Whether it has a plain `*`. Unless one of the two day fields does, a day need match only one of them. */
  readonly star: boolean;
}

interface Calendar {
  readonly minute: Field;
  readonly hour: Field;
  readonly day: Field;
  readonly month: Field;
  readonly weekday: Field;
}

/** Times on the calendar in UTC, or `@every`, which is always that far from whenever it is asked. */
export type Schedule = Calendar | { readonly everyMs: number };

interface Bounds {
  readonly label: string;
  readonly min: number;
  readonly max: number;
  readonly names?: readonly string[];
}

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const WEEKDAYS = ['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat'];

const SHORTHANDS: Readonly<Record<string, string>> = {
  '@yearly': '0 0 1 1 *',
  '@annually': '0 0 1 1 *',
  '@monthly': '0 0 1 * *',
  '@weekly': '0 0 * * 0',
  '@daily': '0 0 * * *',
  '@midnight': '0 0 * * *',
  '@hourly': '0 * * * *',
};

export const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

class Refused extends Error {}

function readNumber(text: string, { label, min, names = [] }: Bounds): number {
  const named = names.indexOf(text.toLowerCase());
  if (named >= 0) return min + named;
  if (!/^(\+?\d+|-0+)$/.test(text) || BigInt(text) >= 2n ** 63n) throw new Refused(`"${text}" is not a valid ${label}`);
  return Math.abs(Number(text));
}

function readRange(text: string, bounds: Bounds): { start: number; end: number; step: number; star: boolean } {
  const { label, min, max } = bounds;
  const [range = '', stepText, ...moreSteps] = text.split('/');
  const [low = '', high, ...moreEnds] = range.split('-');
  const star = low === '*' || low === '?';
  if (moreSteps.length > 0 || (moreEnds.length > 0 && !star)) throw new Refused(`"${text}" is not a range`);
  const start = star ? min : readNumber(low, bounds);
  const isOpen = star || (high === undefined && stepText !== undefined);
  const end = isOpen ? max : readNumber(high ?? low, bounds);
  const step = stepText === undefined ? 1 : readNumber(stepText, { label: 'step', min, max });
  if (start < min || Math.max(start, end) > max)
    throw new Refused(`the ${label} must be from ${min} to ${max}, and "${text}" is not`);
  if (start > end) throw new Refused(`the range "${text}" runs backwards, and a range cannot wrap around`);
  if (step === 0) throw new Refused(`the step of "${text}" is zero`);
  return { start, end, step, star: star && step === 1 };
}

function readField(text: string, bounds: Bounds): Field {
  const ranges = text
    .split(',')
    .filter((part) => part !== '')
    .map((part) => readRange(part, bounds));
  const values = new Set<number>();
  for (const { start, end, step } of ranges) for (let value = start; value <= end; value += step) values.add(value);
  return { values, star: ranges.some(({ star }) => star) };
}

function readSchedule(text: string): Schedule {
  if (text.startsWith('@every ')) {
    const every = durationMs(text.slice('@every '.length));
    if (every === undefined) throw new Refused('@every needs a duration');
    return { everyMs: Math.max(1000, every - (every % 1000)) };
  }
  const expanded = text.startsWith('@') ? getKey(SHORTHANDS, text) : text;
  if (expanded === undefined) throw new Refused(`"${text}" is not one of ${Object.keys(SHORTHANDS).join(', ')}`);
  if (/^(CRON_)?TZ=/.test(text)) throw new Refused('it names a time zone, and schedules are always in UTC');
  const fields = expanded.split(/\p{White_Space}+/u);
  if (fields.length !== 5) throw new Refused(`it needs 5 fields, and has ${text === '' ? 0 : fields.length}`);
  const [minute = '', hour = '', day = '', month = '', weekday = ''] = fields;
  return {
    minute: readField(minute, { label: 'minute', min: 0, max: 59 }),
    hour: readField(hour, { label: 'hour', min: 0, max: 23 }),
    day: readField(day, { label: 'day of the month', min: 1, max: 31 }),
    month: readField(month, { label: 'month', min: 1, max: 12, names: MONTHS }),
    weekday: readField(weekday, { label: 'day of the week', min: 0, max: 6, names: WEEKDAYS }),
  };
}

/** `error` says why Karpenter refuses the schedule, as a clause in lower case. */
export function parseSchedule(text: string): Schedule | { readonly error: string } {
  try {
    return readSchedule(text.replace(/^\p{White_Space}+|\p{White_Space}+$/gu, ''));
  } catch (error) {
    if (error instanceof Refused) return { error: error.message };
    throw error;
  }
}

function matchesDay({ day, month, weekday }: Calendar, date: Date): boolean {
  const byDay = day.values.has(date.getUTCDate());
  const byWeekday = weekday.values.has(date.getUTCDay());
  return (
    month.values.has(date.getUTCMonth() + 1) && (day.star || weekday.star ? byDay && byWeekday : byDay || byWeekday)
  );
}

/** The first time strictly after `afterMs`. Nothing where there is none in five years, as for February 30. */
export function nextHit(schedule: Schedule, afterMs: number): number | undefined {
  if ('everyMs' in schedule) return Math.floor(afterMs / 1000) * 1000 + schedule.everyMs;
  if (schedule.minute.values.size === 0 || schedule.hour.values.size === 0) return undefined;
  const limit = Date.UTC(new Date(afterMs + 1000).getUTCFullYear() + 6, 0);
  const next = (time: number, unit: number): number => (Math.floor(time / unit) + 1) * unit;
  for (let time = next(afterMs, MINUTE_MS); time < limit;) {
    const date = new Date(time);
    if (!matchesDay(schedule, date)) time = next(time, DAY_MS);
    else if (!schedule.hour.values.has(date.getUTCHours())) time = next(time, HOUR_MS);
    else if (!schedule.minute.values.has(date.getUTCMinutes())) time += MINUTE_MS;
    else return time;
  }
  return undefined;
}

/** Whether it is the same in every week. */
export function isWeekly(schedule: Schedule): boolean {
  return 'everyMs' in schedule || (schedule.day.star && schedule.month.values.size === MONTHS.length);
}
