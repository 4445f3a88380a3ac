import type { RequestOptions } from 'node:https';
import { Watch } from '@kubernetes/client-node/dist/watch.js';
import type { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { PROVISIONER_NAME } from '../../compiler/config/provisioner-settings.js';
import { connect } from '../../clients/kube/client.js';
import { send, type Request } from '../../clients/kube/transport.js';
import { pause } from '../waiting.js';

const WATCH_SECONDS = 300;
const WATCH_SLACK_SECONDS = 30;

/** One of a watch's events. The `object` of an `ERROR` is a Status. */
export type OnEvent = (type: string, object: unknown) => void;

/** The two ways in which the provisioner meets the API server. Neither retries, and both end with the process. */
export interface KubeApi {
  /** A PATCH is a JSON merge patch. A failure is a `ClusterError`. */
  readonly send: <T>(request: Pick<Request, 'method' | 'path' | 'action' | 'body'>) => Promise<T>;
  /** Passes on a collection's events after `resourceVersion`, until the server ends the watch. */
  readonly watch: (path: string, resourceVersion: string, onEvent: OnEvent) => Promise<void>;
}

async function watch(
  config: KubeConfig,
  path: string,
  resourceVersion: string,
  onEvent: OnEvent,
  signal: AbortSignal,
): Promise<void> {
  const ended = new AbortController();
  let problem: Error | null = new Error('The watch fell silent.');
  const end = (error: Error | null): void => {
    problem = error;
    ended.abort();
  };
  const query = { resourceVersion, allowWatchBookmarks: true, timeoutSeconds: WATCH_SECONDS };
  const started = new Watch(config).watch(path, query, onEvent, end).catch(end);
  // The server ends a watch at its time-out. One that outlives it has lost its connection without notice.
  await pause((WATCH_SECONDS + WATCH_SLACK_SECONDS) * 1000, signal, ended.signal);
  void started.then((connection) => connection?.abort());
  if (problem) throw problem;
}

/**
 * The client makes an agent for each request, so each would pay for a handshake and leave a TLS context for the
 * collector. This keeps one agent with its connections, until the certificates change.
 */
function reuseConnections(config: KubeConfig): void {
  const authenticate = config.applyToHTTPSOptions.bind(config);
  let kept: { certificates: string; agent: RequestOptions['agent'] } | undefined;
  config.applyToHTTPSOptions = async (options: RequestOptions): Promise<void> => {
    await authenticate(options);
    const certificates = [options.ca, options.cert].join();
    if (kept?.certificates !== certificates) {
      kept = { certificates, agent: options.agent && Object.assign(options.agent, { keepAlive: true }) };
    }
    options.agent = kept.agent;
  };
}

/** Connects as the pod's ServiceAccount, whose token is read again as it rotates, or through the kubeconfig. */
export function kubeApi(signal: AbortSignal): KubeApi {
  // A watch holds its connection for minutes, so it gets a client of its own.
  const [{ config }, { config: watching }] = [connect(), connect()];
  reuseConnections(config);
  return {
    send: (request) => {
      const patch = request.method === 'PATCH' && { 'Content-Type': 'application/merge-patch+json' };
      return send(config, { ...request, headers: { 'User-Agent': PROVISIONER_NAME, ...patch }, signal });
    },
    watch: (path, resourceVersion, onEvent) => watch(watching, path, resourceVersion, onEvent, signal),
  };
}
