function isDate(date: string): boolean {
  const time = /^\d{4}-\d\d-\d\d$/.test(date) ? Date.parse(date) : NaN;
  return !Number.isNaN(time) && new Date(time).toISOString().startsWith(date);
}

/** The API server's `date-time` format, which is looser than RFC 3339: any case, any offset, any decimal mark. */
export function isDateTime(value: string): boolean {
  const [date = '', time = ''] = value.toLowerCase().split('t');
  return isDate(date) && /^([01]\d|2[0-3]):[0-5]\d:[0-5]\d([^\n]\d+)?(z|[+-]\d\d:\d\d)$/u.test(time);
}

/** A timestamp in an object's metadata, which Go's own RFC 3339 parser reads. */
export function isTimestamp(value: string): boolean {
  const time = /^T([01]?\d|2[0-3]):[0-5]\d:[0-5]\d([.,]\d+)?(Z|[+-]([01]\d|2[0-4]):([0-5]\d|60))$/;
  return isDate(value.slice(0, 10)) && time.test(value.slice(10));
}

export const TIME_IN_WORDS = 'a time such as "2025-01-31T09:00:00Z"';
