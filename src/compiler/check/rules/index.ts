import type { Rule } from '../rule.js';
import { amiMismatch } from './ami-mismatch.js';
import { amiSupport } from './ami-support.js';
import { autoModeLifetime } from './auto-mode.js';
import { bottlerocketSettings } from './bottlerocket-settings.js';
import { bottlerocketVolumes } from './bottlerocket-volumes.js';
import { budgetGaps } from './budget-gaps.js';
import { budgetSchedule } from './budget-schedule.js';
import { controllerCluster } from './controller-cluster.js';
import { controllerConflicts } from './controller-conflicts.js';
import { controllerValues } from './controller-values.js';
import { emptyKey } from './empty-key.js';
import { excludedTypes } from './excluded-types.js';
import { expiryInWindow } from './expiry-in-window.js';
import { featureGates } from './feature-gates.js';
import { gpuSharing } from './gpu-sharing.js';
import { instanceNames } from './instance-names.js';
import { invalidPool } from './invalid-pool.js';
import { isolatedVpc } from './isolated-vpc.js';
import { kmsKey } from './kms-key.js';
import { kubeletExpressions } from './kubelet-expressions.js';
import { kubeletFamily } from './kubelet-family.js';
import { kubernetesVersion } from './kubernetes-version.js';
import { labelValues } from './label-values.js';
import { latestAmi } from './latest-ami.js';
import { lowLimits } from './low-limits.js';
import { maxPods } from './max-pods.js';
import { minValues } from './min-values.js';
import { missingClass } from './missing-class.js';
import { mixedSelector } from './mixed-selector.js';
import { nearLabels } from './near-labels.js';
import { nearLimits } from './near-limits.js';
import { noInstanceTypes } from './no-instance-types.js';
import { nodeConfig } from './node-config.js';
import { reservations } from './reservations.js';
import { rootVolume } from './root-volume.js';
import { setIndex } from './set-index.js';
import { undecodable } from './undecodable.js';
import { unstatedVersion } from './unstated-version.js';
import { userDataFormat } from './user-data-format.js';
import { userDataParts } from './user-data-parts.js';
import { userDataSize } from './user-data-size.js';
import { zones } from './zones.js';

/** The rules for stock pools and classes, and for the values. */
export const STOCK_RULES: readonly Rule[] = [
  amiMismatch,
  amiSupport,
  autoModeLifetime,
  bottlerocketSettings,
  bottlerocketVolumes,
  budgetGaps,
  budgetSchedule,
  controllerCluster,
  controllerConflicts,
  controllerValues,
  emptyKey,
  excludedTypes,
  expiryInWindow,
  featureGates,
  gpuSharing,
  instanceNames,
  invalidPool,
  isolatedVpc,
  kmsKey,
  kubeletExpressions,
  kubeletFamily,
  kubernetesVersion,
  labelValues,
  latestAmi,
  lowLimits,
  maxPods,
  minValues,
  missingClass,
  mixedSelector,
  nearLabels,
  nearLimits,
  noInstanceTypes,
  nodeConfig,
  reservations,
  rootVolume,
  setIndex,
  undecodable,
  unstatedVersion,
  userDataFormat,
  userDataParts,
  userDataSize,
  zones,
];
