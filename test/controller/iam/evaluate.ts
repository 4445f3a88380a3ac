// IAM's evaluation of identity policies, for the operators that the controller's policies use.

import type { Statement } from '../../../src/compiler/emit/terraform/iam/policy.js';

export type ConditionKeys = Record<string, string | string[] | undefined>;

/** One action on one resource. An API call can need several. */
export interface Access {
  action: string;
  resource: string;
  keys: ConditionKeys;
}

function isLike(pattern: string, text: string) {
  const source = pattern
    .replace(/[^\w*?]/g, '\\$&')
    .replaceAll('*', '.*')
    .replaceAll('?', '.');
  return new RegExp(`^${source}$`).test(text);
}

function holds(operator: string, wanted: string[], given: ConditionKeys[string]) {
  const isWanted = (value: unknown) => wanted.some((each) => each === value);
  switch (operator) {
    case 'StringEquals':
      return isWanted(given);
    case 'StringEqualsIfExists':
      return given === undefined || isWanted(given);
    case 'StringLike':
      return typeof given === 'string' && wanted.some((pattern) => isLike(pattern, given));
    case 'ForAllValues:StringEquals':
      return [given ?? []].flat().every(isWanted);
    default:
      throw new Error(`The evaluation of policies lacks the operator ${operator}.`);
  }
}

function applies({ Action, Resource = [], Condition = {} }: Statement, { action, resource, keys }: Access) {
  return (
    [Action].flat().some((pattern) => isLike(pattern, action)) &&
    [Resource].flat().some((pattern) => isLike(pattern, resource)) &&
    Object.entries(Condition).every(([operator, tests]) =>
      Object.entries(tests).every(([key, wanted]) => holds(operator, [wanted].flat(), keys[key])),
    )
  );
}

/** What the statements do not allow, each as `action on resource`. */
export function denied(statements: readonly Statement[], accesses: Access[]) {
  const isAllowed = (access: Access) => {
    const effects = statements.filter((statement) => applies(statement, access)).map(({ Effect }) => Effect);
    return effects.includes('Allow') && !effects.includes('Deny');
  };
  const texts = accesses.filter((each) => !isAllowed(each)).map(({ action, resource }) => `${action} on ${resource}`);
  return [...new Set(texts)];
}
