import { describe, expect, it } from 'vitest';
import {
  among,
  HOST,
  only,
  podsBy,
  pool,
  simulated,
  TYPE,
  ZONE,
  ZONES,
  type Json,
} from '../../analysis/simulate/support.js';
import { karpctl, project } from '../../support/cli.js';
import { filesIn, findings, rendered, withValues } from '../../support/render.js';

const [A, B] = ZONES;
const WITH_ZONES = `zones: [${ZONES.join()}]\n`;
const files = (values: Json, config = WITH_ZONES) => withValues(JSON.stringify(values), config);
const web = (entry: Json = {}) => ({ workloads: { web: { image: 'app:1', ...entry } } });
const podOf = async (values: Json, config?: string) =>
  (await rendered(files(values, config)))['Deployment/web'].spec.template.spec;
const termsOf = (pod: Json) =>
  pod.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms.map(
    (term: Json) => term.matchExpressions,
  );
const codesOf = async (values: Json, config?: string) =>
  (await findings(files(values, config))).map((each) => each.replace(/ \S+$/, ''));
const labelSelector = { matchLabels: { 'app.kubernetes.io/name': 'web' } };

describe('a workload', () => {
  it('gets a soft spread over nodes and zones, on its own pods', async () => {
    const { metadata, spec } = (await rendered(files(web({ replicas: 3 }), '')))['Deployment/web'];
    expect(metadata.namespace).toBe('default');
    expect(spec).toMatchObject({
      replicas: 3,
      selector: labelSelector,
      template: { metadata: { labels: labelSelector.matchLabels } },
    });
    expect(spec.template.spec.topologySpreadConstraints).toEqual(
      [HOST, ZONE].map((topologyKey) => ({
        maxSkew: 1,
        topologyKey,
        whenUnsatisfiable: 'ScheduleAnyway',
        labelSelector,
      })),
    );
  });

  const strict = { spread: { zones: 'strict', nodes: 'none' } };
  const pools = only({
    two: pool([among(ZONE, A, B)]),
    tainted: pool([], { taints: [{ key: 'a', effect: 'NoSchedule' }] }),
  });
  it.each([
    ["the config's zones", web(strict), WITH_ZONES, 3],
    ['the pools that take it', { ...pools, ...web(strict) }, '', 2],
    [
      'the pools that it tolerates',
      { ...pools, ...web({ ...strict, tolerations: [{ operator: 'Exists' }] }) },
      WITH_ZONES,
      3,
    ],
    [
      'a pool that excludes a zone',
      { ...only({ p: pool([{ key: ZONE, operator: 'NotIn', values: [A] }]) }), ...web(strict) },
      WITH_ZONES,
      2,
    ],
  ])('takes minDomains from %s', async (_, values, config, minDomains) => {
    expect((await podOf(values, config)).topologySpreadConstraints).toEqual([
      { maxSkew: 1, minDomains, topologyKey: ZONE, whenUnsatisfiable: 'DoNotSchedule', labelSelector },
    ]);
  });

  it("tolerates its pool's taints, and not its startup taints", async () => {
    const taints = [{ key: 'team', value: 'web', effect: 'NoSchedule' }];
    const nodePools = { default: { taints, startupTaints: [{ key: 'cni', effect: 'NoExecute' }] } };
    const pod = await podOf({
      nodePools,
      ...web({ pool: 'default', tolerations: [{ key: 'own', operator: 'Exists' }] }),
    });
    expect(pod.tolerations).toEqual([
      { key: 'own', operator: 'Exists' },
      { ...taints[0], operator: 'Equal' },
    ]);
  });

  describe('on a pool with variants', () => {
    const base = {
      ...only({ p: pool([among(TYPE, 'm5.large', 'm5.xlarge')]) }),
      ...web({ pool: 'p', replicas: 4, spread: { nodes: 'none', zones: 'none' } }),
    };
    const split = (...values: string[]) => ({
      ...base,
      instanceTypeSettings: { few: { selectors: [{ key: TYPE, values }], maxPods: 3 } },
    });

    it('keeps its affinity', async () => {
      const terms = [[among('karpctl/origin-pool', 'p')], [among('karpenter.sh/nodepool', 'p')]];
      expect(termsOf(await podOf(base))).toEqual(terms);
      expect(termsOf(await podOf(split('m5.large')))).toEqual(terms);
    });

    it("runs on them, with their settings, and can drop preferences when they hold all the pool's types", async () => {
      const values = split('m5.large', 'm5.xlarge');
      expect(termsOf(await podOf(values)).at(-1)).toEqual([among('karpctl/origin-pool', 'p')]);
      const { nodes } = await simulated({ values });
      expect(nodes.map(({ pods }) => pods.length)).toEqual([3, 1]);
      expect(podsBy(nodes, 'nodePool').p).toBeUndefined();
    });
  });

  it('gets a disruption budget in its namespace, with a count as a number', async () => {
    const objects = await rendered(
      files(web({ namespace: 'shop', replicas: 3, podDisruptionBudget: { minAvailable: '2' } })),
    );
    expect(objects['PodDisruptionBudget/web']).toMatchObject({
      metadata: { namespace: 'shop' },
      spec: { selector: labelSelector, minAvailable: 2 },
    });
  });

  it('keeps a sensitive value out of the files', async () => {
    const secret = '{name: workloads.web.image, value: registry.test/hunter2}';
    const folder = project({
      'karpctl.yaml': `name: demo\nkarpenter: {karpenter_resources: {set_sensitive: [${secret}]}}`,
    });
    expect((await karpctl(folder, ['render'])).exitCode).toBe(0);
    const output = filesIn(`${folder}/karpctl.out`);
    expect(Object.values(output).join()).not.toContain('hunter2');
    expect(output['manifests/workloads.yaml']?.match(/sensitive value/g)).toHaveLength(1);
  });

  it.each([
    ['strict zones that nothing counts', web(strict), 'spread-zones-unknown'],
    ['an unknown pool', web({ pool: 'defualt' }), 'workload-unknown-pool'],
    ['no image', { workloads: { web: {} } }, 'missing-field'],
    ['a name that is no DNS label', { workloads: { Web_1: { image: 'app' } } }, 'invalid-value'],
    [
      'a request above its limit',
      web({ resources: { requests: { cpu: 2 }, limits: { cpu: '1500m' } } }),
      'invalid-value',
    ],
    ['a GPU request with no limit', web({ resources: { requests: { 'nvidia.com/gpu': 1 } } }), 'invalid-value'],
    [
      'two bounds in a budget',
      web({ podDisruptionBudget: { minAvailable: 1, maxUnavailable: 1 } }),
      'conflicting-fields',
    ],
    ['a value beside Exists', web({ tolerations: [{ key: 'a', operator: 'Exists', value: 'b' }] }), 'invalid-value'],
  ])('is refused for %s', async (_, values, code) => {
    expect(await codesOf(values, '')).toEqual([`error ${code}`]);
  });
});

describe('the spread policy', () => {
  it.each([
    [undefined, '1.36', 'admissionregistration.k8s.io/v1', []],
    [undefined, '1.35', 'kyverno.io/v1', []],
    ['kyverno', undefined, 'kyverno.io/v1', []],
    ['admission-policy', '1.34', 'admissionregistration.k8s.io/v1beta1', ['warning spread-engine-may-be-off']],
    ['admission-policy', undefined, 'admissionregistration.k8s.io/v1', ['warning spread-engine-may-be-off']],
    ['admission-policy', '1.33', undefined, ['error spread-engine']],
    [undefined, undefined, undefined, ['error spread-engine']],
  ])('with the engine %s on Kubernetes %s is %s', async (engine, version, apiVersion, codes) => {
    const [values, config] = [{ topologySpread: { engine } }, version ? `kubernetesVersion: "${version}"` : ''];
    expect(await codesOf(values, config)).toEqual(codes);
    if (!apiVersion) return;
    const policies = Object.values(await rendered(files(values, config))).filter(({ kind }) => kind.includes('Policy'));
    expect(new Set(policies.map((each) => each.apiVersion))).toEqual(new Set([apiVersion]));
  });

  it("for Kyverno covers the chosen Deployments, with each one's own selector", async () => {
    const topologySpread = { engine: 'kyverno', namespaces: ['shop'], selector: { matchLabels: { tier: 'web' } } };
    const [rule] = (await rendered(files({ topologySpread })))['ClusterPolicy/karpctl-topology-spread'].spec.rules;
    expect(rule.match.any).toMatchObject([{ resources: { namespaces: ['shop'], selector: topologySpread.selector } }]);
    expect(rule.mutate.patchStrategicMerge.spec.template.spec.topologySpreadConstraints).toMatchObject(
      [HOST, ZONE].map((topologyKey) => ({ topologyKey, labelSelector: '{{ request.object.spec.selector }}' })),
    );
  });
});
