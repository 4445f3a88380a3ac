// The lists of terms by which an EC2NodeClass finds its subnets, security groups, images and reservations.

import type { ValueMap } from '../../base/tree.js';
import type { Lifetime } from '../features.js';
import type { SelectorField } from '../fields.js';
import type { EC2NodeClassSpec, StringMap } from '../types.js';
import { aliasRules } from './ami-alias.js';
import { anyText, choice, list, mapOf, object, rule, text, type FieldSchemas } from './build.js';
import { codes } from './codes.js';
import { quotedList } from './field-rules.js';
import { resourceId } from './patterns.js';
import type { Breach, SchemaRule, Schema } from './schema.js';

const tags = mapOf('Tags that must all match. The value "*" matches any.', anyText, {
  maxProperties: 20,
  rules: [
    rule<StringMap>('tags-not-empty', (map) =>
      Object.entries(map).map(
        ([key, value]) =>
          (key === '' || value === '') && {
            at: [key],
            message: "A selector's tag needs both a key and a value.",
            fix: 'Use the value "*" to match any.',
          },
      ),
    ),
  ],
});

function someTerms(fix: string): SchemaRule {
  return rule<ValueMap[]>('some-terms', (terms) => terms.length === 0 && { message: 'The list has no term.', fix });
}

function selectsBy(fields: readonly string[], lifetime?: Lifetime): SchemaRule {
  return rule<ValueMap[]>(
    `selects-by-${fields.join('-')}`,
    (terms) =>
      terms.map(
        (term, index) =>
          !fields.some((field) => field in term) && {
            code: codes.missingField,
            at: [index],
            message: `A term needs ${quotedList(fields, 'or')} to select by.`,
            fix: 'Set one of them, or remove the term.',
          },
      ),
    lifetime,
  );
}

function mixtures(terms: ValueMap[], field: string, others: readonly string[]): (Breach | false)[] {
  return terms.map((term, index) => {
    const beside = term[field] !== undefined ? others.filter((other) => term[other] !== undefined) : [];
    return (
      beside.length > 0 && {
        code: codes.conflictingFields,
        at: [index, field],
        part: 'key',
        message: `A term with "${field}" cannot also have ${quotedList(beside, 'or')}.`,
        fix: 'Keep one way to select in each term.',
      }
    );
  });
}

function neverMixed(field: string, others: readonly string[]): SchemaRule {
  return rule<ValueMap[]>(`${field}-alone`, (terms) => mixtures(terms, field, others));
}

/** Outside the AMI terms, the API refuses a mixture only when every term of the list is one. */
function notAllMixed(field: string, others: readonly string[]): SchemaRule {
  return rule<ValueMap[]>(`${field}-alone-somewhere`, (terms) => {
    const breaches = mixtures(terms, field, others);
    return breaches.every(Boolean) && breaches;
  });
}

function terms<Field extends SelectorField>(
  description: string,
  fields: Omit<FieldSchemas<NonNullable<EC2NodeClassSpec[Field]>>, 'tags'>,
  more: Partial<Schema>,
): Schema {
  const term = object('A resource is selected when it matches every field of any one term.', { tags, ...fields });
  return list(description, term, { maxItems: 30, ...more });
}

const ADD_A_TERM = 'Add a term with "tags" or an "id".';

export const subnetSelectorTerms = terms<'subnetSelectorTerms'>(
  'The subnets that nodes may be launched in.',
  { id: text("A subnet's ID.", resourceId('subnet', 'anywhere')) },
  { rules: [someTerms(ADD_A_TERM), selectsBy(['tags', 'id']), notAllMixed('id', ['tags'])] },
);

export const securityGroupSelectorTerms = terms<'securityGroupSelectorTerms'>(
  'The security groups that every node gets.',
  { id: text("A group's ID.", resourceId('sg', 'anywhere')), name: text("A group's name.") },
  {
    rules: [
      someTerms(ADD_A_TERM),
      selectsBy(['tags', 'id', 'name']),
      notAllMixed('id', ['tags', 'name']),
      notAllMixed('name', ['tags', 'id']),
    ],
  },
);

export const capacityReservationSelectorTerms = terms<'capacityReservationSelectorTerms'>(
  'The capacity reservations that nodes may use.',
  {
    id: text("A reservation's ID.", resourceId('cr', 'whole')),
    ownerID: text('The account that owns it.', { pattern: '^[0-9]{12}$', expects: 'an account ID of 12 digits' }),
    instanceMatchCriteria: choice('Which launches it accepts.', ['open', 'targeted'], {
      since: 'instanceMatchCriteria',
    }),
  },
  {
    since: 'capacityReservations',
    rules: [
      // An empty list counts as one in which every term is a mixture.
      someTerms('Add a term, or remove the field.'),
      selectsBy(['tags', 'id'], { until: 'instanceMatchCriteria' }),
      selectsBy(['tags', 'id', 'instanceMatchCriteria'], { since: 'instanceMatchCriteria' }),
      notAllMixed('id', ['tags', 'ownerID', 'instanceMatchCriteria']),
    ],
  },
);

const onlyTerm = rule<ValueMap[]>(
  'alias-only-term',
  (all) =>
    all.length > 1 &&
    all.some((term) => 'alias' in term) && {
      code: codes.conflictingFields,
      at: [all.findIndex((term) => 'alias' in term), 'alias'],
      part: 'key',
      message: 'A term with an "alias" must be the only AMI term.',
      fix: 'Remove the other terms, or replace the alias with "amiFamily".',
    },
);

export const amiSelectorTerms = terms<'amiSelectorTerms'>(
  'The images that nodes may boot. The newest that fits an instance type is used.',
  {
    alias: text('An EKS image, as FAMILY@VERSION.', { maxLength: 30, rules: aliasRules }),
    id: text("An image's ID.", resourceId('ami', 'anywhere')),
    name: text('An image\'s name, in which "*" matches anything.'),
    owner: text('An account ID, "self", "amazon" or "aws-marketplace".'),
    ssmParameter: text("The SSM parameter that holds an image's ID.", { since: 'ssmParameterTerms' }),
  },
  {
    minItems: 1,
    rules: [
      selectsBy(['tags', 'id', 'name', 'alias'], { until: 'ssmParameterTerms' }),
      selectsBy(['tags', 'id', 'name', 'alias', 'ssmParameter'], { since: 'ssmParameterTerms' }),
      neverMixed('id', ['alias', 'tags', 'name', 'owner']),
      neverMixed('alias', ['tags', 'name', 'owner']),
      onlyTerm,
    ],
  },
);
