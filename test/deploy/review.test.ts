import { describe, expect, it } from 'vitest';
import type { Live } from '../../src/deploy/live.js';
import type { Proposal } from '../../src/deploy/plan/propose.js';
import { Redactor } from '../../src/base/secrets.js';
import { judge, judgeBlind } from '../../src/deploy/review/review.js';
import type { Resolver } from '../../src/deploy/selectors/resolver.js';
import type { Target } from '../../src/deploy/target.js';
import { codes } from '../../src/clients/kube/codes.js';
import { failure, reportTo, type Diagnostic } from '../../src/base/diagnostics/diagnostic.js';
import { objectId, type KubeObject } from '../../src/karpenter/types.js';
import { getPath, type Value, type ValueMap } from '../../src/base/tree.js';
import {
  change,
  claim,
  edited,
  live,
  NODE_CLASS,
  owned,
  pool,
  POOL_CRD,
  proposal,
  release,
  target,
} from './fixtures.js';

const WEB = pool();
const APPLIED = [NODE_CLASS, WEB];
const EXPIRE = 'spec.template.spec.expireAfter';
const REPLACEMENT = 'allowNodeReplacement';
const DELETION = 'allowPoolDeletion';
const UNKNOWN = { pools: { web: 'unknown' }, needs: [REPLACEMENT, DELETION] };
const keep = (object: KubeObject) => edited(object, 'metadata.annotations', { 'helm.sh/resource-policy': 'keep' });

/** An account in which the tag `a` and the tag `same` match one subnet, `none` matches none, and one AMI is the latest. */
const resolver: Resolver = {
  resolve: async ({ subnetSelectorTerms: [term], amiSelectorTerms: [{ alias }] }) => ({
    subnets: { a: ['s-1'], same: ['s-1'], none: [] }[term.tags!.tier],
    amis: [{ id: alias === 'al2023@v20240101' ? 'ami-0' : 'ami-1' }],
  }),
  subnetsOf: async () => undefined,
  failures: new Map(),
};

interface Case {
  config?: KubeObject[];
  cluster?: KubeObject[];
  live?: Partial<Live>;
  target?: Partial<Target>;
  releases?: Proposal['releases'];
  proposal?: Partial<Proposal>;
  revertEdits?: boolean;
  secrets?: string[];
}

/** Unless a case says otherwise: one pool with two nodes, applied as in the config, and a plan that upgrades its release. */
async function judged(given: Case) {
  const wanted = target(given.config ?? APPLIED, given.target);
  const releases = [
    release('karpenter-resources', APPLIED),
    release('karpenter-crd', [POOL_CRD]),
    release('karpenter', []),
  ];
  const cluster = live(given.cluster ?? APPLIED.map((each) => owned(each)), wanted, { releases, ...given.live });
  const planned = proposal({ releases: given.releases ?? change('resources', 'update'), ...given.proposal });
  const found: Diagnostic[] = [];
  const tools = { resolver, redactor: new Redactor().add(given.secrets ?? []), report: reportTo(found) };
  const result = await judge(
    { target: wanted, proposal: planned, revertEdits: given.revertEdits ?? false },
    cluster,
    tools,
  );
  return {
    ...result,
    found,
    pools: Object.fromEntries(result.impact.pools.map(({ name, impact }) => [name, impact])),
    needs: result.guards.map(({ consent }) => consent),
    codes: found.map(({ code }) => code),
    written: result.writes.map(objectId),
  };
}

describe('an edit of the config', () => {
  it('needs no flag where it replaces nothing, or where there is no node to replace', async () => {
    expect(await judged({ config: [NODE_CLASS, edited(WEB, 'spec.limits.cpu', 20)] })).toMatchObject({
      needs: [],
      codes: [],
      written: [],
    });
    const config = [edited(NODE_CLASS, 'spec.userData', 'x'), WEB];
    expect(await judged({ config })).toMatchObject({ pools: { web: 'all' }, needs: [REPLACEMENT] });
    expect(await judged({ config, live: { claims: [] } })).toMatchObject({ needs: [] });
  });

  it('deletes a pool that the release holds, unless the live object says to keep it', async () => {
    const config = [NODE_CLASS, pool('new')];
    expect(await judged({ config })).toMatchObject({ pools: { web: 'deleted', new: 'created' }, needs: [DELETION] });
    expect(await judged({ config, live: { claims: [] } })).toMatchObject({ needs: [] });
    const cluster = [owned(NODE_CLASS), owned(keep(WEB))];
    expect(await judged({ config, cluster })).toMatchObject({ needs: [], codes: ['unmanaged-object'] });
  });

  it("leaves others' pools alone, but counts their nodes where they use our class", async () => {
    const automatic = edited(pool('auto'), 'spec.template.spec.nodeClassRef.kind', 'NodeClass');
    const given = {
      cluster: [owned(NODE_CLASS), owned(WEB), pool('theirs'), automatic],
      live: { claims: [claim('a', 'theirs'), claim('b', 'auto')] },
    };
    expect((await judged(given)).pools).toEqual({ web: 'none' });
    const result = await judged({ ...given, config: [edited(NODE_CLASS, 'spec.userData', 'x'), WEB] });
    expect([result.pools, result.needs]).toEqual([{ web: 'all', theirs: 'all' }, [REPLACEMENT]]);
  });

  it.each(['post-upgrade', 'pre-delete', 'no-such-hook'])('deletes a pool that becomes a %s hook', async (hook) => {
    const annotations = { 'helm.sh/hook': hook, 'helm.sh/resource-policy': 'keep' };
    const config = [NODE_CLASS, edited(WEB, 'metadata.annotations', annotations)];
    const result = await judged({ config, cluster: [owned(NODE_CLASS), owned(keep(WEB))] });
    expect(result).toMatchObject({ pools: { web: 'deleted' }, needs: [DELETION] });
    expect(result.guards[0].instead).toContain('helm.sh/hook');
    expect((await judged({ config, releases: change('resources', 'none') })).needs).toEqual([]);
  });

  it.each([
    [3, 2, 'none', 0, []],
    [2, 1, 'some', 1, [REPLACEMENT]],
    [2, 0, 'all', 2, [REPLACEMENT, DELETION]],
  ])('that lowers the replicas of two nodes from %i to %i costs %s', async (was, is, impact, affected, needs) => {
    const old = edited(WEB, 'spec.replicas', was);
    const result = await judged({
      config: [NODE_CLASS, edited(WEB, 'spec.replicas', is)],
      cluster: [owned(NODE_CLASS), owned(old)],
      live: { releases: [release('karpenter-resources', [NODE_CLASS, old])] },
    });
    expect(result).toMatchObject({ needs, impact: { pools: [{ impact, nodes: { affected, uncertain: 0 } }] } });
    expect(result.impact.pools[0].pace).toBeUndefined();
  });

  it('is unknown where it gives a pool an owner', async () => {
    const config = [NODE_CLASS, edited(WEB, 'metadata.ownerReferences', [{ uid: 'gone' }])];
    expect(await judged({ config })).toMatchObject(UNKNOWN);
  });

  it('needs a flag to remove a class that a node still uses, though no pool does', async () => {
    const old = edited(NODE_CLASS, 'metadata.name', 'old');
    const given = (claims: Live['claims']) => ({
      cluster: [...APPLIED, old].map((each) => owned(each)),
      live: { releases: [release('karpenter-resources', [...APPLIED, old])], claims },
    });
    const { guards } = await judged(given([{ ...claim('a'), spec: { nodeClassRef: { name: 'old' } } }]));
    expect(guards).toMatchObject([{ consent: REPLACEMENT, message: expect.stringContaining('EC2NodeClass/old') }]);
    expect((await judged(given([claim('a')]))).needs).toEqual([]);
  });

  it('stops where the API server would refuse it', async () => {
    expect((await judged({ config: [NODE_CLASS, edited(WEB, 'spec.replicas', 2)] })).codes).toContain('edit-refused');
  });

  it('never shows a value that was sensitive when it was applied', async () => {
    const old = edited(NODE_CLASS, 'spec.userData', 'token=hunter22\n');
    const releases = [release('karpenter-resources', [old, WEB])];
    const { impact } = await judged({ cluster: [owned(old), owned(WEB)], live: { releases }, secrets: ['hunter22'] });
    expect(impact.pools[0].causes).toMatchObject([
      { field: 'spec.userData', old: '(sensitive value)', new: undefined },
    ]);
  });
});

describe('selectors', () => {
  const selecting = (tier: string) => [edited(NODE_CLASS, 'spec.subnetSelectorTerms', [{ tags: { tier } }]), WEB];

  it('are an answer where AWS gives one, and unknown where it does not', async () => {
    expect(await judged({ config: selecting('same') })).toMatchObject({ pools: { web: 'none' }, needs: [] });
    expect(await judged({ config: selecting('denied') })).toMatchObject({
      pools: { web: 'unknown' },
      needs: [REPLACEMENT],
    });
  });

  it('that match nothing are an error where they work now, and a warning for a new class', async () => {
    expect((await judged({ config: selecting('none') })).found).toMatchObject([{ severity: 'error' }]);
    const { found } = await judged({ config: selecting('none'), cluster: [] });
    expect(found).toMatchObject([{ code: 'selector-matches-nothing', severity: 'warning' }]);
  });

  it('that have moved on by themselves get a note, and need no flag', async () => {
    const claims = [claim('a', 'web', { imageID: 'ami-0' }), claim('b')];
    expect(await judged({ live: { claims } })).toMatchObject({ needs: [], codes: ['already-drifted'] });
    const pinned = (version: string, nodes = claims) =>
      judged({
        config: [edited(NODE_CLASS, 'spec.amiSelectorTerms', [{ alias: `al2023@${version}` }]), WEB],
        live: { claims: nodes },
      });
    expect(await pinned('v20250101')).toMatchObject({ needs: [], codes: ['already-drifted'] });
    expect((await pinned('v20240101')).needs).toEqual([REPLACEMENT]);
    expect((await pinned('v20240101', claims.slice(0, 1))).needs).toEqual([]);
  });
});

describe('a hand edit', () => {
  const cluster = [owned(NODE_CLASS), owned(edited(WEB, EXPIRE, '24h'))];

  it('stays, with a warning, until the config changes that field', async () => {
    expect(await judged({ cluster })).toMatchObject({ pools: { web: 'none' }, codes: ['hand-edit'], written: [] });
    const config = (value: Value) => [NODE_CLASS, edited(WEB, EXPIRE, value)];
    expect(await judged({ cluster, config: config('48h') })).toMatchObject({ needs: [REPLACEMENT], codes: [] });
    expect(await judged({ cluster, config: config('24h') })).toMatchObject({ needs: [], codes: [] });
  });

  it('is undone on request, which is judged like any change', async () => {
    const releases = change('resources', 'none');
    expect(await judged({ cluster, releases, revertEdits: true })).toMatchObject({
      needs: [REPLACEMENT],
      written: ['NodePool/web'],
    });
  });

  it('is undone where it may be the work of a failed upgrade or an interrupted adoption', async () => {
    const pending = release('karpenter-resources', APPLIED, { status: 'pending-upgrade' });
    expect(await judged({ cluster, live: { releases: [pending] } })).toMatchObject({
      written: ['NodePool/web'],
      stuck: [pending],
    });
    const marked = [owned(NODE_CLASS), owned(edited(WEB, 'metadata.annotations', { 'karpctl/unsettled': 'true' }))];
    expect((await judged({ cluster: marked, releases: change('resources', 'none') })).written).toEqual([
      'NodePool/web',
    ]);
  });

  it('that is deleting a class gets a warning', async () => {
    const going = edited(owned(NODE_CLASS), 'metadata.deletionTimestamp', '2026-01-01T00:00:00Z');
    expect((await judged({ cluster: [going, owned(WEB)] })).found).toMatchObject([{ object: 'EC2NodeClass/default' }]);
  });

  it('that deleted a pool is mended by an upgrade, or on request', async () => {
    const gone = { cluster: [owned(NODE_CLASS)], live: { claims: [] } };
    expect(await judged(gone)).toMatchObject({ pools: { web: 'created' }, codes: [] });
    const releases = change('resources', 'none');
    expect(await judged({ ...gone, releases })).toMatchObject({ codes: ['hand-edit'], written: [] });
    expect((await judged({ ...gone, releases, revertEdits: true })).written).toEqual(['NodePool/web']);
  });
});

describe("Terraform's actual plan", () => {
  it.each([
    ['resources', 'replace'],
    ['resources', 'delete'],
    ['crds', 'replace'],
    ['crds', 'delete'],
  ] as const)('deletes every pool where the release %s gets %s', async (key, action) => {
    const result = await judged({ releases: { ...change('resources', 'none'), ...change(key, action) } });
    expect(result).toMatchObject({ pools: { web: 'deleted' }, needs: [DELETION] });
    expect(result.impact.pools[0].advice).toBeUndefined();
  });

  it('deletes nothing with a reinstalled controller, or with CRDs that are kept', async () => {
    expect((await judged({ releases: change('controller', 'replace') })).needs).toEqual([]);
    const releases = [release('karpenter-crd', [keep(POOL_CRD)])];
    expect((await judged({ releases: change('crds', 'delete'), live: { releases } })).needs).toEqual([]);
  });

  it('changes no pool where -target leaves their release out', async () => {
    const result = await judged({ config: [NODE_CLASS], releases: {} });
    expect([result.needs, result.codes]).toEqual([[], ['unmanaged-object']]);
  });

  it('is unknown where it was altered', async () => {
    expect(await judged({ proposal: { alterations: ['It was overridden.'] } })).toMatchObject(UNKNOWN);
  });

  it("is unknown where the CRDs' new chart is not proved to hold them, whatever its name", async () => {
    const upgrade = (more: object) =>
      judged({ releases: change('crds', 'update', { newChart: 'karpenter-crd', ...more }) });
    const holding = (crds: string[], hazards: string[] = []) => ({ content: { crds, hazards, values: {} } });
    for (const more of [{}, holding([]), holding([POOL_CRD.metadata.name], ['templates/hook.yaml'])])
      expect(await upgrade(more)).toMatchObject(UNKNOWN);
    for (const more of [{ published: true }, { sameContent: true }, holding([POOL_CRD.metadata.name])])
      expect((await upgrade(more)).needs).toEqual([]);
  });

  it('is unknown where it upgrades a controller whose release holds the CRDs', async () => {
    const live = { releases: [release('karpenter', [POOL_CRD])] };
    expect(await judged({ releases: change('controller', 'update'), live })).toMatchObject(UNKNOWN);
  });

  it('cuts nodes off where it deletes their role', async () => {
    const accessLosses = ['aws_iam_role.node'];
    expect((await judged({ proposal: { accessLosses } })).needs).toEqual([DELETION]);
    expect((await judged({ proposal: { accessLosses }, live: { claims: [] } })).needs).toEqual([]);
  });

  it('replaces no node with an upgrade of the controller, even across 1.12', async () => {
    const from = (version: string) => ({
      live: { releases: [release('karpenter', [], { chart: { name: 'karpenter', version } })] },
      releases: change('controller', 'update', { version: '1.14.1' }),
    });
    expect(await judged(from('1.11.3'))).toMatchObject({ pools: { web: 'none' }, needs: [] });
    expect((await judged(from('1.12.0'))).needs).toEqual([]);
  });

  it("counts the controller's values from the config, its environment and its chart", async () => {
    const values = [{ chart: {}, user: { settings: { clusterName: 'demo' } } }];
    const needs = async (controllerValues: ValueMap, chart: ValueMap = {}) => {
      const releases = change('controller', 'update', { content: { crds: [], hazards: [], values: chart } });
      const live = { releases: [release('karpenter', [], { values })] };
      return (await judged({ releases, live, target: { controllerValues } })).needs;
    };
    const env = (name: string, value: string) => ({ controller: { env: [{ name, value }] } });
    const bundle = { settings: { clusterCABundle: 'abc' } };
    const sources = { controller: { envFrom: [{ secretRef: { name: 'a' } }] } };
    for (const given of [
      bundle,
      sources,
      env('CLUSTER_CA_BUNDLE', 'a'),
      env('CLUSTER_NAME', 'b'),
      env('AWS_REGION', 'c'),
    ])
      expect(await needs(given)).toEqual([REPLACEMENT]);
    expect(await needs({}, bundle)).toEqual([REPLACEMENT]);
    for (const given of [{}, env('AWS_REGION', 'eu-west-1'), env('GOGC', '50')]) expect(await needs(given)).toEqual([]);
  });

  it("lists the controller's changed values, and what the upgrade guide says of them", async () => {
    const others = async (more = {}) => {
      const user = {
        replicas: 2,
        podLabels: { token: 'old' },
        serviceAccount: { name: 'karpenter' },
        settings: { featureGates: { reservedCapacity: false } },
      };
      const running = release('karpenter', [], {
        chart: { name: 'karpenter', version: '1.6.0' },
        values: [{ chart: {}, user }],
      });
      const values = { replicas: 3, podLabels: { token: 'new' } };
      const { impact, needs } = await judged({
        target: { controllerSetup: { values, terraform: { controllerRole: 'mine' } } },
        live: { releases: [release('karpenter-resources', APPLIED), running] },
        releases: change('controller', 'update', { version: '1.7.1', published: true, ...more }),
      });
      expect(needs).toEqual([]);
      return impact.others;
    };
    const shown = await others();
    expect(shown.filter(({ caution }) => caution).map(({ reason }) => reason)).toEqual([
      expect.stringContaining('iam:ListInstanceProfiles'),
      expect.stringContaining('open capacity reservations'),
    ]);
    expect(shown.slice(-3)).toMatchObject([
      { object: 'Karpenter podLabels.token', old: undefined, new: undefined },
      { field: 'replicas', old: 2, new: 3 },
      { field: 'settings.featureGates.reservedCapacity', old: false, new: undefined },
    ]);
    expect((await others({ hasSecrets: true })).at(-2)).toMatchObject({ object: 'Karpenter replicas', new: undefined });
  });

  it('has no caution of an upgrade where the controller is new', async () => {
    const { impact } = await judged({
      target: { controllerSetup: { values: {}, terraform: {} } },
      releases: change('controller', 'create', { version: '1.14.1', published: true }),
    });
    expect(impact.others.filter(({ caution }) => caution)).toEqual([]);
  });

  describe('that deploys a controller', () => {
    // Leaving Karpenter 1.0, which writes v3, drifts the Neuron nodes of this alias.
    const bottlerocket = edited(NODE_CLASS, 'spec.amiSelectorTerms', [{ alias: 'bottlerocket@latest' }]);
    const config = [bottlerocket, WEB];
    const stamped = (stamp: string) => [
      owned(edited(bottlerocket, 'metadata.annotations', { 'karpenter.k8s.aws/ec2nodeclass-hash-version': stamp })),
      owned(WEB),
    ];
    const upgrade = change('controller', 'update', { version: '1.14.1' });
    const chart = (version: string) => [release('karpenter', [], { chart: { name: 'karpenter', version } })];

    it.each([
      ['was uninstalled', { releases: change('controller', 'create', { version: '1.14.1' }), live: { releases: [] } }],
      ['is in a wrapper chart', { releases: upgrade, live: { releases: chart('0.1.0') } }],
      ['never gave way to its upgrade', { releases: upgrade, live: { releases: chart('1.13.0') } }],
    ])("goes by the classes' stamp where the old one %s", async (_, given) => {
      expect(await judged({ ...given, config, cluster: stamped('v3') })).toMatchObject({ needs: [REPLACEMENT] });
      expect(await judged({ ...given, config, cluster: stamped('v4') })).toMatchObject({ needs: [] });
    });

    it("goes by the running Deployment before a wrapper chart's own version", async () => {
      const metadata = { name: 'karpenter', labels: { 'app.kubernetes.io/version': '1.0.8' } };
      const controllers = [{ apiVersion: 'apps/v1', kind: 'Deployment', metadata }];
      const { needs } = await judged({
        config,
        cluster: config.map((each) => owned(each)),
        releases: upgrade,
        live: { releases: chart('1.13.0'), controllers },
      });
      expect(needs).toEqual([REPLACEMENT]);
    });

    it("counts the image's tag as well as the chart's version", async () => {
      const needs = async (version: string, imageTag: string) => {
        const releases = change('controller', 'update', { version });
        return (await judged({ releases, live: { releases: chart('1.11.1') }, target: { imageTag } })).needs;
      };
      expect(await needs('1.11.1', '1.99.0')).toEqual([REPLACEMENT]);
      expect(await needs('1.99.0', '1.11.1')).toEqual([REPLACEMENT]);
      expect(await needs('1.11.1', '1.11.2')).toEqual([]);
    });
  });

  it('is refused where Terraform sees another cluster than karpctl', async () => {
    expect((await judged({ releases: change('resources', 'create') })).codes).toContain('wrong-cluster');
    expect((await judged({ live: { releases: [] } })).codes).toContain('wrong-cluster');
  });

  it('is refused where a kind of it is not served', async () => {
    const policy = {
      apiVersion: 'admissionregistration.k8s.io/v1beta1',
      kind: 'MutatingAdmissionPolicy',
      metadata: { name: 'p' },
    };
    const given = {
      target: { workloads: [{ value: policy, locate: () => ({}) }] },
      live: { unserved: new Set([`${policy.apiVersion}/${policy.kind}`, 'karpenter.sh/v1/NodePool']) },
    };
    const all = {
      ...change('crds', 'update', { published: true }),
      ...change('resources', 'update'),
      ...change('workloads', 'create'),
    };
    expect((await judged({ ...given, releases: all })).found).toMatchObject([{ object: 'MutatingAdmissionPolicy/p' }]);
    expect((await judged(given)).found).toMatchObject([{ code: 'api-not-served', object: 'NodePool/web' }]);
  });

  it('needs both flags where the cluster cannot be read', async () => {
    const input = { target: target(APPLIED), proposal: proposal(), revertEdits: false };
    const tools = { resolver, redactor: new Redactor(), report: () => {} };
    const { impact, guards } = await judgeBlind(input, failure(codes.clusterForbidden, { message: 'No.' }), tools);
    expect([impact.pools[0].impact, ...guards.map(({ consent }) => consent)]).toEqual([
      'unknown',
      REPLACEMENT,
      DELETION,
    ]);
  });
});

describe('adoption', () => {
  const releases = change('resources', 'create');
  const from = (...others: KubeObject[]) => ({
    cluster: APPLIED.map((each) => owned(each, 'old')),
    live: { releases: [release('old', [...APPLIED, ...others])] },
    releases,
  });

  it('judges the whole difference, since the spec is written whole', async () => {
    const cluster = [edited(NODE_CLASS, 'spec.userData', 'x'), WEB];
    const result = await judged({ cluster, releases, live: { releases: [] } });
    expect(result).toMatchObject({ needs: ['adopt', REPLACEMENT], written: APPLIED.map(objectId) });
  });

  it('removes a record only where it holds nothing but Karpenter objects, and names what is left', async () => {
    expect(await judged(from())).toMatchObject({ adoption: { donors: [{ record: 'removed' }] }, codes: [] });
    const leftOver = await judged(from(pool('batch')));
    expect(getPath(leftOver.adoption, ['donors', 0, 'record'])).toBe('removed');
    expect(leftOver.found[0].message).toContain('NodePool/batch');
    const service = { apiVersion: 'v1', kind: 'Service', metadata: { name: 'x' } };
    expect((await judged(from(service))).adoption.donors).toMatchObject([{ record: 'trimmed' }]);
  });

  it("warns where it cannot find the old release's record", async () => {
    const { found } = await judged({ ...from(), live: { releases: [] } });
    expect(found).toMatchObject([{ code: 'adoption-caveat', message: expect.stringContaining('kube-system/old') }]);
  });

  it('deletes those pools of an imported wrapper chart that the config lacks, and no CRD that it adopts', async () => {
    const objects = [...APPLIED, pool('batch'), POOL_CRD];
    const result = await judged({
      cluster: objects.map((each) => owned(each, 'karpenter')),
      live: { releases: [release('karpenter', objects)], claims: [claim('a', 'batch'), claim('b')] },
      releases: {
        ...releases,
        ...change('crds', 'create'),
        ...change('controller', 'update', { imported: true, newChart: 'karpenter' }),
      },
    });
    expect(result).toMatchObject({ pools: { web: 'none', batch: 'deleted' }, needs: ['adopt', DELETION] });
    expect(result.adoption.donors).toMatchObject([{ record: 'trimmed' }]);
  });

  it("is not needed for our own object that lost Helm's marks", async () => {
    expect((await judged({ cluster: APPLIED })).needs).toEqual([]);
  });

  it('refuses a second controller, and warns of a GitOps owner', async () => {
    const elsewhere = {
      live: { releases: [release('karpenter', [], { namespace: 'karpenter' })] },
      releases: change('controller', 'create'),
    };
    expect((await judged(elsewhere)).found).toMatchObject([
      { code: 'other-controller', fix: expect.stringContaining('terraform.namespace') },
    ]);
    const synced = edited(WEB, 'metadata.annotations', { 'argocd.argoproj.io/tracking-id': 'x' });
    expect((await judged({ cluster: [synced], releases, live: { releases: [] } })).found[0].message).toContain(
      'Argo CD',
    );
  });
});
