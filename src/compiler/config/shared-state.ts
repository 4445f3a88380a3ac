import type { Report } from '../../base/diagnostics/diagnostic.js';
import type { Located } from '../../base/diagnostics/origin.js';
import { listed } from '../../base/diagnostics/wording.js';
import { equal, getPath, type ValueMap } from '../../base/tree.js';
import { codes } from './codes.js';
import { environmentNames, withEnvironment } from './environment.js';

const BACKEND = ['terraform', 'backend'];

/** Two clusters on one state: applying either would remove the other's roles and releases. */
export function checkSharedState(root: Located<ValueMap>, environment: string, report: Report): void {
  const { value: own, locate } = withEnvironment(root, environment);
  const backend = getPath(own, BACKEND);
  // Without a path, a local state lies in the environment's own output folder.
  if (backend == null || equal(backend, { local: {} })) return;
  const sharers = environmentNames(root).filter((name) => {
    const { value: other } = withEnvironment(root, name);
    return equal(getPath(other, BACKEND), backend) && (other.name !== own.name || other.region !== own.region);
  });
  if (sharers.length === 0) return;
  report(codes.sharedState, {
    ...locate(BACKEND, 'key'),
    message: `The environment "${environment}" has the same Terraform backend as ${listed(
      sharers.map((name) => `"${name}"`),
      'and',
      3,
    )}, but another cluster.`,
    fix: `Give each environment its own key or path. If Terraform workspaces keep them apart, add ${codes.sharedState.name} to "ignore".`,
  });
}
