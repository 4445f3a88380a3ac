import type { Code, Problem } from '../../../base/diagnostics/diagnostic.js';
import { didYouMean } from '../../../base/diagnostics/wording.js';
import { getKey } from '../../../base/tree.js';
import { isNewerThanKnown } from '../../../karpenter/features.js';
import type { Kubelet } from '../../../karpenter/types.js';
import {
  BOOTSTRAP_COMMANDS,
  HOST_SETTINGS,
  KUBERNETES_SETTINGS,
  keepsSetting,
  type KubernetesSetting,
  type Shape,
} from '../../../karpenter/user-data/bottlerocket.js';
import { Flaw } from '../../../karpenter/user-data/flaw.js';
import { isTable, tomlAt, tomlOffset, type TomlValue } from '../../../karpenter/user-data/toml.js';
import { NEWEST_MINOR } from '../../../karpenter/version.js';
import type { Rule } from '../rule.js';
import { userDataSite } from '../sites.js';
import { userDataOf } from '../user-data.js';

export const codes = {
  dropped: {
    name: 'bottlerocket-setting-dropped',
    severity: 'warning',
    summary:
      "Karpenter drops a key of Bottlerocket's user data: one outside settings, or one of settings.kubernetes that it does not know.",
  },
  overwritten: {
    name: 'bottlerocket-setting-overwritten',
    severity: 'warning',
    summary: "Karpenter replaces a key of Bottlerocket's settings.kubernetes with a value of its own.",
  },
  wrongType: {
    name: 'bottlerocket-setting-type',
    severity: 'error',
    summary: "A key of Bottlerocket's settings has a type that Karpenter or Bottlerocket cannot decode.",
  },
} as const satisfies Record<string, Code>;

type Finding = readonly [Code, Pick<Problem, 'message' | 'fix' | 'severity'>];

const SECTION = ['settings', 'kubernetes'];
const ANY_TABLE: KubernetesSetting = { shape: { fields: {} } };
const SCALARS = { text: 'string', integer: 'bigint', boolean: 'boolean' } as const;
const INSTEAD = new Map([
  ['max-pods', "Set the class's kubelet.maxPods."],
  ['node-taints', "Set the pool's taints."],
]);

interface Misfit {
  /** The keys that lead to the value. */
  readonly keys: readonly string[];
  /** The shape that it should have. */
  readonly shape: Shape;
  /** A table stands where a user's own key should have a text, as an unquoted dot makes it. */
  readonly isDotted?: boolean;
}

/** The first value of the wrong type. */
function misfit(value: TomlValue, shape: Shape): Misfit | undefined {
  const here = { keys: [], shape };
  if (typeof shape === 'string') return typeof value === SCALARS[shape] ? undefined : here;
  if ('list' in shape)
    return Array.isArray(value) && !value.some((item) => misfit(item, shape.list)) ? undefined : here;
  if (!isTable(value)) return here;
  for (const [key, item] of Object.entries(value)) {
    const own = 'table' in shape ? shape.table : getKey(shape.fields, key.toLowerCase());
    const inner = own && misfit(item, own);
    const isDotted = 'table' in shape && own === 'text' && isTable(item);
    if (inner) return { isDotted, ...inner, keys: [key, ...inner.keys] };
  }
  return undefined;
}

function describeShape(shape: Shape): string {
  if (typeof shape === 'string')
    return { text: 'a text in quotes', integer: 'a whole number', boolean: 'true or false' }[shape];
  if (!('list' in shape)) return 'a table';
  return shape.list === 'text' ? 'a list of texts' : 'a list of lists of texts';
}

function typeFinding(path: readonly string[], { shape, isDotted }: Misfit): Finding {
  const wanted = describeShape(shape);
  const [reader, effect] = HOST_SETTINGS.has(path[1] ?? '') ? ['Bottlerocket', 'boots'] : ['Karpenter', 'launches'];
  const message = `${reader} can read ${path.join('.')} only as ${wanted}, so no node ${effect}.`;
  return [
    codes.wrongType,
    { message, fix: `Write ${wanted}.${isDotted ? ' A key with a dot in it needs quotes too.' : ''}` },
  ];
}

function fateOf(key: string, kubelet: Kubelet, release: string): Finding | undefined {
  // Karpenter's TOML library matches a key to a field in any letter case.
  const setting = KUBERNETES_SETTINGS.get(key.toLowerCase());
  const name = [...SECTION, key].join('.');
  if (!setting || !keepsSetting(setting, release)) {
    const isNewer = isNewerThanKnown(release);
    const fix = setting?.since
      ? `It needs Karpenter ${setting.since} or later.`
      : (didYouMean(key, KUBERNETES_SETTINGS.keys()) ?? 'Remove it, or set it with apiclient in a bootstrap command.');
    const message = `Karpenter ${isNewer ? `1.${NEWEST_MINOR}` : release} does not know ${name}, and drops it.`;
    return [codes.dropped, { message, fix, severity: isNewer ? 'note' : 'warning' }];
  }
  const { replacedBy } = setting;
  if (replacedBy === 'karpenter') {
    const message = `Karpenter sets ${name} itself, so this value has no effect.`;
    return [codes.overwritten, { message, fix: INSTEAD.get(key) ?? 'Remove it.' }];
  }
  if (replacedBy === undefined || kubelet[replacedBy] === undefined) return undefined;
  const message = `The class's kubelet.${replacedBy} replaces all of ${name}.`;
  return [codes.overwritten, { message, fix: `Keep only kubelet.${replacedBy}, which Karpenter also plans with.` }];
}

export const bottlerocketSettings: Rule = {
  codes,
  renderedClass(nodeClass, { version: { release } }, report) {
    const { spec } = nodeClass.value;
    const text = spec.userData;
    const reading = text && userDataOf(spec);
    if (!reading || reading instanceof Flaw || reading.format !== 'toml') return;
    const reportAt = (path: readonly string[], finding: Finding | undefined): void =>
      finding && report(finding[0], { ...userDataSite(nodeClass, tomlOffset(text, path)), ...finding[1] });
    for (const key of Object.keys(reading.table).filter((each) => each.toLowerCase() !== 'settings')) {
      const message = `Karpenter keeps only what is under "settings", and drops "${key}".`;
      reportAt(
        [key],
        [
          codes.dropped,
          { message, fix: didYouMean(key, ['settings']) ?? 'Put it under a header such as [settings.kubernetes].' },
        ],
      );
    }
    const entriesAt = (path: readonly string[]): [string, TomlValue][] => {
      const value = tomlAt(reading.table, path);
      return Object.entries(isTable(value) ? value : {});
    };
    const fits = (path: readonly string[], value: TomlValue, setting: KubernetesSetting | undefined): boolean => {
      const wrong = setting && keepsSetting(setting, release) ? misfit(value, setting.shape) : undefined;
      if (wrong) reportAt([...path, ...wrong.keys], typeFinding([...path, ...wrong.keys], wrong));
      return !wrong;
    };
    for (const [root, sections] of entriesAt([])) {
      if (root.toLowerCase() !== 'settings' || !fits([root], sections, ANY_TABLE)) continue;
      for (const [name, section] of entriesAt([root])) {
        const path = [root, name];
        const shape = HOST_SETTINGS.get(name);
        if (shape) fits(path, section, { shape });
        else if (name.toLowerCase() === 'bootstrap-commands') fits(path, section, BOOTSTRAP_COMMANDS);
        else if (name.toLowerCase() !== 'kubernetes') {
          const fix = didYouMean(name, ['kubernetes']);
          if (fix) reportAt(path, [codes.dropped, { message: `Bottlerocket has no settings.${name}.`, fix }]);
        } else if (fits(path, section, ANY_TABLE)) {
          for (const [key, value] of entriesAt(path)) {
            if (fits([...path, key], value, KUBERNETES_SETTINGS.get(key.toLowerCase())))
              reportAt([...path, key], fateOf(key, spec.kubelet ?? {}, release));
          }
        }
      }
    }
  },
};
