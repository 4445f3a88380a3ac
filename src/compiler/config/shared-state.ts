import type { Report } from '../../base/diagnostics/diagnostic.js';
import type { Located } from '../../base/diagnostics/origin.js';
import { listed } from '../../base/diagnostics/wording.js';
import { equal, getPath, type Value, type ValueMap } from '../../base/tree.js';
import { BACKEND, filledBackend } from './backend.js';
import { codes } from './codes.js';
import { environmentNames, withEnvironment } from './environment.js';
import { templateVariables } from './vars.js';

type Flags = Readonly<Record<string, string>> | undefined;

/** An environment's own compilation reports its problems. */
const unheard: Report = () => undefined;

function backendOf(config: Located<ValueMap>, env: string, vars: Flags): Value | undefined {
  const variables = templateVariables(config, { env, vars }, unheard);
  return filledBackend(getPath(config.value, BACKEND), variables, config.locate, unheard);
}

function clusterOf({ value }: Located<ValueMap>): unknown[] {
  const role = getPath(value, ['terraform', 'assumeRole']);
  const account =
    getPath(value, ['terraform', 'account']) ?? (typeof role === 'string' ? role.split(':')[4] : undefined);
  return [value.name, value.region, typeof account === 'number' ? String(account) : (account ?? undefined)];
}

/** One that states no account may be in the other's. */
function areTwoClusters(one: Located<ValueMap>, other: Located<ValueMap>): boolean {
  const [a, b] = [clusterOf(one), clusterOf(other)];
  const compared = a[2] === undefined || b[2] === undefined ? 2 : 3;
  return !equal(a.slice(0, compared), b.slice(0, compared));
}

/** Two clusters on one state: applying either would remove the other's roles and releases. */
export function checkSharedState(root: Located<ValueMap>, environment: string, vars: Flags, report: Report): void {
  const own = withEnvironment(root, environment);
  const backend = backendOf(own, environment, vars);
  // Without a path, a local state lies in the environment's own output folder.
  if (backend == null || equal(backend, { local: {} })) return;
  const sharers = environmentNames(root).filter((name) => {
    const other = withEnvironment(root, name);
    return areTwoClusters(own, other) && equal(backendOf(other, name, vars), backend);
  });
  if (sharers.length === 0) return;
  report(codes.sharedState, {
    ...own.locate(BACKEND, 'key'),
    message: `The environment "${environment}" has the same Terraform backend as ${listed(
      sharers.map((name) => `"${name}"`),
      'and',
      3,
    )}, but another cluster.`,
    fix: `Give each environment its own key or path, such as with {{env}} in it. If Terraform workspaces keep them apart, add ${codes.sharedState.name} to "ignore".`,
  });
}
