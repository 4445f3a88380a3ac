import { createHash } from 'node:crypto';

/** A short digest of plain data. */
export function digestOf(...parts: unknown[]): string {
  const text = JSON.stringify(parts, (_, part: unknown) => (typeof part === 'bigint' ? String(part) : part));
  return createHash('sha256').update(text).digest('hex').slice(0, 12);
}
