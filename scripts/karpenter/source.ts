// The facts that stand in a release's files, read without building it.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { getPath, isMap, type Value } from '../../src/base/tree.js';

const read = (...path: string[]): string => readFileSync(join(...path), 'utf8');
const sorted = (names: Iterable<string>): string[] => [...new Set(names)].sort();

/** The first group of each match. A release that has none has moved what is looked for, which must not go unseen. */
function found(text: string, pattern: RegExp): string[] {
  const groups = [...text.matchAll(pattern)].flatMap((match) => match[1] ?? []);
  if (groups.length === 0)
    throw new Error(`Nothing in the release matches ${pattern}. Mend scripts/karpenter/source.ts.`);
  return groups;
}

function textOf(folder: string, wanted: (file: string) => boolean): string {
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  return files.flatMap((file) => (wanted(file) ? read(folder, file) : [])).join('\n');
}

function chartDefaults(module: string): Value {
  return parse(read(module, 'charts', 'karpenter', 'values.yaml')) as Value;
}

/** The values that the controller's chart reads. A map that a template takes whole counts as one value. */
export function chartValues(module: string): string[] {
  const templates = textOf(join(module, 'charts', 'karpenter', 'templates'), () => true);
  const named = found(templates, /\.Values\.([\w.]+)/g);
  // A template may reach the settings through a variable, so there every key of the defaults counts.
  const settings = leavesOf(getPath(chartDefaults(module), ['settings']), 'settings');
  const all = [...named.filter((name) => name !== 'settings'), ...settings];
  return sorted(all.filter((name) => !all.some((parent) => name.startsWith(`${parent}.`))));
}

function leavesOf(value: Value | undefined, path: string): string[] {
  return isMap(value) ? Object.entries(value).flatMap(([key, child]) => leavesOf(child, `${path}.${key}`)) : [path];
}

/** Each feature gate among the chart's values, with whether it is on by default. */
export function featureGates(module: string): string[] {
  const defaults = chartDefaults(module);
  const gates = chartValues(module).filter((name) => /featureGates\./i.test(name));
  return gates.map((name) => `${name}=${getPath(defaults, name.split('.')) === true}`);
}

const IAM_PREFIXES: Record<string, string> = { arczonalshift: 'arc-zonal-shift' };

/** Only the release's own tests send to the queue. */
const NEVER_CALLED = 'sqs:SendMessage';

/** AWS asks for these as part of other calls: to use a node's role, and to create an instance profile with tags. */
const IMPLIED = ['iam:PassRole', 'iam:TagInstanceProfile'];

/** The IAM actions of the requests that the controller builds. The module lacks the reference policy. */
export function iamActions(module: string): string[] {
  const code = textOf(join(module, 'pkg'), (file) => /(?<!_test)\.go$/.test(file) && !/^(fake|test)\b/.test(file));
  const imports = code.matchAll(/(?:(\w+) )?"github\.com\/aws\/aws-sdk-go-v2\/service\/(\w+)"/g);
  const services = new Map([...imports].map(([, alias, service = '']) => [alias ?? service, service]));
  const actions = found(code, /\b(\w+\.\w+)Input\{/g).flatMap((request) => {
    const [name = '', call] = request.split('.');
    const service = services.get(name);
    return service ? `${IAM_PREFIXES[service] ?? service}:${call}` : [];
  });
  return sorted([...actions.filter((action) => action !== NEVER_CALLED), ...IMPLIED]);
}

/** The keys of Bottlerocket's `settings.kubernetes` that the controller passes on to a node. */
export function bottlerocketSettings(module: string): string[] {
  const code = read(module, 'pkg', 'providers', 'amifamily', 'bootstrap', 'bottlerocketsettings.go');
  return sorted(found(found(code, /type BottlerocketKubernetes struct \{([^}]*)\}/g).join(), /toml:"([\w-]+)/g));
}

/** The oldest and the newest Kubernetes that the controller supports. */
export function kubernetesVersions(module: string): string[] {
  return found(read(module, 'pkg', 'providers', 'version', 'version.go'), /M(?:in|ax)K8sVersion = "([\d.]+)"/g);
}
