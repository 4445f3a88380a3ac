// Terraform starts the AWS provider several times a command, and each time reads the schemas of its 2,000 types, which
// takes most of a plan's time. This keeps one real provider running, and shows Terraform only the types that tests use.

import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { connect, createServer, type IncomingHttpHeaders, type ServerHttp2Stream } from 'node:http2';
import { connect as dial } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { defer, tempFolder, waitFor } from './lifetime.js';
import { PROVIDER_MIRROR } from './programs.js';
import type { Sandbox } from './sandbox.js';

const PROVIDER = 'registry.terraform.io/hashicorp/aws';
const USED =
  /^aws_(iam_(role|policy|instance_profile)|eks_|sqs_|cloudwatch_event_|placement_group|partition|region|caller_identity)/;
const SCHEMA_CALL = /\/Get(Provider)?Schema$|\/GetResourceIdentitySchemas$/;

/** gRPC puts a flag and a length before each message. */
const FRAME_HEADER = 5;

/** A protobuf field that holds bytes, as all of a schema's own fields do: where they start, and where they end. */
function fieldAt(message: Buffer, offset: number) {
  let length = 0;
  let start = offset + 1;
  for (let shift = 0, more = true; more; shift += 7) {
    length += (message[start] & 0x7f) * 2 ** shift;
    more = message[start++] > 0x7f;
  }
  return { start, end: start + length };
}

/** A reply without the map entries whose key is an unused type. */
function withUsedTypes(frame: Buffer) {
  const kept: Buffer[] = [];
  for (let at = FRAME_HEADER; at < frame.length;) {
    const { start, end } = fieldAt(frame, at);
    const key = frame.toString('latin1', start + 2, Math.min(start + 60, end));
    if (!key.startsWith('aws_') || USED.test(key)) kept.push(frame.subarray(at, end));
    at = end;
  }
  const trimmed = Buffer.concat([Buffer.alloc(FRAME_HEADER), ...kept]);
  trimmed.writeUInt32BE(trimmed.length - FRAME_HEADER, 1);
  return trimmed;
}

async function startProvider(box: Sandbox) {
  const folder = join(PROVIDER_MIRROR, PROVIDER);
  const program = readdirSync(folder, { recursive: true, encoding: 'utf8' }).find((path) => /provider-aws/.test(path));
  const child = box.run(join(folder, program!), ['-debug'], { reject: false, env: { TF_LOG: 'off' } });
  let said = '';
  child.stdout!.on('data', (text) => (said += text));
  return JSON.parse(await waitFor('the AWS provider', () => /'(\{.*\})'/.exec(said)?.[1]))[PROVIDER];
}

/** Starts the provider with the sandbox's environment, and has the sandbox's Terraform use it. */
export async function useWarmProvider(box: Sandbox) {
  const attachment = await startProvider(box);
  const provider = connect('http://localhost', { createConnection: () => dial(attachment.Addr.String) });
  provider.on('error', () => undefined);

  async function call(headers: IncomingHttpHeaders, body: Buffer) {
    const request = provider.request(headers).end(body);
    let status: IncomingHttpHeaders = {};
    const keepStatus = (said: IncomingHttpHeaders) =>
      (status = Object.fromEntries(Object.entries(said).filter(([name]) => name.startsWith('grpc-'))));
    const reply = await buffer(request.on('response', keepStatus).on('trailers', keepStatus));
    return { reply, status };
  }

  const schemas = new Map<string, ReturnType<typeof call>>();
  async function answer(stream: ServerHttp2Stream, headers: IncomingHttpHeaders) {
    const path = String(headers[':path']);
    const body = await buffer(stream.iterator({ destroyOnReturn: false }));
    if (SCHEMA_CALL.test(path) && !schemas.has(path))
      schemas.set(
        path,
        call(headers, body).then(({ reply, status }) => ({ reply: withUsedTypes(reply), status })),
      );
    const { reply, status } = await (schemas.get(path) ?? call(headers, body));
    stream.respond({ ':status': 200, 'content-type': 'application/grpc' }, { waitForTrailers: true });
    stream.once('wantTrailers', () => stream.sendTrailers(status)).end(reply);
  }

  const socket = join(tempFolder(), 'aws.sock');
  const server = createServer().listen(socket);
  server.on('stream', (stream, headers) => {
    stream.on('error', () => undefined);
    // The stream of the provider's own output never ends, and Terraform does without it.
    if (String(headers[':path']).startsWith('/plugin.')) stream.respond({ ':status': 404 }, { endStream: true });
    else answer(stream, headers).catch(() => stream.destroy());
  });
  await once(server, 'listening');
  defer(() => (provider.destroy(), server.close()));
  const address = { ...attachment, Addr: { Network: 'unix', String: socket } };
  box.env.TF_REATTACH_PROVIDERS = JSON.stringify({ [PROVIDER]: address });
}
