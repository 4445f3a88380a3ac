import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePort } from './http.js';
import { tempFolder, waitFor } from './lifetime.js';
import type { Program } from './programs.js';
import { loopbackEnv, startProcess, type Env } from './sandbox.js';

/** Starts a program and waits until it is ready. If it ends first, the error holds the end of its log. */
export async function startServer(program: Program, args: string[], ready: () => Promise<unknown>, env: Env = {}) {
  const logFile = join(tempFolder(), 'log');
  const log = () => readFileSync(logFile, 'utf8');
  // execa's types allow only the descriptors up to 9.
  const descriptor = openSync(logFile, 'a') as 3;
  const child = startProcess(program, args, {
    env: { ...loopbackEnv(), ...env },
    stdio: ['ignore', descriptor, descriptor],
    reject: false,
  });
  closeSync(descriptor);
  let ended = false;
  void child.then(() => (ended = true));
  await waitFor(`${program} to start`, () => ended || ready());
  if (ended) throw new Error(`${program} ended early:\n${log().slice(-3000)}`);
  const stop = async () => void (child.kill('SIGKILL'), await child);
  return { log, stop };
}

export async function answers(url: string) {
  const response = await fetch(url, { signal: AbortSignal.timeout(30_000) });
  await response.arrayBuffer();
  return response.ok;
}

/** An empty OCI registry over plain HTTP. */
export async function startRegistry() {
  const host = `127.0.0.1:${await freePort()}`;
  const url = `http://${host}`;
  const server = await startServer('crane', ['registry', 'serve', '--address', host], () => answers(`${url}/v2/`));
  return { host, url, ...server };
}
