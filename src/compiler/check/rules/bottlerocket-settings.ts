import type { Code, Problem } from '../../../base/diagnostics/diagnostic.js';
import { didYouMean } from '../../../base/diagnostics/wording.js';
import { isNewerThanKnown } from '../../../karpenter/features.js';
import type { Kubelet } from '../../../karpenter/types.js';
import { KUBERNETES_SETTINGS, keepsSetting, type Shape } from '../../../karpenter/user-data/bottlerocket.js';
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
    summary:
      "A key of Bottlerocket's settings.kubernetes has a type that Karpenter cannot decode, so no node launches.",
  },
} as const satisfies Record<string, Code>;

type Finding = readonly [Code, Pick<Problem, 'message' | 'fix' | 'severity'>];

const SECTION = ['settings', 'kubernetes'];
const SCALARS = { text: 'string', integer: 'bigint', boolean: 'boolean' } as const;
const INSTEAD = new Map([
  ['max-pods', "Set the class's kubelet.maxPods."],
  ['node-taints', "Set the pool's taints."],
]);

/** The keys that lead to the first value of the wrong type, and the shape that it should have. */
function misfit(value: TomlValue, shape: Shape): { keys: string[]; shape: Shape } | undefined {
  if (shape === 'unknown') return undefined;
  const here = { keys: [], shape };
  if (typeof shape === 'string') return typeof value === SCALARS[shape] ? undefined : here;
  if ('list' in shape)
    return Array.isArray(value) && !value.some((item) => misfit(item, shape.list)) ? undefined : here;
  if (!isTable(value)) return here;
  for (const [key, item] of Object.entries(value)) {
    const inner = misfit(item, shape.table);
    if (inner) return { ...inner, keys: [key, ...inner.keys] };
  }
  return undefined;
}

function typeFinding(path: readonly string[], shape: Shape): Finding {
  const words = { text: 'a text in quotes', integer: 'a whole number', boolean: 'true or false', unknown: 'a value' };
  const collection = typeof shape === 'object' && 'list' in shape ? 'a list of texts' : 'a table';
  const wanted = typeof shape === 'string' ? words[shape] : collection;
  const message = `Karpenter can read ${path.join('.')} only as ${wanted}, so no node launches.`;
  const hasDots = shape === 'text' && path.length > 3;
  return [
    codes.wrongType,
    { message, fix: `Write ${wanted}.${hasDots ? ' A key with a dot in it needs quotes too.' : ''}` },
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
    for (const path of [SECTION.slice(0, 1), SECTION]) {
      const value = tomlAt(reading.table, path);
      if (value !== undefined && !isTable(value)) reportAt(path, typeFinding(path, { table: 'unknown' }));
    }
    const sections = tomlAt(reading.table, ['settings']);
    for (const key of Object.keys(isTable(sections) ? sections : {})) {
      const fix = key.toLowerCase() === 'kubernetes' ? undefined : didYouMean(key, ['kubernetes']);
      if (fix) reportAt(['settings', key], [codes.dropped, { message: `Bottlerocket has no settings.${key}.`, fix }]);
    }
    const settings = tomlAt(reading.table, SECTION);
    for (const [key, value] of Object.entries(isTable(settings) ? settings : {})) {
      const setting = KUBERNETES_SETTINGS.get(key.toLowerCase());
      const wrong = setting && keepsSetting(setting, release) ? misfit(value, setting.shape) : undefined;
      const path = [...SECTION, key, ...(wrong?.keys ?? [])];
      reportAt(path, wrong ? typeFinding(path, wrong.shape) : fateOf(key, spec.kubelet ?? {}, release));
    }
  },
};
