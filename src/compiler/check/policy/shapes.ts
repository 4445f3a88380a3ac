// ValidatingAdmissionPolicy and its binding. They are strict, since a misspelt key would drop a rule without a word.

import * as z from 'zod/mini';

const { array, optional, strictObject: object } = z;
const text = z.string();
const some = <T extends z.ZodMiniType>(item: T): z.ZodMiniArray<T> =>
  array(item).check(z.minLength(1, { error: 'a list of one item or more' }));

const selector = object({
  matchLabels: optional(z.record(text, text)),
  matchExpressions: optional(
    array(
      object({ key: text, operator: z.enum(['In', 'NotIn', 'Exists', 'DoesNotExist']), values: optional(array(text)) }),
    ),
  ),
});

const rule = object({
  apiGroups: some(text),
  apiVersions: some(text),
  operations: some(z.enum(['CREATE', 'UPDATE', 'DELETE', 'CONNECT', '*'])),
  resources: some(text),
  resourceNames: optional(array(text)),
  scope: optional(z.enum(['Cluster', 'Namespaced', '*'])),
});

const matching = object({
  resourceRules: optional(array(rule)),
  excludeResourceRules: optional(array(rule)),
  namespaceSelector: optional(selector),
  objectSelector: optional(selector),
  matchPolicy: optional(z.enum(['Exact', 'Equivalent'])),
});

const named = optional(array(object({ name: text, expression: text })));
const head = { apiVersion: text, kind: text, metadata: z.object({ name: text }), status: optional(z.unknown()) };

export const policyShape = object({
  ...head,
  spec: object({
    matchConstraints: z.extend(matching, { resourceRules: some(rule) }),
    paramKind: optional(object({ apiVersion: text, kind: text })),
    failurePolicy: optional(z.enum(['Fail', 'Ignore'])),
    matchConditions: named,
    variables: named,
    validations: optional(
      array(
        object({
          expression: text,
          message: optional(text),
          messageExpression: optional(text),
          reason: optional(z.enum(['Unauthorized', 'Forbidden', 'Invalid', 'RequestEntityTooLarge'])),
        }),
      ),
    ),
    auditAnnotations: optional(array(object({ key: text, valueExpression: text }))),
  }).check(
    z.refine((spec) => Boolean(spec.validations?.length || spec.auditAnnotations?.length), {
      error: 'A policy needs at least one entry under validations or auditAnnotations.',
    }),
  ),
});

export const bindingShape = object({
  ...head,
  spec: object({
    policyName: text,
    validationActions: some(z.enum(['Deny', 'Warn', 'Audit'])).check(
      z.refine((actions) => !(actions.includes('Deny') && actions.includes('Warn')), {
        error: 'A binding cannot have both Deny and Warn. Remove one of them.',
      }),
    ),
    matchResources: optional(matching),
    paramRef: optional(
      object({
        name: optional(text),
        namespace: optional(text),
        selector: optional(selector),
        parameterNotFoundAction: z.enum(['Allow', 'Deny']),
      }).check(
        z.refine(({ name, selector }) => !name !== !selector, {
          error: 'A paramRef needs either a name or a selector.',
        }),
      ),
    ),
  }),
});

export type PolicySpec = z.infer<typeof policyShape>['spec'];
export type BindingSpec = z.infer<typeof bindingShape>['spec'];
export type MatchResources = z.infer<typeof matching>;
export type ResourceRule = z.infer<typeof rule>;
