import type { Code } from './diagnostics/diagnostic.js';

export const codes = {
  unreadableFile: {
    name: 'unreadable-file',
    severity: 'error',
    summary: 'A file is missing, is a folder or a URL, or may not be read.',
  },
  fileEncoding: {
    name: 'file-encoding',
    severity: 'error',
    summary: 'A file is not text, or is in an encoding that Helm cannot read.',
  },
  limitExceeded: {
    name: 'limit-exceeded',
    severity: 'error',
    summary: 'An input is larger or deeper than karpctl reads, or its aliases or list indexes expand too far.',
  },
  cannotWrite: {
    name: 'cannot-write',
    severity: 'error',
    summary: 'A file or folder cannot be written, or the record of what an earlier render wrote cannot be read.',
  },
  folderLocked: {
    name: 'folder-locked',
    severity: 'error',
    summary: 'A plan, an apply or a destroy is working in the output folder, so nothing else may render into it.',
  },
  unknownKey: {
    name: 'unknown-config-key',
    severity: 'error',
    summary: 'The config has a key that karpctl does not know.',
  },
  invalid: {
    name: 'invalid-config',
    severity: 'error',
    summary: 'A key of the config is missing, or its value has the wrong type or form.',
  },
} as const satisfies Record<string, Code>;
