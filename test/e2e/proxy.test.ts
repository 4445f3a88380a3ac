import { connect } from 'node:net';
import { expect, test } from 'vitest';
import { defer, describeWith, listen, sandbox, startCluster } from './rig/index.js';

/** Leads every tunnel to one loopback port, and records the hosts that were asked for. */
async function startProxy(port: number) {
  const asked: unknown[] = [];
  const { server, url } = await listen((_, response) => response.writeHead(405).end());
  server.on('connect', (request, socket) => {
    asked.push(request.url);
    const target = connect(port, '127.0.0.1', () => socket.write('HTTP/1.1 200 OK\r\n\r\n'));
    socket.on('error', () => target.destroy()).pipe(target);
    target.on('error', () => socket.destroy()).pipe(socket);
  });
  defer(() => server.close());
  return { url, asked };
}

describeWith(['cluster'], 'a proxy', () => {
  test('carries the calls to the cluster, and those to AWS unless their host is exempt', async () => {
    const cluster = await startCluster({ crds: false });
    const { host, port } = new URL(cluster.url);
    const { url, asked } = await startProxy(Number(port));
    const box = sandbox({}, cluster);

    const imported = await box.karpctl(['import', '--cluster', '-o', 'out'], { env: { KUBE_PROXY_URL: url } });
    expect(imported.stderr).toContain('error[import-nothing-found]');
    expect(new Set(asked.splice(0))).toEqual(new Set([host]));

    // The API server's certificate is not for this name, so that complaint shows that the call reached it.
    const env = { HTTPS_PROXY: url, NO_PROXY: '', AWS_MAX_ATTEMPTS: '1', NODE_EXTRA_CA_CERTS: cluster.tls.cert };
    const refresh = (endpoint: string) =>
      box.karpctl(['catalog', 'refresh', '--region', 'eu-west-1'], { env: { ...env, AWS_ENDPOINT_URL: endpoint } });
    expect((await refresh('https://ec2.localhost')).stderr).toContain("does not match certificate's altnames");
    expect(asked.splice(0)).toEqual(['ec2.localhost:443']);
    expect((await refresh(cluster.url)).stderr).toMatch(/40[13]|denied/);
    expect(asked).toEqual([]);
  });
});
