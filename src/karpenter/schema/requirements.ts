import { count } from '../../base/diagnostics/wording.js';
import type { Requirement } from '../types.js';
import { anyText, choice, integer, list, object, rule, text } from './build.js';
import { codes } from './codes.js';
import { labelKey } from './patterns.js';
import { requirementKeyRules, type LabelUser } from './reserved-labels.js';
import type { Breach, SchemaRule, Schema } from './schema.js';

const COMPARISONS = ['Gt', 'Lt', 'Gte', 'Lte'];

function forEach(id: string, check: (requirement: Requirement) => Breach | false): SchemaRule {
  return rule<Requirement[]>(id, (requirements) =>
    requirements.map((requirement, index) => {
      const breach = check(requirement);
      return breach && { ...breach, at: [index, ...(breach.at ?? [])] };
    }),
  );
}

function needsValues(id: string, operator: string): SchemaRule {
  return forEach(
    id,
    (requirement) =>
      requirement.operator === operator &&
      !requirement.values?.length && {
        code: codes.missingField,
        at: ['values'],
        message: `The operator ${operator} needs at least one value.`,
        fix: 'List some under "values", or remove the requirement.',
      },
  );
}

/** What CEL's `int()` reads as zero or more: Go's decimal int64, with an optional sign. */
function isNaturalNumber(value: string): boolean {
  return /^(\+?\d+|-0+)$/.test(value) && BigInt(value) < 2n ** 63n;
}

const comparesWithNumber = forEach('compares-with-number', ({ operator, values = [] }) => {
  if (!COMPARISONS.includes(operator)) return false;
  const fix = 'Give one whole number in quotes, as in values: ["4"].';
  if (values.length !== 1) {
    return { at: ['values'], message: `The operator ${operator} takes exactly one value, not ${values.length}.`, fix };
  }
  return (
    !values.every(isNaturalNumber) && {
      at: ['values', 0],
      message: (shown) => `The operator ${operator} compares with a whole number of 0 or more, not ${shown}.`,
      fix,
    }
  );
});

const enoughValues = forEach(
  'enough-values',
  ({ operator, values = [], minValues = 0 }) =>
    operator === 'In' &&
    values.length > 0 &&
    values.length < minValues && {
      code: codes.conflictingFields,
      at: ['minValues'],
      message: (shown) => `"minValues" is ${shown}, but the requirement lists only ${count(values.length, 'value')}.`,
      fix: 'List more values, or lower "minValues".',
    },
);

export function requirements(kind: LabelUser, description: string): Schema {
  const isOverlay = kind === 'NodeOverlay';
  const requirement = object(
    'A condition on one label.',
    {
      key: text('The label.', { ...labelKey, maxLength: 316, rules: requirementKeyRules(kind) }),
      operator: choice('How the label is compared.', ['In', 'NotIn', 'Exists', 'DoesNotExist', ...COMPARISONS], {
        laterValues: { Gte: 'inclusiveOperators', Lte: 'inclusiveOperators' },
      }),
      values: list('What the label is compared with.', anyText),
      ...(!isOverlay && {
        minValues: integer('How many different values a launch must be able to choose from.', {
          minimum: 1,
          maximum: 50,
        }),
      }),
    },
    { required: ['key', 'operator'] },
  );
  return list(description, requirement, {
    maxItems: 100,
    rules: [
      needsValues('in-has-values', 'In'),
      comparesWithNumber,
      isOverlay ? needsValues('not-in-has-values', 'NotIn') : enoughValues,
    ],
  });
}
