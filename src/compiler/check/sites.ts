import type { Located, Site } from '../../base/diagnostics/origin.js';
import { holdsUnknown } from '../../base/unknown.js';
import type { EC2NodeClass } from '../../karpenter/types.js';
import { UNKNOWN_LINE } from './unknowns.js';

/** Whether the user wrote it, and not the chart's defaults or the module layer. */
export function isUsers({ origin }: Site): boolean {
  return origin?.kind !== 'built-in';
}

/** Where a mistake takes several values, the first that the user wrote is the one to show. */
export function firstUsers(...sites: readonly Site[]): Site {
  return sites.find(isUsers) ?? sites[0] ?? {};
}

/** The line of a class's user data that holds an offset. */
export function userDataSite(nodeClass: Located<EC2NodeClass>, offset: number): Site {
  const text = nodeClass.value.spec.userData ?? '';
  const [line] = text.slice(text.slice(0, offset).lastIndexOf('\n') + 1).split('\n', 1);
  if (holdsUnknown(line)) return { path: UNKNOWN_LINE };
  const site = nodeClass.locate(['spec', 'userData']);
  return site.origin?.within && !site.origin.sensitive ? { ...site, origin: site.origin.within(offset) } : site;
}
