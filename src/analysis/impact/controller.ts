import { amiAlias } from '../../karpenter/ami.js';
import { has } from '../../karpenter/features.js';
import { objectId, type EC2NodeClass } from '../../karpenter/types.js';
import { equal, isMap, type ValueMap } from '../../base/tree.js';
import { notableValues } from './controller-values.js';
import { ENV_FROM, givenAt, variableIn } from './controller-env.js';
import type { Difference } from './differences.js';
import { BEHIND_PLACEHOLDER, differenceAt, finding, type Finding, type Pair } from './finding.js';
import { hasPlaceholder } from './spelling.js';
import type { Side } from './types.js';
import { upgradeCautions } from './upgrade-guide.js';
import { versionFindings } from './upgrade.js';

const CONTROLLER = 'Karpenter';

function variableOf({ before, after }: Pair<ValueMap>, name: Parameters<typeof variableIn>[1]): Difference {
  return { before: variableIn(before.value, name), after: variableIn(after.value, name) };
}

function caBundleFindings(pair: Pair<ValueMap>): Finding[] {
  const bundle = variableOf(pair, 'CLUSTER_CA_BUNDLE');
  const both = [bundle.before.value, bundle.after.value];
  if (hasPlaceholder(both)) return [finding(pair, bundle, BEHIND_PLACEHOLDER)];
  if (!equal(bundle.before.value, bundle.after.value)) {
    const reason = 'Every node drifts if the CA bundle that the controller uses changes.';
    return [finding(pair, bundle, { impact: both.every((it) => it && !isMap(it)) ? 'all' : 'unknown', reason })];
  }
  if (bundle.after.value || equal(givenAt(pair.before.value, ENV_FROM), givenAt(pair.after.value, ENV_FROM))) return [];
  const reason = 'These sources may set CLUSTER_CA_BUNDLE, and every node drifts if its value changes.';
  return [finding(pair, differenceAt(pair, ENV_FROM), { impact: 'unknown', reason })];
}

/** Karpenter lists instances by cluster and region, and deletes each NodeClaim whose instance it does not find. */
function whereFindings(pair: Pair<ValueMap>, sides: readonly Side[]): Finding[] {
  const reason = 'A controller that looks in another cluster or region finds no instance, and deletes its NodeClaims.';
  const variables = { name: variableOf(pair, 'CLUSTER_NAME'), region: variableOf(pair, 'AWS_REGION') };
  return (['name', 'region'] as const).flatMap((field) => {
    const { before, after } = variables[field];
    const isOwn = after.value === undefined || sides.some(({ cluster }) => cluster?.[field] === after.value);
    if (isOwn || equal(before.value, after.value)) return [];
    return [finding(pair, variables[field], { impact: 'unknown', reason })];
  });
}

function valuesFindings(was: Side, is: Side): Finding[] {
  const { controller: before } = was;
  const { controller: after, version } = is;
  if (!before || !after) return [];
  const pair = { id: CONTROLLER, before, after };
  const isHashed = !version || has(version, 'hashedCaBundle');
  const found = [
    ...(isHashed ? caBundleFindings(pair) : []),
    ...whereFindings(pair, [was, is]),
    ...notableValues(pair, is),
  ];
  if (found.length > 0) return found;
  if (equal(before.value, after.value)) return [];
  const reason = "The controller's values changed.";
  return [
    { object: CONTROLLER, field: '', old: undefined, new: undefined, impact: 'none', reason, site: {}, side: 'new' },
  ];
}

/** The changes to the controller, which reach every pool. */
export function controllerFindings(before: Side, after: Side): Finding[] {
  return [...versionFindings(before, after), ...valuesFindings(before, after), ...upgradeCautions(before, after)];
}

/** The config only states the cluster's version. It is the upgrade of the cluster that makes an alias move on. */
export function clusterUpgradeFindings(before: Side, after: Side, nodeClass: EC2NodeClass): Finding[] {
  const was = before.kubernetesVersion;
  const is = after.kubernetesVersion;
  if (!was || !is || was === is || !amiAlias(nodeClass.spec)) return [];
  const reason = `Applying this replaces nothing, but upgrading the cluster moves the alias of ${objectId(nodeClass)} to other images, and every node drifts then.`;
  const change = { object: 'Cluster', field: 'kubernetesVersion', old: was, new: is };
  return [{ ...change, impact: 'none', caution: true, reason, site: {}, side: 'new' }];
}
