// The values from which the chart renders exactly the imported objects, above the module layer and its own defaults.

import { documentId, type Document } from '../../karpenter/document.js';
import { SETTING_KIND } from '../config/documents/identify.js';
import { CLASS, ENTRY_KINDS, isOmitted, type EntryKind } from '../../karpenter/fields.js';
import { nodeRoleName } from '../config/terraform-settings.js';
import { asMap, DISCOVERED_FIELDS, globalsOf, type Globals } from '../lower/objects/build.js';
import { raiseObject } from '../lower/objects/raise.js';
import { CHART_DEFAULTS } from '../lower/values/chart-defaults.js';
import { moduleValues } from '../lower/values/merge.js';
import { equal, getKey, getPath, isMap, type Value, type ValueMap } from '../../base/tree.js';
import { entryKindOf } from './objects.js';

const ROLE_NAME = /^[\w+=,.@-]{1,64}$/;

/** The role of the most classes, as `terraform.nodeRole` would give it back. */
export function commonRole(objects: readonly Document[]): string | undefined {
  const counts = new Map<string, number>();
  for (const { value } of objects) {
    const role = getPath(value, ['spec', 'role']);
    if (typeof role === 'string' && ROLE_NAME.test(role)) counts.set(role, (counts.get(role) ?? 0) + 1);
  }
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0];
}

/** Adds a null for each default that the entry does not replace, so that the default is deleted. */
function withoutDefaults(entry: ValueMap, defaults: ValueMap): ValueMap {
  const result = { ...entry };
  for (const [key, preset] of Object.entries(defaults)) {
    const own = getKey(entry, key);
    if (isMap(own) && isMap(preset)) result[key] = withoutDefaults(own, preset);
    else if (own === undefined && key !== 'enabled' && !isOmitted(key, preset)) result[key] = null;
  }
  return result;
}

function sectionOf(kind: EntryKind, objects: readonly Document[], globals: Globals): ValueMap {
  const entries = objects
    .filter((object) => entryKindOf(object) === kind)
    .map(({ value }): [string, Value] => {
      const { name } = value.metadata;
      const entry = raiseObject(kind, value, globals);
      return [name, withoutDefaults(entry, asMap(getPath(CHART_DEFAULTS, [kind.section, name])))];
    });
  // The module layer switches `default` on.
  return { default: { enabled: false }, ...Object.fromEntries(entries) };
}

function isFoundBy({ discovery }: Globals, { value }: Document): boolean {
  return (
    value.kind === CLASS.kind &&
    DISCOVERED_FIELDS.every((field) => equal(getPath(value, ['spec', field]), [{ tags: discovery?.[field] }]))
  );
}

/** The key under `extraObjects`, which is the one that a document under `resources` gets. */
export function extraKey(object: Document): string {
  return documentId(object).replace('/', '-');
}

export function importedValues(objects: readonly Document[], cluster: string, nodeRole: string | undefined): ValueMap {
  const layered = globalsOf(moduleValues(cluster, nodeRoleName(cluster, { nodeRole })));
  const discovers = objects.some((object) => isFoundBy(layered, object));
  // Without a role of the user's, the module layer's is one that Terraform creates, and no class may rely on it.
  const globals = { ...layered, role: nodeRole, discovery: discovers ? layered.discovery : undefined };
  const others = objects.filter((object) => !entryKindOf(object));
  const settings = others.filter(({ value }) => value.kind === SETTING_KIND);
  const extras = others.filter(({ value }) => value.kind !== SETTING_KIND);
  const hasClasses = objects.some(({ value }) => value.kind === CLASS.kind);
  const sections: ValueMap = {
    global: discovers || !hasClasses ? {} : { eksDiscovery: { enabled: false } },
    ...Object.fromEntries(ENTRY_KINDS.map((kind) => [kind.section, sectionOf(kind, objects, globals)])),
    instanceTypeSettings: Object.fromEntries(settings.map(({ value }) => [value.metadata.name, asMap(value.spec)])),
    extraObjects: Object.fromEntries(extras.map((object) => [extraKey(object), object.value])),
  };
  return Object.fromEntries(Object.entries(sections).filter(([key, section]) => !isOmitted(key, section)));
}
