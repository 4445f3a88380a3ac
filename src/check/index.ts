import type { Report } from '../diagnostics/diagnostic.js';
import type { Lowered } from '../lower/fleet.js';
import { reportTwins } from '../lower/manifests.js';

export const RULE_CODES: ReadonlySet<string> = new Set();

export function runChecks(lowered: Lowered, report: Report): void {
  reportTwins(lowered.declared, report);
}
