import { hasStatus, type KubeClient } from '../../clients/kube/client.js';
import { codes } from '../../clients/kube/codes.js';
import { ClusterError } from '../../clients/kube/transport.js';
import { equal } from '../../base/tree.js';
import type { ProvisionerContext } from '../context.js';
import { errorText } from '../../base/log.js';
import { backoff, jittered, pause } from '../waiting.js';
import { RESOURCES, slim, type WatchedObject } from './objects.js';

const MOST_BACKOFF_MS = 15_000;
const GONE = 410;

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
        if (hasStatus(error, GONE)) {
          log('info', 'A watch expired, so the objects are listed again.', { kind });
        } else {
          metrics.watchFailures.inc({ kind });
          log('warn', 'A list or watch failed.', { kind, error: errorText(error) });
        }
        await pause(backoff(++failures, MOST_BACKOFF_MS), signal);
      }
    }
  }

  private async list(api: KubeClient): Promise<Map<string, T>> {
    const objects = new Map<string, T>();
    this.resourceVersion = await api.visit<T>(RESOURCES[this.kind], (object) =>
      objects.set(object.metadata.name, slim(object)),
    );
    this.objects = objects;
    this.onChange();
    return objects;
  }

  private async follow(api: KubeClient, objects: Map<string, T>): Promise<void> {
    let failure: ClusterError | undefined;
    await api.watch(RESOURCES[this.kind], this.resourceVersion, (type, sent) => {
      if (type === 'ERROR') {
        const { code, message } = sent as { code: number; message: string };
        failure = new ClusterError(codes.clusterRefused, { message }, code);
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
