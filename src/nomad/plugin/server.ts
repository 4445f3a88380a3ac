// The plugin's side of HashiCorp's go-plugin protocol, over gRPC. This file loads gRPC.

import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { Server, ServerCredentials, status, type handleUnaryCall, type ServiceDefinition } from '@grpc/grpc-js';
import { loadSync } from '@grpc/proto-loader';
import { failure } from '../../base/diagnostics/diagnostic.js';
import { packagePath } from '../../base/package-files.js';
import { errorText } from '../../base/log.js';
import { codes } from '../codes.js';
import { BadRequest, type KarpenterService, type PluginLog } from './service.js';

export interface Plugin {
  /** The line that tells the scaler where to connect. */
  readonly handshake: string;
  /** Settles when the scaler asks the plugin to end. */
  readonly shutdownAsked: Promise<void>;
  readonly stop: () => Promise<void>;
}

const PROTOS = ['karpenter.proto', 'controller.proto', 'health.proto'];
/** The shortest limit on a socket's path among the systems, less the room for our own folder and file. */
const FOLDER_LIMIT = 103 - '/karpctl-XXXXXX/plugin.sock'.length;
/** go-plugin kills a plugin two seconds after it has asked it to end. */
const GRACE_MS = 1500;

/** A folder that only this user can enter. A Nomad task's TMPDIR is often too long for a socket's path. */
function privateFolder(): string {
  const wanted = resolve(process.env.PLUGIN_UNIX_SOCKET_DIR || tmpdir());
  const isUsable = Buffer.byteLength(wanted) <= FOLDER_LIMIT && !/[|?#%\n]/.test(wanted);
  return mkdtempSync(join(isUsable ? wanted : '/tmp', 'karpctl-'));
}

function unary<T>(
  log: PluginLog,
  answer: (request: T, isCancelled: () => boolean) => Promise<object>,
): handleUnaryCall<T, object> {
  return (call, reply) => {
    answer(call.request, () => call.cancelled).then(
      (result) => reply(null, result),
      (error: unknown) => {
        log('ERROR', `${call.getPath()}: ${errorText(error)}`);
        reply({
          code: error instanceof BadRequest ? status.INVALID_ARGUMENT : status.UNKNOWN,
          details: errorText(error),
        });
      },
    );
  };
}

/** go-plugin asks after the service `plugin`, and other tools after the whole server. */
const checkHealth: handleUnaryCall<{ service: string }, object> = ({ request: { service } }, reply) => {
  if (service === 'plugin' || service === '') reply(null, { status: 'SERVING' });
  else reply({ code: status.NOT_FOUND, details: `There is no service "${service}".` });
};

/** go-plugin's client does without the broker and the streams for standard output, so they are not served. */
function createServer(
  service: KarpenterService,
  log: PluginLog,
  onShutdown: () => void,
  isStopping: () => boolean,
): Server {
  const files = PROTOS.map((name) => packagePath('templates', 'plugin', name));
  const definitions = loadSync(files, { keepCase: true, defaults: true, enums: String });
  const named = (name: string): ServiceDefinition => definitions[name] as ServiceDefinition;
  const Shutdown: handleUnaryCall<object, object> = (_, reply) => {
    reply(null, {});
    onShutdown();
  };
  const server = new Server();
  server.addService(named('grpc.health.v1.Health'), { Check: checkHealth });
  server.addService(named('plugin.GRPCController'), { Shutdown });
  server.addService(named('karpenterprovidergrpc.KarpenterService'), {
    ListInstances: unary(log, service.list.bind(service)),
    AddInstances: unary(log, (request: Parameters<KarpenterService['add']>[0], isCancelled) =>
      service.add(request, () => isCancelled() || isStopping()),
    ),
    RemoveInstances: unary(log, service.remove.bind(service)),
  });
  return server;
}

/** Lets running calls finish, for as long as go-plugin waits. */
function close(server: Server): Promise<void> {
  return new Promise((done) => {
    const timer = setTimeout(() => server.forceShutdown(), GRACE_MS);
    server.tryShutdown(() => {
      clearTimeout(timer);
      done();
    });
  });
}

export async function servePlugin(service: KarpenterService, log: PluginLog): Promise<Plugin> {
  let isStopping = false;
  let onShutdown = (): void => undefined;
  const shutdownAsked = new Promise<void>((done) => (onShutdown = done));
  const server = createServer(service, log, onShutdown, () => isStopping);
  let folder: string | undefined;
  const stop = async (): Promise<void> => {
    isStopping = true;
    if (folder !== undefined) rmSync(folder, { recursive: true, force: true });
    await close(server);
  };
  try {
    folder = privateFolder();
    const socket = join(folder, 'plugin.sock');
    await promisify(server.bindAsync.bind(server))(`unix:${socket}`, ServerCredentials.createInsecure());
    chmodSync(socket, 0o600);
    // The versions of go-plugin's protocol and of the scaler's, the address, and no certificate.
    return { handshake: `1|1|unix|${socket}|grpc|`, shutdownAsked, stop };
  } catch (error) {
    await stop();
    throw failure(codes.cannotServe, {
      message: `The plugin cannot listen on a Unix socket: ${errorText(error)}`,
      fix: 'Set TMPDIR to a folder that it can write to.',
    });
  }
}
