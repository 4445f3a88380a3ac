import { flags, results } from './commands.js';
import type { Facts } from './facts.js';
import { codes, entryPoints, schemas } from './package.js';
import type { Subject } from './subject.js';

/** Each fixture's name, and what gathers its facts. */
export const SURFACES: Record<string, (subject: Subject) => Facts | Promise<Facts>> = {
  flags,
  results,
  codes,
  'entry-points': entryPoints,
  schemas,
};
