// Whether a release that the plan installs is the one that karpctl rendered.

import { resolve } from 'node:path';
import { formatPath } from '../../../base/diagnostics/path.js';
import { equal, getPath, isMap, withPath, type Value } from '../../../base/tree.js';
import type { Change } from '../../../clients/terraform/plan-json.js';
import { readYaml } from '../../../formats/helm-values/yaml/read.js';
import type { ReleaseKey, Target } from '../../target.js';
import { chartAddress } from '../releases.js';
import type { ChartAddress, Rendered } from '../rendered.js';
import { textOf } from './names.js';

/** The folder of each chart that karpctl writes. */
export const CHART_FOLDERS = { resources: 'chart', workloads: 'workloads', provisioner: 'provisioner' } as const;

/** The arguments that say how Helm works, and not what it installs. */
const HARMLESS = new RegExp(
  `^(${[
    'name|description|timeouts?|wait|wait_for_jobs|max_history|create_namespace|replace|take_ownership|skip_crds',
    'lint|verify|keyring|pass_credentials|repository_\\w+|render_subchart_notes|disable_\\w+|set_wo_revision',
  ].join('|')})$`,
);

/** After a failed install these uninstall what it adopted. After a failed upgrade they only go back. */
const ROLLS_BACK = ['atomic', 'cleanup_on_fail'];

/** With `ignore_changes`, a state keeps these though no block sets them. */
const LASTING = ['set', 'set_list', 'postrender', 'force_update', 'reuse_values'];

/** What the first layer of values may set, where Terraform wires a release to its role and its queue. */
const WIRING: Partial<Record<ReleaseKey, readonly string[]>> = {
  crds: ['webhook'],
  controller: ['settings.clusterName', 'settings.interruptionQueue', 'serviceAccount', 'podAnnotations'],
  provisioner: ['image', 'region', 'tags', 'serviceAccount', 'podAnnotations'],
};

export interface Expected {
  readonly target: Pick<Target, 'cluster' | 'namespace'>;
  readonly rendered: Rendered;
  /** The output folder. */
  readonly folder: string;
}

function listOf(value: Value | undefined): Value[] {
  return Array.isArray(value) ? value : [];
}

function expectedChart(key: ReleaseKey, { rendered, folder }: Expected): ChartAddress {
  return key === 'crds' || key === 'controller' ? rendered.charts[key] : { chart: resolve(folder, CHART_FOLDERS[key]) };
}

function isWiring(layer: Value | undefined, key: ReleaseKey, { target }: Expected): boolean {
  try {
    const [first, ...others] = readYaml({ path: 'values', text: typeof layer === 'string' ? layer : '' });
    if (!first || others.length > 0 || !isMap(first.value)) return false;
    if (key === 'controller' && getPath(first.value, ['settings', 'clusterName']) !== target.cluster) return false;
    const rest = (WIRING[key] ?? []).reduce(
      (values, path) => withPath(values, path.split('.'), undefined),
      first.value,
    );
    return equal(rest, {}) || equal(rest, { settings: {} });
  } catch {
    return false;
  }
}

function hasOwnValues(layers: readonly Value[], key: ReleaseKey, expected: Expected): boolean {
  const { files, secrets } = expected.rendered;
  // Terraform holds every string in Unicode's composed form.
  const texts = (form: RegExp): string[] =>
    [...files].flatMap(([path, text]) => (form.test(path) ? text.normalize() : []));
  if (key === 'crds') return layers.every((layer) => isWiring(layer, key, expected));
  if (key === 'controller' || key === 'provisioner') {
    return (
      isWiring(layers[0], key, expected) && equal(layers.slice(1), texts(new RegExp(`^terraform/${key}-.*\\.yaml$`)))
    );
  }
  const indexesList = secrets.some(({ release, path }) => release === key && path.some((it) => typeof it === 'number'));
  return (
    (layers.length === 0 && !indexesList) || equal(layers, texts(new RegExp(`^${CHART_FOLDERS[key]}/values\\.yaml$`)))
  );
}

function hasOwnSecrets(entries: readonly Value[], key: ReleaseKey, { rendered }: Expected): boolean {
  const wanted = rendered.secrets
    .filter(({ release }) => release === key)
    .map(({ path, value }) => [formatPath(path).normalize(), String(value).normalize(), typeof value === 'string']);
  const planned = entries
    .filter(isMap)
    .map((it) => [it.name, textOf(it, 'value').replace(/\\(.)/gs, '$1'), it.type === 'string']);
  return equal(planned, wanted);
}

/** Each argument that karpctl renders, and whether the plan has it as rendered. */
function compared({ after = {} }: Change, key: ReleaseKey, expected: Expected): Record<string, boolean> {
  const wanted = expectedChart(key, expected);
  const planned = chartAddress(after, expected.folder);
  return {
    namespace: after.namespace === expected.target.namespace,
    repository: planned.repository === wanted.repository,
    chart: planned.chart === wanted.chart,
    version: wanted.version === undefined || planned.version === wanted.version,
    values: hasOwnValues(listOf(after.values), key, expected),
    set_sensitive: hasOwnSecrets(listOf(after.set_sensitive), key, expected),
    reset_values: after.reset_values === true,
  };
}

/** The arguments of a release that are not as karpctl rendered them, and may alter what Helm installs. */
export function alteredArguments(change: Change, key: ReleaseKey, expected: Expected): string[] {
  const { action, after = {}, configured, unknown } = change;
  const checks = compared(change, key, expected);
  const differing = Object.keys(checks).filter(
    (name) => !checks[name] || (unknown.includes(name) && configured.includes(name)),
  );
  // A write-only argument, such as `set_wo`, is null in every plan.
  const isOff = (name: string): boolean =>
    after[name] === false || equal(after[name], []) || (!after[name] && !configured.includes(name));
  const added = [...new Set([...configured, ...LASTING])]
    .filter((name) => !Object.hasOwn(checks, name) && !HARMLESS.test(name) && !isOff(name))
    .filter((name) => action !== 'update' || !ROLLS_BACK.includes(name));
  return [...differing, ...added];
}
