import { failure, KarpctlError, type Code } from '../base/diagnostics/diagnostic.js';

export const codes = {
  usage: { name: 'usage', severity: 'error', summary: 'The flags or arguments of a command do not fit together.' },
  refusedEdit: {
    name: 'refused-edit',
    severity: 'error',
    summary: 'The API server accepts both the old object and the new one, but refuses to change one into the other.',
  },
} as const satisfies Record<string, Code>;

export function misuse(message: string, fix: string): KarpctlError {
  return failure(codes.usage, { message, fix });
}
