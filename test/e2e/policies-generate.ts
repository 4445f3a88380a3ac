// Seeded policies and objects. The API server accepts every policy, and many expressions end in an error on purpose.

import fc from 'fast-check';
import { policyOf } from '../compiler/check/policy/cases.js';

const { constantFrom: oneOf, oneof, tuple } = fc;
const maybe = <T>(value: fc.Arbitrary<T>) => fc.option(value, { nil: undefined, freq: 3 });
const seldom = <T>(value: fc.Arbitrary<T>) => oneof(fc.constant(undefined), fc.constant(undefined), value);
type Text = fc.Arbitrary<string>;

/** A template whose holes are generated. */
const cel = (parts: TemplateStringsArray, ...holes: Text[]): Text =>
  tuple(...holes).map((values) => String.raw({ raw: parts }, ...values));

export const pools = fc.record({
  labels: maybe(fc.record({ team: oneOf('shop', 'ml'), tier: oneOf('gold', '3') }, { requiredKeys: [] })),
  spec: fc.record({
    weight: maybe(oneOf(1, 10, 100)),
    limits: maybe(
      fc.record({ cpu: oneOf<unknown>(8, 1000, '64', '500m'), memory: maybe(oneOf('64Gi', '1.5Ti', '1G')) }),
    ),
    disruption: maybe(
      fc.record({
        consolidateAfter: oneOf('Never', '30s', '1h'),
        consolidationPolicy: maybe(oneOf('WhenEmpty')),
        budgets: maybe(oneOf([{ nodes: '0' }], [{ nodes: '20%' }, { nodes: '5' }], [{}])),
      }),
    ),
    template: fc.record({
      spec: fc.record({
        nodeClassRef: fc.constant({ group: 'karpenter.k8s.aws', kind: 'EC2NodeClass', name: 'web' }),
        expireAfter: maybe(oneOf('Never', '24h', '1000h30m')),
        taints: maybe(oneOf([], [{ key: 'gpu', effect: 'NoSchedule' }])),
        requirements: fc.subarray([
          { key: 'karpenter.sh/capacity-type', operator: 'In', values: ['spot', 'on-demand'] },
          { key: 'kubernetes.io/arch', operator: 'NotIn', values: ['arm64'] },
          { key: 'karpenter.k8s.aws/instance-cpu', operator: 'Gt', values: ['3'] },
          { key: 'example.com/any', operator: 'Exists' },
        ]),
      }),
    }),
  }),
});

const SCALARS = [
  ...['weight', 'limits.cpu', 'limits.memory', 'template.spec.expireAfter'].map((path) => `object.spec.${path}`),
  ...['consolidateAfter', 'consolidationPolicy', 'budgets[0].nodes'].map((path) => `object.spec.disruption.${path}`),
  ...['object.metadata.labels.team', 'object.metadata.labels.tier'],
];
const LISTS = ['template.spec.requirements', 'template.spec.taints', 'disruption.budgets'].map(
  (p) => `object.spec.${p}`,
);

const optionally = (path: string) => path.replaceAll('.', '.?').replaceAll('[', '[?');
const word = oneOf("'spot'", "'shop'", "'Never'", "'10%'", "'720h'", "'WhenEmpty'", "'h'", "'0'", "''");
const number = oneOf('0', '1', '2', '10', '64', '100');
const order = oneOf('==', '!=', '<', '<=', '>', '>=');
const field = oneof(oneOf(...SCALARS), cel`${oneOf(...SCALARS.map(optionally))}.orValue(${oneof(word, number)})`);
const list = oneof(oneOf(...LISTS), cel`${oneOf(...LISTS.map(optionally))}.orValue([])`);
const text = oneof(
  cel`string(${field})`,
  cel`string(${field}).${oneOf('lowerAscii()', 'upperAscii()', 'substring(2)', "replace('0', '')", "find('[0-9]+')")}`,
  cel`string(${field}).split(${word})[${oneOf('0', '1')}]`,
);
const ofItem = oneof(
  cel`has(x.${oneOf('values', 'key', 'nodes')})`,
  cel`x.${oneOf('key', 'operator', 'nodes')} ${order} ${oneof(word, oneOf("'In'", "'gpu'"))}`,
  cel`${word} in x.values`,
  cel`x.values.${oneOf('all', 'exists')}(v, v.size() ${order} 4)`,
  cel`sets.${oneOf('contains', 'intersects', 'equivalent')}(x.?values.orValue([]), [${word}, 'on-demand'])`,
);
const leaf = oneof(
  cel`has(${oneOf(...SCALARS, ...LISTS)})`,
  cel`${field} ${order} ${oneof(word, number, field, oneOf('9.5'))}`,
  cel`${field} in [${word}, ${word}]`,
  cel`${oneOf("'cpu'", "'memory'", "'team'")} in ${oneOf('object.spec.limits', 'object.metadata.labels')}`,
  cel`${text}.${oneOf('startsWith', 'endsWith', 'contains')}(${word})`,
  cel`${text}.matches(${oneOf("'^[0-9]+$'", "'(?i)^never'", "'[%h]$'")})`,
  cel`int(${field}) ${oneOf('+', '-', '*', '/', '%')} ${number} ${order} ${number}`,
  cel`quantity(${oneof(text, field)}).${oneOf('isLessThan', 'isGreaterThan')}(quantity(${oneOf("'100'", "'1Ti'")}))`,
  cel`isQuantity(${text})`,
  cel`duration(${text}) ${order} duration(${oneOf("'720h'", "'30s'")})`,
  cel`${list}.${oneOf('all', 'exists', 'exists_one')}(x, ${ofItem})`,
  cel`${list}.all(i, x, i == 0 || ${ofItem})`,
  cel`${list}.filter(x, ${ofItem}).size() ${order} ${oneOf('0', '1')}`,
  cel`type(${field}) == ${oneOf('int', 'string')}`,
);

function condition(depth: number, end: Text = leaf): Text {
  if (depth === 0) return end;
  const inner = condition(depth - 1, end);
  return oneof(
    inner,
    cel`!(${inner})`,
    cel`(${inner} ${oneOf('&&', '||', '||')} ${inner})`,
    cel`(${inner} ? ${inner} : ${inner})`,
  );
}

export const PARAMS = ['shop', 'ml'].map((team) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name: team, namespace: 'default', labels: { limits: 'yes' } },
  data: { team, most: team === 'ml' ? '100' : '5' },
}));

const rule = fc.record({
  apiGroups: oneOf(['karpenter.sh'], ['*'], ['karpenter.k8s.aws', 'karpenter.sh']),
  apiVersions: oneOf(['v1'], ['*']),
  operations: oneOf(['CREATE'], ['*'], ['CREATE', 'UPDATE']),
  resources: oneOf(['nodepools'], ['*'], ['*/*'], ['nodepools/*'], ['nodepools'], ['nodepools/status', 'nodeclaims']),
  scope: seldom(oneOf('Cluster', '*', 'Cluster', 'Namespaced')),
});
const selector = oneOf(
  { matchLabels: { team: 'shop' } },
  { matchExpressions: [{ key: 'team', operator: 'NotIn', values: ['ml'] }] },
  { matchExpressions: [{ key: 'tier', operator: 'DoesNotExist' }] },
);
const ofPolicy = oneOf(
  'variables.flag',
  'variables.other',
  'object.spec.?weight.orValue(0) <= int(params.data.most)',
  "object.metadata.labels.team == params.data['team']",
);

/** A policy that applies only to objects with the label `case: NAME`, and its binding. */
export const policies = fc
  .record({
    rule,
    namespaceSelector: seldom(selector),
    failurePolicy: seldom(oneOf('Ignore', 'Fail')),
    matchCondition: seldom(fc.array(leaf, { minLength: 1, maxLength: 2 })),
    flag: condition(1),
    validations: fc.array(
      fc.record({
        expression: condition(2, oneof({ arbitrary: leaf, weight: 4 }, { arbitrary: ofPolicy, weight: 1 })),
        messageExpression: seldom(oneof(cel`'it is ' + ${text}`, text, oneOf("'two\\nlines'"))),
      }),
      { minLength: 1, maxLength: 2 },
    ),
    validationActions: oneOf(['Deny'], ['Deny', 'Audit'], ['Warn'], ['Warn'], ['Warn', 'Audit'], ['Audit']),
    objectSelector: seldom(selector),
    excludes: fc.boolean(),
    paramRef: oneOf({ name: 'shop' }, { name: 'ml' }, { selector: { matchLabels: { limits: 'yes' } } }),
  })
  .map((made) => (name: string) => {
    const { rule, namespaceSelector, failurePolicy, validationActions, objectSelector } = made;
    return policyOf(
      name,
      {
        matchConstraints: {
          resourceRules: [rule],
          excludeResourceRules: made.excludes ? [{ ...rule, resourceNames: [`${name}-0`] }] : undefined,
          objectSelector: { matchLabels: { case: name } },
          namespaceSelector,
        },
        failurePolicy,
        paramKind: { apiVersion: 'v1', kind: 'ConfigMap' },
        matchConditions: made.matchCondition?.map((expression, index) => ({ name: `c${index}`, expression })),
        variables: [
          { name: 'flag', expression: made.flag },
          { name: 'other', expression: '!variables.flag' },
        ],
        validations: made.validations.map((each, index) => ({ ...each, message: `rule ${index}` })),
      },
      {
        validationActions,
        matchResources: { objectSelector },
        paramRef: { ...made.paramRef, namespace: 'default', parameterNotFoundAction: 'Deny' },
      },
    );
  });

const ebs = fc.record({ volumeSize: fc.constant('50Gi'), encrypted: maybe(oneOf(true, true, false)) });

export const classes = fc
  .record({
    image: oneOf(
      { amiSelectorTerms: [{ alias: 'al2023@v20250915' }] },
      { amiSelectorTerms: [{ alias: 'bottlerocket@v1.50.0' }] },
      { amiSelectorTerms: [{ alias: 'al2023@latest' }] },
      { amiFamily: 'Custom', amiSelectorTerms: [{ id: 'ami-0123456789abcdef0' }] },
      { amiFamily: 'AL2023', amiSelectorTerms: [{ name: 'base-2026' }] },
      { amiFamily: 'AL2023', amiSelectorTerms: [{ id: 'ami-0123456789abcdef0' }, { name: 'base-*' }] },
      { amiFamily: 'AL2023', amiSelectorTerms: [{ tags: { base: 'yes' } }] },
    ),
    blockDeviceMappings: maybe(fc.array(fc.record({ deviceName: fc.constant('/dev/xvda'), ebs }), { maxLength: 2 })),
    metadataOptions: seldom(oneOf({ httpTokens: 'optional' }, { httpTokens: 'required' }, { httpEndpoint: 'enabled' })),
    tags: oneOf(undefined, { team: '' }, { owner: 'a' }, ...Array(5).fill({ team: 'shop' })),
  })
  .map(({ image, ...rest }) => ({
    role: 'node',
    subnetSelectorTerms: [{ id: 'subnet-1' }],
    securityGroupSelectorTerms: [{ id: 'sg-1' }],
    ...image,
    ...rest,
  }));
