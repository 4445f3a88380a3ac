import type { Report } from '../../base/diagnostics/diagnostic.js';
import { describeOrigin, type Located } from '../../base/diagnostics/origin.js';
import { objectId, type KubeObject, type NodePool } from '../../karpenter/types.js';
import type { Lowered } from '../lower/fleet.js';
import { reportTwins } from '../lower/manifests.js';
import { objectAt } from '../lower/values/entries.js';
import { PLACEMENT_RULES } from './placement/index.js';
import type { Check, Rule, RuleContext } from './rule.js';
import { STOCK_RULES } from './rules/index.js';
import { TOPOLOGY_RULES } from './topology/index.js';
import { launchesAlike, viewOf } from './view.js';

const RULES: readonly Rule[] = [...STOCK_RULES, ...PLACEMENT_RULES, ...TOPOLOGY_RULES];

/** The names of the codes that rules report. */
export const RULE_CODES: ReadonlySet<string> = new Set(
  RULES.flatMap(({ codes }) => Object.values(codes).map(({ name }) => name)),
);

function checkEach<T extends KubeObject>(
  objects: readonly Located<T>[],
  checks: readonly (Check<T> | undefined)[],
  context: RuleContext,
  report: Report,
): void {
  for (const each of objects) {
    const about: Report = (code, problem) => report(code, { object: objectId(each.value), ...problem });
    for (const check of checks) check?.(each, context, about);
  }
}

/**
 * Variants of a class share most of what the user wrote. One cause deserves one diagnostic, about the class that the
 * user knows. A variant's user data is written anew, so there the same cause has another place and the same message.
 */
function oncePerCause(report: Report): Report {
  const firstObjects = new Map<string, string | undefined>();
  return (code, problem) => {
    const { origin, path = [], severity, message, object } = problem;
    const ids = [origin && describeOrigin(origin), message].map((by) =>
      JSON.stringify([code.name, severity, path, by]),
    );
    if (ids.some((id) => firstObjects.has(id) && firstObjects.get(id) !== object)) return;
    for (const id of ids) firstObjects.set(id, object);
    report(code, { ...problem, object: objectAt(path) ?? object });
  };
}

/** EKS Auto Mode and other clouds have NodePools too, with labels and instance types of their own. */
function isOtherProviders({ value }: Located<NodePool>): boolean {
  const { group, kind } = value.spec.template.spec.nodeClassRef;
  return group !== 'karpenter.k8s.aws' && kind !== 'EC2NodeClass';
}

export function runChecks(lowered: Lowered, report: Report): void {
  const { declared, fleet } = lowered;
  reportTwins(declared, report);
  const written = { ...lowered, ...viewOf(declared, lowered) };
  const rendered = launchesAlike(declared, fleet) ? written : { ...lowered, ...viewOf(fleet, lowered) };
  const checks = <K extends keyof Rule>(kind: K): Rule[K][] => RULES.map((rule) => rule[kind]);
  for (const check of checks('config')) check?.(written, report);
  const isManifests = lowered.config.form === 'manifests';
  const pools = declared.nodePools.filter((pool) => !isManifests || !isOtherProviders(pool));
  checkEach(pools, checks('pool'), written, report);
  checkEach(declared.nodeClasses, checks('nodeClass'), written, report);
  const isOriginal = new Set(declared.nodeClasses.map(({ value }) => value.metadata.name));
  const rank = ({ value }: Located<KubeObject>): number => (isOriginal.has(value.metadata.name) ? 0 : 1);
  const classes = fleet.nodeClasses.toSorted((a, b) => rank(a) - rank(b));
  // Manifests have no variants, and their paths do not tell one object from another.
  checkEach(classes, checks('renderedClass'), rendered, isManifests ? report : oncePerCause(report));
}
