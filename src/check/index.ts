import type { Report } from '../diagnostics/diagnostic.js';
import { describeOrigin, type Located } from '../diagnostics/origin.js';
import { objectId, type KubeObject } from '../karpenter/types.js';
import type { Lowered } from '../lower/fleet.js';
import { reportTwins } from '../lower/manifests.js';
import { PLACEMENT_RULES } from './placement/index.js';
import type { Check, Rule, RuleContext } from './rule.js';
import { viewOf } from './view.js';

const RULES: readonly Rule[] = [...PLACEMENT_RULES];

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

/** Variants of a class share most of what the user wrote, and one line deserves one diagnostic. */
function oncePerLine(report: Report): Report {
  const seen = new Set<string>();
  return (code, problem) => {
    const id = JSON.stringify([code.name, problem.origin && describeOrigin(problem.origin), problem.path]);
    if (!seen.has(id)) report(code, problem);
    seen.add(id);
  };
}

export function runChecks(lowered: Lowered, report: Report): void {
  const { declared, fleet } = lowered;
  reportTwins(declared, report);
  const written = { ...lowered, ...viewOf(declared, lowered) };
  const rendered = { ...lowered, ...viewOf(fleet, lowered) };
  const checks = <K extends keyof Rule>(kind: K): Rule[K][] => RULES.map((rule) => rule[kind]);
  for (const check of checks('config')) check?.(written, report);
  checkEach(declared.nodePools, checks('pool'), written, report);
  checkEach(declared.nodeClasses, checks('nodeClass'), written, report);
  checkEach(fleet.nodeClasses, checks('renderedClass'), rendered, oncePerLine(report));
}
