// What can be told offline about a pool that reads well.

import type { Catalog } from '../catalog/catalog.js';
import { judgeName, mayBeNewer } from '../catalog/names.js';
import type { Problem, Report } from '../base/diagnostics/diagnostic.js';
import { closest, listed } from '../base/diagnostics/wording.js';
import { LABEL } from '../karpenter/labels.js';
import { codes } from './codes.js';
import { fitPool, valuesOf, whyNothingFits } from './fit.js';
import { PARAMS, type NomadPool } from './pool.js';

const NAMES = new Map<string, 'type' | 'family'>([
  [LABEL.instanceType, 'type'],
  [LABEL.family, 'family'],
]);

/** The fix for a value that no type has. Nothing for one that is known, or may be newer than the table. */
function fixFor(catalog: Catalog, key: string, value: string, newer: readonly string[]): string | undefined {
  const index = valuesOf(catalog, key);
  if (!index || index.has(value) || newer.includes(value) || (/^\d+$/.test(value) && !NAMES.has(key))) return undefined;
  const what = NAMES.get(key);
  const verdict = what && judgeName(catalog, what, value);
  if (verdict && mayBeNewer(verdict)) return undefined;
  const known = [...index.keys()].flatMap((each) => each || []);
  const guess = verdict ? verdict.suggestion : closest(value, known);
  if (guess !== undefined) return `Did you mean "${guess}"?`;
  return verdict ? 'Correct it, or remove it.' : `Use ${listed(known, 'or', 8)}.`;
}

function checkValues(catalog: Catalog, pool: NomadPool, newer: readonly string[], report: Report): void {
  for (const { key, values, locate } of pool.requirements) {
    values.forEach((value, index) => {
      const fix = fixFor(catalog, key, value, newer);
      const message = `No instance type that karpctl can launch has "${value}" as its ${key}.`;
      if (fix !== undefined) report(codes.unknownValue, { ...locate(['Values', index]), message, fix });
    });
  }
}

/** What a pool lacks that no launch can do without. Listing and removing still work. */
export function launchGaps(pool: NomadPool): Problem[] {
  const site = pool.locate(PARAMS, 'key');
  const gaps: Problem[] = [];
  if (pool.subnets.size === 0) {
    const message = `Pool "${pool.name}" has no subnets, so it cannot launch.`;
    gaps.push({ ...site, message, fix: 'Add subnets, by tags or by aws-ids.' });
  }
  if (pool.launchTemplate === undefined && pool.images.size === 0) {
    const message = `Pool "${pool.name}" has neither launchtemplate nor ami, so it cannot launch: no stock image would join Nomad.`;
    gaps.push({ ...site, message, fix: 'Add a launchtemplate, or an ami that starts the Nomad client by itself.' });
  }
  return gaps;
}

export function checkPool(catalog: Catalog, pool: NomadPool, report: Report): void {
  for (const gap of launchGaps(pool)) report(codes.incomplete, gap);
  if (pool.launchTemplate === undefined && pool.securityGroups.size === 0) {
    report(codes.incomplete, {
      ...pool.locate(PARAMS, 'key'),
      message: `Pool "${pool.name}" has neither launchtemplate nor securitygroups, so its instances get the VPC's default group. The scaler's own plugin refuses such a pool.`,
      fix: 'Add securitygroups, by tags or by aws-ids.',
    });
  }
  const fit = fitPool(catalog, pool);
  checkValues(catalog, pool, fit.newer, report);
  if (fit.types.length > 0) return;
  const problem = whyNothingFits(catalog, fit);
  if (fit.newer.length === 0) return report(codes.nothingFits, problem);
  report(codes.nothingFits, {
    ...problem,
    severity: 'note',
    message: `Pool "${pool.name}" asks for ${listed(fit.newer, 'and', 5)}, which may be newer than karpctl's table, so whether it fits is unknown.`,
    fix: '`karpctl pool add --dry-run` asks EC2.',
  });
}
