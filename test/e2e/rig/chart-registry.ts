import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { createServer } from 'node:https';
import type { karpenterCharts } from './charts.js';
import type { Cluster } from './cluster.js';
import { freePort } from './http.js';
import { defer } from './lifetime.js';
import { sandbox } from './sandbox.js';
import { startRegistry } from './server.js';

/** Serves the charts over OCI, as their publisher does. Helm insists on TLS, so it borrows the API server's certificate. */
export async function startChartRegistry(charts: Awaited<ReturnType<typeof karpenterCharts>>, { tls }: Cluster) {
  const registry = await startRegistry();
  const front = createServer({ cert: readFileSync(tls.cert), key: readFileSync(tls.key) }, (incoming, response) => {
    const { url, method, headers } = incoming;
    const outgoing = request(registry.url + url, { method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers)),
    );
    incoming.pipe(outgoing.on('error', () => response.destroy()));
  });
  const port = await freePort();
  await new Promise<void>((resolve) => front.listen(port, '127.0.0.1', resolve));
  defer(() => front.close().closeAllConnections());

  const repository = `oci://127.0.0.1:${port}/karpenter`;
  const env = { SSL_CERT_FILE: tls.cert };
  const box = sandbox({}, { env });
  for (const [name, folder] of Object.entries({ karpenter: charts.controller, 'karpenter-crd': charts.crd })) {
    await box.run('helm4', ['package', folder]);
    await box.run('helm4', ['push', `${name}-${charts.version}.tgz`, repository]);
  }
  return { repository, env };
}
