// Compares the manifests of one cluster. Only an object that the change makes invalid, or leaves so, stops that.

import { compareFleets } from '../../analysis/impact/compare.js';
import { controllerFindings } from '../../analysis/impact/controller.js';
import { doubt, withDoubts } from '../../analysis/impact/doubts.js';
import type { Cause, FleetImpact, Side } from '../../analysis/impact/types.js';
import type { Diagnostic } from '../../base/diagnostics/diagnostic.js';
import type { Located } from '../../base/diagnostics/origin.js';
import { equal, getPath, type ValueMap } from '../../base/tree.js';
import { asWritten } from '../../base/unknown.js';
import { shippedCatalog } from '../../catalog/store.js';
import { controllerVersion } from '../../compiler/config/cluster.js';
import { fleetOf } from '../../compiler/lower/manifests.js';
import { objectId, type NodePool } from '../../karpenter/types.js';
import type { ClusterSources } from '../../sources/clusters.js';
import { concernsNodes, identityOf } from '../../sources/plain.js';
import type { DiffOptions } from '../options.js';
import { asWarning } from './configs.js';
import { readCluster, type InvalidObject } from './manifests.js';

export interface ClusterComparison {
  readonly impact: FleetImpact;
  /** The new side's. */
  readonly diagnostics: readonly Diagnostic[];
  /** By the pool's name: the class, as `Kind/name`, that neither side holds. */
  readonly absentClasses: ReadonlyMap<string, string>;
  /** Its controller changes in a way that may replace nodes, and none of its pools was found. */
  readonly isStrayUpgrade: boolean;
  readonly isEmpty: { readonly old: boolean; readonly new: boolean };
}

const REFERENCE = ['spec', 'template', 'spec', 'nodeClassRef'];

function classOf({ value }: Located<NodePool>): string {
  const { kind, name } = value.spec.template.spec.nodeClassRef;
  return `${kind}/${name}`;
}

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

function invalidDoubt({ object, errors: [error] }: InvalidObject): Cause {
  const problem = [error?.message, error?.fix].filter(Boolean).join(' ');
  const reason = `It is not valid on the old side, so what the cluster runs is not known. ${problem}`;
  return doubt(identityOf(object) ?? 'Karpenter', reason, { origin: error?.origin, path: error?.path }, 'old');
}

/** The comparison knows what a version does only where both are exact, and of Karpenter 1. */
function versionDoubts(before: ClusterSources, after: ClusterSources, options: DiffOptions): Cause[] {
  if (before.controller && !after.controller)
    return [
      doubt(
        'Karpenter',
        "The controller's release is gone. Without one, no node launches, and removing its CRDs deletes every pool.",
        before.controller.version?.locate([]),
        'old',
      ),
    ];
  const was = before.controller?.version;
  const is = after.controller?.version;
  if (options.karpenterVersion !== undefined || !before.controller || !after.controller || was?.value === is?.value)
    return [];
  const isKnown = ({ controller }: ClusterSources): boolean =>
    controllerVersion(controller) !== undefined && !/^v?0\./.test(controller?.version?.value ?? '');
  if (isKnown(before) && isKnown(after)) return [];
  const reason = 'karpctl knows what an upgrade does only between exact versions of Karpenter 1.';
  const change = {
    field: 'version',
    old: was ? asWritten(was.value) : undefined,
    new: is ? asWritten(is.value) : undefined,
  };
  return [{ ...doubt('Karpenter', reason, is?.locate([])), ...change }];
}

export function compareCluster(was: ClusterSources, is: ClusterSources, options: DiffOptions): ClusterComparison {
  const before = readCluster(was, options);
  const after = readCluster(is, options);
  const isIn =
    (invalid: readonly InvalidObject[]) =>
    ({ object }: InvalidObject): boolean =>
      invalid.some((other) => equal(other.object.value, object.value));
  const kept = after.invalid.filter(isIn(before.invalid));
  const mended = before.invalid.filter((each) => !isIn(kept)(each));

  const isPool = ({ value }: Located<ValueMap>): boolean => value.kind === 'NodePool';
  const outlines = kept
    .map(({ object }) => object)
    .filter(isPool)
    .map(outline);
  const valid = new Map(
    [...after.side.nodePools, ...after.side.nodeClasses].map((each) => [objectId(each.value), each]),
  );
  const standIns = mended.flatMap(
    ({ object }) => valid.get(identityOf(object) ?? '') ?? (isPool(object) ? outline(object) : []),
  );
  const oldSide = withObjects(before.side, [...outlines, ...standIns]);
  const newSide = withObjects(after.side, outlines);
  const compared = compareFleets(oldSide, newSide, { catalog: shippedCatalog() });

  const classes = new Map(newSide.nodePools.map((pool) => [pool.value.metadata.name, classOf(pool)]));
  const everywhere = versionDoubts(was, is, options);
  const impact = withDoubts(compared, ({ name, impact: own }) => {
    const ids: unknown[] = [`NodePool/${name}`, classes.get(name)];
    const doubts = mended.filter(({ object }) => ids.includes(identityOf(object))).map(invalidDoubt);
    return own === 'created' ? [] : [...doubts, ...everywhere];
  });
  const hasOutline = new Set(outlines.map(identityOf));
  const pools = impact.pools.map((pool) =>
    hasOutline.has(`NodePool/${pool.name}`) ? { ...pool, pace: undefined } : pool,
  );

  const diagnostics = [...after.diagnostics];
  for (const each of after.invalid)
    diagnostics.push(...each.errors.map((error) => (kept.includes(each) ? asWarning(error) : error)));
  diagnostics.push(
    ...before.diagnostics.filter(
      ({ severity, code }) => severity === 'error' && !diagnostics.some((each) => each.code === code),
    ),
  );
  const valuesOf = ({ documents }: ClusterSources): ValueMap[] =>
    documents.filter(concernsNodes).map(({ value }) => value);
  const drifts = controllerFindings(oldSide, newSide).some((each) => each.impact !== 'none');
  const held = new Set([...was.documents, ...is.documents].map(identityOf));
  const isEmpty = ({ nodePools, nodeClasses }: Side): boolean => nodePools.length + nodeClasses.length === 0;
  return {
    impact: { ...impact, pools, changed: impact.changed || mended.length + everywhere.length > 0 },
    diagnostics: equal(valuesOf(was), valuesOf(is)) ? diagnostics.map(asWarning) : diagnostics,
    isStrayUpgrade: pools.length === 0 && (drifts || everywhere.length > 0),
    absentClasses: new Map([...classes].filter(([, id]) => !held.has(id))),
    isEmpty: {
      old: isEmpty(oldSide) && before.invalid.length === 0,
      new: isEmpty(newSide) && after.invalid.length === 0,
    },
  };
}
