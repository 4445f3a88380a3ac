import { setTimeout as sleep } from 'node:timers/promises';
import type { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { inClusterConfig, loadKubeconfig, withoutCachedToken, type KubeconfigOptions } from './kubeconfig.js';
import { apiPath, collectionPath, objectPath, type LiveObject, type Name, type Resource } from './resources.js';
import { delayBeforeRetry, mayRetry } from './retry.js';
import { ClusterError, send, serverOf, stream, type Request } from './transport.js';

const PAGE_SIZE = 250;
const FIRST_RETRY_DELAYS_MS = [250, 1000, 3000];
/** A server that has answered before is waited for longer. */
const RETRY_DELAYS_MS = [...FIRST_RETRY_DELAYS_MS, 8000, 16_000];
const WATCH_SECONDS = 300;
const WATCH_SLACK_SECONDS = 30;
const METADATA_ONLY = { Accept: 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1' };

export interface ListOptions {
  /** The default is every namespace. */
  readonly namespace?: string | undefined;
  readonly labelSelector?: string | undefined;
  readonly fieldSelector?: string | undefined;
  /** Leaves out everything but `metadata`, which for CRDs and Secrets is nearly all of their size. */
  readonly metadataOnly?: boolean | undefined;
}

export interface KubeClientSettings {
  readonly userAgent?: string;
  readonly pageSize?: number;
  /** The waits before a request is tried again. */
  readonly retryDelaysMs?: readonly number[];
  /** Ends every request. */
  readonly signal?: AbortSignal;
}

interface Page<T> {
  readonly items: T[] | null;
  readonly metadata: { readonly continue?: string; readonly resourceVersion: string };
}

export function hasStatus(error: unknown, ...statuses: number[]): boolean {
  return error instanceof ClusterError && error.status !== undefined && statuses.includes(error.status);
}

function unlessMissing(error: unknown): undefined {
  if (hasStatus(error, 404)) return undefined;
  throw error;
}

/** A Kubernetes API server. Objects pass through as plain JSON, and every failure is a `ClusterError`. */
export class KubeClient {
  private readonly discovered = new Map<string, Promise<Resource[]>>();
  private hasAnswered = false;

  constructor(
    public config: KubeConfig,
    private readonly settings: KubeClientSettings = {},
  ) {}

  get server(): string {
    return serverOf(this.config);
  }

  /** Visits every object of a kind, holding one page at a time, and returns the list's version. A failed page throws. */
  async visit<T = LiveObject>(
    resource: Resource,
    each: (object: T) => void,
    options: ListOptions = {},
  ): Promise<string> {
    const { namespace, labelSelector, fieldSelector, metadataOnly } = options;
    const { apiVersion, kind, plural } = resource;
    const query = new URLSearchParams({ limit: String(this.settings.pageSize ?? PAGE_SIZE) });
    if (labelSelector) query.set('labelSelector', labelSelector);
    if (fieldSelector) query.set('fieldSelector', fieldSelector);
    for (;;) {
      const path = `${collectionPath(resource, namespace)}?${query.toString()}`;
      const page = await this.read<Page<T>>(path, `list ${plural}`, metadataOnly ? METADATA_ONLY : undefined);
      // The items of a built-in kind come without these two fields.
      for (const item of page.items ?? []) each({ ...item, apiVersion, kind });
      if (!page.metadata.continue) return page.metadata.resourceVersion;
      query.set('continue', page.metadata.continue);
    }
  }

  /** Passes on a kind's events after `resourceVersion`, until the server ends the watch. An `ERROR` holds a Status. */
  async watch(
    resource: Resource,
    resourceVersion: string,
    onEvent: (type: string, object: unknown) => void,
  ): Promise<void> {
    const query = new URLSearchParams({ resourceVersion, timeoutSeconds: String(WATCH_SECONDS) });
    const path = `${collectionPath(resource)}?watch=true&allowWatchBookmarks=true&${query.toString()}`;
    const request = this.withSettings({ method: 'GET', path, action: `watch ${resource.plural}` });
    // The server ends a watch at its time-out. One that is silent for longer has lost its connection without notice.
    const events = stream<{ type: string; object: unknown }>(this.config, request, WATCH_SECONDS + WATCH_SLACK_SECONDS);
    for await (const { type, object } of events) onEvent(type, object);
  }

  /** Every object of a kind, or an error: never a part. A kind that the cluster does not serve is an error too. */
  async snapshot<T = LiveObject>(resource: Resource, options?: ListOptions): Promise<T[]> {
    const items: T[] = [];
    await this.visit<T>(resource, (item) => items.push(item), options);
    return items;
  }

  /** Every object of a kind. A kind that the cluster does not serve has none. */
  async list<T = LiveObject>(resource: Resource, options?: ListOptions): Promise<T[]> {
    return (await this.snapshot<T>(resource, options).catch(unlessMissing)) ?? [];
  }

  async get<T = LiveObject>(resource: Resource, name: Name): Promise<T | undefined> {
    return this.read<T>(objectPath(resource, name), `read ${resource.kind} ${name.name}`).catch(unlessMissing);
  }

  async create<T extends { metadata: Partial<Name> }>(resource: Resource, object: T): Promise<T> {
    const path = collectionPath(resource, object.metadata.namespace);
    return this.request({ method: 'POST', path, action: `create a new ${resource.kind}`, body: object });
  }

  /** Applies a JSON merge patch. With `metadata.resourceVersion` in it, a concurrent edit fails it with status 409. */
  async patch<T = LiveObject>(resource: Resource, name: Name, patch: object): Promise<T> {
    return this.request({
      method: 'PATCH',
      path: objectPath(resource, name),
      action: `change ${resource.kind} ${name.name}`,
      body: patch,
      headers: { 'Content-Type': 'application/merge-patch+json' },
    });
  }

  /** Asks for an object's deletion, and does not wait for its finalizers. One that is already gone is no error. */
  async delete(resource: Resource, name: Name): Promise<void> {
    const action = `delete ${resource.kind} ${name.name}`;
    const body = { propagationPolicy: 'Background' };
    await this.request({ method: 'DELETE', path: objectPath(resource, name), action, body }).catch(unlessMissing);
  }

  /** How the cluster serves a kind in one API version, if it does. The answer is kept for the life of this client. */
  async resource(apiVersion: string, kind: string): Promise<Resource | undefined> {
    const served = this.discovered.get(apiVersion) ?? this.discover(apiVersion);
    this.discovered.set(apiVersion, served);
    return (await served).find((resource) => resource.kind === kind);
  }

  /** The Kubernetes version, such as `1.34`. */
  async version(): Promise<string | undefined> {
    const { gitVersion } = await this.read<{ gitVersion?: string }>('/version', 'read its version');
    return /^v(\d+\.\d+)/.exec(gitVersion ?? '')?.[1];
  }

  private async discover(apiVersion: string): Promise<Resource[]> {
    type Discovery = { resources: { name: string; kind: string; namespaced: boolean }[] };
    const found = await this.read<Discovery>(apiPath(apiVersion), `discover ${apiVersion}`).catch(unlessMissing);
    return (found?.resources ?? [])
      .filter(({ name }) => !name.includes('/'))
      .map(({ name, kind, namespaced }) => ({ apiVersion, kind, plural: name, namespaced }));
  }

  private send<T>(request: Request): Promise<T> {
    return send(this.config, this.withSettings(request));
  }

  private withSettings(request: Request): Request {
    const { userAgent = 'karpctl', signal } = this.settings;
    return { ...request, headers: { 'User-Agent': userAgent, ...request.headers }, signal };
  }

  private read<T>(path: string, action: string, headers?: Request['headers']): Promise<T> {
    return this.request({ method: 'GET', path, action, headers });
  }

  /** Sends a request, and sends it again after a fault that may pass, where that is safe. */
  private async request<T>(request: Request): Promise<T> {
    const { retryDelaysMs = this.hasAnswered ? RETRY_DELAYS_MS : FIRST_RETRY_DELAYS_MS } = this.settings;
    let renewed = false;
    for (let tries = 0; ; tries++) {
      try {
        const answer = await this.send<T>(request);
        this.hasAnswered = true;
        return answer;
      } catch (error) {
        const delay = retryDelaysMs[tries];
        if (!(error instanceof ClusterError) || delay === undefined) throw error;
        // A token can lapse before the time that it states, as when the AWS session that signed it ends.
        if (error.status === 401 && !renewed) {
          renewed = true;
          this.config = withoutCachedToken(this.config);
        } else if (mayRetry(error, request, this.hasAnswered)) await sleep(delayBeforeRetry(error, delay));
        else throw error;
      }
    }
  }
}

/** Connects as kubectl would: by kubeconfig, or in a pod that was given none by its ServiceAccount. */
export function connect(options: KubeconfigOptions = {}, settings?: KubeClientSettings): KubeClient {
  const named = options.kubeconfig || options.context || process.env.KUBECONFIG;
  return new KubeClient(
    !named && process.env.KUBERNETES_SERVICE_HOST ? inClusterConfig() : loadKubeconfig(options),
    settings,
  );
}
