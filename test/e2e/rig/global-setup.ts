import { execa } from 'execa';
import type { TestProject } from 'vitest/node';
import { listen } from './http.js';
import { installPrograms } from './install.js';
import { ROOT, type Prefix } from './programs.js';
import { reportSkips } from './skips.js';

declare module 'vitest' {
  interface ProvidedContext {
    installProblems: Partial<Record<Prefix, string>>;
    deadEnd: string;
  }
}

/** Where every address points that a test has not set up, and the proxy for every other host. It refuses all. */
export async function startDeadEnd() {
  const deadEnd = await listen((request, response) => {
    response.writeHead(403).end(`The test started no server for ${request.method} ${request.url}.`);
  });
  deadEnd.server.on('connect', (_, socket) => {
    socket.on('error', () => socket.destroy()).end('HTTP/1.1 403 Tests stay on loopback\r\n\r\n');
  });
  return deadEnd;
}

export default async function setup(project: TestProject) {
  project.provide('installProblems', await installPrograms());
  await execa('npm', ['run', 'build'], { cwd: ROOT });
  const deadEnd = await startDeadEnd();
  project.provide('deadEnd', deadEnd.url);
  return async () => {
    reportSkips(project);
    await deadEnd.close();
  };
}
