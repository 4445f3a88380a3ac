// Where `plan` and `diff` differ from the controller about the nodes that an edit replaces.

import { expect } from 'vitest';
import type { Json } from '../e2e/rig/kube-client.js';
import { diffed, planned } from './answers.js';
import { POOL_LABEL } from './record/timeline.js';
import type { RecordedClaim, Verdict } from './recording.js';
import type { Replayed } from './replay.js';

type Fate = 'replaced' | 'kept' | 'unknown';

const FATES: Record<Verdict['is'], Fate> = {
  drifted: 'replaced',
  removed: 'replaced',
  kept: 'kept',
  undecided: 'unknown',
};

function poolOf({ pools }: Json, { labels }: RecordedClaim) {
  return pools.find(({ name }: Json) => name === labels[POOL_LABEL]);
}

/** `plan` counts nodes without naming them, so it is asked about one at a time. */
async function plannedFate(replayed: Replayed, claim: RecordedClaim): Promise<Fate> {
  const { nodes } = poolOf(await planned(replayed, [claim]), claim);
  if (nodes.affected === 1) return 'replaced';
  return nodes.uncertain === 1 ? 'unknown' : 'kept';
}

/** Offline, `some` and `unknown` promise nothing about any one node. */
function fitsDiff(impact: string, { is }: Verdict) {
  const allowed: Record<string, Verdict['is'][]> = {
    none: ['kept'],
    all: ['drifted', 'removed'],
    deleted: ['removed'],
  };
  // Whether new terms match anything cannot be known offline, and with no match the controller cannot judge.
  if (impact === 'all' && is === 'undecided') return true;
  return ['some', 'unknown'].includes(impact) || allowed[impact].includes(is);
}

export async function impactDisagreements(replayed: Replayed) {
  const { before, after } = replayed.observed as Required<Replayed['observed']>;
  const claims = before.launched;
  // A scenario proves something only if its nodes ran, and had not drifted before the edit.
  expect(claims).not.toEqual([]);
  expect(before.pods.filter(({ node }) => !node)).toEqual([]);
  expect(claims.map(({ name }) => before.verdicts[name].is)).toEqual(claims.map(() => 'kept'));

  const plan = await planned(replayed, claims);
  const diff = await diffed(replayed);
  const refusals = Object.values(after.refused);
  const found = Object.entries({ plan, diff })
    .filter(([, answer]) => answer.refusals.length > 0 !== refusals.length > 0)
    .map(
      ([command, answer]) =>
        `${command} sees ${answer.refusals.length} refusals, and the API server gave: [${refusals}]`,
    );
  if (refusals.length > 0) return found;

  const fates = new Map<RecordedClaim, Fate>();
  for (const claim of claims) {
    const verdict = after.verdicts[claim.name];
    const seen = `${claim.labels['node.kubernetes.io/instance-type']} was ${[verdict.is, verdict.why].filter(Boolean).join(': ')}`;
    const fate = await plannedFate(replayed, claim);
    const { impact } = poolOf(diff, claim);
    fates.set(claim, fate);
    if (fate !== FATES[verdict.is]) found.push(`plan says ${fate}, and ${seen}`);
    if (!fitsDiff(impact, verdict)) found.push(`diff says ${impact}, and ${seen}`);
  }
  for (const pool of plan.pools) {
    const replaced = claims.filter((claim) => poolOf(plan, claim) === pool && fates.get(claim) === 'replaced');
    expect(pool.nodes?.affected, `the count of ${pool.name}`).toBe(replaced.length);
  }
  return found;
}
