import { readFileSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { nodeClass, overlay, pool } from '../karpenter/schema/objects.js';
import { CLUSTER, startStack } from './deploy/stack.js';
import { describeWith, NODE_CLAIMS, NODE_CLASSES, NODE_POOLS, REGION, type Json } from './rig/index.js';

const DISCOVERY = [{ tags: { 'karpenter.sh/discovery': CLUSTER } }];
const OVERLAYS = '/apis/karpenter.sh/v1alpha1/nodeoverlays';
const NETWORK = { 'spec.subnetSelectorTerms': DISCOVERY, 'spec.securityGroupSelectorTerms': DISCOVERY };
const IMAGE = { 'spec.amiFamily': 'AL2023', 'spec.amiSelectorTerms': [{ id: 'ami-12c6146b' }] };

const BY_KUBECTL = [
  nodeClass({
    ...{ 'metadata.name': 'default', ...NETWORK, ...IMAGE },
    ...{
      'spec.tags': {},
      'spec.detailedMonitoring': false,
      'spec.userData': '#!/bin/sh\r\necho "${x} {{ y }}" e\u0301 ',
    },
  }),
  pool({ 'metadata.name': 'default', 'metadata.labels': { team: 'no' }, 'T.taints': [], 'spec.limits': { cpu: '8' } }),
  overlay({ 'spec.priceAdjustment': '-10%' }),
];
const BY_HELM = [
  nodeClass({ ...NETWORK, ...IMAGE, 'spec.role': 'other', 'spec.kubelet': {}, 'spec.userData': '' }),
  pool({
    ...{ 'T.nodeClassRef.name': 'web', 'spec.template.metadata.labels': { account: '012345678901' } },
    'spec.disruption': { consolidateAfter: 'Never', budgets: [] },
  }),
];
const LABELS = { 'app.kubernetes.io/name': 'karpenter' };
const CONTROLLER = {
  ...{
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'karpenter', namespace: 'default', labels: LABELS },
  },
  spec: {
    selector: { matchLabels: LABELS },
    template: {
      metadata: { labels: LABELS },
      spec: { containers: [{ name: 'controller', image: 'registry.invalid/controller:1.14.1' }] },
    },
  },
};

describeWith(['terraform', 'helm', 'cluster', 'crds', 'aws'], 'import --cluster', () => {
  test('then apply --adopt changes no spec and no UID, and creates nothing in AWS', async () => {
    const { box, cluster, aws, karpctl, addClaim, apply, planJson } = await startStack({}, { crds: undefined });
    rmSync(box.path('karpctl.json'));
    const role = { Action: 'CreateRole', Version: '2010-05-08', RoleName: 'node', AssumeRolePolicyDocument: '{}' };
    const authorization =
      'AWS4-HMAC-SHA256 Credential=test/20250101/us-east-1/iam/aws4_request, SignedHeaders=host, Signature=0';
    const created = await fetch(aws.url, {
      method: 'POST',
      headers: { authorization },
      body: new URLSearchParams(role),
    });
    expect(created.status).toBe(200);
    const list = (items: object[]) => items.map((item) => JSON.stringify(item)).join('\n---\n');
    box.write({
      'objects.yaml': list([...BY_KUBECTL, CONTROLLER]),
      'old/Chart.yaml': 'apiVersion: v2\nname: old\nversion: 0.1.0\n',
      'old/templates/objects.yaml': list(BY_HELM),
    });
    await box.run('kubectl', ['apply', '-f', 'objects.yaml']);
    await box.run('helm', ['install', 'old', './old', '-n', 'default']);
    await addClaim('a', 'default');
    const state = async () => {
      const paths = [NODE_POOLS, NODE_CLASSES, NODE_CLAIMS, OVERLAYS];
      const lists = await Promise.all(paths.map((path) => cluster.must('GET', path)));
      // The generation would count even an edit that was undone.
      return lists.flatMap(({ items }) =>
        items.map(({ metadata, spec }: Json) => [metadata.uid, metadata.generation, spec]),
      );
    };
    const before = await state();
    expect(before).toHaveLength(6);

    await karpctl(['import', '--cluster', '--region', REGION, '-o', '.']);
    const text = readFileSync(box.path('karpctl.yaml'), 'utf8');
    expect(parse(text)).toMatchObject({
      ...{ name: CLUSTER, kubernetesVersion: expect.stringMatching(/^1\.\d+$/), karpenter: { version: '1.14.1' } },
      terraform: { namespace: 'default', nodeRole: 'node' },
    });

    const dump = await box.run('kubectl', ['get', 'nodepools,ec2nodeclasses,nodeoverlays', '-o', 'yaml']);
    const piped = await box.karpctl(['import', '-', '-o', 'piped'], { input: dump.stdout });
    expect(piped.exitCode, piped.stderr).toBe(0);
    expect(parse(readFileSync(box.path('piped/karpctl.yaml'), 'utf8')).karpenter.karpenter_resources).toEqual(
      parse(text).karpenter.karpenter_resources,
    );

    const plan = await planJson('--out', 'plan');
    expect(plan).toMatchObject({ needs: ['--adopt'], pools: [{ impact: 'none' }, { impact: 'none' }] });
    const calls = aws.calls.length;
    // The controller is only a Deployment, whose pods never start.
    await apply('plan', '--adopt', '--no-wait');
    expect(await state()).toEqual(before);
    expect(aws.calls.slice(calls).filter(({ action }) => /^(Create|Put|Attach|Delete)/.test(action))).toEqual([]);
    expect((await cluster.must('GET', `${NODE_POOLS}/default`)).metadata).toMatchObject({
      labels: { team: 'no' },
      annotations: { 'meta.helm.sh/release-name': 'karpenter-resources' },
    });
  });
});
