// `plan`'s rehearsal, against what the real controller then did.

import { expect } from 'vitest';
import { rehearsed } from '../../src/actions/deploy/rehearse.js';
import { impactJson } from '../../src/actions/diff/json.js';
import { Redactor } from '../../src/base/secrets.js';
import type { Json } from '../e2e/rig/kube-client.js';
import { serving } from '../support/cluster.js';
import { reviewed } from './answers.js';
import { replay, type Replayed } from './replay.js';
import { suite } from './suites/roll.suite.js';

/** A pod that is made again has another suffix. */
const workloadOf = (pod: string) => pod.replace(/^.*\//, '').replace(/(-[a-z\d]+){2}$/, '');

async function disagreements(replayed: Replayed) {
  const { before, after } = replayed.observed as Required<Replayed['observed']>;
  const { review, target } = await reviewed(replayed, before.launched);
  const session: Json = {
    eks: { name: 'demo', region: 'eu-west-1', version: '1.34', arn: '' },
    redactor: new Redactor(),
  };
  const met = { cluster: serving(before.cluster!.objects), releases: [] };
  const plan = await rehearsed(review, session, met, { target, folder: '' });
  const pools = impactJson(plan.impact).pools;
  expect(before.launched).not.toEqual([]);
  expect(after.refused).toEqual({});

  const stays = (name: string) =>
    after.cluster!.objects.find((each) => each.kind === 'NodeClaim' && each.metadata.name === name);
  const names = before.launched.map(({ name }) => name);
  const wasPending = before.pods.flatMap(({ name, node }) => (node ? [] : name));
  const real = {
    going: names.filter((name) => !stays(name)),
    stuck: names.filter(
      (name) => stays(name) && (after.verdicts[name]?.is === 'drifted' || stays(name).metadata.deletionTimestamp),
    ),
    pending: after.pods.flatMap(({ name, node }) => (node || wasPending.includes(name) ? [] : workloadOf(name))),
    moved: before.pods.filter(({ name, node }) => node && !after.pods.some((each) => each.name === name)),
  };
  const said = {
    going: pools.flatMap(({ roll }) => roll!.going),
    stuck: pools.flatMap(({ roll }) => roll!.stuck),
    pending: pools.flatMap(({ pods }) =>
      pods!.stranded.flatMap(({ pod, evicted }) => (evicted ? workloadOf(pod) : [])),
    ),
  };
  const found = (['going', 'stuck', 'pending'] as const)
    .filter((key) => said[key].toSorted().join() !== real[key].toSorted().join())
    .map((key) => `plan has [${said[key]}] as ${key}, and the controller [${real[key]}]`);

  const evicted = pools.reduce((sum, { pods }) => sum + pods!.moved + pods!.lost.length, said.pending.length);
  if (evicted !== real.moved.length) found.push(`plan evicts ${evicted} pods, and the controller ${real.moved.length}`);
  const isWarned = plan.diagnostics.some(({ code }) => code === 'pod-stranded' || code === 'roll-blocked');
  const isBad = real.stuck.length + real.pending.length > 0 || after.pods.length < before.pods.length;
  if (isWarned !== isBad) found.push(`plan ${isWarned ? 'warns' : 'does not warn'}`);
  for (const [side, { cluster }] of [
    ['before', before],
    ['after', after],
  ] as const) {
    const cost = pools.reduce((sum, { monthlyCost }) => sum + (monthlyCost![side] ?? NaN), 0);
    const billed = 730 * Object.values(cluster!.hourly).reduce((sum, price) => sum + price, 0);
    if (!(Math.abs(cost - billed) <= billed / 10))
      found.push(`plan's cost ${side} is ${cost}, and what ran costs ${billed}`);
  }
  return found;
}

replay(suite, disagreements);
