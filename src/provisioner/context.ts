import type { KubeClient } from '../clients/kube/client.js';
import type { RecordEvent } from './kube/events.js';
import type { WatchedObject, LiveClass, LivePool } from './kube/objects.js';
import type { Log } from '../base/log.js';
import type { Metrics } from './metrics.js';

export interface ProvisionerOptions {
  /** The EKS cluster. Only groups that are tagged for it are touched. */
  readonly cluster: string;
  readonly region?: string | undefined;
  /** Where the chart put the rendered objects. */
  readonly namespace: string;
  readonly heal: boolean;
  readonly allowNodeReplacement: boolean;
  readonly resyncSeconds: number;
  readonly graceSeconds: number;
  /** More tags for the groups that it creates. */
  readonly tags: Readonly<Record<string, string>>;
  /** For the probes and metrics. Without a host it listens on every address. */
  readonly listen: { readonly host: string | undefined; readonly port: number };
}

/** The objects of one kind, by name. It throws while they are not known to be complete. */
export type Snapshot<T extends WatchedObject> = () => ReadonlyMap<string, T>;

/** What both reconcilers work with. */
export interface ProvisionerContext {
  readonly options: ProvisionerOptions;
  readonly api: KubeClient;
  readonly pools: Snapshot<LivePool>;
  readonly classes: Snapshot<LiveClass>;
  readonly record: RecordEvent;
  readonly log: Log;
  readonly metrics: Metrics;
  /** Aborts when the process is to stop. */
  readonly signal: AbortSignal;
}
