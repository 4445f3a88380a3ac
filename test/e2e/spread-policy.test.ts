import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { among, HOST, spread, workload, ZONE, type Json } from '../analysis/simulate/support.js';
import { rendered, withValues } from '../support/render.js';
import { describeWith, SHARED, startCluster, waitFor, type Cluster } from './rig/index.js';

const POLICY = `
topologySpread:
  excludeNamespaces: [exempt]
  selector: {matchExpressions: [{key: tier, operator: NotIn, values: [batch]}]}
  spread: {zones: strict}
workloads:
  own: {image: app, spread: {zones: none, nodes: none}}
`;
const CONFIG = 'kubernetesVersion: "1.34"\nzones: [eu-west-1a, eu-west-1b, eu-west-1c]';

let cluster: Cluster;
const deployments = (namespace = 'default') => `/apis/apps/v1/namespaces/${namespace}/deployments`;
const constraintsOf = (deployment: Json) => deployment.spec.template.spec.topologySpreadConstraints;
const pair = (labelSelector: Json) => [
  spread('', HOST, 'soft', { labelSelector }),
  spread('', ZONE, 'strict', { labelSelector, minDomains: 3 }),
];

describeWith(['cluster'], 'the spread policy', () => {
  beforeAll(async () => void (cluster = await startCluster({ crds: false, mutatingPolicies: true })));

  it('adds the constraints once, and only where it should', async () => {
    const objects = await rendered(withValues(POLICY, CONFIG), '--set', 'topologySpread.engine=admission-policy');
    const create = (object: Json, namespace?: string) => cluster.must('POST', deployments(namespace), object);
    await cluster.must('POST', '/api/v1/namespaces', { metadata: { name: 'exempt' } });
    await create(workload('older', 2));
    await cluster.apply(objects['MutatingAdmissionPolicy/karpctl-topology-spread']);
    await cluster.apply(objects['MutatingAdmissionPolicyBinding/karpctl-topology-spread']);
    await waitFor(
      'the policy',
      async () => {
        const { status, body } = await cluster.request('POST', `${deployments()}?dryRun=All`, workload('probe', 1));
        expect(status, body.message).toBe(201);
        return constraintsOf(body) !== undefined;
      },
      60_000,
    );

    const selector = { matchLabels: { app: 'bare' }, matchExpressions: [among('app', 'bare', 'other')] };
    const bare = workload('bare', 2);
    const created = await create({ ...bare, spec: { ...bare.spec, selector } });
    expect(constraintsOf(created)).toEqual(pair(selector));
    const updated = await cluster.must('PUT', `${deployments()}/bare`, {
      ...created,
      spec: { ...created.spec, replicas: 3 },
    });
    expect(updated.spec.template).toEqual(created.spec.template);
    // A tool that replaces the object with its own bare manifest starts no rollout either.
    const replaced = await cluster.must('PUT', `${deployments()}/bare`, { ...bare, spec: { ...bare.spec, selector } });
    expect(replaced.spec.template).toEqual(created.spec.template);

    const own = [spread('own', ZONE, 'strict', { maxSkew: 2 })];
    expect(constraintsOf(await create(workload('has-own', 2, { topologySpreadConstraints: own })))).toEqual(own);
    expect(constraintsOf(await create(workload('empty', 2, { topologySpreadConstraints: [] })))).toHaveLength(2);
    expect(constraintsOf(await create(workload('web', 2), 'exempt'))).toBeUndefined();
    expect(constraintsOf(await create(workload('web', 2), 'kube-system'))).toBeUndefined();
    expect(
      constraintsOf(await create({ ...workload('job', 2), metadata: { name: 'job', labels: { tier: 'batch' } } })),
    ).toBeUndefined();
    expect(constraintsOf(await create(objects['Deployment/own']))).toBeUndefined();
    const older = await cluster.must('PATCH', `${deployments()}/older`, { spec: { replicas: 3 } });
    expect(constraintsOf(older)).toEqual(pair({ matchLabels: { app: 'older' } }));
  });
});

describeWith(['cluster', 'shared'], 'the spread policy for Kyverno', () => {
  it("fits Kyverno's CRD", async () => {
    const cluster = await startCluster({ crds: false });
    const file = join(SHARED, 'data', 'schemas', 'kyverno-1.19.0-clusterpolicies.yaml');
    const crd = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions/clusterpolicies.kyverno.io?fieldManager=test';
    await cluster.must('PATCH', crd, readFileSync(file, 'utf8'), {
      contentType: 'application/apply-patch+yaml',
    });
    const path = '/apis/kyverno.io/v1/clusterpolicies';
    await waitFor('the CRD', async () => (await cluster.request('GET', path)).status === 200);
    const verdict = (policy: Json) => cluster.request('POST', `${path}?dryRun=All&fieldValidation=Strict`, policy);
    for (const flags of [[], ['--set', 'topologySpread.namespaces={shop,web}']]) {
      const policy = (await rendered(withValues(POLICY, CONFIG), ...flags))['ClusterPolicy/karpctl-topology-spread'];
      const { status, body } = await verdict(policy);
      expect(status, body.message).toBe(201);
      expect((await verdict({ ...policy, spec: { ...policy.spec, rule: [] } })).status).toBe(400);
    }
  });
});
