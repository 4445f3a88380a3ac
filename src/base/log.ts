export type Level = 'info' | 'warn' | 'error';

/** Fields name objects and paths. They never hold a value from a spec, which may be a secret. */
export type Log = (level: Level, message: string, fields?: Record<string, unknown>) => void;

/** Writes one JSON object a line. */
export function jsonLog(write: (line: string) => void): Log {
  return (level, message, fields) => {
    write(`${JSON.stringify({ time: new Date().toISOString(), level, message, ...fields })}\n`);
  };
}

export function errorText(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return error.message || ((error as NodeJS.ErrnoException).code ?? error.name);
}
