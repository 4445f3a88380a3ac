// Keeps back the findings that rest on an unknown value. A rule needs no code of its own for them.

import type { Report } from '../../base/diagnostics/diagnostic.js';
import type { Locate, Located } from '../../base/diagnostics/origin.js';
import type { Path } from '../../base/diagnostics/path.js';
import { isUnknownAt, watchingGaps } from '../../base/gaps.js';
import { getPath } from '../../base/tree.js';
import { holdsUnknown } from '../../base/unknown.js';
import { isAutoModePool } from '../../karpenter/auto-mode.js';
import { normalizeLabel } from '../../karpenter/labels.js';
import type { KubeObject, NodePool } from '../../karpenter/types.js';
import { isTypeLabel } from '../../catalog/type-labels.js';
import { labelRequirements } from '../../karpenter/requirements.js';

/**
 * The gaps that rules may read freely. Names are only compared and shown, requirements and labels are taken at their
 * widest, and user data is judged line by line.
 */
const HARMLESS_TO_RULES =
  /^(metadata\.name|spec\.userData|spec\.template\.(metadata|spec\.(requirements|nodeClassRef)))(\.|$)/;

/** Whether no pool takes a pod also depends on which labels the pools have, and not only on their values. */
const HARMLESS_TO_PODS =
  /^(metadata\.name|spec\.limits|spec\.template\.(metadata\.labels\.|spec\.(nodeClassRef|requirements\.\d+\.(min)?values)))/i;

function unlessRead(read: readonly Path[], harmless: RegExp, report: Report): Report {
  return (code, problem) => {
    if (read.every((path) => harmless.test(path.join('.')))) report(code, problem);
  };
}

/** A site in user data has a line of its own, which `userDataSite` judges. */
function isAboutUnknown(written: unknown, path: Path): boolean {
  return path[1] !== 'userData' && isUnknownAt(written, path);
}

/** Runs one check. A finding is dropped if it points at an unknown value, or if the check read one on its way there. */
export function checkKnown<T extends KubeObject>(
  object: Located<T>,
  isLocal: boolean,
  report: Report,
  check: (object: Located<T>, report: Report) => void,
): void {
  const unknownSites = new Set<Path | undefined>();
  const locate: Locate = (path, part) => {
    const site = object.locate(path, part);
    const isUnknown = isAboutUnknown(object.written, path) && !(part === 'key' && isKnownKey(object, path));
    if (!isUnknown) return site;
    const own = [...(site.path ?? path)];
    unknownSites.add(own);
    return { ...site, path: own };
  };
  const located: Report = (code, problem) => {
    if (!unknownSites.has(problem.path) && problem.path !== UNKNOWN_LINE) report(code, problem);
  };
  watchingGaps((read) =>
    check(
      object.written ? { ...object, locate } : object,
      isLocal ? located : unlessRead(read, HARMLESS_TO_RULES, located),
    ),
  );
}

function isKnownKey({ written }: Located<unknown>, path: Path): boolean {
  return !holdsUnknown(path) && getPath(written, path) !== undefined;
}

/** The path of a site on a line of user data that holds an unknown value. */
export const UNKNOWN_LINE: Path = [];

/** Runs checks of pods against pools, and drops what they find once they have read a gap that could change it. */
export function checkPodsAgainstKnown(report: Report, check: (report: Report) => void): void {
  watchingGaps((read) => check(unlessRead(read, HARMLESS_TO_PODS, report)));
}

/** The requirements and labels of a pool that hold an unknown value, by key. Any key may be meant by an unknown one. */
function unknownLabels({ spec: { template } }: NodePool): string[] {
  return [...template.spec.requirements, ...labelRequirements(template.metadata?.labels)]
    .filter(holdsUnknown)
    .map(({ key }) => normalizeLabel(key));
}

/** Whether a pool launches just the types that its known requirements allow, and not perhaps fewer. */
export function knowsTypes(pool: NodePool): boolean {
  return watchingGaps(
    () =>
      !unknownLabels(pool).some((key) => holdsUnknown(key) || isTypeLabel(key, { isAutoMode: isAutoModePool(pool) })),
  );
}
