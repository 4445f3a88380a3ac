import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { project, ROOT } from '../../support/cli.js';
import { CLASS, diffClass, diffIn, diffOf, edited, nodeClass, pool, POOL, type Edits } from './support.js';

type Edit = { caution: boolean; reason: string };
type Report = { others: Edit[]; pools: { causes: Edit[]; harmless: Edit[] }[] };
const cautions = ({ others, pools }: Report) =>
  [...others, ...pools.flatMap(({ causes, harmless }) => [...causes, ...harmless])]
    .filter(({ caution }) => caution)
    .map(({ reason }) => reason);
const ofCase = (name: string, ...files: string[]) => diffIn(join(ROOT, 'test/fixtures/cases/checks', name), ...files);

/** Spot alone, so that the entry on open reservations is quiet. */
const SPOT = {
  nodePools: { default: { requirements: [{ key: 'karpenter.sh/capacity-type', operator: 'In', values: ['spot'] }] } },
};
const values = (map: object): Edits => ({ 'karpenter.values': [map as never] });
const pools = (map: object): Edits => ({ 'karpenter.karpenter_resources.values': [SPOT, map] as never });
const classWith = (fields: object) => pools({ ec2NodeClasses: { default: fields } });

async function upgrade(was: string, is: string, both: Edits = {}, after: Edits = {}) {
  const config = (edits: Edits) => JSON.stringify(edited({ name: 'demo' }, { ...pools({}), ...both, ...edits }));
  const folder = project({
    'old.yaml': config({ 'karpenter.version': was }),
    'new.yaml': config({ 'karpenter.version': is, ...after }),
  });
  return cautions(await diffIn(folder, 'old.yaml', 'new.yaml')).join('\n');
}

const OWN = { 'terraform.controllerRole': 'mine' };
const TERMS = { capacityReservationSelectorTerms: [{ id: 'cr-0123456789abcdef0' }] };
const RAID = { instanceStorePolicy: 'RAID0' };
const MONITORED = values({ serviceMonitor: { enabled: true } });
const REPAIR = { featureGates: { nodeRepair: true } };
const accelerator = (name: string) =>
  pools({
    nodePools: {
      default: {
        requirements: [{ key: 'karpenter.k8s.aws/instance-accelerator-name', operator: 'In', values: [name] }],
      },
    },
  });

describe('the upgrade guide', () => {
  test('says nothing to a config that no entry affects', async () => {
    expect(await upgrade('1.0.8', '1.15.0')).toBe('');
  });

  test.each<[string, string, Edits, Edits, RegExp]>([
    [
      '1.0.8',
      '1.1.0',
      pools({
        nodePools: { default: { annotations: { 'compatibility.karpenter.sh/v1beta1-kubelet-conversion': '{}' } } },
      }),
      {},
      /annotation of NodePool\/default/,
    ],
    [
      '1.0.8',
      '1.1.0',
      classWith({ ...RAID, amiSelectorTerms: [{ alias: 'bottlerocket@v1.9.0' }] }),
      classWith({ ...RAID, amiSelectorTerms: [{ alias: 'bottlerocket@v1.22.0' }] }),
      /never join/,
    ],
    [
      '1.0.8',
      '1.1.0',
      classWith(RAID),
      classWith({ ...RAID, amiFamily: 'AL2023', amiSelectorTerms: [{ alias: 'al2023@latest' }] }),
      /local disks/,
    ],
    ['1.0.8', '1.1.0', accelerator('inferentia'), {}, /inf1 alone/],
    ['1.0.8', '1.1.0', OWN, {}, /karpenter\.k8s\.aws\/cluster/],
    ['1.1.0', '1.0.8', OWN, {}, /ec2:DescribeAvailabilityZones/],
    ['1.1.0', '1.2.0', MONITORED, {}, /lower case/],
    ['1.2.0', '1.3.0', MONITORED, {}, /karpenter_scheduler_ignored_pod_count/],
    ['1.6.0', '1.7.1', MONITORED, {}, /karpenter_pods_drained_total/],
    [
      '1.5.0',
      '1.6.0',
      { ...OWN, ...classWith(TERMS) },
      OWN,
      /ec2:DescribeCapacityReservations and capacity-reservation/,
    ],
    ['1.6.0', '1.9.0', OWN, { ...OWN, ...values({ settings: { isolatedVPC: true } }) }, /iam:ListInstanceProfiles/],
    [
      '1.8.1',
      '1.9.0',
      { ...OWN, 'terraform.nodeRole': 'KarpenterNodeRole-demo' },
      { ...OWN, 'terraform.nodeRole': 'nodes' },
      /CloudFormation/,
    ],
    ['1.9.0', '1.10.0', { ...classWith(TERMS), 'terraform.queue': 'mine' }, classWith(TERMS), /needs a rule/],
    ['1.11.0', '1.12.0', { 'terraform.controllerRole': false }, {}, /ec2:DescribeInstanceStatus/],
    ['1.13.0', '1.14.1', { 'terraform.crds': false }, {}, /CRDs/],
    [
      '1.14.1',
      '1.15.0',
      values({ settings: REPAIR }),
      values({ settings: { ...REPAIR, legacyNodeRepair: true } }),
      /Unhealthy/,
    ],
  ])('from %s to %s, cautions just those that it affects (%#)', async (was, is, affected, nearMiss, caution) => {
    expect(await upgrade(was, is, affected)).toMatch(caution);
    expect(await upgrade(was, is, nearMiss)).not.toMatch(caution);
  });

  test('advises against 1.8.4 alone', async () => {
    expect(await upgrade('1.8.1', '1.8.4')).toContain('advise against');
    expect(await upgrade('1.8.4', '1.8.5')).toBe('');
  });

  test.each<[Edits, string]>([
    [classWith({ placementGroupSelector: { name: 'rack' } }), 'ec2:DescribePlacementGroups and placement-group/*'],
    [values({ settings: { enableZonalShift: true } }), 'arc-zonal-shift:GetManagedResource'],
    [values({ settings: { ...REPAIR, awsFeatureGates: { rebootForRepair: true } } }), 'ec2:RebootInstances'],
  ])('names what a feature that is switched on needs of your own role (%#)', async (feature, action) => {
    expect(await upgrade('1.15.0', '1.15.0', OWN, feature)).toContain(action);
    expect(await upgrade('1.15.0', '1.15.0', {}, feature)).not.toContain(action);
  });

  test('own-role-upgrade', async () => {
    const report = await ofCase('own-role-upgrade', 'old.yaml', 'new.yaml');
    expect(cautions(report)).toEqual([expect.stringContaining('now needs iam:ListInstanceProfiles.')]);
    expect(report.impacts).toEqual({ default: 'none' });
  });
});

describe('open reservations', () => {
  test.each(['bad.yaml', 'gate-on.yaml'])('stop being used in %s', async (file) => {
    const report = await ofCase('open-reservations', 'before.yaml', file);
    expect(cautions(report)).toEqual([expect.stringMatching(/NodePool\/default stop using open.*still billed/)]);
    expect(report.impacts).toEqual({ default: 'none' });
  });

  test.each([
    ['before.yaml', 'near-miss.yaml'],
    ['gate-on.yaml', 'bad.yaml'],
  ])('stay as they are from %s to %s', async (...files) => {
    expect(cautions(await ofCase('open-reservations', ...files))).toEqual([]);
  });

  test('follow FEATURE_GATES, and need both the terms and the capacity type', async () => {
    const allowing = (...types: string[]) => ({
      default: { requirements: [{ key: 'karpenter.sh/capacity-type', operator: 'In', values: types }] },
    });
    const config = (...types: string[]) => pools({ nodePools: allowing(...types), ec2NodeClasses: { default: TERMS } });
    const gates = (value: string) => values({ controller: { env: [{ name: 'FEATURE_GATES', value }] } });
    expect(await upgrade('1.5.0', '1.6.0', config('on-demand'))).toContain('still billed');
    expect(await upgrade('1.5.0', '1.6.0', config('on-demand', 'reserved'))).toMatch(
      /^NodePool\/default can now launch[^\n]*$/,
    );
    expect(await upgrade('1.5.0', '1.6.0', { ...config('on-demand'), ...gates('ReservedCapacity=false') })).toBe('');
  });
});

describe('the instance metadata service', () => {
  const options = (httpPutResponseHopLimit: number, more = {}) => ({
    'spec.metadataOptions': { httpPutResponseHopLimit, ...more },
  });
  const V1 = { httpTokens: 'optional' };

  test('hop-limit', async () => {
    const report = await ofCase('hop-limit', 'before.yaml', 'after.yaml');
    expect(cautions(report)).toEqual([expect.stringContaining('pods without hostNetwork lose the instance metadata')]);
    expect(report.impacts).toEqual({ main: 'all' });
    expect(cautions(await ofCase('hop-limit', 'after.yaml', 'before.yaml'))).toEqual([]);
  });

  test.each<[Edits, Edits, string | undefined]>([
    [options(3), options(2), undefined],
    [options(1, V1), options(1), 'without hostNetwork lose'],
    [options(2, V1), options(2), 'only IMDSv1 lose'],
    [options(2, V1), options(1, V1), 'only through IMDSv1'],
    [options(2, { httpProtocolIPv6: 'enabled' }), options(2), 'only an IPv6 address'],
  ])('tells the ways to lose it apart (%#)', async (before, after, caution) => {
    expect(cautions(await diffClass(before, after))).toEqual(caution ? [expect.stringContaining(caution)] : []);
  });

  test('is lost by a move to another class', async () => {
    const classes = [nodeClass({ ...options(2), 'metadata.name': 'old' }), CLASS];
    const before = pool({ 'spec.template.spec.nodeClassRef.name': 'old' });
    expect(cautions(await diffOf([before, ...classes], [POOL, ...classes]))).toHaveLength(1);
  });
});
