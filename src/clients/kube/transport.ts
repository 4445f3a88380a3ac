import { request as plainRequest, type IncomingMessage } from 'node:http';
import { request as secureRequest, type RequestOptions } from 'node:https';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import type { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { diagnostic, KarpctlError, type Code, type Problem } from '../../base/diagnostics/diagnostic.js';
import { codes } from './codes.js';

const TIMEOUT_SECONDS = 30;

/** What tells whether and when to try again. */
interface TransportDetail {
  /** Node's name for a failure of the connection, such as `ECONNRESET`. */
  readonly socketCode?: string | undefined;
  /** The `Retry-After` header, which the API server gives in seconds. */
  readonly retryAfter?: string | undefined;
}

/** A request that failed. `status` is the HTTP status, where the server answered. */
export class ClusterError extends KarpctlError {
  constructor(
    code: Code,
    problem: Problem,
    readonly status?: number,
    readonly transport: TransportDetail = {},
  ) {
    super([diagnostic(code, problem)]);
  }
}

export interface Request {
  readonly method: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  /** With its query. */
  readonly path: string;
  /** What the request does, for messages: `list nodepools`. */
  readonly action: string;
  readonly body?: unknown;
  readonly headers?: Readonly<Record<string, string>> | undefined;
  readonly signal?: AbortSignal | undefined;
}

function reason(error: unknown): string {
  // Node gives a name with several addresses an error for each, and no message of its own.
  if (error instanceof AggregateError) return reason(error.errors[0]);
  return (error instanceof Error ? error.message : String(error)).trim().replace(/\.$/, '');
}

export function serverOf(config: KubeConfig): string {
  return config.getCurrentCluster()?.server ?? '';
}

function unreachable(config: KubeConfig, error: unknown): ClusterError {
  const problem = {
    message: `The cluster at ${serverOf(config)} cannot be reached: ${reason(error)}.`,
    fix: "Check that this machine can reach the cluster's endpoint. A private one needs a VPN, a tunnel or a proxy.",
  };
  return new ClusterError(codes.clusterUnreachable, problem, undefined, {
    socketCode: (error as NodeJS.ErrnoException).code,
  });
}

async function authenticated(config: KubeConfig, options: RequestOptions): Promise<RequestOptions> {
  try {
    await config.applyToHTTPSOptions(options);
    return options;
  } catch (error) {
    if (error instanceof KarpctlError) throw error;
    const command = (config.getCurrentUser()?.exec as { command?: string } | undefined)?.command;
    throw new ClusterError(codes.clusterCredentials, {
      message: `There are no credentials for the cluster at ${serverOf(config)}: ${reason(error)}.`,
      fix: command
        ? `They come from the program "${command}". Check that it is installed, and that you are logged in.`
        : 'Check the files that the kubeconfig names.',
    });
  }
}

function refusal(config: KubeConfig, { action }: Request, response: IncomingMessage, body: string): ClusterError {
  const status = response.statusCode ?? 0;
  let detail = body.trim().slice(0, 200);
  try {
    detail = (JSON.parse(body) as { message?: string }).message ?? detail;
  } catch {
    // A proxy in front of the server answers in plain text.
  }
  if (status === 401) {
    const message = `The cluster at ${serverOf(config)} does not accept your credentials.`;
    const fix = 'Log in again if they have expired, and check that the cluster has an access entry for your identity.';
    return new ClusterError(codes.clusterCredentials, { message, fix }, status);
  }
  if (status === 403) {
    const fix = 'Use an identity that has this permission, or ask for it.';
    return new ClusterError(codes.clusterForbidden, { message: `You may not ${action}: ${detail}`, fix }, status);
  }
  const message = `The cluster refused to ${action} (HTTP ${status}): ${detail}`;
  return new ClusterError(codes.clusterRefused, { message }, status, { retryAfter: response.headers['retry-after'] });
}

/**
 * Sends a request with the kubeconfig's credentials, and returns the response of one that succeeded, still unread.
 * The library's typed clients are not used, since they drop the fields that their models do not know.
 */
async function open(config: KubeConfig, request: Request, idleSeconds = TIMEOUT_SECONDS): Promise<IncomingMessage> {
  const { method, path, body, signal } = request;
  const payload = body === undefined ? undefined : JSON.stringify(body);
  const content = payload && { 'Content-Type': 'application/json', 'Content-Length': Buffer.byteLength(payload) };
  const headers = { Accept: 'application/json', ...content, ...request.headers };
  const options = await authenticated(config, { method, headers, signal, timeout: idleSeconds * 1000 });
  const url = serverOf(config) + path;
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const outgoing = (url.startsWith('http:') ? plainRequest : secureRequest)(url, options, resolve);
    outgoing.on('timeout', () =>
      outgoing.destroy(Object.assign(new Error(`no answer in ${idleSeconds} seconds`), { code: 'ETIMEDOUT' })),
    );
    outgoing.on('error', reject).end(payload);
  }).catch((error: unknown) => Promise.reject(unreachable(config, error)));
  const status = response.statusCode ?? 0;
  if (status >= 200 && status < 300) return response;
  throw refusal(config, request, response, await text(response).catch(() => ''));
}

function parse<T>(config: KubeConfig, body: string): T {
  try {
    return JSON.parse(body) as T;
  } catch {
    throw unreachable(config, 'its answer is not JSON, so it is not a Kubernetes API server');
  }
}

/** Sends a request, and returns its JSON answer. */
export async function send<T>(config: KubeConfig, request: Request): Promise<T> {
  const response = await open(config, request);
  return parse(config, await text(response).catch((error: unknown) => Promise.reject(unreachable(config, error))));
}

/** Sends a request whose answer is one JSON object a line, for as long as the server likes. */
export async function* stream<T>(config: KubeConfig, request: Request, idleSeconds: number): AsyncGenerator<T> {
  const response = await open(config, request, idleSeconds);
  response.socket.setKeepAlive(true, TIMEOUT_SECONDS * 1000);
  try {
    for await (const line of createInterface(response)) yield parse<T>(config, line);
  } finally {
    response.destroy();
  }
}

/**
 * The library makes an agent for each request, so each would pay for a handshake and leave a TLS context for the
 * collector. This keeps one agent with its connections, until the certificates change.
 */
export function reuseConnections(config: KubeConfig): void {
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
