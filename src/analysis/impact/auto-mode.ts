// The controller of EKS Auto Mode is closed, and AWS does not say which edits of a class replace nodes.

import type { Located } from '../../base/diagnostics/origin.js';
import { equal } from '../../base/tree.js';
import { autoModeClassOf, isAutoModeClass, isAutoModePool } from '../../karpenter/auto-mode.js';
import { withDefaults } from '../../karpenter/schema/index.js';
import { objectId, type KubeObject, type NodePool } from '../../karpenter/types.js';
import { karpenterVersion } from '../../karpenter/version.js';
import { differences } from './differences.js';
import { differenceAt, finding, wholeObject, type Finding, type Verdict } from './finding.js';
import type { Side } from './types.js';
import { mayEqual } from './unknown-names.js';

const CLOSED = 'AWS does not document whether EKS Auto Mode replaces nodes over this edit.';
const ONE_SIDE: Verdict = {
  impact: 'unknown',
  reason: 'Only one side has this class, so there is nothing to compare it with.',
};

function stored({ value, written, locate }: Located<KubeObject>): Located<KubeObject> {
  return { value: withDefaults((written ?? value) as KubeObject, karpenterVersion()), locate };
}

function classFindings(was: Located<KubeObject> | undefined, is: Located<KubeObject> | undefined): Finding[] {
  if (!was || !is) {
    const only = was ?? is;
    return only ? [wholeObject(objectId(only.value), only, was ? 'old' : 'new', ONE_SIDE)] : [];
  }
  const pair = { id: objectId(is.value), before: stored(was), after: stored(is) };
  const { before, after } = differenceAt(pair, ['spec']);
  return differences(before, after).map((each) => {
    const isRole = equal(each.after.path, ['spec', 'role']);
    const reason = isRole ? `${CLOSED} Nodes of the new role join only once it has an access entry.` : CLOSED;
    return finding(pair, each, { impact: 'unknown', reason });
  });
}

/** What reaches a pool of Auto Mode through its class, or through any that an unknown name may mean. */
export function autoModeFindings(pool: NodePool, before: Side, after: Side): Finding[] {
  if (!isAutoModePool(pool)) return [];
  const { name } = pool.spec.template.spec.nodeClassRef;
  const named = ({ extras = [] }: Side): Map<string, Located<KubeObject>> =>
    new Map(extras.filter(({ value }) => isAutoModeClass(value)).map((each) => [each.value.metadata.name, each]));
  const was = named(before);
  const is = named(after);
  const isGiven = was.has(name) || is.has(name);
  const names = isGiven ? [name] : [...new Set([...was.keys(), ...is.keys()])].filter((each) => mayEqual(name, each));
  return names.flatMap((each) => classFindings(was.get(each), is.get(each)));
}

/** The objects that no node depends on: without the classes that `pools` answer for. */
export function withoutUsedClasses(
  extras: readonly Located<KubeObject>[],
  pools: readonly NodePool[],
): Located<KubeObject>[] {
  const classes = extras.filter(({ value }) => isAutoModeClass(value));
  const used = new Set(pools.map((pool) => autoModeClassOf(pool, classes)));
  return extras.filter((each) => !used.has(each));
}
