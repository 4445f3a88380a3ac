// An upgrade deletes whatever the new chart lacks, and a CRD takes every object of its kind with it.

import { listed } from '../../base/diagnostics/wording.js';
import { isKept } from '../../clients/helm/ownership.js';
import { CRDS, NODE_CLAIMS, NODE_CLASSES, NODE_POOLS } from '../../clients/kube/resources.js';
import { RELEASES } from '../../compiler/emit/terraform/addresses.js';
import { objectId } from '../../karpenter/types.js';
import { crdName, findRelease } from '../live.js';
import { isDeploying } from '../plan/releases.js';
import { isTaken } from './adoption.js';
import type { ForecastInput } from './forecast.js';

const VITAL = [NODE_POOLS, NODE_CLASSES, NODE_CLAIMS];

function crdDoubts({ live, changes: { crds: change } }: ForecastInput): string[] {
  if (change?.action !== 'update' || change.sameContent) return [];
  const kept = live.existing.crds.filter(({ object }) => isKept(object.metadata)).map(({ object }) => objectId(object));
  const held = (findRelease(live.releases, change.from)?.deployed ?? [])
    .filter((entry) => entry.kind === CRDS.kind && !kept.includes(objectId(entry)))
    .map(({ metadata }) => metadata.name);
  const atRisk = VITAL.map(crdName).filter((name) => held.includes(name) && !change.content?.crds.includes(name));
  if (atRisk.length === 0 || change.published) return [];
  return [
    change.content
      ? `karpctl cannot confirm that the new CRD chart renders ${listed(atRisk, 'or')}. Helm deletes a CRD that is no longer in templates/, even if it moved to crds/, and Kubernetes then deletes every object of that kind.`
      : "karpctl cannot read the new CRD chart, so it cannot confirm that the chart still has Karpenter's CRDs. It can read the chart if terraform.charts.crds names a local folder or archive.",
  ];
}

/** A chart that wraps Karpenter's can hold anything, and any change of its values can drop it. */
function wrapperDoubts({ live, adoption, changes: { controller: change } }: ForecastInput): string[] {
  if (change?.action !== 'update' || change.newChart !== undefined) return [];
  const vital = (findRelease(live.releases, change.from)?.deployed ?? [])
    .filter((entry) => !isTaken(entry, adoption.objects))
    .filter(({ kind, metadata }) => VITAL.some((each) => each.kind === kind || crdName(each) === metadata.name));
  if (vital.length === 0) return [];
  const ids = listed(vital.map(objectId), 'and', 4);
  return [`The release ${RELEASES.controller.name} holds ${ids}, which its upgrade may change or delete.`];
}

function hazardDoubts({ changes }: ForecastInput): string[] {
  return (['crds', 'controller'] as const)
    .filter((key) => isDeploying(changes[key]))
    .flatMap((key) =>
      (changes[key]?.content?.hazards ?? []).map(
        (path) => `The chart of the release ${RELEASES[key].name} has a Helm hook, a pool or a class, in ${path}.`,
      ),
    );
}

/** Why the charts that karpctl did not write may delete what nodes depend on. */
export function chartDoubts(facts: ForecastInput): string[] {
  return [...crdDoubts(facts), ...wrapperDoubts(facts), ...hazardDoubts(facts)];
}
