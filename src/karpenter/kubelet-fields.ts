// The fields of the kubelet's own configuration, in the version of it that Karpenter is built with.

import type { MinorFeature } from './features.js';

export type KubeletType =
  | 'bool'
  | 'Duration'
  | 'float64'
  | 'int32'
  | 'int64'
  | 'Quantity'
  | 'QuantityValue'
  | 'string'
  | 'Time'
  | 'TimeOrMetaDuration'
  | 'uint32';

export interface KubeletField {
  /** Its keys, joined with dots. `[]` stands for a list's items, and `*` for a map's keys. */
  readonly path: string;
  /** The Go type into which Karpenter decodes it. */
  readonly type: KubeletType;
  readonly since: MinorFeature;
}

function fields(type: KubeletType, paths: string, since: MinorFeature = 'openKubelet'): KubeletField[] {
  return paths.split(/\s+/).map((path) => ({ path, type, since }));
}

export const KUBELET_FIELDS: readonly KubeletField[] = [
  ...fields(
    'string',
    `address allowedUnsafeSysctls[] apiVersion authentication.x509.clientCAFile authorization.mode cgroupDriver
    cgroupRoot clusterDNS[] clusterDomain configMapAndSecretChangeDetectionStrategy containerLogMaxSize
    containerRuntimeEndpoint contentType cpuManagerPolicy cpuManagerPolicyOptions.* defaultPodSysctls.*
    enforceNodeAllocatable[] evictionHard.* evictionMinimumReclaim.* evictionSoft.* evictionSoftGracePeriod.*
    hairpinMode healthzBindAddress imagePullCredentialsVerificationPolicy imageServiceEndpoint kind kubeReserved.*
    kubeReservedCgroup kubeletCgroups logging.format logging.vmodule[].filePattern memoryManagerPolicy
    memoryReservationPolicy memorySwap.swapBehavior podCIDR podLogsDir preloadedImagesVerificationAllowlist[]
    providerID qosReserved.* registerWithTaints[].effect registerWithTaints[].key registerWithTaints[].value
    reservedSystemCPUs resolvConf showHiddenMetricsForVersion staticPodPath staticPodURL staticPodURLHeader.*[]
    systemCgroups systemReserved.* systemReservedCgroup tlsCertFile tlsCipherSuites[] tlsMinVersion
    tlsPrivateKeyFile topologyManagerPolicy topologyManagerPolicyOptions.* topologyManagerScope tracing.endpoint
    volumePluginDir`,
  ),
  ...fields(
    'bool',
    `authentication.anonymous.enabled authentication.webhook.enabled cgroupsPerQOS cpuCFSQuota
    enableContentionProfiling enableControllerAttachDetach enableDebugFlagsHandler enableDebuggingHandlers
    enableProfilingHandler enableServer enableSystemLogHandler enableSystemLogQuery failCgroupV1 failSwapOn
    featureGates.* kernelMemcgNotification localStorageCapacityIsolation logging.options.json.splitStream
    logging.options.text.splitStream makeIPTablesUtilChains mergeDefaultEvictionSettings protectKernelDefaults
    registerNode rotateCertificates runOnce seccompDefault serializeImagePulls serverTLSBootstrap
    singleProcessOOMKill`,
  ),
  ...fields(
    'int32',
    `containerLogMaxFiles containerLogMaxWorkers eventBurst eventRecordQPS evictionMaxPodGracePeriod healthzPort
    imageGCHighThresholdPercent imageGCLowThresholdPercent iptablesDropBit iptablesMasqueradeBit kubeAPIBurst
    kubeAPIQPS maxParallelImagePulls maxPods nodeLeaseDurationSeconds nodeStatusMaxImages oomScoreAdj podsPerCore
    port readOnlyPort registryBurst registryPullQPS reservedMemory[].numaNode
    shutdownGracePeriodByPodPriority[].priority tlsCurvePreferences[] tracing.samplingRatePerMillion`,
  ),
  ...fields(
    'Duration',
    `authentication.webhook.cacheTTL authorization.webhook.cacheAuthorizedTTL
    authorization.webhook.cacheUnauthorizedTTL containerLogMonitorInterval cpuCFSQuotaPeriod
    cpuManagerReconcilePeriod crashLoopBackOff.maxContainerRestartPeriod evictionPressureTransitionPeriod
    fileCheckFrequency httpCheckFrequency imageMaximumGCAge imageMinimumGCAge nodeStatusReportFrequency
    nodeStatusUpdateFrequency runtimeRequestTimeout shutdownGracePeriod shutdownGracePeriodCriticalPods
    streamingConnectionIdleTimeout syncFrequency volumeStatsAggPeriod`,
  ),
  ...fields(
    'int64',
    `maxOpenFiles podPidsLimit shutdownGracePeriodByPodPriority[].shutdownGracePeriodSeconds userNamespaces.idsPerPod`,
  ),
  ...fields('QuantityValue', 'logging.options.json.infoBufferSize logging.options.text.infoBufferSize'),
  ...fields('uint32', 'logging.verbosity logging.vmodule[].verbosity'),
  ...fields('TimeOrMetaDuration', 'logging.flushFrequency'),
  ...fields('float64', 'memoryThrottlingFactor'),
  ...fields('Time', 'registerWithTaints[].timeAdded'),
  ...fields('Quantity', 'reservedMemory[].limits.*'),
];
