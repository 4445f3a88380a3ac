// Reads `extraArguments`. Karpenter schedules with the fields of `spec.kubelet`, so a flag goes there wherever it can.

import type { Report } from '../../../base/diagnostics/diagnostic.js';
import type { Located, Site } from '../../../base/diagnostics/origin.js';
import type { Kubelet } from '../../../karpenter/types.js';
import type { Value } from '../../../base/tree.js';
import { codes } from './codes.js';

/** The first step of the path of a flag that `spec.kubelet` has no field for. */
export const FLAGS = 'flags';

/** The smallest thing that a setting can set: `['maxPods']`, `['kubeReserved', 'cpu']` or `[FLAGS, 'kube-api-qps']`. */
export interface Field {
  readonly path: readonly [string, string?];
  readonly value: Value;
  readonly site: Site;
}

interface Form {
  readonly expects: string;
  /** The value, or one for each key of a map. Nothing where the text has another form. */
  readonly read: (text: string) => [key: string | undefined, value: Value][] | undefined;
}

/** Reads a boolean as Go does. */
export function readBoolean(text: string): boolean | undefined {
  if (/^(1|t|true)$/i.test(text)) return true;
  return /^(0|f|false)$/i.test(text) ? false : undefined;
}

function single(value: Value | undefined): ReturnType<Form['read']> {
  return value === undefined ? undefined : [[undefined, value]];
}

function pairs(separator: string, example: string): Form {
  const read: Form['read'] = (text) => {
    const items = text.split(',').map((item) => item.split(separator).map((half) => half.trim()));
    return items.every((item) => item.length === 2 && !item.includes('')) ? (items as [string, string][]) : undefined;
  };
  return { expects: `pairs such as ${example}`, read };
}

const INTEGER: Form = {
  expects: 'a whole number',
  read: (text) => single(/^(0|-?[1-9]\d{0,8})$/.test(text) ? Number(text) : undefined),
};
const RESERVED = pairs('=', 'cpu=200m,memory=500Mi');
const THRESHOLDS = pairs('<', 'memory.available<500Mi');

const KUBELET_FLAGS = new Map<string, [keyof Kubelet, Form]>([
  ['max-pods', ['maxPods', INTEGER]],
  ['pods-per-core', ['podsPerCore', INTEGER]],
  ['cluster-dns', ['clusterDNS', { expects: 'addresses', read: (text) => single(text.split(',')) }]],
  ['kube-reserved', ['kubeReserved', RESERVED]],
  ['system-reserved', ['systemReserved', RESERVED]],
  ['eviction-hard', ['evictionHard', THRESHOLDS]],
  ['eviction-soft', ['evictionSoft', THRESHOLDS]],
  ['eviction-soft-grace-period', ['evictionSoftGracePeriod', pairs('=', 'memory.available=1m')]],
  ['eviction-max-pod-grace-period', ['evictionMaxPodGracePeriod', INTEGER]],
  ['image-gc-high-threshold', ['imageGCHighThresholdPercent', INTEGER]],
  ['image-gc-low-threshold', ['imageGCLowThresholdPercent', INTEGER]],
  ['cpu-cfs-quota', ['cpuCFSQuota', { expects: 'true or false', read: (text) => single(readBoolean(text)) }]],
]);

/** Karpenter must know of these to schedule, so they cannot come from a flag. */
const POOL_KEYS = new Map([
  ['node-labels', 'labels'],
  ['register-with-taints', 'taints'],
]);

/** Splits as a shell does, and strips the quotes. Nothing where a quote is not closed. */
function words(text: string): string[] | undefined {
  const word = /(?:[^\s'"]|'[^']*'|"[^"]*")+/g;
  if (text.replace(word, '').trim() !== '') return undefined;
  return (text.match(word) ?? []).map((each) => each.replace(/'([^']*)'|"([^"]*)"/g, '$1$2'));
}

function fieldsOf(name: string, value: string, site: Site, report: Report): Field[] {
  const refuse = (message: string, fix: string): Field[] => {
    report(codes.invalidArgument, { ...site, message, fix });
    return [];
  };
  const [key, form] = KUBELET_FLAGS.get(name) ?? [];
  if (key && form) {
    const read = form.read(value);
    if (!read) return refuse(`--${name} takes ${form.expects}.`, `Mend its value, or set kubeletConfiguration.${key}.`);
    return read.map(([item, each]) => ({ path: item === undefined ? [key] : [key, item], value: each, site }));
  }
  if (POOL_KEYS.has(name)) return refuse(`Karpenter sets --${name} itself.`, `Use the pool's ${POOL_KEYS.get(name)}.`);
  if (name === 'container-runtime') {
    return /^(containerd|remote)$/.test(value) ? [] : refuse('Every node runs containerd.', 'Remove this flag.');
  }
  // Each family's bootstrap passes flags through a service file or a script, and none keeps these as they are.
  if (/[^!-~]|['"`$\\]/.test(value)) {
    return refuse(
      `The value of --${name} holds a space, quote, backslash, $ or non-ASCII character.`,
      "Set it in the class's own userData.",
    );
  }
  return [{ path: [FLAGS, name], value, site }];
}

/** The fields that flags set. A flag's value follows an `=` or is the next word, and without one it is `true`. */
export function readArguments({ value: items, locate }: Located<readonly string[]>, report: Report): Field[] {
  const all = items.flatMap((item, index) => {
    const site = locate([index]);
    const split = words(item);
    if (!split)
      report(codes.invalidArgument, { ...site, message: 'A quote in this flag is not closed.', fix: 'Close it.' });
    return (split ?? []).map((word) => ({ word, site }));
  });
  const fields: Field[] = [];
  for (let next = all.shift(); next; next = all.shift()) {
    const [, name, attached] = /^--([a-z][\w-]*)(?:=(.*))?$/s.exec(next.word.replace(/^-v(?==|$)/, '--v')) ?? [];
    if (name === undefined) {
      report(codes.invalidArgument, {
        ...next.site,
        message: `"${next.word}" is not a flag.`,
        fix: 'Write it as --name=value.',
      });
      continue;
    }
    const value = attached ?? (all[0]?.word.startsWith('-') === false ? all.shift()?.word : undefined) ?? 'true';
    fields.push(...fieldsOf(name.replaceAll('_', '-'), value, next.site, report));
  }
  return fields;
}
