import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import type { Registry } from 'prom-client';
import { failure } from '../base/diagnostics/diagnostic.js';
import { codes } from './codes.js';
import type { ProvisionerOptions } from './context.js';
import { errorText } from '../base/log.js';

/** Why the provisioner is not ready, one sentence a reason. */
export type Unready = () => string[];

interface Reply {
  readonly status: number;
  readonly body: string;
  readonly headers?: Record<string, string>;
}

async function answer({ method, url = '' }: IncomingMessage, registry: Registry, unready: Unready): Promise<Reply> {
  if (method !== 'GET' && method !== 'HEAD') {
    return { status: 405, body: 'Nothing can be changed here.\n', headers: { allow: 'GET, HEAD' } };
  }
  switch (url.split('?')[0]) {
    // A restart cures no outage of the API server or of EC2, so only readiness depends on them.
    case '/healthz':
      return { status: 200, body: 'ok\n' };
    case '/readyz': {
      const reasons = unready();
      return reasons.length === 0 ? { status: 200, body: 'ok\n' } : { status: 503, body: `${reasons.join('\n')}\n` };
    }
    case '/metrics':
      return { status: 200, body: await registry.metrics(), headers: { 'content-type': registry.contentType } };
    default:
      return { status: 404, body: 'There is only /healthz, /readyz and /metrics.\n' };
  }
}

/** Serves the probes and the metrics. */
export async function serve(
  listen: ProvisionerOptions['listen'],
  registry: Registry,
  unready: Unready,
): Promise<Server> {
  const server = createServer((request, response) => {
    answer(request, registry, unready).then(
      ({ status, body, headers }) => response.writeHead(status, { 'content-type': 'text/plain', ...headers }).end(body),
      () => response.writeHead(500).end(),
    );
  });
  try {
    await once(server.listen(listen), 'listening');
  } catch (error) {
    throw failure(codes.cannotListen, {
      message: `The provisioner cannot serve its probes and metrics: ${errorText(error)}`,
      fix: 'Choose another address with --listen.',
    });
  }
  return server;
}
