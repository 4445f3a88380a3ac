// Where `plan` and `diff` differ from the controller about the nodes that an edit replaces.

import { isDeepStrictEqual } from 'node:util';
import { expect } from 'vitest';
import type { Json } from '../e2e/rig/kube-client.js';
import { diffed, planned } from './answers.js';
import { POOL_LABEL } from './record/timeline.js';
import type { Observed, RecordedClaim, Verdict } from './recording.js';
import type { Replayed } from './replay.js';
import { selectionDisagreements } from './resolver.js';
import { mayBeSpared } from './spared.js';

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

const classesOf = ({ objects }: Observed['before']) => objects.filter(({ selected }) => selected);

/** For an alias that names no release, the controller logs an error, and leaves the old alias's images in the status. */
function keepsOldImages({ before, after }: Required<Observed>) {
  return classesOf(after).some(({ name, spec, selected }) => {
    const was = classesOf(before).find((each) => each.name === name);
    const releases = [was?.spec, spec].map((each) => /@v?(\d.*)/.exec(each?.amiSelectorTerms[0].alias)?.[1]);
    return (
      releases.every(Boolean) && releases[0] !== releases[1] && isDeepStrictEqual(was!.selected!.amis, selected!.amis)
    );
  });
}

/** Terms that match nothing replace no node, but break the class. `plan` must refuse them, and `diff` cannot know. */
function unmatchedDisagreements(plan: Json, diff: Json) {
  const isRefused = plan.diagnostics.some(
    ({ code, severity }: Json) => code === 'selector-matches-nothing' && severity === 'error',
  );
  const isHedged = ({ impact, reason }: Json) => impact === 'unknown' || reason.includes('provided that AWS has');
  return [
    ...(isRefused ? [] : ['plan accepts terms that match nothing']),
    ...diff.pools
      .filter(({ causes }: Json) => causes.length === 0 || !causes.every(isHedged))
      .map(({ impact }: Json) => `diff is sure of ${impact}, and the terms match nothing`),
  ];
}

/** `plan` counts nodes without naming them, so it is asked about one at a time. */
async function nodeDisagreements(replayed: Replayed, plan: Json, claims: RecordedClaim[]) {
  const { before, after } = replayed.observed as Required<Observed>;
  const { name, nodes } = poolOf(plan, claims[0]);
  const verdicts = claims.map((claim) => after.verdicts[claim.name]);
  const replaced = verdicts.filter(({ is }) => FATES[is] === 'replaced').length;
  const found =
    nodes.affected === replaced ? [] : [`plan counts ${nodes.affected} nodes of ${name}, and ${replaced} went`];
  // Karpenter chooses which of a static pool's surplus nodes go, so there only their number can be foreseen.
  const replicas = after.objects.find((each) => each.kind === 'NodePool' && each.name === name)?.spec.replicas;
  if (replicas < claims.length) return found;

  for (const [index, claim] of claims.entries()) {
    const alone = before.launched.length === 1 ? plan : await planned(replayed, [claim]);
    const { affected, uncertain } = poolOf(alone, claim).nodes;
    const unlessReplaced = uncertain === 1 ? 'unknown' : 'kept';
    const fate = affected === 1 ? 'replaced' : unlessReplaced;
    const { is, why = '' } = verdicts[index];
    if (fate !== FATES[is])
      found.push(`plan says ${fate}, and ${claim.labels['node.kubernetes.io/instance-type']} was ${is} ${why}`);
  }
  return found;
}

/** Offline, `some` and `unknown` promise nothing about any one node. But `some` must have a node that it could hit. */
function fitsDiff({ impact, causes }: Json, fates: Verdict['is'][]) {
  const allowed: Record<string, Verdict['is'][]> = {
    none: ['kept'],
    all: ['drifted', 'removed'],
    deleted: ['removed'],
  };
  if (impact === 'some') return fates.some((is) => FATES[is] === 'replaced') || causes.every(mayBeSpared);
  return impact === 'unknown' || fates.every((is) => allowed[impact].includes(is));
}

export async function impactDisagreements(replayed: Replayed) {
  const { before, after } = replayed.observed as Required<Observed>;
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

  const isUnmatched = classesOf(after).some(({ conditions }) =>
    /(Subnets|SecurityGroups|AMI)NotFound/.test(Object.values(conditions).join()),
  );
  if (isUnmatched || keepsOldImages({ before, after })) {
    expect(claims.filter(({ name }) => FATES[after.verdicts[name].is] === 'replaced')).toEqual([]);
    return [...found, ...unmatchedDisagreements(plan, diff)];
  }

  for (const each of [...classesOf(before), ...classesOf(after)]) found.push(...(await selectionDisagreements(each)));
  for (const pool of plan.pools) {
    const own = claims.filter((claim) => poolOf(plan, claim) === pool);
    if (own.length === 0) continue;
    found.push(...(await nodeDisagreements(replayed, plan, own)));
    const offline = poolOf(diff, own[0]);
    const fates = own.map(({ name }) => after.verdicts[name].is);
    if (!fitsDiff(offline, fates)) found.push(`diff says ${offline.impact}, and the nodes were [${fates}]`);
  }
  return found;
}
