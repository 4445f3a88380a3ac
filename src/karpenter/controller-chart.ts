// The values that the templates of Karpenter's own Helm chart read. What lies under one of these is free-form.

type Release = readonly [minor: number, patch: number];

export interface ChartValue {
  /** Its keys, joined with dots. */
  readonly name: string;
  /** The first release that reads it, and the first that no longer does. */
  readonly since: Release;
  readonly until?: Release | undefined;
}

function values(prefix: string, names: string, since: Release = [0, 0], until?: Release): ChartValue[] {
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
  ...values('', 'service.annotations', [1, 0]),
  ...values('', 'schedulerName controller.containerName', [1, 1]),
  ...values('', 'initContainers', [4, 0]),
  ...values(
    'controller.',
    `env envFrom extraVolumeMounts healthProbe.port image.digest image.repository image.tag metrics.port resources
    sidecarContainer sidecarVolumeMounts`,
  ),
  ...values('controller.', 'securityContext', [5, 0]),
  ...values('podDisruptionBudget.', 'maxUnavailable name'),
  ...values('serviceAccount.', 'annotations create name'),
  ...values('serviceMonitor.', 'additionalLabels enabled endpointConfig'),
  ...values('serviceMonitor.', 'metricRelabelings relabelings', [5, 0]),
  ...values('serviceMonitor.', 'sampleLimit', [9, 0]),
  ...values(
    'settings.',
    `batchIdleDuration batchMaxDuration clusterCABundle clusterEndpoint clusterName interruptionQueue isolatedVPC
    reservedENIs vmMemoryOverheadPercent featureGates.spotToSpotConsolidation`,
  ),
  ...values('settings.', 'eksControlPlane featureGates.nodeRepair', [1, 0]),
  ...values('settings.', 'featureGates.reservedCapacity', [3, 0]),
  ...values('settings.', 'preferencePolicy', [4, 0]),
  ...values('settings.', 'minValuesPolicy', [6, 0]),
  ...values('settings.', 'disableDryRun', [6, 2]),
  ...values('settings.', 'featureGates.nodeOverlay', [7, 0]),
  ...values('settings.', 'disableClusterStateObservability ignoreDRARequests featureGates.staticCapacity', [8, 0]),
  ...values('settings.', 'enableZonalShift', [12, 0]),
  ...values('settings.', 'amiRefreshInterval subnetRefreshInterval', [13, 0]),
  ...values('settings.', 'featureGates.capacityBuffer', [14, 0]),
  ...values('webhook.', 'enabled metrics.port port', [0, 0], [1, 0]),
  ...values('postInstallHook.image.', 'digest repository tag', [0, 0], [0, 1]),
];
