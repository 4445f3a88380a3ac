// Expressions with their result on POOL. test/e2e/policies.test.ts holds each to a real kube-apiserver.

export const POOL = {
  apiVersion: 'karpenter.sh/v1',
  kind: 'NodePool',
  metadata: { name: 'web', labels: { team: 'shop', 'example.com/tier': 'gold' }, annotations: {} },
  spec: {
    weight: 10,
    limits: { cpu: 100, memory: '1.5Ti' },
    template: {
      spec: {
        nodeClassRef: { group: 'karpenter.k8s.aws', kind: 'EC2NodeClass', name: 'web' },
        requirements: [
          { key: 'kubernetes.io/arch', operator: 'In', values: ['amd64', 'arm64'] },
          { key: 'example.com/any', operator: 'Exists' },
        ],
      },
    },
  },
};

const lines = (text: string) => text.trim().split(/\s*\n\s*/);
const withPaths = (text: string) =>
  text.replaceAll('$reqs', 'object.spec.template.spec.requirements').replaceAll('$labels', 'object.metadata.labels');

export const TRUE = lines(
  withPaths(String.raw`
  object.spec.template.spec.expireAfter == '720h'
  object.spec.disruption.budgets[0].nodes == '10%'
  !has(object.metadata.annotations) && !has(object.status) && object.metadata.generation == 1
  oldObject == null && !has(oldObject.spec) && namespaceObject == null
  request.operation == 'CREATE' && request.name == 'web' && request.kind.kind == 'NodePool'
  request.resource.resource == 'nodepools' && !has(request.namespace) && !has(request.subResource)
  type(object.spec.weight) == int && type(object.spec.limits.memory) == string && type($reqs) == list
  type(object.spec) == map && type(object.spec.weight) != string && type(null) == null_type
  object.spec.weight == 10.0 && object.spec.weight < 10.5 && object.spec.weight == 10u && object.spec.weight != '10'
  object.spec.weight / 3 == 3 && -object.spec.weight % 3 == -1 && double(object.spec.weight) / 4.0 == 2.5
  object.spec.nothing == 1 || true
  !(object.spec.nothing == 1 && false)
  has($reqs[0].values) && !has($reqs[1].values) && !has(object.spec.weight.inner)
  $reqs.exists(r, 'arm64' in r.values)
  !$reqs.all(r, size(r.values) == 1)
  $reqs.exists_one(r, r.operator == 'In')
  $reqs.filter(r, has(r.values)).map(r, r.values) == [['amd64', 'arm64']]
  $reqs.map(r, r.operator == 'Exists', r.key) == ['example.com/any']
  $labels.all(k, v, k.size() > 3 && v.size() == 4) && $labels.exists(k, k == 'team')
  $reqs.existsOne(i, r, i == 1) && $reqs.transformList(i, r, i > 0, r.operator) == ['Exists']
  $labels.transformMap(k, v, k == 'team', v + '!') == {'team': 'shop!'}
  $labels.transformMapEntry(k, v, {v: k}).shop == 'team'
  'team' in $labels && !('constructor' in $labels) && !has($labels.toString)
  object.?spec.?nothing.?deeper.orValue(7) == 7 && object.?nothing.deeper.orValue(8) == 8
  $labels[?'team'] == optional.of('shop') && $labels[?'none'] == optional.none() && !$reqs[?5].hasValue()
  !has(object.?nothing.deeper) && has(object.?spec.weight)
  object.spec.?nothing.or(object.spec.?weight).value() == 10 && object.spec.?weight.orValue(object.nothing) == 10
  object.spec.?weight.optMap(w, w + 1).value() == 11 && !object.spec.?nothing.optMap(w, w + 1).hasValue()
  !object.spec.?weight.optFlatMap(w, optional.ofNonZeroValue(w - 10)).hasValue()
  [1, 2].first().value() == 1 && [1, 2].last().value() == 2
  quantity(object.spec.limits.memory).isGreaterThan(quantity('1500Gi')) && quantity('1Ki') == quantity('1024')
  quantity(string(object.spec.limits.cpu)).add(1).sub(quantity('500m')).compareTo(quantity('100.5')) == 0
  quantity('50k').asInteger() == 50000 && quantity('1000Gi').isInteger() && quantity('1.5k').isInteger()
  !quantity('1000m').isInteger() && !quantity('1.5Gi').isInteger() && !quantity('100Ti').isInteger()
  quantity('99Ti').isInteger() && quantity('2e3').isInteger() && quantity('1E').isInteger() && !quantity('10E').isInteger()
  quantity('1500m').asApproximateFloat() == 1.5 && isQuantity('1Gi') && !isQuantity('1GB') && sign(quantity('-1')) == -1
  'Web'.matches('(?i)^WEB$') && 'aé'.matches('^\\pL+$') && !'a\n'.matches('^a$') && matches('abc', 'b')
  'a1 b22'.find('[0-9]+') == '1' && 'a1 b22'.findAll('[0-9]+') == ['1', '22'] && 'ab'.find('x') == ''
  'baab'.findAll('a*') == ['', 'aa', ''] && '1 2 3'.findAll('\\d', 2) == ['1', '2']
  'a😀b'.size() == 3 && 'a😀b'.charAt(1) == '😀' && 'a😀b'.indexOf('b') == 2 && 'a😀b'.substring(1, 2) == '😀'
  'abab'.indexOf('a', 1) == 2 && 'abab'.lastIndexOf('a') == 2 && 'abab'.lastIndexOf('a', 1) == 0 && 'a'.charAt(1) == ''
  'ÉA'.lowerAscii() == 'Éa' && 'éa'.upperAscii() == 'éA' && ' a\t'.trim() == 'a'
  'a.b.c'.replace('.', '$&') == 'a$&b$&c' && 'aaa'.replace('a', 'b', 2) == 'bba' && 'ab'.replace('', '-') == '-a-b-'
  'a,b,c'.split(',', 2) == ['a', 'b,c'] && 'a,b'.split(',', 0) == [] && $reqs[0].values.join('+') == 'amd64+arm64'
  '%s has %d, 100%%'.format([object.metadata.name, object.spec.weight]) == 'web has 10, 100%'
  '%s %s'.format([$reqs[0].values, {'a': 1}]) == '["amd64", "arm64"] {"a":1}'
  '%.2f'.format([1234.5]) == '1,234.50'
  strings.quote('a"b') == '"a\\"b"'
  string(1.5) == '1.5' && string(2.0) == '2' && string(0.00001) == '1e-05' && string(true) == 'true'
  string(1000000.0) == '1e+06' && string(123456.0) == '123456'
  int('-12') == -12 && int('+7') == 7 && int(2.9) == 2 && bool('true') && size(bytes('é')) == 2
  duration(object.spec.template.spec.expireAfter) <= duration('720h') && duration('90m').getHours() == 1
  duration('0') == duration('0s') && string(duration('1h30m')) == '5400s' && duration('1h') + duration('1h') == duration('2h')
  [1, 2, 2].isSorted() && [1, 2].sum() == 3 && [3, 1].min() == 1 && ['a', 'b'].max() == 'b'
  [1, 2, 1].indexOf(1) == 0 && [1, 2, 1].lastIndexOf(1) == 2 && $reqs[0].values.indexOf('x') == -1
  {10u: 'a'}[object.spec.weight] == 'a' && {10: 'a'}[dyn(10.0)] == 'a' && object.spec.weight in [10u] && int(10u) == 10
  dyn('😀') > '\uffff' && dyn(b'a') < b'b' && dyn(true) > false && [dyn(1), dyn('a')].isSorted()
  '\u0085a\ufeff'.trim() == 'a\ufeff' && strings.quote('\x07\x0b\x01') == '"\\a\\v\x01"' && '%d'.format([10u]) == '10'
  string(duration('-1500ms')) == '-1.5s' && duration('100000h') + duration('1ns') > duration('100000h')
  duration('-1500ms') + duration('1s') == duration('-.5s') && duration('1500ms').getMilliseconds() == 1500
  [duration('1h'), duration('2h')].sum() == duration('3h') && duration('720h') in [duration('43200m')]
  [dyn(0u), dyn(b''), dyn(duration('0s')), dyn(null)].all(zero, !optional.ofNonZeroValue(zero).hasValue())
  ['.', '+', 'm', 'Gi', '1.', '.5'].all(q, isQuantity(q)) && !['', 'Ei', 'K', '1e', ' 1', 'web'].exists(q, isQuantity(q))
  dyn(quantity('1')) != 1 && double(['.5'][0]) == 0.5 && double(['1e3'][0]) == 1000.0 && uint(['010'][0]) == 10u
  sets.contains($reqs[0].values, ['arm64']) && sets.equivalent([1, 1], [1]) && !sets.intersects(['a'], ['b'])
`),
);

export const ERRORS = lines(
  withPaths(String.raw`
  object.spec.nothing == 1
  object.spec.nothing == 1 || false
  has(object.nothing.deeper)
  $reqs[2].key == ''
  $reqs.all(r, size(r.values) == 2)
  $reqs.exists_one(r, size(r.values) == 2)
  $reqs.filter(r, size(r.values) == 2).size() == 1
  object.spec.weight.all(x, true)
  object.spec.weight > '5'
  object.spec.weight + 1.5 > 0.0
  object.spec.weight / 0 == 1
  object.spec.weight * 9223372036854775807 > 0
  object.spec.weight.startsWith('1')
  object.spec.weight || false
  !object.spec.weight
  quantity(object.spec.limits.cpu).isInteger()
  quantity(object.metadata.name).isInteger()
  quantity(object.spec.limits.memory).asInteger() > 0
  duration(object.metadata.name) > duration('1h')
  int(object.metadata.name.substring(3)) == 0
  object.metadata.name.substring(4) == ''
  object.metadata.name.matches(object.metadata.name + '(')
  object.spec.?nothing.value() == 1
  oldObject.spec.weight == 10
  dyn(quantity('1')) == object.spec.weight
  int(double(object.spec.weight) * 1e18) > 0
  uint(object.metadata.name.substring(3)) == 0u
  double(object.metadata.name.replace('web', '0x10')) > 0.0
  string(bytes(object.metadata.name) + b'\xff') != ''
  duration(object.spec.weight) > duration('0s')
  $reqs[0].values.sum() == 'amd64arm64'
  $reqs.isSorted()
  $reqs < $reqs
  $reqs.filter(r, false).map(r, size(r.key)).max() == 0
`),
);

/** The API server refuses a policy with one of these. */
export const REFUSED = lines(String.raw`
  object.spec.weight >
  objct.spec.weight > 1
  params.data.most == '1'
  variables.none == 1
  object.spec.isBig
  object.spec.?isBig.orValue(false)
  has(object.metadata.labels['team'])
  object.metadata.name.matches('(?=a)')
  object.metadata.name.frobnicate()
  cel.bind(x, 1, x == 1)
  [1].all(1, true)
  [2, 1].sort() == [1, 2]
`);

const API = 'admissionregistration.k8s.io/v1';
export const POOL_RULE = {
  apiGroups: ['karpenter.sh'],
  apiVersions: ['v1'],
  operations: ['CREATE'],
  resources: ['nodepools'],
};

/** A policy on the creation of pools, and its binding. */
export function policyOf(name: string, spec: object, binding: object = {}) {
  return [
    {
      apiVersion: API,
      kind: 'ValidatingAdmissionPolicy',
      metadata: { name },
      spec: { matchConstraints: { resourceRules: [POOL_RULE] }, ...spec },
    },
    {
      apiVersion: API,
      kind: 'ValidatingAdmissionPolicyBinding',
      metadata: { name },
      spec: { policyName: name, validationActions: ['Deny'], ...binding },
    },
  ];
}
