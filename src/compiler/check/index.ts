import type { Report } from '../../base/diagnostics/diagnostic.js';
import { describeOrigin, type Located } from '../../base/diagnostics/origin.js';
import type { Path } from '../../base/diagnostics/path.js';
import { isUnknownAt } from '../../base/gaps.js';
import { holdsUnknown } from '../../base/unknown.js';
import { isAutoModePool } from '../../karpenter/auto-mode.js';
import { objectId, type KubeObject, type NodePool } from '../../karpenter/types.js';
import type { Lowered } from '../lower/fleet.js';
import { reportTwins } from '../lower/manifests.js';
import { objectAt } from '../lower/values/entries.js';
import { PLACEMENT_RULES } from './placement/index.js';
import type { Check, Rule, RuleContext } from './rule.js';
import { STOCK_RULES } from './rules/index.js';
import { TOPOLOGY_RULES } from './topology/index.js';
import { checkKnown } from './unknowns.js';
import { launchesAlike, viewOf } from './view.js';

const RULES: readonly Rule[] = [...STOCK_RULES, ...PLACEMENT_RULES, ...TOPOLOGY_RULES];

/** The names of the codes that rules report. */
export const RULE_CODES: ReadonlySet<string> = new Set(
  RULES.flatMap(({ codes }) => Object.values(codes).map(({ name }) => name)),
);

function checkEach<T extends KubeObject>(
  objects: readonly Located<T>[],
  checkOf: (rule: Rule) => Check<T> | undefined,
  context: RuleContext,
  report: Report,
): void {
  const { nodePools, nodeClasses, extras } = context.fleet;
  const hasUnknowns = [nodePools, nodeClasses, extras].some((list) => list.some(({ written }) => written));
  for (const each of objects) {
    const about: Report = (code, problem) => report(code, { object: objectId(each.value), ...problem });
    for (const rule of RULES) {
      const check = checkOf(rule);
      if (!check || !hasUnknowns) check?.(each, context, about);
      else checkKnown(each, rule.isLocal ?? false, about, (object, sure) => check(object, context, sure));
    }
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

/** Other clouds have NodePools too, with labels and instance types of their own. */
function isOtherProviders({ value }: Located<NodePool>): boolean {
  const { group, kind } = value.spec.template.spec.nodeClassRef;
  return (
    !isAutoModePool(value) && group !== 'karpenter.k8s.aws' && kind !== 'EC2NodeClass' && !holdsUnknown([group, kind])
  );
}

/** A site's path is the user's, which in a HelmRelease or an Application is longer than the value's own. */
function checkConfig(context: RuleContext, report: Report): void {
  const { value, locate } = context.controller;
  const ownPaths = new WeakMap<Path, Path>();
  const tracing: typeof locate = (path, part) => {
    const site = locate(path, part);
    if (site.path) ownPaths.set(site.path, path);
    return site;
  };
  const ofKnownValues: Report = (code, problem) => {
    const { path = [] } = problem;
    if (!isUnknownAt(value, ownPaths.get(path) ?? path)) report(code, problem);
  };
  const traced = { ...context, controller: { ...context.controller, locate: tracing } };
  for (const rule of RULES) rule.config?.(traced, ofKnownValues);
}

export function runChecks(lowered: Lowered, report: Report): void {
  const { declared, fleet } = lowered;
  reportTwins(declared, report);
  const written = { ...lowered, ...viewOf(declared, lowered) };
  const rendered = launchesAlike(declared, fleet) ? written : { ...lowered, ...viewOf(fleet, lowered) };
  checkConfig(written, report);
  const isManifests = lowered.config.form === 'manifests';
  const pools = declared.nodePools.filter((pool) => !isManifests || !isOtherProviders(pool));
  checkEach(pools, (rule) => rule.pool, written, report);
  checkEach(declared.nodeClasses, (rule) => rule.nodeClass, written, report);
  const isOriginal = new Set(declared.nodeClasses.map(({ value }) => value.metadata.name));
  const rank = ({ value }: Located<KubeObject>): number => (isOriginal.has(value.metadata.name) ? 0 : 1);
  const classes = fleet.nodeClasses.toSorted((a, b) => rank(a) - rank(b));
  // Manifests have no variants, and their paths do not tell one object from another.
  checkEach(classes, (rule) => rule.renderedClass, rendered, isManifests ? report : oncePerCause(report));
}
