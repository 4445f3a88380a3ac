import type { Diagnostic, Severity } from './diagnostic.js';
import { formatPath } from './path.js';

/** A diagnostic as `--format json` prints it. Every key is always present. */
export interface DiagnosticJson {
  severity: Severity;
  code: string;
  message: string;
  file: string | null;
  line: number | null;
  column: number | null;
  /** The flag that set the value, where no file did. */
  flag: string | null;
  path: string | null;
  object: string | null;
  fix: string | null;
}

export function diagnosticJson({ severity, code, message, origin, path, object, fix }: Diagnostic): DiagnosticJson {
  const place = origin?.kind === 'file' ? origin : undefined;
  return {
    severity,
    code,
    message,
    file: place?.file.path ?? null,
    line: place?.line ?? null,
    column: place?.column ?? null,
    flag: origin?.kind === 'flag' ? origin.flag : null,
    path: path?.length ? formatPath(path) : null,
    object: object ?? null,
    fix: fix ?? null,
  };
}
