import { describe, expect, test } from 'vitest';
import type { Edit } from '../../../scripts/karpenter/edits.js';
import { project } from '../../support/cli.js';
import { diffClass, diffIn, diffPool, requirement } from './support.js';

describe('with no version', () => {
  test.each([
    [{ clusterDNS: ['10.0.0.1', '10.0.0.2'] }, { clusterDNS: ['10.0.0.2', '10.0.0.1'] }, 'unknown'],
    [undefined, {}, 'unknown'],
    [{ maxPods: 10 }, { maxPods: 11 }, 'all'],
    [{ maxPods: 10, podsPerCore: 4 }, { podsPerCore: 4, maxPods: 10 }, 'none'],
    [{ maxPods: 10 }, { maxPods: 10, podsPerCore: null }, 'none'],
    [{ kubeReserved: { cpu: '1' } }, { kubeReserved: { cpu: '1', memory: null } }, 'unknown'],
  ])('a kubelet that goes from %j to %j is %s', async (before, after, impact) => {
    expect((await diffClass({ 'spec.kubelet': before }, { 'spec.kubelet': after })).impact).toBe(impact);
  });
});

describe('with a version newer than karpctl knows', () => {
  const NEWER = '--karpenter-version=1.99';
  const taints = ['a', 'b'].map((key) => ({ key, effect: 'NoSchedule' }));

  test.each<[...Edit, string]>([
    ['spec.template.spec.taints', taints, taints.toReversed(), 'unknown'],
    ['spec.template.spec.expireAfter', '1h', '60m', 'unknown'],
    ['spec.template.spec.requirements', [requirement('category In c')], [requirement('category In c m')], 'unknown'],
    ['spec.warmNodes', 1, 2, 'unknown'],
    ['spec.template.metadata.labels', { a: '1' }, { a: '2' }, 'all'],
    ['spec.weight', 1, 2, 'none'],
  ])("a pool's %s from %j to %j is %s", async (field, before, after, impact) => {
    const { pools } = await diffPool({ [field]: before }, { [field]: after }, NEWER);
    expect(pools).toMatchObject([{ impact, causes: impact === 'none' ? [] : [{ impact }] }]);
  });

  test.each<[...Edit, string]>([
    ['spec.ipPrefixCount', 1, 2, 'unknown'],
    ['spec.amiFamily', undefined, 'AL2023', 'unknown'],
    ['spec.hibernation', undefined, true, 'unknown'],
    ['spec.userData', 'a', 'b', 'all'],
    ['metadata.labels', undefined, { team: 'a' }, 'none'],
  ])("a class's %s from %j to %j is %s", async (field, before, after, impact) => {
    const { pools } = await diffClass({ [field]: before }, { [field]: after }, NEWER);
    expect(pools).toMatchObject([{ impact, causes: impact === 'none' ? [] : [{ impact }] }]);
  });
});

test.each([
  ['1.14', '1.15', 'none'],
  ['1.15', '1.99', 'unknown'],
  ['1.99.0', '1.99.1', 'none'],
  ['1.11', '1.99', 'unknown'],
])('going from Karpenter %s to %s is %s', async (before, after, impact) => {
  const config = (version: string) => `name: demo\nkarpenter: {version: "${version}"}\n`;
  const folder = project({ 'old.yaml': config(before), 'new.yaml': config(after) });
  expect((await diffIn(folder, 'old.yaml', 'new.yaml')).impacts).toEqual({ default: impact });
});
