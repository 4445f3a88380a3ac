import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { findings, rendered } from '../../support/render.js';

const POOL = {
  apiVersion: 'karpenter.sh/v1',
  kind: 'NodePool',
  metadata: { name: 'default' },
  spec: {
    disruption: { consolidateAfter: '1m', budgets: [] },
    template: {
      metadata: {},
      spec: {
        nodeClassRef: { group: 'karpenter.k8s.aws', kind: 'EC2NodeClass', name: 'default' },
        requirements: [{ key: 'kubernetes.io/arch', operator: 'In', values: ['amd64'] }],
        taints: [],
      },
    },
  },
};
const CLASS = {
  apiVersion: 'karpenter.k8s.aws/v1',
  kind: 'EC2NodeClass',
  metadata: { name: 'default' },
  spec: {
    amiSelectorTerms: [{ alias: 'al2023@v20240807' }],
    instanceProfile: 'nodes',
    subnetSelectorTerms: [{ id: 'subnet-0a' }],
    detailedMonitoring: false,
    tags: {},
    userData: '',
  },
};
const files = (...documents: object[]) => ({
  'karpctl.yaml': 'name: demo\nresources: [objects.yaml]\n',
  'objects.yaml': documents.map((document) => stringify(document)).join('---\n'),
});

describe('documents under resources', () => {
  it('keep their exact spec, and get only what they lack', async () => {
    const objects = await rendered(files(POOL, CLASS));
    expect(objects['NodePool/default'].spec).toEqual(POOL.spec);
    expect(objects['EC2NodeClass/default'].spec).toEqual({
      ...CLASS.spec,
      securityGroupSelectorTerms: [{ tags: { 'karpenter.sh/discovery': 'demo' } }],
    });
  });

  it('can be overridden, also where they hold an empty or false value', async () => {
    const objects = await rendered(
      files(POOL, CLASS),
      ...['--set', 'nodePools.default.requirements[0].values={arm64},ec2NodeClasses.default.detailedMonitoring=true'],
      ...['--set', 'nodePools.default.taints[0].key=a,nodePools.default.taints[0].effect=NoSchedule'],
    );
    expect(objects['NodePool/default'].spec.template.spec).toMatchObject({
      requirements: [{ key: 'kubernetes.io/arch', operator: 'In', values: ['arm64'] }],
      taints: [{ key: 'a', effect: 'NoSchedule' }],
    });
    expect(objects['EC2NodeClass/default'].spec.detailedMonitoring).toBe(true);
  });

  it('leave the default pool off once they hold a pool', async () => {
    const objects = await rendered(files({ ...POOL, metadata: { name: 'web' } }, CLASS));
    expect(Object.keys(objects)).toEqual(['EC2NodeClass/default', 'NodePool/web']);
  });

  it('pass other Karpenter kinds through, validated', async () => {
    const spec = {
      requirements: [{ key: 'kubernetes.io/arch', operator: 'In', values: ['arm64'] }],
      priceAdjustment: '-10%',
    };
    const overlay = { apiVersion: 'karpenter.sh/v1alpha1', kind: 'NodeOverlay', metadata: { name: 'arm' }, spec };
    expect((await rendered(files(overlay)))['NodeOverlay/arm']).toEqual(overlay);
    expect(await findings(files({ ...overlay, spec: { weight: 0, ...spec } }))).toEqual([
      'error invalid-value objects.yaml:6',
    ]);
  });

  it('are pointed to at their own lines', async () => {
    expect(await findings(files({ ...POOL, spec: { weight: 500, wieght: 1, ...POOL.spec } }, CLASS))).toEqual([
      'error invalid-value objects.yaml:6',
      'error unknown-field objects.yaml:7',
    ]);
  });

  it('must be unique and named', async () => {
    expect(await findings(files(CLASS, CLASS))).toEqual(['error duplicate-document objects.yaml:18']);
    expect(await findings(files({ ...CLASS, metadata: {} }))).toEqual(['error invalid-document objects.yaml:3']);
  });

  it("give way to an environment's document of the same name", async () => {
    const objects = await rendered(
      {
        ...files(POOL, CLASS),
        'karpctl.yaml': 'name: demo\nresources: [objects.yaml]\nenvironments: {prod: {resources: [prod.yaml]}}\n',
        'prod.yaml': stringify({ ...POOL, spec: { template: POOL.spec.template } }),
      },
      ...['--env', 'prod'],
    );
    expect(objects['NodePool/default'].spec).toEqual({ template: POOL.spec.template });
  });
});
