import { describe, expect, it } from 'vitest';
import { reportTo, type Diagnostic } from '../../../../src/base/diagnostics/diagnostic.js';
import { formatPath } from '../../../../src/base/diagnostics/path.js';
import { withPath, type ValueMap } from '../../../../src/base/tree.js';
import { objectionsTo } from '../../../../src/compiler/check/policy/admit.js';
import { programOf } from '../../../../src/compiler/check/policy/expressions.js';
import { requestFor, RESOURCES } from '../../../../src/compiler/check/policy/request.js';
import { policyShape } from '../../../../src/compiler/check/policy/shapes.js';
import { withDefaults } from '../../../../src/karpenter/schema/index.js';
import { DEFAULT_VERSION } from '../../../../src/karpenter/version.js';
import { X } from '../../../support/unknowns.js';
import { ERRORS, policyOf, POOL, REFUSED, TRUE } from './cases.js';

const REQUIREMENTS = 'object.spec.template.spec.requirements';

/** The objection to the creation of a pool, or the flaw in the expression. */
function judged(expression: string, object: object = POOL) {
  const { spec } = policyShape.parse(policyOf('rule', { validations: [{ expression }] })[0]);
  const flaws: Diagnostic[] = [];
  const program = programOf('rule', spec, () => ({}), reportTo(flaws));
  if (!program) return { kind: 'flaw', text: flaws[0]!.message, at: undefined };
  const policy = { ...program, name: 'rule', site: {}, spec, bindings: [{ validationActions: [], params: [null] }] };
  const request = requestFor(withDefaults(object as ValueMap, DEFAULT_VERSION), RESOURCES[0]!, 'CREATE');
  return objectionsTo(request, policy, false)[0];
}

describe("CEL, with the API server's results", () => {
  it.each(TRUE)('finds true: %s', (expression) => {
    expect(judged(expression)).toBeUndefined();
    expect(judged(`!(${expression})`)?.kind).toBe('violation');
  });
  it.each(ERRORS)('ends in an error: %s', (expression) => expect(judged(expression)?.kind).toBe('error'));
  it.each(REFUSED)('refuses: %s', (expression) => expect(judged(expression)?.kind).toBe('flaw'));
});

describe('the field that is blamed', () => {
  it.each([
    ['object.spec.weight > 50', 'spec.weight'],
    ['object.spec.weight > 5 && object.spec.limits.cpu < 50 && object.spec.weight < 50', 'spec.limits.cpu'],
    ['!has(object.spec.limits) || int(object.spec.limits.cpu) < 50', 'spec.limits.cpu'],
    ["'pods' in object.spec.limits", 'spec.limits.pods'],
    ['object.spec.?limits.?pods.orValue(0) > 0', 'spec.limits.pods'],
    [`${REQUIREMENTS}.all(r, r.operator == 'In')`, 'spec.template.spec.requirements[1].operator'],
    [`${REQUIREMENTS}.exists(r, r.key == 'zone')`, 'spec.template.spec.requirements'],
    [`!${REQUIREMENTS}.exists(r, r.key == 'example.com/any')`, 'spec.template.spec.requirements[1].key'],
    [
      `${REQUIREMENTS}[0].values.filter(v, v != 'amd64').all(v, v == 'x')`,
      'spec.template.spec.requirements[0].values[1]',
    ],
    ["object.spec.weight > 5 ? object.metadata.labels.team == 'ml' : true", 'metadata.labels.team'],
    ['object.spec.limits.pods > 0', 'spec.limits.pods'],
  ])('in %s', (expression, path) => expect(formatPath(judged(expression)!.at!)).toBe(path));
});

describe('an unknown value', () => {
  const labels = { team: `shop-${X}`, [X]: 'a' };
  const pool = withPath(withPath(POOL, ['spec', 'limits', 'cpu'], X), ['metadata', 'labels'], labels);

  it.each([
    ['object.spec.limits.cpu < 50', 'unknown'],
    ['!(object.spec.limits.cpu < 50)', 'unknown'],
    ['object.spec.limits.cpu < 50 || object.spec.nothing == 1', 'unknown'],
    ["object.spec.limits == {'cpu': '1', 'memory': '1.5Ti'}", 'unknown'],
    ["object.metadata.labels.team in ['shop-a']", 'unknown'],
    ["(object.metadata.labels.team + 'a').size() < 3", 'unknown'],
    ["'owner' in object.metadata.labels", 'unknown'],
    ['has(object.metadata.labels.owner)', 'unknown'],
    ["object.metadata.labels.exists(key, key == 'owner')", 'unknown'],
    ['object.spec.limits.cpu < 50 && object.spec.weight > 50', 'violation'],
    ["'pods' in object.spec.limits", 'violation'],
    ['object.spec.limits.cpu < 50 || object.spec.weight > 5', undefined],
    ["size(object.spec.limits) == 2 && object.spec.limits != null && 'team' in object.metadata.labels", undefined],
  ])('makes %s %s', (expression, kind) => expect(judged(expression, pool)?.kind).toBe(kind));
});

describe('what cannot be evaluated offline', () => {
  it.each([
    ["authorizer.group('').resource('nodes').check('get').allowed()", 'authorizer'],
    ["request.userInfo.username == 'admin' || object.spec.weight > 50", 'request.userInfo'],
    ["object.metadata.uid != ''", 'object.metadata.uid'],
    ["true || url('https://a').getHost() == 'a'", 'url()'],
    ["!format.dns1123Label().validate('a').hasValue()", 'format.dns1123Label()'],
    ['size([?object.spec.?weight]) == 1', '[?x]'],
    ["timestamp('2026-01-05T10:00:00Z').getHours() == 10", 'timestamp()'],
    ['type(optional.none()) != map', 'type()'],
    ["'%s'.format([b'a']) == 'a'", 'format()'],
    ['object.spec.weight > .5', 'as in .5'],
    [`['${','.repeat(2000)}'.split(',')].all(a, sets.contains(a, a))`, 'a million steps'],
    [`size(['ab']${'.map(a, a + a + a + a)'.repeat(14)}) > 0`, 'a million steps'],
  ])('is named in case %#', (expression, name) => {
    expect(judged(expression)).toMatchObject({
      kind: expect.stringMatching(/offline|flaw/),
      text: expect.stringContaining(name),
    });
  });

  it('does not matter where the object decides', () => {
    expect(judged("request.userInfo.username == 'admin' || object.spec.weight > 5")).toBeUndefined();
  });
});
