// The expected objects follow Karpenter's v1 migration guide, and ConvertFrom in its release 1.0.

import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { analyze } from '../../../src/compiler/compile.js';
import { diagnosticJson } from '../../../src/base/diagnostics/json.js';
import { project } from '../../support/cli.js';

const REF = { group: 'karpenter.k8s.aws', kind: 'EC2NodeClass', name: 'main' };
const IDS = [{ id: 'ami-0a' }];

const pool = (name: string, template = {}, spec = {}) => ({
  apiVersion: 'karpenter.sh/v1beta1',
  kind: 'NodePool',
  metadata: { name },
  spec: { ...spec, template: { spec: { nodeClassRef: { name: 'main' }, requirements: [], ...template } } },
});
const nodeClass = (spec = {}, metadata = {}) => ({
  apiVersion: 'karpenter.k8s.aws/v1beta1',
  kind: 'EC2NodeClass',
  metadata: { name: 'main', ...metadata },
  spec: { amiFamily: 'AL2023', metadataOptions: { httpPutResponseHopLimit: 1 }, ...spec },
});

/** The specs by name, and each warning and error as its code with the text of its line. */
async function convert(documents: object[], set?: string) {
  const text = documents.map((document) => stringify(document)).join('---\n');
  const config = project({ 'karpctl.yaml': 'name: demo\nresources: [objects.yaml]\n', 'objects.yaml': text });
  const { compilation, diagnostics } = await analyze({ config, checks: false, set: set ? [set] : [] });
  const byName = (objects: readonly { value: { metadata: { name: string }; spec: object } }[] = []) =>
    Object.fromEntries(objects.map(({ value }) => [value.metadata.name, JSON.parse(JSON.stringify(value.spec))]));
  return {
    pools: byName(compilation?.fleet.nodePools),
    classes: byName(compilation?.fleet.nodeClasses),
    notes: diagnostics.filter(({ severity }) => severity === 'note').map(({ object }) => object),
    problems: diagnostics
      .filter(({ severity }) => severity !== 'note')
      .map(diagnosticJson)
      .map(({ code, line, flag }) => `${code} | ${flag ?? text.split('\n')[Number(line) - 1]?.trim()}`),
  };
}

describe('a v1beta1 pool', () => {
  it('gets a whole class reference, and its expiry moves to the template', async () => {
    const nodeClassRef = { apiVersion: 'karpenter.k8s.aws/v1beta1', name: 'main' };
    const disruption = { consolidationPolicy: 'WhenUnderutilized', expireAfter: '24h' };
    const result = await convert([pool('a', { nodeClassRef, resources: {} }, { disruption }), nodeClass()]);
    expect(result.pools.a).toEqual({
      template: { spec: { nodeClassRef: REF, requirements: [], expireAfter: '24h' } },
      disruption: { consolidationPolicy: 'WhenEmptyOrUnderutilized', consolidateAfter: '0s' },
    });
    expect(result).toMatchObject({ problems: [], notes: ['NodePool/a', 'EC2NodeClass/main'] });
  });

  it.each([
    [undefined, undefined, []],
    [{ expireAfter: 'Never' }, ['WhenEmptyOrUnderutilized', '0s'], []],
    [{ consolidationPolicy: 'WhenEmpty', consolidateAfter: '30s' }, ['WhenEmpty', '30s'], []],
    [{ consolidateAfter: 'Never' }, ['WhenEmptyOrUnderutilized', 'Never'], ['consolidateAfter: Never']],
    [{ budgets: [{ nodes: '0' }] }, ['WhenEmptyOrUnderutilized', '0s'], ['budgets:']],
  ])('with the disruption %j consolidates as before', async (disruption, expected, lines) => {
    const { pools, problems } = await convert([pool('a', {}, { disruption }), nodeClass()]);
    const found = pools.a.disruption;
    expect(found && [found.consolidationPolicy, found.consolidateAfter]).toEqual(expected);
    expect(problems).toEqual(lines.map((line) => `v1beta1-behaviour-changes | ${line}`));
  });

  it('loses its resources, with a warning', async () => {
    const { pools, problems } = await convert([pool('a', { resources: { requests: { cpu: 4 } } }), nodeClass()]);
    expect(pools.a.template.spec).toEqual({ nodeClassRef: REF, requirements: [] });
    expect(problems).toEqual(['v1beta1-behaviour-changes | resources:']);
  });

  it('is pointed to at the lines that its fields moved from', async () => {
    const a = pool('a', { kubelet: { maxPods: 5 } }, { disruption: { expireAfter: '3 days' } });
    const { problems } = await convert([a, pool('b', { kubelet: { maxPod: 9 } }), nodeClass()]);
    expect(problems).toEqual([
      'invalid-value | expireAfter: 3 days',
      'v1beta1-class-split | kubelet:',
      'unknown-field | maxPod: 9',
    ]);
  });
});

describe('kubelet settings', () => {
  const tuned = (name: string, maxPods?: number) => pool(name, maxPods ? { kubelet: { maxPods } } : {});
  const v1Pool = { ...pool('z', { nodeClassRef: REF }), apiVersion: 'karpenter.sh/v1' };
  const v1Class = {
    ...nodeClass({ amiSelectorTerms: IDS, kubelet: { maxPods: 7 } }),
    apiVersion: 'karpenter.k8s.aws/v1',
  };

  it.each([
    ['move to the class where all agree', [tuned('a', 1), tuned('b', 1), nodeClass()], 'a main 1, b main 1'],
    [
      'give one copy to each other set, whatever the order',
      [tuned('c', 2), tuned('b', 2), tuned('a', 1), nodeClass()],
      'a main 1, b main-b 2, c main-b 2',
    ],
    ['leave the class to a pool without any', [tuned('a', 1), tuned('b'), nodeClass()], 'a main-a 1, b main none'],
    ['leave the class to a v1 pool', [tuned('a', 1), v1Pool, nodeClass()], 'a main-a 1, z main none'],
    ['leave the class to its namesake', [tuned('a', 1), tuned('main', 2), nodeClass()], 'a main-a 1, main main 2'],
    ["never replace a v1 class's own", [tuned('a', 1), tuned('b'), v1Class], 'a main-a 1, b main 7'],
    [
      'never take the name of another class',
      [tuned('a', 1), tuned('b'), nodeClass(), nodeClass({}, { name: 'main-a' })],
      'a main-a-2 1, b main none',
    ],
  ])('%s', async (_, documents, expected) => {
    const { pools, classes } = await convert(documents);
    const found = Object.entries(pools).map(([name, { template }]) => {
      const className = template.spec.nodeClassRef.name;
      return `${name} ${className} ${classes[className].kubelet?.maxPods ?? 'none'}`;
    });
    expect(found.join(', ')).toBe(expected);
  });

  it('are not lost where the class is no document', async () => {
    expect((await convert([tuned('a', 1)])).problems).toEqual(['v1beta1-not-convertible | kubelet:']);
  });

  it("get a warning where they are still in the webhook's annotation", async () => {
    const annotations = { 'compatibility.karpenter.sh/v1beta1-kubelet-conversion': '{"maxPods":9}' };
    const { problems } = await convert([{ ...v1Pool, metadata: { name: 'z', annotations } }, nodeClass()]);
    expect(problems).toEqual([expect.stringMatching(/^compatibility-annotation \| compatibility.karpenter.sh/)]);
  });
});

describe('a v1beta1 class', () => {
  const main = async (spec: object, metadata = {}, set?: string) => {
    const { classes, problems } = await convert([pool('a'), nodeClass(spec, metadata)], set);
    return { ...classes.main, image: [classes.main?.amiFamily, classes.main?.amiSelectorTerms], problems };
  };

  it('turns a family alone into an alias, and keeps it beside terms', async () => {
    expect((await main({ amiFamily: 'Windows2022' })).image).toEqual([undefined, [{ alias: 'windows2022@latest' }]]);
    expect((await main({ amiSelectorTerms: IDS })).image).toEqual(['AL2023', IDS]);
    const annotations = { 'compatibility.karpenter.k8s.aws/v1-alias-version': 'v20240807' };
    expect((await main({}, { annotations })).image).toEqual([undefined, [{ alias: 'al2023@v20240807' }]]);
  });

  it('runs Ubuntu as AL2 on its own disk, and only with images of its own', async () => {
    expect(await main({ amiFamily: 'Ubuntu', amiSelectorTerms: IDS })).toMatchObject({
      image: ['AL2', IDS],
      blockDeviceMappings: [
        { deviceName: '/dev/sda1', rootVolume: true, ebs: { encrypted: true, volumeType: 'gp3', volumeSize: '20Gi' } },
      ],
      problems: ['v1beta1-behaviour-changes | amiFamily: Ubuntu'],
    });
    expect((await main({ amiFamily: 'Ubuntu' })).problems).toEqual(['v1beta1-not-convertible | amiFamily: Ubuntu']);
  });

  it('is warned of the taint that Custom now needs', async () => {
    const custom = { amiFamily: 'Custom', amiSelectorTerms: IDS };
    expect((await main(custom)).problems).toEqual(['v1beta1-behaviour-changes | amiFamily: Custom']);
    expect((await main({ ...custom, userData: 'karpenter.sh/unregistered:NoExecute' })).problems).toEqual([]);
  });

  it('keeps the old hop limit where it is certain, and warns where it is not', async () => {
    expect(await main({ metadataOptions: { httpTokens: 'optional' } })).toMatchObject({
      metadataOptions: { httpTokens: 'optional', httpPutResponseHopLimit: 2 },
      problems: [],
    });
    const { metadataOptions, problems } = await main({ metadataOptions: undefined });
    expect([metadataOptions, problems]).toEqual([undefined, ['v1beta1-behaviour-changes | spec:']]);
  });
});

describe('a document that cannot be read', () => {
  it.each([
    [{ apiVersion: 'karpenter.sh/v1alpha5', kind: 'Provisioner' }, 'alpha-document | kind: Provisioner'],
    [{ apiVersion: 'karpenter.k8s.aws/v1alpha1', kind: 'AWSNodeTemplate' }, 'alpha-document | kind: AWSNodeTemplate'],
    [{ kind: 'Nodepool' }, 'unknown-kind | kind: Nodepool'],
    [{ kind: 'InstanceTypeSettings' }, 'invalid-document | kind: InstanceTypeSettings'],
    [{ apiVersion: 'karpentr.sh/v1' }, 'wrong-api-version | apiVersion: karpentr.sh/v1'],
    [{ apiVersion: 'karpenter.sh/v1beta2' }, 'wrong-api-version | apiVersion: karpenter.sh/v1beta2'],
    [{ apiVersion: 'karpenter.k8s.aws/v1' }, 'wrong-api-version | apiVersion: karpenter.k8s.aws/v1'],
    [{ metadata: { name: 'a', lables: {} } }, 'invalid-document | lables: {}'],
    [{ apiVersion: 'hypershift.openshift.io/v1beta1' }, 'foreign-document | kind: NodePool'],
  ])('with %j is reported at that line', async (fields, problem) => {
    expect((await convert([{ ...pool('a'), ...fields }])).problems).toEqual([problem]);
  });
});
