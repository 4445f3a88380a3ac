// The controller before a plan and after it. Of all that can change in it, its version and a few values reach nodes.

import { nodeFacing } from '../../analysis/impact/controller-env.js';
import type { Side } from '../../analysis/impact/types.js';
import { minorPart } from '../../analysis/impact/upgrade.js';
import { has } from '../../karpenter/features.js';
import { karpenterVersion, type KarpenterVersion } from '../../karpenter/version.js';
import type { ValueMap } from '../../base/tree.js';
import type { LiveObject } from '../../clients/kube/resources.js';
import { findRelease } from '../live.js';
import { isDeploying } from '../plan/releases.js';
import { withSwitches } from './controller-values.js';
import type { ForecastInput } from './forecast.js';

type Controller = Pick<Side, 'version' | 'controller' | 'cluster' | 'settings'>;

const HASH_VERSION = 'karpenter.k8s.aws/ec2nodeclass-hash-version';

/** Only Karpenter 1.0 wrote this version of a class's hash. */
const FIRST_HASH = 'v3';

function parseVersion(text: string | undefined): KarpenterVersion | undefined {
  const [release, minor] = /^v?1\.(\d+)\.\d+\S*$/.exec(text ?? '') ?? [];
  return release === undefined ? undefined : { ...karpenterVersion(Number(minor)), release };
}

/**
 * The version that last worked on the classes, since leaving 1.0 can drift nodes. Their stamp outlives an uninstalled
 * controller, and is right in a chart that wraps Karpenter's, or after an upgrade whose pods never started.
 */
function lastAtWork(
  installed: KarpenterVersion | undefined,
  classes: readonly LiveObject[],
): KarpenterVersion | undefined {
  const isFirst = classes.some(({ metadata }) => metadata.annotations?.[HASH_VERSION] === FIRST_HASH);
  return isFirst && (!installed || has(installed, 'v1Only')) ? karpenterVersion(0) : installed;
}

export function controllers({
  target,
  live,
  changes: { controller: change },
}: ForecastInput): [Controller, Controller] {
  const release = findRelease(live.releases, change?.from);
  const { chart, user } = release?.values.at(-1) ?? {};
  const setup = target.controllerSetup;
  const values = (given: ValueMap | undefined, defaults: ValueMap | undefined, all?: ValueMap): Side['controller'] => ({
    value: withSwitches(nodeFacing(given, defaults), setup && all),
    locate: () => ({}),
  });
  const running = live.controllers[0]?.metadata.labels?.['app.kubernetes.io/version'];
  const installed = parseVersion(running) ?? parseVersion(release?.chart.version);
  const now = {
    version: installed,
    controller: values(user, chart, user),
    cluster: { name: target.cluster, region: target.region },
  };
  if (!isDeploying(change)) return [now, now];

  // Terraform gives the cluster's name in a layer under the config's values.
  const planned = nodeFacing(target.controllerValues, { settings: { clusterName: target.cluster } });
  const was = lastAtWork(installed, live.classes);
  const ofChart = parseVersion(change?.version) ?? target.version;
  // A tag counts only beside a digest of the user's own, so either of the two may be what runs.
  const ofTag = parseVersion(target.imageTag);
  const version = was && ofTag && minorPart(ofChart) === minorPart(was) ? ofTag : ofChart;
  const settings = setup && { value: { terraform: setup.terraform }, locate: () => ({}) };
  return [
    { ...now, version: was },
    { ...now, version, controller: values(planned, change?.content?.values ?? chart, setup?.values), settings },
  ];
}
