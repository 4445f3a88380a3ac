import { collectionPath } from '../../clients/kube/resources.js';
import { equal } from '../../base/tree.js';
import type { ProvisionerContext } from '../context.js';
import { errorText } from '../log.js';
import { backoff, jittered, pause } from '../waiting.js';
import type { KubeApi } from './api.js';
import { RESOURCES, slim, type WatchedObject } from './objects.js';

const PAGE_SIZE = 25;
const MOST_BACKOFF_MS = 15_000;
const GONE = 410;

/** The client gives a watch's error the HTTP status, where there is one. */
type WatchError = Error & { statusCode?: number };

interface Page<T> {
  readonly items: readonly T[];
  readonly metadata: { readonly resourceVersion: string; readonly continue?: string };
}

/**
 * Visits every object of a kind as it is now, and returns the list's version. If any page fails, it throws. Unlike
 * `Cluster.snapshot` it holds only one small page at a time.
 */
export async function visitAll<T extends WatchedObject>(
  api: KubeApi,
  kind: T['kind'],
  visit: (object: T) => void,
): Promise<string> {
  const query = new URLSearchParams({ limit: String(PAGE_SIZE) });
  const resource = RESOURCES[kind];
  for (;;) {
    const path = `${collectionPath(resource)}?${query.toString()}`;
    const { items, metadata } = await api.send<Page<T>>({ method: 'GET', path, action: `list ${resource.plural}` });
    for (const item of items) visit(slim(item));
    if (!metadata.continue) return metadata.resourceVersion;
    query.set('continue', metadata.continue);
  }
}

/** Karpenter writes to a status all the time, and that changes only the resource version. */
function sameButForStatus(a: WatchedObject | undefined, b: WatchedObject): boolean {
  return a !== undefined && equal({ ...a.metadata, resourceVersion: '' }, { ...b.metadata, resourceVersion: '' });
}

/** Keeps a copy of all objects of one kind, by a list and then watches. */
export class Mirror<T extends WatchedObject> {
  private objects: Map<string, T> | undefined;
  private resourceVersion = '';

  constructor(
    readonly kind: T['kind'],
    private readonly onChange: () => void,
  ) {}

  get inSync(): boolean {
    return this.objects !== undefined;
  }

  snapshot(): ReadonlyMap<string, T> {
    if (!this.objects) throw new Error(`The list of ${this.kind} objects is not in sync.`);
    return this.objects;
  }

  async run({
    api,
    log,
    metrics,
    signal,
  }: Pick<ProvisionerContext, 'api' | 'log' | 'metrics' | 'signal'>): Promise<void> {
    const { kind } = this;
    let failures = 0;
    while (!signal.aborted) {
      try {
        await this.follow(api, this.objects ?? (await this.list(api)));
        failures = 0;
        await pause(jittered(500), signal);
      } catch (error) {
        if (signal.aborted) return;
        this.objects = undefined;
        if ((error as WatchError).statusCode === GONE) {
          log('info', 'A watch expired, so the objects are listed again.', { kind });
        } else {
          metrics.watchFailures.inc({ kind });
          log('warn', 'A list or watch failed.', { kind, error: errorText(error) });
        }
        await pause(backoff(++failures, MOST_BACKOFF_MS), signal);
      }
    }
  }

  private async list(api: KubeApi): Promise<Map<string, T>> {
    const objects = new Map<string, T>();
    this.resourceVersion = await visitAll<T>(api, this.kind, (object) => objects.set(object.metadata.name, object));
    this.objects = objects;
    this.onChange();
    return objects;
  }

  private async follow(api: KubeApi, objects: Map<string, T>): Promise<void> {
    let failure: WatchError | undefined;
    await api.watch(collectionPath(RESOURCES[this.kind]), this.resourceVersion, (type, sent) => {
      if (type === 'ERROR') {
        const { code, message } = sent as { code: number; message: string };
        failure = Object.assign(new Error(message), { statusCode: code });
        return;
      }
      const object = slim(sent as T);
      const { name, resourceVersion } = object.metadata;
      this.resourceVersion = resourceVersion;
      if (type === 'BOOKMARK') return;
      const changed = type === 'DELETED' || !sameButForStatus(objects.get(name), object);
      if (type === 'DELETED') objects.delete(name);
      else objects.set(name, object);
      if (changed) this.onChange();
    });
    if (failure) throw failure;
  }
}
