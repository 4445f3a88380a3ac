import type { Catalog } from '../../../catalog/catalog.js';
import type { Report } from '../../../base/diagnostics/diagnostic.js';
import { locateUnder, type Located, type Site } from '../../../base/diagnostics/origin.js';
import { byText, equal, isMap, type Value, type ValueMap } from '../../../base/tree.js';
import { reportOn } from '../values/entries.js';
import { FLAGS, readArguments, type Field } from './arguments.js';
import { codes } from './codes.js';
import type { SettingSpec } from './schema.js';
import { covers, scopeOf, type SettingScope } from './scope.js';

export const SETTINGS_KEY = 'instanceTypeSettings';

/** One entry of `instanceTypeSettings`, read. */
export interface Setting {
  readonly name: string;
  readonly weight: number;
  readonly scope: SettingScope;
  readonly retired: Site | undefined;
  readonly site: Site;
  /** What it sets on a node, by `fieldName`. */
  readonly fields: ReadonlyMap<string, Field>;
  readonly vmReservedMemory: { readonly value: string | number; readonly site: Site } | undefined;
}

/** A field, with the setting that won it. */
export interface Winner extends Field {
  readonly setting: string;
}

export function settingId(name: string): string {
  return `InstanceTypeSetting/${name}`;
}

/** `maxPods`, `kubeReserved.cpu` or `--kube-api-qps`. */
function fieldName({ path: [key, item] }: Field): string {
  if (key === FLAGS) return `--${item}`;
  return item === undefined ? key : `${key}.${item}`;
}

function fieldsOf({ value: spec, locate }: Located<SettingSpec>, report: Report): Map<string, Field> {
  const { extraArguments = [], containerRuntime, ...kubelet } = spec.kubeletConfiguration ?? {};
  const inKubelet = locateUnder(locate, ['kubeletConfiguration']);
  const written: Field[] = [
    ...(spec.maxPods === undefined
      ? []
      : [{ path: ['maxPods'], value: spec.maxPods, site: locate(['maxPods']) } as const]),
    ...Object.entries<Value>(kubelet).flatMap(([key, value]): Field[] =>
      isMap(value)
        ? Object.entries(value).map(([item, each]) => ({
            path: [key, item],
            value: each,
            site: inKubelet([key, item]),
          }))
        : [{ path: [key], value, site: inKubelet([key]) }],
    ),
    ...readArguments({ value: extraArguments, locate: locateUnder(inKubelet, ['extraArguments']) }, report),
  ];
  const fields = new Map<string, Field>();
  for (const field of written) {
    const name = fieldName(field);
    if (!equal(fields.get(name)?.value ?? field.value, field.value)) {
      report(codes.invalidArgument, {
        ...field.site,
        message: `This setting gives ${name} two values.`,
        fix: 'Keep one.',
      });
    }
    fields.set(name, field);
  }
  return fields;
}

/** The settings of values that fit their schema, in the order in which they win: by weight, and then by name. */
export function readSettings(values: Located<ValueMap>, catalog: Catalog, report: Report): Setting[] {
  const entries = Object.entries((values.value[SETTINGS_KEY] ?? {}) as Record<string, SettingSpec>);
  const settings = entries.map(([name, spec]): Setting => {
    const locate = locateUnder(values.locate, [SETTINGS_KEY, name]);
    const about = reportOn(settingId(name), report);
    const { weight = 0, vmReservedMemory: value } = spec;
    return {
      name,
      weight,
      scope: scopeOf({ value: spec.selectors, locate: locateUnder(locate, ['selectors']) }, catalog, about),
      retired: spec.retire ? locate(['retire']) : undefined,
      site: locate([], 'key'),
      fields: fieldsOf({ value: spec, locate }, about),
      vmReservedMemory: value === undefined ? undefined : { value, site: locate(['vmReservedMemory']) },
    };
  });
  return settings.sort((a, b) => b.weight - a.weight || byText(a.name, b.name));
}

export function reportTie(field: string, winner: Setting, loser: Setting, site: Site, report: Report): void {
  report(codes.tie, {
    ...site,
    object: settingId(loser.name),
    message: `"${winner.name}" and "${loser.name}" both have weight ${winner.weight}, and differ in ${field}. "${winner.name}" wins, being first by name.`,
    fix: 'Give one a higher weight.',
  });
}

/** The fields of the nodes of one family or type, or with no value of all other nodes. */
export function winnersFor(
  value: string | undefined,
  settings: readonly Setting[],
  report: Report,
): Map<string, Winner> {
  const winners = new Map<string, Winner & { from: Setting }>();
  for (const setting of settings.filter(({ scope }) => covers(scope, value))) {
    for (const [name, field] of setting.fields) {
      const won = winners.get(name);
      if (!won) winners.set(name, { ...field, setting: setting.name, from: setting });
      else if (won.from.weight === setting.weight && !equal(won.value, field.value))
        reportTie(name, won.from, setting, field.site, report);
    }
  }
  // In a fixed order, so that a change of weights alone cannot change a class's user data.
  return new Map([...winners].sort(([a], [b]) => byText(a, b)));
}
