import { isOmitted } from '../../../karpenter/fields.js';
import type { Report } from '../../../base/diagnostics/diagnostic.js';
import type { Located } from '../../../base/diagnostics/origin.js';
import { equal, type ValueMap } from '../../../base/tree.js';
import { codes } from '../codes.js';
import type { NamedEntry } from '../values/entries.js';
import { DISCOVERED_FIELDS, isDiscovered, type Globals } from './build.js';

/** Warns where discovery replaces a class's own terms. Returns false where it has no tag to look for. */
export function checkDiscovery(
  { id, entry }: NamedEntry,
  values: Located<ValueMap>,
  globals: Globals,
  isDocument: boolean,
  report: Report,
): boolean {
  for (const field of DISCOVERED_FIELDS.filter((each) => isDiscovered(each, entry.value, globals, isDocument))) {
    const tags = globals.discovery?.[field];
    if (isOmitted('tags', tags)) {
      report(codes.emptyDiscovery, {
        ...values.locate(['global', 'eksDiscovery', 'enabled']),
        message: 'global.eksDiscovery is on, but has no tag to look for.',
        fix: 'Set global.eksDiscovery.clusterName.',
      });
      return false;
    }
    if (isOmitted(field, entry.value[field]) || equal(entry.value[field], [{ tags }])) continue;
    report(codes.discoveryWins, {
      ...entry.locate([field], 'key'),
      object: id,
      message: `Discovery is on, so it replaces these ${field} by its own tags.`,
      fix: 'To use them, set eksDiscovery: false on the class and give both its subnet and its security group terms. Otherwise remove them.',
    });
  }
  return true;
}
