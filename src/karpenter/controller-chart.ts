// The values that the templates of Karpenter's own Helm chart read. What lies under one of these is free-form.

import { FEATURES, type KarpenterRelease } from './features.js';

export interface ChartValue {
  /** The value's keys, joined with dots. */
  readonly name: string;
  /** The first release that reads it, and the first that no longer does. */
  readonly since: KarpenterRelease;
  readonly until?: KarpenterRelease | undefined;
}

function values(
  prefix: string,
  names: string,
  since: KarpenterRelease = '1.0.0',
  until?: KarpenterRelease,
): ChartValue[] {
  return names.split(/\s+/).map((name) => ({ name: prefix + name, since, until }));
}

export const CHART_VALUES: readonly ChartValue[] = [
  ...values(
    '',
    `additionalAnnotations additionalClusterRoleRules additionalLabels affinity dnsConfig dnsPolicy extraVolumes
    fullnameOverride global hostNetwork imagePullPolicy imagePullSecrets logErrorOutputPaths logLevel logOutputPaths
    nameOverride nodeSelector podAnnotations podLabels podSecurityContext priorityClassName replicas
    revisionHistoryLimit strategy terminationGracePeriodSeconds tolerations topologySpreadConstraints`,
  ),
  ...values('', 'service.annotations', '1.1.0'),
  ...values('', 'schedulerName controller.containerName', '1.1.1'),
  ...values('', 'initContainers', '1.4.0'),
  ...values(
    'controller.',
    `env envFrom extraVolumeMounts healthProbe.port image.digest image.repository image.tag metrics.port resources
    sidecarContainer sidecarVolumeMounts`,
  ),
  ...values('controller.', 'securityContext', '1.5.0'),
  ...values('podDisruptionBudget.', 'maxUnavailable name'),
  ...values('serviceAccount.', 'annotations create name'),
  ...values('serviceMonitor.', 'additionalLabels enabled endpointConfig'),
  ...values('serviceMonitor.', 'metricRelabelings relabelings', '1.5.0'),
  ...values('serviceMonitor.', 'sampleLimit', '1.9.0'),
  ...values(
    'settings.',
    `batchIdleDuration batchMaxDuration clusterCABundle clusterEndpoint clusterName interruptionQueue isolatedVPC
    reservedENIs vmMemoryOverheadPercent featureGates.spotToSpotConsolidation`,
  ),
  ...values('settings.', 'eksControlPlane featureGates.nodeRepair', '1.1.0'),
  ...values('settings.', 'featureGates.reservedCapacity', FEATURES.capacityReservations),
  ...values('settings.', 'preferencePolicy', FEATURES.preferencePolicy),
  ...values('settings.', 'minValuesPolicy', FEATURES.minValuesPolicy),
  ...values('settings.', 'disableDryRun', '1.6.2'),
  ...values('settings.', 'featureGates.nodeOverlay', FEATURES.nodeOverlays),
  ...values('settings.', 'disableClusterStateObservability ignoreDRARequests featureGates.staticCapacity', '1.8.0'),
  ...values('settings.', 'enableZonalShift', FEATURES.zonalShift),
  ...values('settings.', 'amiRefreshInterval subnetRefreshInterval', '1.13.0'),
  ...values('settings.', 'featureGates.capacityBuffer', FEATURES.capacityBuffers),
  ...values('settings.', 'enableDRA awsFeatureGates.draEFA awsFeatureGates.draNVIDIAGPU', FEATURES.draDrivers),
  ...values('settings.', 'legacyNodeRepair featureGates.terminateFirstRepair', FEATURES.pacedRepair),
  ...values('settings.', 'awsFeatureGates.rebootForRepair', FEATURES.rebootForRepair),
  ...values('settings.', 'awsFeatureGates.nodeClassCEL', FEATURES.openKubelet),
  ...values('settings.', 'featureGates.podDeletionCostManagement featureGates.terminateFirstDrift', '1.15.0'),
  ...values('settings.', 'securityGroupRefreshInterval', '1.15.0'),
  ...values('webhook.', 'enabled metrics.port port', FEATURES.v1, FEATURES.v1Only),
  ...values('postInstallHook.image.', 'digest repository tag', '1.0.0', '1.0.1'),
];
