// One policy's verdict on one request, in the order of the API server's own steps.

import type { Severity } from '../../../base/diagnostics/diagnostic.js';
import type { Site } from '../../../base/diagnostics/origin.js';
import type { Path } from '../../../base/diagnostics/path.js';
import { evaluate, type CelScope } from './cel/evaluate.js';
import { TooCostly } from './cel/functions.js';
import type { CelTree } from './cel/library.js';
import { outcome, truth } from './cel/logic.js';
import { needType, NoValue, type Traced } from './cel/values.js';
import type { PolicyExpression, PolicyValidation } from './expressions.js';
import { matches } from './match.js';
import type { AdmissionPolicy, PolicyBinding } from './read.js';
import type { AdmissionRequest } from './request.js';

/** What keeps an object from passing. */
export interface Objection {
  readonly kind: 'violation' | NoValue['kind'];
  /** The policy's message, the error, or the name of what is lacking. */
  readonly text: string;
  /** `error` where the API server would refuse, and `warning` where it would warn. */
  readonly severity: Severity;
  /** In the object. */
  readonly at: Path | undefined;
  /** In the policy. */
  readonly rule: Site;
  /** The message of the validation that has no value. */
  readonly wants?: string | undefined;
}

const LONGEST_MESSAGE = 5 * 1024;

type Run = (tree: CelTree) => Traced | NoValue;

/** A variable is evaluated once, and only when it is read. */
function runner({ variables }: AdmissionPolicy, request: AdmissionRequest, params: unknown): Run {
  const known = new Map<string, Traced | NoValue>([...request.variables, ['params', { value: params }]]);
  const budget = { steps: 0 };
  const scope: CelScope = (name) => {
    const tree = variables.get(name);
    if (tree && !known.has(name))
      known.set(
        name,
        outcome(() => evaluate(tree, scope, budget)),
      );
    const result = known.get(name);
    if (result instanceof NoValue) throw result;
    return result;
  };
  return (tree) => {
    budget.steps = 0;
    try {
      return outcome(() => evaluate(tree, scope, budget));
    } catch (error) {
      if (!(error instanceof TooCostly || error instanceof RangeError)) throw error;
      return new NoValue('offline', 'more than a million steps');
    }
  };
}

function messageOf({ message, messageTree }: PolicyValidation, run: Run): string {
  const result = messageTree && run(messageTree);
  const text = !(result instanceof NoValue) && typeof result?.value === 'string' ? result.value.trim() : '';
  return text === '' || text.includes('\n') || Buffer.byteLength(text) > LONGEST_MESSAGE ? message : text;
}

function judge(
  policy: AdmissionPolicy,
  { validationActions }: PolicyBinding,
  run: Run,
  isSecret: boolean,
): Objection[] {
  const severity = validationActions.includes('Deny')
    ? 'error'
    : validationActions.includes('Warn')
      ? 'warning'
      : 'note';
  const lacking = ({ kind, message, at }: NoValue, rule: Site, usual: Severity = severity): Objection => ({
    kind,
    text: isSecret && kind === 'error' ? 'its text is not shown, since the object has a sensitive value' : message,
    severity: kind === 'error' && policy.spec.failurePolicy === 'Ignore' ? 'note' : usual,
    at,
    rule,
  });
  const test = ({ tree }: PolicyExpression): Traced | NoValue => {
    const result = run(tree);
    return result instanceof NoValue ? result : outcome(() => ({ value: truth(result), at: result.at }));
  };

  const conditions = policy.conditions.map((each) => ({ result: test(each), rule: each.site }));
  if (conditions.some(({ result }) => !(result instanceof NoValue) && result.value === false)) return [];
  const open = conditions.flatMap(({ result, rule }) => (result instanceof NoValue ? lacking(result, rule) : []));
  // A condition that is not known may be false, and then an error of another does not count.
  if (open.length > 0) return open.filter(({ kind }) => kind !== 'error' || open.every((each) => each.kind === kind));

  const broken = policy.validations.flatMap((validation): Objection | [] => {
    const result = test(validation);
    const { site: rule, message } = validation;
    if (result instanceof NoValue) return { ...lacking(result, rule), wants: message };
    if (result.value === true) return [];
    return { kind: 'violation', text: isSecret ? message : messageOf(validation, run), severity, at: result.at, rule };
  });
  // An annotation that ends in an error refuses the request whatever the binding's actions are.
  const failed = policy.annotations.flatMap(({ tree, site }) => {
    const result = run(tree);
    return result instanceof NoValue && result.kind === 'error' ? lacking(result, site, 'error') : [];
  });
  return [...broken, ...failed];
}

/** With `isSecret`, no text is made from the object. */
export function objectionsTo(request: AdmissionRequest, policy: AdmissionPolicy, isSecret: boolean): Objection[] {
  return policy.bindings.flatMap((binding) => {
    const results = [policy.spec.matchConstraints, binding.matchResources ?? {}].map((criteria) =>
      outcome(() => ({ value: matches(criteria, request) })),
    );
    if (results.some((each) => !(each instanceof NoValue) && each.value === false)) return [];
    results.push(outcome(() => ({ value: binding.params.forEach((each) => needType(each)) })));
    const lack = results.find((each) => each instanceof NoValue);
    if (lack) return { kind: lack.kind, text: lack.message, severity: 'error', at: lack.at, rule: policy.site };
    return binding.params.flatMap((params) => judge(policy, binding, runner(policy, request, params), isSecret));
  });
}
