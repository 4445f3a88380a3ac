import { releaseId } from '../../clients/helm/ownership.js';
import { poolOf } from '../../deploy/live.js';
import type { Teardown } from '../../deploy/teardown/destroy.js';
import type { Paint } from '../../base/diagnostics/text.js';
import { count, listed } from '../../base/diagnostics/wording.js';
import { changeBlocks, joinBlocks } from './plan.js';

export function formatTeardown(clusterArn: string, { changes, scope, unfinished }: Teardown, paint: Paint): string {
  const nodes = new Map(scope.pools.map(({ metadata }) => [metadata.name, 0]));
  for (const pool of scope.claims.map((claim) => poolOf(claim) ?? '(no pool)'))
    nodes.set(pool, (nodes.get(pool) ?? 0) + 1);
  const minus = paint('red', '-');
  const classes = scope.classes.map(({ metadata }) => metadata.name);
  return joinBlocks([
    [`${paint('bold', 'Cluster')}: ${clusterArn}`],
    [
      `${paint('bold', 'First')}: ${count(scope.claims.length, 'node')} to terminate, with no budget`,
      ...[...nodes].map(([pool, amount]) => `  ${minus} pool ${pool} (${count(amount, 'node')})`),
      ...(classes.length > 0
        ? [`  ${minus} ${classes.length === 1 ? 'class' : 'classes'} ${listed(classes, 'and', 8)}`]
        : []),
      ...unfinished.map((release) => `  ${minus} the unfinished release ${releaseId(release)}`),
    ],
    ...changeBlocks(changes, true, paint).reverse(),
  ]);
}
