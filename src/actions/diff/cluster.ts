// Compares the manifests of one cluster.

import { compareFleets } from '../../analysis/impact/compare.js';
import { controllerFindings } from '../../analysis/impact/controller.js';
import { manifestDeletionAdvice } from '../../analysis/impact/deletion.js';
import { doubt, withDoubts } from '../../analysis/impact/doubts.js';
import type { Cause, FleetImpact } from '../../analysis/impact/types.js';
import type { Diagnostic } from '../../base/diagnostics/diagnostic.js';
import type { Located } from '../../base/diagnostics/origin.js';
import { equal } from '../../base/tree.js';
import { asWritten } from '../../base/unknown.js';
import { shippedCatalog } from '../../catalog/store.js';
import { controllerVersion } from '../../compiler/config/cluster.js';
import type { NodePool } from '../../karpenter/types.js';
import type { ClusterSources } from '../../sources/clusters.js';
import { concernsNodes, identityOf } from '../../sources/plain.js';
import type { DiffOptions } from '../options.js';
import { comparable } from './invalid.js';
import type { StagedOptions } from './snapshot.js';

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

function classOf({ value }: Located<NodePool>): string {
  const { kind, name } = value.spec.template.spec.nodeClassRef;
  return `${kind}/${name}`;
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

/** The charts before 1.0 read other values, such as the gate that turns drift on. */
function oldChartDoubts({ controller: was }: ClusterSources, { controller: is }: ClusterSources): Cause[] {
  const isOld = /^v?0\./.test(is?.version?.value ?? '') && was?.version?.value === is?.version?.value;
  if (!isOld || equal(was?.values?.value, is?.values?.value)) return [];
  const reason = "The controller's values changed, and karpctl knows only those of the charts of Karpenter 1.";
  return [doubt('Karpenter', reason, is?.version?.locate([]))];
}

export function compareCluster(was: ClusterSources, is: ClusterSources, options: StagedOptions): ClusterComparison {
  const { before, after, doubts, outlined, diagnostics } = comparable(was, is, options);
  const classes = new Map(after.nodePools.map((pool) => [pool.value.metadata.name, classOf(pool)]));
  const ofValues = oldChartDoubts(was, is);
  const everywhere = [
    ...versionDoubts(was, is, options),
    ...ofValues,
    ...doubts.filter(({ object }) => !object.includes('/')),
  ];
  const live = before.nodePools.length + after.nodePools.length > 0 && options.stage?.offer({ side: after });
  const compared = compareFleets(before, after, { catalog: shippedCatalog(), ...live });
  const impact = withDoubts(compared, ({ name, impact: own }) => {
    const reaching = doubts.filter(({ object }) => object === `NodePool/${name}` || object === classes.get(name));
    return own === 'created' && reaching.length === 0 ? [] : [...reaching, ...everywhere];
  });
  const pools = impact.pools.map((pool) => {
    const gone = pool.impact === 'deleted' && before.nodePools.find(({ value }) => value.metadata.name === pool.name);
    if (gone) return { ...pool, advice: pool.advice && manifestDeletionAdvice(gone.value) };
    return outlined.has(`NodePool/${pool.name}`) ? { ...pool, pace: undefined } : pool;
  });
  // A release before 1.0 is compared as 1.0, which is not the version to show.
  const isVersion = ({ object, field }: Cause): boolean => object === 'Karpenter' && field === 'version';
  const isDoubted = (each: Cause): boolean =>
    isVersion(each) ? everywhere.some(isVersion) : each.object === 'Karpenter' && ofValues.length > 0;
  const others = impact.others.filter((each) => !isDoubted(each));
  const drifts = controllerFindings(before, after).some((each) => each.impact !== 'none');
  const held = new Set([...was.documents, ...is.documents].map(identityOf));
  const isEmpty = ({ documents }: ClusterSources): boolean => !documents.some(concernsNodes);
  return {
    impact: { ...impact, pools, others, changed: impact.changed || doubts.length + everywhere.length > 0 },
    diagnostics,
    isStrayUpgrade: pools.length === 0 && (drifts || everywhere.length > 0),
    absentClasses: new Map([...classes].filter(([, id]) => !held.has(id))),
    isEmpty: { old: isEmpty(was), new: isEmpty(is) },
  };
}
