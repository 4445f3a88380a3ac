// Admission policies give the same verdict in karpctl as in a real kube-apiserver.
// KARPCTL_TEST_SEED and KARPCTL_TEST_TRIES widen the search.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { ERRORS, policyOf, POOL, POOL_RULE, REFUSED, TRUE } from '../compiler/check/policy/cases.js';
import { karpctl, project } from '../support/cli.js';
import { EXAMPLES, objectsIn } from '../support/render.js';
import { classes, PARAMS, policies, pools } from './policies-generate.js';
import { describeWith, startCluster, waitFor, type Cluster, type Json } from './rig/index.js';

const SEED = Number(process.env.KARPCTL_TEST_SEED ?? 1);
const TRIES = Number(process.env.KARPCTL_TEST_TRIES ?? 30);
const POOLS_EACH = 6;

let cluster: Cluster;
let rounds = 0;

const sample = <T>(values: fc.Arbitrary<T>, numRuns: number) =>
  fc.sample(values, { seed: SEED, numRuns, unbiased: true });
const named = (object: Json, name: string, labels = {}) => ({
  ...object,
  metadata: { ...object.metadata, name, labels },
});
const only = (name: string) => ({ matchConstraints: { resourceRules: [{ ...POOL_RULE, resourceNames: [name] }] } });

/** The server takes up policies in order, so all are in force once a last one is. */
async function install(documents: Json[]) {
  const name = `last-${++rounds}`;
  const paramKind = { apiVersion: 'v1', kind: 'ConfigMap' };
  const last = policyOf(
    name,
    { ...only(name), paramKind, validations: [{ expression: 'false', message: 'in force' }] },
    { paramRef: { name: 'ml', namespace: 'default', parameterNotFoundAction: 'Deny' } },
  );
  for (const each of [...documents, ...last]) await cluster.must('POST', await cluster.collectionOf(each), each);
  await waitFor('the policies', async () =>
    (await cluster.dryRun(named(POOL, name))).body.message?.includes('in force'),
  );
}

/** A policy's message, or `ERROR` where its expression failed. */
const said = (message: string) => (/resulted in error/.test(message) ? 'ERROR' : message.replace(/\.$/, ''));
const sorted = (texts: string[]) => [...new Set(texts)].sort();

async function serverVerdict(object: Json) {
  const { status, body, headers } = await cluster.dryRun(object);
  const denial = status === 201 ? undefined : /denied request: (.*)/s.exec(body.message)?.[1];
  expect(status === 201 || denial, body.message).toBeTruthy();
  const warnings = [...String(headers.warning ?? '').matchAll(/299 - ("(?:[^"\\]|\\.)*")/g)].map(([, text]) =>
    said(JSON.parse(text).replace(/^.*? with binding '.*?': /, '')),
  );
  return { denial: denial && said(denial), warnings: sorted(warnings) };
}

async function ourDiagnostics(objects: Json[], documents: Json[]): Promise<Json[]> {
  const list = (items: Json[]) => items.map((item) => `---\n${JSON.stringify(item)}\n`).join('');
  const folder = project({ 'objects.yaml': list(objects), 'policies.yaml': list(documents) });
  const args = ['validate', 'objects.yaml', '--policy', 'policies.yaml', '--schema-only', '--format', 'json'];
  return JSON.parse((await karpctl(folder, args)).stdout).diagnostics;
}

/** The server names only its first reason to deny, which must be among ours. Warnings must be the same. */
async function compare(objects: Json[], documents: Json[]) {
  const diagnostics = await ourDiagnostics(objects, documents);
  expect(diagnostics.filter(({ code }) => !/^(policy-(violation|failed)|idle-policy)$/.test(code))).toEqual([]);
  const disagreements = [];
  const verdicts = [];
  for (const object of objects) {
    const ours = (severity: string) =>
      diagnostics
        .filter((each) => each.object === `${object.kind}/${object.metadata.name}` && each.severity === severity)
        .map(({ code, message }) => (code === 'policy-failed' ? 'ERROR' : said(message.replace(/^.*?": /, ''))));
    const server = await serverVerdict(object);
    const [denials, warnings] = [ours('error'), sorted(ours('warning'))];
    const agrees = server.denial === undefined ? denials.length === 0 : denials.includes(server.denial);
    const policy = documents.filter(({ metadata }) => metadata.name === object.metadata.labels?.case);
    if (!agrees || `${warnings}` !== `${server.warnings}`)
      disagreements.push(JSON.stringify({ server, denials, warnings, object, policy }));
    verdicts.push(server);
  }
  expect(disagreements.slice(0, 5), `${disagreements.length} of ${objects.length}`).toEqual([]);
  return verdicts;
}

describeWith(['cluster', 'crds'], "a policy's verdict", () => {
  beforeAll(async () => {
    cluster = await startCluster();
    for (const each of PARAMS) await cluster.apply(each);
  });

  test("is the API server's on the unit tests' expressions", async () => {
    const cases = [...TRUE.map((each) => [each, 'true']), ...ERRORS.map((each) => [each, 'ERROR'])];
    // The label that picks the policy keeps the length of the one in POOL.
    const tier = (index: number) => `t${100 + index}`;
    const documents = cases.flatMap(([expression], index) =>
      policyOf(
        `e${index}`,
        { validations: [{ expression, message: 'false' }] },
        { matchResources: { objectSelector: { matchLabels: { 'example.com/tier': tier(index) } } } },
      ),
    );
    await install(documents);
    const results = [];
    for (const [index, [expression]] of cases.entries()) {
      const { denial = 'true' } = await serverVerdict(
        named(POOL, 'web', { team: 'shop', 'example.com/tier': tier(index) }),
      );
      results.push([expression, denial]);
    }
    expect(results).toEqual(cases);
  });

  test('is never asked of a policy that the API server refuses', async () => {
    for (const expression of REFUSED) {
      const [policy] = policyOf('refused', { validations: [{ expression }] });
      expect((await cluster.dryRun(policy!)).status, expression).toBe(422);
    }
    const variables = [{ name: 'big', expression: 'true' }];
    const matchConditions = [{ name: 'big', expression: 'variables.big' }];
    const [early] = policyOf('refused', { variables, matchConditions, validations: [{ expression: 'true' }] });
    expect((await cluster.dryRun(early!)).status).toBe(422);
  });

  test(`is the API server's for ${TRIES} generated policies`, async () => {
    const documents = sample(policies, TRIES).flatMap((make, index) => make(`p${index}`));
    const objects = sample(pools, TRIES * POOLS_EACH).map(({ labels, spec }, index) => {
      const policy = `p${Math.floor(index / POOLS_EACH)}`;
      return named({ ...POOL, spec }, `${policy}-${index % POOLS_EACH}`, { ...labels, case: policy });
    });
    await install(documents);
    const verdicts = await compare(objects, [...documents, ...PARAMS]);
    const results = verdicts.map(({ denial, warnings }) => denial ?? warnings[0] ?? 'passed');
    for (const wanted of [/^passed$/, /^ERROR$/, /^rule/])
      expect(results.filter((each) => wanted.test(each)).length, `${wanted}`).toBeGreaterThan(objects.length / 20);
  });

  test("is the API server's for the baseline", async () => {
    const baseline: Json[] = Object.values(objectsIn(readFileSync(join(EXAMPLES, 'policies/baseline.yaml'), 'utf8')));
    // A denial names one broken rule, by chance. A second binding that warns has the server name them all.
    const warning = baseline
      .filter(({ kind }) => kind.endsWith('Binding'))
      .map((each) =>
        named({ ...each, spec: { ...each.spec, validationActions: ['Warn'] } }, `${each.metadata.name}-warns`),
      );
    const documents = [...baseline, ...warning];
    const head = { apiVersion: 'karpenter.k8s.aws/v1', kind: 'EC2NodeClass' };
    const objects = [
      ...sample(classes, 120).map((spec, index) => named({ ...head, spec }, `class-${index}`)),
      ...sample(pools, 20).map(({ spec }, index) => named({ ...POOL, spec }, `pool-${index}`)),
    ];
    await install(documents);
    const verdicts = await compare(objects, documents);
    expect(sorted(verdicts.flatMap(({ warnings }) => warnings)), 'the rules that are broken').toHaveLength(6);
    expect(verdicts.filter(({ denial }) => denial === undefined).length).toBeGreaterThan(10);
  });
});
