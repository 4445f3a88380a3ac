import { describe, expect, it } from 'vitest';
import { findings, rendered, withValues } from '../../support/render.js';

const ZONE = 'topology.kubernetes.io/zone';
const requirement = (key: string, values: string) => `{key: ${key}, operator: In, values: [${values}]}`;
const M5 = requirement('node.kubernetes.io/instance-type', 'm5.xlarge');
const inZones = (zones: string) => `requirements: [${M5}, ${requirement(ZONE, zones)}]`;

/** The strategy stands on line 4, and the pool's keys on line 6. */
function config(strategy: string, pool = `${inZones('eu-west-1a')}, limits: {cpu: 28}`, more = '') {
  return withValues(
    `ec2NodeClasses:\n  default:\n    placementStrategy:\n      ${strategy}\nnodePools:\n  default: {${pool}}\n${more}`,
  );
}

const selectorOf = async (strategy: string) =>
  (await rendered(config(strategy)))['EC2NodeClass/default'].spec.placementGroupSelector;

describe('a placement strategy', () => {
  // The hashes are the start of `printf cluster/ | sha256sum` and so on. A changed name replaces every node of a class.
  it.each([
    ['cluster: {enabled: true}', 'demo-default-c6fd0cb9'],
    ['spread: {spreadLevel: rack}', 'demo-default-7d9ba570'],
    ['spread: {}', 'demo-default-7d9ba570'],
    ['partition: {count: 2}', 'demo-default-a49feb8c'],
    ['{cluster: {enabled: false}, partition: {count: 2}}', 'demo-default-a49feb8c'],
  ])('%s selects the group %s', async (strategy, name) => {
    expect(await selectorOf(strategy)).toEqual({ name });
  });

  it('is absent when switched off', async () => {
    expect(await selectorOf('cluster: {enabled: false}')).toBeUndefined();
  });

  it.each([
    ['pg-0123abcd', { id: 'pg-0123abcd' }],
    ['pg-mine', { name: 'pg-mine' }],
    ['hpc', { name: 'hpc' }],
  ])('takes the existing group %s from its ARN', async (group, selector) => {
    expect(await selectorOf(`existing: {arn: "arn:aws:ec2:eu-west-1:111122223333:placement-group/${group}"}`)).toEqual(
      selector,
    );
  });

  it.each([
    ['partition: {count: 0}', 'error invalid-value'],
    ['partition: {count: 8}', 'error invalid-value'],
    ['partition: {}', 'error missing-field'],
    ['spread: {spreadLevel: row}', 'error invalid-value'],
    ['{partition: {count: 2}, cluster: {enabled: true}}', 'error conflicting-fields'],
    ['existing: {arn: pg-0a}', 'error invalid-value'],
    ['existing: {arn: "arn:aws:ec2:eu-west-1:1-x:placement-group/a"}', 'warning placement-arn'],
    ['spread: {spreadLevel: host}', 'warning placement-host-level'],
  ])('%s gives %s at its line', async (strategy, expected) => {
    expect(await findings(config(strategy))).toEqual([`${expected} values.yaml:4`]);
  });

  it('needs Karpenter 1.11', async () => {
    const files = config('partition: {count: 7}');
    expect(await findings(files, '--karpenter-version', '1.10')).toEqual(['error needs-newer-karpenter values.yaml:4']);
    expect(await findings(files, '--karpenter-version', '1.11')).toEqual([]);
  });
});

describe('the checks of placement', () => {
  const CLUSTER = 'cluster: {enabled: true}';
  const RACK = 'spread: {spreadLevel: rack}';
  const second = (zone: string) =>
    `  other: {nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}, ${inZones(zone)}}\n`;

  it.each([
    ['a cluster group in one zone', config(CLUSTER, undefined, second('eu-west-1a')), []],
    [
      'a pool in two zones',
      config(CLUSTER, inZones('eu-west-1a, eu-west-1b')),
      ['error placement-cluster-zones values.yaml:6'],
    ],
    [
      'pools in two zones',
      config(CLUSTER, undefined, second('eu-west-1b')),
      ['error placement-cluster-zones values.yaml:7'],
    ],
    ['a pool in any zone', config(CLUSTER, `requirements: [${M5}]`), ['warning placement-cluster-zones values.yaml:6']],
    ['a partition group in two zones', config('partition: {count: 2}', inZones('eu-west-1a, eu-west-1b')), []],
    [
      'burstable types in a cluster group',
      config(
        CLUSTER,
        `requirements: [${requirement('karpenter.k8s.aws/instance-category', 'c, t')}, ${requirement(ZONE, 'eu-west-1a')}]`,
      ),
      ['warning placement-excludes-types values.yaml:6'],
    ],
    ['7 nodes of 4 CPUs in a rack spread', config(RACK), []],
    [
      '8 of them',
      config(RACK, `${inZones('eu-west-1a')}, limits: {cpu: 32}`),
      ['warning placement-spread-limit values.yaml:6'],
    ],
    [
      'limits that only a few huge types reach in 7 nodes',
      config(
        RACK,
        'requirements: [{key: topology.kubernetes.io/zone, operator: In, values: [eu-west-1a]}], limits: {cpu: 1000}',
      ),
      ['warning placement-spread-limit values.yaml:6'],
    ],
    ['8 of them in two zones', config(RACK, `${inZones('eu-west-1a, eu-west-1b')}, limits: {cpu: 32}`), []],
  ])('on %s', async (_, files, expected) => {
    expect(await findings(files, '--ignore', 'shadowed-pool')).toEqual(expected);
  });
});
