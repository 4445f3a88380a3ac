import { ENTRY_KINDS, type EntryKind } from '../../../karpenter/fields.js';
import type { Report } from '../../../base/diagnostics/diagnostic.js';
import { locateUnder, type Locate, type Located } from '../../../base/diagnostics/origin.js';
import type { Path } from '../../../base/diagnostics/path.js';
import { isMap, setKey, type ValueMap } from '../../../base/tree.js';

/** One key of `nodePools` or `ec2NodeClasses`. */
export interface NamedEntry {
  readonly kind: EntryKind;
  readonly name: string;
  /** `Kind/name` of its object. */
  readonly id: string;
  readonly entry: Located<ValueMap>;
}

/** Returns the entry itself where it has nothing to change. */
export type EntryEdit = (entry: NamedEntry, report: Report) => Located<ValueMap>;

export function isEnabled({ entry }: NamedEntry): boolean {
  return entry.value.enabled !== false;
}

export function entriesOf({ value, locate }: Located<ValueMap>): NamedEntry[] {
  return ENTRY_KINDS.flatMap((kind) => {
    const section = value[kind.section];
    return Object.entries(isMap(section) ? section : {}).flatMap(([name, entry]) =>
      isMap(entry)
        ? {
            kind,
            name,
            id: `${kind.kind}/${name}`,
            entry: { value: entry, locate: locateUnder(locate, [kind.section, name]) },
          }
        : [],
    );
  });
}

/** The object, as `Kind/name`, whose entry a path of the values lies in. */
export function objectAt([section, name]: Path): string | undefined {
  const kind = ENTRY_KINDS.find((each) => each.section === section)?.kind;
  return kind && name !== undefined ? `${kind}/${name}` : undefined;
}

/** A `Report` whose problems concern one object. */
export function reportOn(object: string, report: Report): Report {
  return (code, problem) => report(code, { object, ...problem });
}

/** The values with every entry edited. */
export function editEntries(values: Located<ValueMap>, edit: EntryEdit, report: Report): Located<ValueMap> {
  const sections: Record<string, ValueMap> = {};
  const locators = new Map<string, Locate>();
  for (const named of entriesOf(values)) {
    const edited = edit(named, reportOn(named.id, report));
    if (edited === named.entry) continue;
    const { section } = named.kind;
    setKey((sections[section] ??= { ...(values.value[section] as ValueMap) }), named.name, edited.value);
    locators.set(`${section}/${named.name}`, edited.locate);
  }
  if (locators.size === 0) return values;
  return {
    value: { ...values.value, ...sections },
    locate: (path, part) => locators.get(`${path[0]}/${path[1]}`)?.(path.slice(2), part) ?? values.locate(path, part),
  };
}
