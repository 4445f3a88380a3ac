import type { Rule } from '../rule.js';
import { addOns } from './add-ons.js';
import { amiArchitecture } from './ami-architecture.js';
import { amiMismatch } from './ami-mismatch.js';
import { amiPin } from './ami-pin.js';
import { amiSupport } from './ami-support.js';
import { autoModeLifetime } from './auto-mode.js';
import { blockedDisruption } from './blocked-disruption.js';
import { bottlerocketSettings } from './bottlerocket-settings.js';
import { bottlerocketVolumes } from './bottlerocket-volumes.js';
import { brokenRelease } from './broken-release.js';
import { budgetGaps } from './budget-gaps.js';
import { budgetSchedule } from './budget-schedule.js';
import { capacityReservations } from './capacity-reservations.js';
import { classTags } from './class-tags.js';
import { controllerCluster } from './controller-cluster.js';
import { controllerConflicts } from './controller-conflicts.js';
import { controllerOptions } from './controller-options.js';
import { controllerValues } from './controller-values.js';
import { ebsLimits } from './ebs-limits.js';
import { emptyKey } from './empty-key.js';
import { excludedTypes } from './excluded-types.js';
import { expiryInWindow } from './expiry-in-window.js';
import { featureGates } from './feature-gates.js';
import { familyVariants } from './family-variants.js';
import { gpuSharing } from './gpu-sharing.js';
import { identifiers } from './identifiers.js';
import { imageSize } from './image-size.js';
import { instanceNames } from './instance-names.js';
import { instanceStore } from './instance-store.js';
import { invalidPool } from './invalid-pool.js';
import { isolatedVpc } from './isolated-vpc.js';
import { kmsKey } from './kms-key.js';
import { kubeletExpressions } from './kubelet-expressions.js';
import { kubeletFamily } from './kubelet-family.js';
import { kubeletLabels } from './kubelet-labels.js';
import { kubeletTaints } from './kubelet-taints.js';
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
import { nodeStart } from './node-start.js';
import { poolAnnotation } from './pool-annotation.js';
import { reservations } from './reservations.js';
import { rootDeviceRule } from './root-device.js';
import { rootVolume } from './root-volume.js';
import { serviceAccount } from './service-account.js';
import { setIndex } from './set-index.js';
import { shadowedPool } from './shadowed-pool.js';
import { shortLifetime } from './short-lifetime.js';
import { softEviction } from './soft-eviction.js';
import { spot } from './spot.js';
import { startupTaints } from './startup-taints.js';
import { staticLimit } from './static-limit.js';
import { troubledTypes } from './troubled-types.js';
import { twoRegions } from './two-regions.js';
import { undecodable } from './undecodable.js';
import { unstatedVersion } from './unstated-version.js';
import { userDataFormat } from './user-data-format.js';
import { userDataParts } from './user-data-parts.js';
import { userDataSize } from './user-data-size.js';
import { windowsFirst } from './windows-first.js';
import { zones } from './zones.js';

/** The rules for stock pools and classes, and for the values. */
export const STOCK_RULES: readonly Rule[] = [
  addOns,
  amiArchitecture,
  amiMismatch,
  amiPin,
  amiSupport,
  autoModeLifetime,
  blockedDisruption,
  bottlerocketSettings,
  bottlerocketVolumes,
  brokenRelease,
  budgetGaps,
  budgetSchedule,
  capacityReservations,
  classTags,
  controllerCluster,
  controllerConflicts,
  controllerOptions,
  controllerValues,
  ebsLimits,
  emptyKey,
  excludedTypes,
  expiryInWindow,
  featureGates,
  familyVariants,
  gpuSharing,
  identifiers,
  imageSize,
  instanceNames,
  instanceStore,
  invalidPool,
  isolatedVpc,
  kmsKey,
  kubeletExpressions,
  kubeletFamily,
  kubeletLabels,
  kubeletTaints,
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
  nodeConfig,
  nodeStart,
  noInstanceTypes,
  poolAnnotation,
  reservations,
  rootDeviceRule,
  rootVolume,
  serviceAccount,
  setIndex,
  shadowedPool,
  shortLifetime,
  softEviction,
  spot,
  startupTaints,
  staticLimit,
  troubledTypes,
  twoRegions,
  undecodable,
  unstatedVersion,
  userDataFormat,
  userDataParts,
  userDataSize,
  windowsFirst,
  zones,
];
