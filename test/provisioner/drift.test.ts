import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { revertibleEdits, revertingPatch } from '../../src/analysis/edits.js';
import { DriftReconciler } from '../../src/provisioner/drift/reconciler.js';
import { withPath } from '../../src/base/tree.js';
import { fakeContext, nodeClass, nodePool, refusal } from './support.js';

const SECRET = '(sensitive value)';
const stamped = { annotations: { 'karpctl/revision': 'r1' } };
const POOL = nodePool('default', { limits: { cpu: 100 } }, stamped);
const CLASS = nodeClass('default', { userData: 'echo', tags: { team: 'a' } }, stamped);

/** Each edit is a dotted path and its value. */
function edited(object, edits) {
  return Object.entries(edits).reduce((result, [path, value]) => withPath(result, path.split('.'), value), object);
}

async function pass(watched, options = { heal: true }, rendered = [POOL, CLASS]) {
  const fake = fakeContext(options);
  Object.assign(fake.state, { watched, rendered });
  const reconciler = new DriftReconciler(fake.context);
  await reconciler.reconcile();
  return { ...fake, reconciler, metrics: () => fake.context.metrics.registry.metrics() };
}

describe('reporting', () => {
  test('an edit gives an Event and a metric that name the field but not its value', async () => {
    const { events, patches, metrics } = await pass([POOL, edited(CLASS, { 'spec.userData': 'hunter2' })], {});
    expect(events).toEqual([
      { name: 'default', reason: 'Drifted', message: 'It differs from the config in spec.userData.' },
    ]);
    expect(await metrics()).toContain('karpctl_provisioner_drifted_fields{kind="EC2NodeClass",name="default"} 1');
    expect(patches).toEqual([]);
  });

  test.each([
    ["Helm's and Karpenter's own marks", { 'metadata.labels.by': 'Helm', 'metadata.annotations.hash': '1' }],
    ['another spelling', { 'spec.template.spec.expireAfter': '720h0m0s', 'spec.limits.cpu': '100' }],
    ['another revision', { 'spec.limits.cpu': 5, 'metadata.annotations.karpctl/revision': 'r2' }],
    ['no revision', { 'spec.limits.cpu': 5, 'metadata.annotations': {} }],
    ['an apply in progress', { 'spec.limits.cpu': 5, 'metadata.annotations.karpctl/unsettled': 'true' }],
    ['an object that is being deleted', { 'spec.limits.cpu': 5, 'metadata.deletionTimestamp': '2026-01-01T00:00:00Z' }],
  ])('%s: no Event and no write', async (_, edits) => {
    const { events, patches } = await pass([edited(POOL, edits), CLASS]);
    expect([events, patches]).toEqual([[], []]);
  });

  test('a class that no pool uses is compared too', async () => {
    const { reasons } = await pass([edited(CLASS, { 'spec.userData': 'x' })]);
    expect(reasons()).toEqual(['Drifted', 'Healed']);
  });

  test('a deleted object is reported once it was seen, and never created again', async () => {
    const { reconciler, state, reasons, patches, metrics } = await pass([CLASS]);
    expect(await metrics()).toContain('karpctl_provisioner_objects{kind="NodePool",state="missing"} 1');
    expect(reasons()).toEqual([]);
    for (const watched of [[POOL, CLASS], [CLASS], [CLASS]]) await ((state.watched = watched), reconciler.reconcile());
    expect([reasons(), patches]).toEqual([['Missing'], []]);
  });
});

describe('healing', () => {
  const version = { metadata: { resourceVersion: '1' } };

  test('it reverts the harmless fields of a mixed edit, at the version that it judged', async () => {
    const live = edited(POOL, { 'spec.limits.cpu': 5, 'spec.weight': 9, 'spec.template.metadata.labels.a': 'b' });
    const { patches, reasons } = await pass([live, CLASS]);
    expect(patches).toEqual([{ ...version, spec: { limits: { cpu: 100 }, weight: null } }]);
    expect(reasons()).toEqual(['Drifted', 'HealWithheld', 'Healed']);
  });

  test('it widens requirements that were narrowed by hand', async () => {
    const narrow = [{ key: 'kubernetes.io/arch', operator: 'In', values: ['amd64'] }];
    const { patches } = await pass([edited(POOL, { 'spec.template.spec.requirements': narrow }), CLASS]);
    expect(patches[0].spec.template.spec.requirements).toEqual(POOL.spec.template.spec.requirements);
  });

  const staticPool = edited(POOL, { 'spec.replicas': 2 });
  test.each([
    ['user data', [POOL, edited(CLASS, { 'spec.userData': 'x' })]],
    ['widened requirements', [edited(POOL, { 'spec.template.spec.requirements': [] }), CLASS]],
    [
      'a selector, whose impact is unknown',
      [POOL, edited(CLASS, { 'spec.securityGroupSelectorTerms': [{ name: 'x' }] })],
    ],
    ['more replicas', [edited(POOL, { 'spec.replicas': 5 }), CLASS], [staticPool, CLASS]],
  ])('reverting %s needs allowNodeReplacement', async (_, live, rendered) => {
    const withheld = await pass(live, { heal: true }, rendered);
    expect([withheld.patches, withheld.reasons()]).toEqual([[], ['Drifted', 'HealWithheld']]);
    expect((await pass(live, { heal: true, allowNodeReplacement: true }, rendered)).patches).toHaveLength(1);
  });

  test('a text or list with a secret is neither compared nor written', async () => {
    const rendered = edited(CLASS, {
      'spec.userData': `token=${SECRET}`,
      'spec.tags.key': SECRET,
      'spec.subnetSelectorTerms': [{ id: SECRET }],
    });
    const live = edited(CLASS, { 'spec.userData': 'token=1', 'spec.tags': undefined, 'spec.subnetSelectorTerms': [] });
    const { patches } = await pass([POOL, live], { heal: true, allowNodeReplacement: true }, [rendered]);
    expect(patches).toEqual([{ ...version, spec: { tags: { team: 'a' } } }]);
  });

  test('it gives way to a program that keeps making an edit', async () => {
    const { reconciler, patches, events } = await pass([edited(POOL, { 'spec.weight': 1 }), CLASS]);
    for (let again = 0; again < 9; again++) await reconciler.reconcile();
    expect(patches).toHaveLength(5);
    expect(events.at(-1).message).toContain('Healing pauses');
  });

  test('a conflict is tried again soon, and a refusal does not quote the server', async () => {
    const { reconciler, state, events } = await pass([POOL, CLASS]);
    state.watched = [edited(POOL, { 'spec.weight': 1 }), CLASS];
    state.fault = ({ method }) => method === 'PATCH' && Promise.reject(refusal(409));
    expect(await reconciler.reconcile()).toBeLessThan(5_000);
    state.fault = ({ method }) => method === 'PATCH' && Promise.reject(refusal(422, 'Invalid value: "hunter2"'));
    await reconciler.reconcile();
    expect(events.map(({ reason }) => reason)).toEqual(['Drifted', 'Drifted', 'HealFailed']);
    expect(JSON.stringify(events)).not.toContain('hunter2');
  });
});

/** RFC 7386. */
function mergePatch(target, patch) {
  if (typeof patch !== 'object' || Array.isArray(patch)) return patch;
  const result = typeof target === 'object' && !Array.isArray(target) ? { ...target } : {};
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete result[key];
    else result[key] = mergePatch(result[key], value);
  }
  return result;
}

test('the patch turns any live spec into the rendered one', () => {
  const { map } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom('', 'x', 0, false),
      fc.array(fc.nat(1), { maxLength: 2 }),
      tie('map'),
    ),
    map: fc.dictionary(fc.constantFrom('a', 'b', 'c.d'), tie('value'), { maxKeys: 3, noNullPrototype: true }),
  }));
  const property = fc.property(map, map, (rendered, live) => {
    const patch = revertingPatch(revertibleEdits({ metadata: {}, spec: live }, { metadata: {}, spec: rendered }));
    expect(mergePatch({ spec: live }, patch)).toEqual({ spec: rendered });
  });
  fc.assert(property, { seed: 8, numRuns: 500 });
});
