// An object's own metadata never reaches its nodes, but the tools that install it act on some.

import type { ValueMap } from '../../base/tree.js';
import { HOOK as HELM_HOOK, REVISION_ANNOTATION } from '../../karpenter/marks.js';
import { differences, isCertain, type Difference } from './differences.js';
import { differenceAt, finding, harmless, unknown, type Finding, type Pair, type Verdict } from './finding.js';

/** What Karpenter, Helm, kubectl and karpctl write on an object for their own use. */
const BOOKKEEPING =
  /^(karpenter\.(sh|k8s\.aws)\/\w+-hash|meta\.helm\.sh\/|app\.kubernetes\.io\/managed-by$|kubectl\.kubernetes\.io\/)/;

const HOOK = /^(helm\.sh|argocd\.argoproj\.io)\/hook(-delete-policy)?$/;

/** By annotation: the values with which Argo CD or Flux deletes an object and creates it again, in place of an update. */
const FORCING: ReadonlyMap<string, RegExp> = new Map([
  ['argocd.argoproj.io/sync-options', /\bForce=true\b/],
  ['kustomize.toolkit.fluxcd.io/force', /^enabled$/i],
]);

function annotationVerdict({ after }: Difference): Verdict {
  const key = String(after.path.at(-1));
  // `hookFindings` judges a pool that is a Helm hook from now on.
  if (HOOK.test(key) && (key !== HELM_HOOK || after.value === undefined))
    return unknown(
      'Helm and Argo CD delete a hook and create it again. A pool that is deleted loses its nodes at once.',
    );
  if (typeof after.value === 'string' && FORCING.get(key)?.test(after.value))
    return unknown(
      'With this annotation, a sync may delete the object and create it again. A pool then loses its nodes at once.',
    );
  return harmless("An object's own metadata never reaches its nodes.");
}

function ownerFindings(pair: Pair<ValueMap>): Finding[] {
  const difference = differenceAt(pair, ['metadata', 'ownerReferences']);
  if (difference.after.value === undefined || !isCertain(difference)) return [];
  return [finding(pair, difference, unknown('Kubernetes deletes an object at once if its owners do not exist.'))];
}

export function metadataFindings(pair: Pair<ValueMap>): Finding[] {
  const isBookkeeping = (key: string): boolean => key === REVISION_ANNOTATION || BOOKKEEPING.test(key);
  const changesOf = (map: string): Difference[] => {
    const { before, after } = differenceAt(pair, ['metadata', map]);
    return differences(before, after).filter(
      (each) => isCertain(each) && !isBookkeeping(String(each.after.path.at(-1))),
    );
  };
  return [
    ...changesOf('labels').map((each) => finding(pair, each, harmless("An object's labels never reach its nodes."))),
    ...changesOf('annotations').map((each) => finding(pair, each, annotationVerdict(each))),
    ...ownerFindings(pair),
  ];
}
