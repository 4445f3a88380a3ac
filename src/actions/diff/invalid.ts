// Only an object that the change touches and leaves invalid stops a comparison.

import { doubt } from '../../analysis/impact/doubts.js';
import type { Cause, Side } from '../../analysis/impact/types.js';
import { asWarning, type Diagnostic } from '../../base/diagnostics/diagnostic.js';
import type { Located } from '../../base/diagnostics/origin.js';
import { equal, getPath, type ValueMap } from '../../base/tree.js';
import { fleetOf } from '../../compiler/lower/manifests.js';
import { objectId } from '../../karpenter/types.js';
import type { ClusterSources } from '../../sources/clusters.js';
import { concernsNodes, identityOf } from '../../sources/plain.js';
import type { DiffOptions } from '../options.js';
import { readCluster, type ReadObjects } from './manifests.js';
import { sharedStrays, withoutStrays } from './stray-fields.js';

export interface ComparableSides {
  readonly before: Side;
  readonly after: Side;
  /** One for each object that was invalid and has changed. */
  readonly doubts: readonly Cause[];
  /** The pools of which only the name and the class are compared. */
  readonly outlined: ReadonlySet<string | undefined>;
  /** The new side's. */
  readonly diagnostics: readonly Diagnostic[];
}

const REFERENCE = ['spec', 'template', 'spec', 'nodeClassRef'];

/** The least of an invalid pool that a comparison needs: its name and its class. */
function outline({ value, locate }: Located<ValueMap>): Located<ValueMap> {
  const text = (...path: string[]): string => [getPath(value, path)].find((each) => typeof each === 'string') ?? '';
  const nodeClassRef = {
    group: 'karpenter.k8s.aws',
    kind: text(...REFERENCE, 'kind') || 'EC2NodeClass',
    name: text(...REFERENCE, 'name'),
  };
  const spec = { template: { spec: { nodeClassRef, requirements: [] } } };
  return {
    value: { apiVersion: 'karpenter.sh/v1', kind: 'NodePool', metadata: { name: text('metadata', 'name') }, spec },
    locate,
  };
}

function withObjects(side: Side, objects: readonly Located<ValueMap>[]): Side {
  const { nodePools, nodeClasses } = fleetOf(objects, () => true);
  return { ...side, nodePools: [...side.nodePools, ...nodePools], nodeClasses: [...side.nodeClasses, ...nodeClasses] };
}

function invalidDoubt({ object = 'Karpenter', message, fix, origin, path }: Diagnostic): Cause {
  const reason = `It is not valid on the old side, so what the cluster runs is not known. ${message} ${fix ?? ''}`;
  return doubt(object, reason.trimEnd(), { origin, path }, 'old');
}

function problemsOf({ diagnostics, invalid }: ReadObjects): Diagnostic[] {
  return [...diagnostics, ...invalid.flatMap(({ errors }) => errors)];
}

/** Converting an object is no news where the change leaves its version as it was. */
function isStandingConversion({ code, object }: Diagnostic, { diagnostics }: ReadObjects): boolean {
  return code.startsWith('v1beta1-') && diagnostics.some((each) => each.code === code && each.object === object);
}

export function comparable(was: ClusterSources, is: ClusterSources, options: DiffOptions): ComparableSides {
  const before = readCluster(was, options);
  const after = readCluster(is, options);
  const strays = sharedStrays([was, is], [before, after]);
  if (strays.length > 0) {
    const pruned = comparable(withoutStrays(was, strays), withoutStrays(is, strays), options);
    return { ...pruned, diagnostics: [...strays.map(asWarning), ...pruned.diagnostics] };
  }
  const valuesOf = ({ documents }: ClusterSources, id: string | undefined): ValueMap[] =>
    documents.filter((each) => concernsNodes(each) && identityOf(each) === id).map(({ value }) => value);
  const oldErrors = new Map(
    problemsOf(before)
      .filter(({ severity }) => severity === 'error')
      .reverse()
      .map((error) => [error.object, error]),
  );
  // An upgrade can make an object invalid with no edit to it.
  const untouched = new Set([...oldErrors.keys()].filter((id) => equal(valuesOf(was, id), valuesOf(is, id))));

  const valid = new Map(
    [...after.side.nodePools, ...after.side.nodeClasses].map((each) => [objectId(each.value), each]),
  );
  const outlinesOf = (objects: readonly Located<ValueMap>[]): Located<ValueMap>[] =>
    objects.filter(({ value }) => value.kind === 'NodePool').map(outline);
  const standIns = before.invalid.flatMap(({ object }) => valid.get(identityOf(object) ?? '') ?? outlinesOf([object]));
  const outlines = outlinesOf(after.invalid.map(({ object }) => object));
  return {
    before: withObjects(before.side, standIns),
    after: withObjects(after.side, outlines),
    doubts: [...oldErrors].flatMap(([id, error]) => (untouched.has(id) ? [] : invalidDoubt(error))),
    outlined: new Set(outlines.map(identityOf)),
    diagnostics: problemsOf(after)
      .filter((each) => each.severity === 'error' || !isStandingConversion(each, before))
      .map((each) => (untouched.has(each.object) ? asWarning(each) : each)),
  };
}
