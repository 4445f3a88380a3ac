// Which requests a policy or a binding applies to.

import { getPath, isMap, type ValueMap } from '../../../base/tree.js';
import { holdsUnknown } from '../../../base/unknown.js';
import { selectorKeys, selects } from '../../../karpenter/pods/selector.js';
import type { StringMap } from '../../../karpenter/types.js';
import { needWhole, NoValue } from './cel/values.js';
import type { AdmissionRequest, ApiResource, Operation } from './request.js';
import type { MatchResources, ResourceRule } from './shapes.js';

const among = (list: readonly string[], item: string): boolean => list.includes('*') || list.includes(item);

/** Whether a rule is for this kind and operation, whatever the object's name. */
export function coversKind(rule: ResourceRule, target: ApiResource, operation: Operation): boolean {
  const resources = rule.resources.map((each) => each.replace(/\/\*$/, ''));
  return (
    among([rule.scope ?? '*'], target.isNamespaced ? 'Namespaced' : 'Cluster') &&
    among(rule.operations, operation) &&
    among(rule.apiGroups, target.group) &&
    among(rule.apiVersions, target.version) &&
    among(resources, target.resource)
  );
}

function covers(rule: ResourceRule, request: AdmissionRequest): boolean {
  if (!coversKind(rule, request, request.operation)) return false;
  if (!rule.resourceNames?.length) return true;
  const name = getPath(request.object, ['metadata', 'name']);
  needWhole(name, ['metadata', 'name']);
  return rule.resourceNames.some((each) => each === name);
}

export function labelsOf(object: ValueMap): StringMap {
  const labels = getPath(object, ['metadata', 'labels']);
  return isMap(labels) ? (labels as StringMap) : {};
}

function isSelected({ objectSelector = {} }: MatchResources, { object }: AdmissionRequest): boolean {
  const keys = selectorKeys(objectSelector);
  const written = getPath(object, ['metadata', 'labels']);
  if (keys.length > 0 && holdsUnknown(written)) {
    const read = isMap(written) ? [...Object.keys(written), ...keys.map((key) => written[key])] : written;
    needWhole(read, ['metadata', 'labels']);
  }
  return selects(objectSelector, labelsOf(object));
}

/** Throws `NoValue` where that cannot be told. A selector of namespaces passes every object that has none. */
export function matches(criteria: MatchResources, request: AdmissionRequest): boolean {
  const { resourceRules = [], excludeResourceRules = [], namespaceSelector } = criteria;
  if (resourceRules.length > 0 && !resourceRules.some((rule) => covers(rule, request))) return false;
  if (excludeResourceRules.some((rule) => covers(rule, request)) || !isSelected(criteria, request)) return false;
  if (request.isNamespaced && selectorKeys(namespaceSelector).length > 0)
    throw new NoValue('offline', 'the labels of a namespace, for its namespaceSelector');
  return true;
}
