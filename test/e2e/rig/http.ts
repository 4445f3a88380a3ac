import { createServer, type IncomingMessage, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';

/** An HTTP server in this process, on a free loopback port. */
export async function listen(handler: RequestListener, port = 0) {
  const server = createServer(handler);
  // Node would close an idle connection just as a slow client reuses it.
  server.keepAliveTimeout = 0;
  await new Promise<void>((resolve, reject) => server.once('error', reject).listen(port, '127.0.0.1', resolve));
  const close = () =>
    new Promise<void>((resolve) => {
      server.close(() => resolve());
      server.closeAllConnections();
    });
  return { server, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, close };
}

export async function readBody(message: IncomingMessage) {
  return Buffer.concat(await message.toArray()).toString();
}

/** A port for another program. It lies below the ephemeral range, so no outgoing connection takes it meanwhile. */
export async function freePort() {
  for (;;) {
    const port = 12_000 + Math.floor(Math.random() * 20_000);
    try {
      await (await listen(() => undefined, port)).close();
      return port;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    }
  }
}
