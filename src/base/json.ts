/** Indented JSON with a final newline. A `bigint` keeps all its digits. */
export function writeJson(value: unknown): string {
  try {
    return `${JSON.stringify(value, undefined, 2)}\n`;
  } catch {
    // Only a bigint makes the built-in writer fail on plain data.
    return `${withBigints(value, '\n')}\n`;
  }
}

/** JSON on one line, for a message or a table. */
export function inlineJson(value: unknown): string {
  return withBigints(value, '\n').replace(/(,?)\n */g, (_, comma: string) => (comma ? ', ' : ''));
}

function withBigints(value: unknown, newline: string): string {
  if (typeof value === 'bigint') return String(value);
  if (typeof value !== 'object' || value === null) return JSON.stringify(value ?? null);
  const inner = `${newline}  `;
  const [open, close] = Array.isArray(value) ? '[]' : '{}';
  const parts = Array.isArray(value)
    ? value.map((item) => withBigints(item, inner))
    : Object.entries(value)
        .filter(([, item]) => item !== undefined)
        .map(([key, item]) => `${JSON.stringify(key)}: ${withBigints(item, inner)}`);
  return parts.length === 0 ? `${open}${close}` : `${open}${inner}${parts.join(`,${inner}`)}${newline}${close}`;
}
