import type { PlannedTeardown } from '../../actions/deploy/destroy.js';
import type { Paint } from '../../base/diagnostics/text.js';
import { count, listed } from '../../base/diagnostics/wording.js';
import { changeBlocks, joinBlocks } from './plan.js';

export function formatTeardown({ report, changes, removesProtection }: PlannedTeardown, paint: Paint): string {
  const { cluster, pools, nodeClasses, unfinishedReleases } = report;
  const minus = paint('red', '-');
  const total = pools.reduce((sum, { nodes }) => sum + nodes, 0);
  const noun = nodeClasses.length === 1 ? 'class' : 'classes';
  return joinBlocks([
    [`${paint('bold', 'Cluster')}: ${cluster}`],
    [
      `${paint('bold', 'First')}: ${count(total, 'node')} to terminate, regardless of disruption budgets`,
      ...pools.map(({ name, nodes }) => `  ${minus} pool ${name} (${count(nodes, 'node')})`),
      ...(nodeClasses.length > 0 ? [`  ${minus} ${noun} ${listed(nodeClasses, 'and', 8)}`] : []),
      ...unfinishedReleases.map((release) => `  ${minus} the unfinished release ${release}`),
    ],
    ...changeBlocks(changes, true, paint).reverse(),
    removesProtection ? [`${paint('bold', 'Last')}:`, `  ${minus} the deletion protection`] : [],
  ]);
}
