import { getPath, isMap, type Value } from '../../base/tree.js';
import { holdsUnknown } from '../../base/unknown.js';
import { CLASS, isOmitted } from '../fields.js';
import { codes } from './codes.js';
import { copied, derived, edited, type Document } from '../document.js';
import { KUBELET_ANNOTATION } from './annotations.js';
import type { Conversion } from './conversion.js';

const TEMPLATE = ['spec', 'template', 'spec'];
const DISRUPTION = ['spec', 'disruption'];
export const CLASS_REF = [...TEMPLATE, 'nodeClassRef'];
export const POOL_KUBELET = [...TEMPLATE, 'kubelet'];
const CLASS_GROUP = groupOf(CLASS.apiVersion);

function groupOf(apiVersion: string): string {
  return apiVersion.replace(/\/.*/s, '');
}

/** The EC2NodeClass that a v1 pool names, unless its class is another provider's. */
export function classNameOf({ value }: Document): Value | undefined {
  const [group, name] = ['group', 'name'].map((key) => getPath(value, [...CLASS_REF, key]));
  return (group ?? CLASS_GROUP) === CLASS_GROUP ? name : undefined;
}

function convertClassRef(pool: Document, { changes }: Conversion): Document {
  const ref = getPath(pool.value, CLASS_REF);
  if (!isMap(ref)) return pool;
  const { apiVersion, group, kind, ...rest } = ref;
  // Left in place, a value of the wrong type is refused at its own line.
  if (apiVersion != null && typeof apiVersion !== 'string') return pool;
  if (group == null) changes.push('nodeClassRef gets a group');
  const complete = {
    group: group ?? (apiVersion ? groupOf(apiVersion) : CLASS_GROUP),
    kind: kind || CLASS.kind,
    ...rest,
  };
  const result = edited(pool, CLASS_REF, complete);
  return apiVersion ? derived(result, [...CLASS_REF, 'group'], complete.group, [...CLASS_REF, 'apiVersion']) : result;
}

function moveExpiry(pool: Document, { changes, report }: Conversion): Document {
  const from = [...DISRUPTION, 'expireAfter'];
  const to = [...TEMPLATE, 'expireAfter'];
  const expireAfter = getPath(pool.value, from) ?? getPath(pool.value, to);
  const budgets = [...DISRUPTION, 'budgets'];
  if (expireAfter !== 'Never' && !isOmitted('budgets', getPath(pool.value, budgets))) {
    report(codes.behaviourChanges, {
      ...pool.locate(budgets, 'key'),
      message: 'In v1, these budgets no longer hold back expiry: a node is drained as soon as it expires.',
      fix: 'If they must, set expireAfter: Never. Changing it replaces the running nodes.',
    });
  }
  const hasNowhereToGo = !isMap(getPath(pool.value, TEMPLATE)) && holdsUnknown(pool.value.spec);
  if (getPath(pool.value, from) == null || hasNowhereToGo) return edited(pool, from, undefined);
  if (getPath(pool.value, to) != null) {
    report(codes.notConvertible, {
      ...pool.locate(to, 'key'),
      message: 'expireAfter is set both here and under disruption.',
      fix: 'Remove one of them.',
    });
  }
  changes.push('expireAfter moves to the template');
  return edited(copied(pool, to, pool, from), from, undefined);
}

/** Without `disruption`, the defaults of both versions mean the same. */
function convertConsolidation(pool: Document, { changes, report }: Conversion): Document {
  const disruption = getPath(pool.value, DISRUPTION);
  if (!isMap(disruption) || (disruption.consolidationPolicy ?? 'WhenUnderutilized') !== 'WhenUnderutilized')
    return pool;
  const after = [...DISRUPTION, 'consolidateAfter'];
  const renamed = edited(pool, [...DISRUPTION, 'consolidationPolicy'], 'WhenEmptyOrUnderutilized');
  changes.push('WhenUnderutilized becomes WhenEmptyOrUnderutilized');
  if (disruption.consolidateAfter == null) {
    changes.push('consolidateAfter is 0s');
    return edited(renamed, after, '0s');
  }
  if (disruption.consolidateAfter === 'Never') {
    report(codes.behaviourChanges, {
      ...pool.locate(after),
      message:
        "Never keeps consolidation off, as in v1beta1. Karpenter 1.0's own conversion makes it 0s, which turns it on.",
      fix: 'If the cluster has been consolidating since its upgrade and should go on, remove this line.',
    });
  }
  return renamed;
}

function dropResources(pool: Document, { report }: Conversion): Document {
  const path = [...TEMPLATE, 'resources'];
  const resources = getPath(pool.value, path);
  const parts = isMap(resources) ? Object.values(resources) : [resources];
  if (!parts.every((part) => isOmitted('resources', part))) {
    report(codes.behaviourChanges, {
      ...pool.locate(path, 'key'),
      message: "A v1 pool's template has no resources, so these are dropped.",
      fix: 'Remove them. To ask for larger nodes, add a requirement on karpenter.k8s.aws/instance-cpu or instance-memory.',
    });
  }
  return edited(pool, path, undefined);
}

/** All but the kubelet settings, which depend on the other pools of the class. */
export function convertPool(pool: Document, conversion: Conversion): Document {
  const steps = [convertClassRef, moveExpiry, convertConsolidation, dropResources];
  const converted = steps.reduce((each, step) => step(each, conversion), pool);
  if (!isOmitted('kubelet', getPath(pool.value, POOL_KUBELET))) conversion.changes.push('kubelet leaves the pool');
  // In v1beta1 the field counts, whatever an earlier conversion left in the annotation.
  return edited(converted, KUBELET_ANNOTATION, undefined);
}
