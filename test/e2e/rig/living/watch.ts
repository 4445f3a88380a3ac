import type { IncomingMessage } from 'node:http';
import { get } from 'node:https';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { NODE_CLAIMS, NODE_CLASSES, NODE_POOLS, type Cluster } from '../cluster.js';
import type { Json } from '../kube-client.js';
import { defer } from '../lifetime.js';

/** Hears of each change. `before` is absent for a new object. */
export type Listener = (object: Json, before: Json | undefined, isGone: boolean) => void;

/** A collection's objects by `name` or `namespace/name`, kept up to date by a watch. Its CRD may come and go. */
function watch(cluster: Cluster, path: string) {
  const objects = new Map<string, Json>();
  const listeners: Listener[] = [];
  const stop = new AbortController();
  const keyOf = ({ metadata: { namespace, name } }: Json) => (namespace ? `${namespace}/${name}` : name);

  function take(object: Json, isGone: boolean) {
    const before = objects.get(keyOf(object));
    delete object.metadata.managedFields;
    if (isGone) objects.delete(keyOf(object));
    else objects.set(keyOf(object), object);
    for (const listener of listeners) listener(object, before, isGone);
  }

  async function follow() {
    const { status, body } = await cluster.request('GET', path);
    if (status !== 200 && status !== 404) return;
    const items: Json[] = body.items ?? [];
    const listed = new Set(items.map(keyOf));
    for (const [key, object] of objects) if (!listed.has(key)) take(object, true);
    for (const object of items) take(object, false);
    if (status === 404) return;
    const url = new URL(path, cluster.url);
    url.searchParams.set('watch', 'true');
    url.searchParams.set('resourceVersion', body.metadata.resourceVersion);
    const options = { ca: cluster.ca, headers: { authorization: `Bearer ${cluster.token}` }, signal: stop.signal };
    const input = await new Promise<IncomingMessage>((resolve, reject) =>
      get(url, options, resolve).on('error', reject),
    );
    for await (const line of createInterface({ input })) {
      const { type, object } = JSON.parse(line);
      if (!object || type === 'ERROR') return;
      take(object, type === 'DELETED');
    }
  }

  void (async () => {
    while (!stop.signal.aborted) {
      // A broken connection is mended by the next round; any other error is a fault of the rig.
      await follow().catch((error) => (error.code ? undefined : Promise.reject(error)));
      await sleep(500);
    }
  })();
  defer(() => stop.abort());
  return {
    get: (key: string) => objects.get(key),
    list: () => [...objects.values()],
    on: (listener: Listener) => void listeners.push(listener),
  };
}

/** The cluster's state, without a request for each look. */
export function watchCluster(cluster: Cluster) {
  return {
    pools: watch(cluster, NODE_POOLS),
    classes: watch(cluster, NODE_CLASSES),
    claims: watch(cluster, NODE_CLAIMS),
    nodes: watch(cluster, '/api/v1/nodes'),
    pods: watch(cluster, '/api/v1/pods'),
    deployments: watch(cluster, '/apis/apps/v1/deployments'),
    /** Karpenter's own word that it found no place for a pod. */
    refusals: watch(cluster, '/api/v1/events?fieldSelector=source%3Dkarpenter,reason%3DFailedScheduling'),
  };
}
export type View = ReturnType<typeof watchCluster>;

export function conditionOf(object: Json, type: string): Json {
  return object?.status?.conditions?.find((condition: Json) => condition.type === type);
}

export function holds(object: Json, type: string) {
  return conditionOf(object, type)?.status === 'True';
}
