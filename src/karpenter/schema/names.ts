// Kubernetes' rules for names, which apply to every object's metadata.

import { dnsLabelPattern, dnsSubdomainPattern, labelValue, matches } from './patterns.js';

export function isDnsLabel(name: string): boolean {
  return name.length <= 63 && matches(dnsLabelPattern, name);
}

export function isDnsSubdomain(name: string): boolean {
  return name.length <= 253 && matches(dnsSubdomainPattern, name);
}

export function isLabelValue(value: string): boolean {
  return value.length <= 63 && matches(labelValue.pattern, value);
}

/** The form of a label's key: a name, after an optional `prefix/`. */
export function isQualifiedName(key: string): boolean {
  const slash = key.indexOf('/');
  const name = key.slice(slash + 1);
  return name !== '' && isLabelValue(name) && (slash < 0 || isDnsSubdomain(key.slice(0, slash)));
}
