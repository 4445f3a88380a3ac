import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { delimiter, join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { connect, KubeClient } from '../../src/clients/kube/client.js';
import { NODE_POOLS, SECRETS } from '../../src/clients/kube/resources.js';
import { delayBeforeRetry } from '../../src/clients/kube/retry.js';
import { Waiter } from '../../src/deploy/teardown/waiter.js';
import { project } from '../support/cli.js';

function kubeconfig(name: string, server: string, user: object = { token: 'abc' }) {
  return JSON.stringify({
    'current-context': name,
    contexts: [{ name, context: { cluster: 'shared', user: 'shared' } }],
    clusters: [{ name: 'shared', cluster: { server, 'insecure-skip-tls-verify': true } }],
    users: [{ name: 'shared', user }],
  });
}

async function serve(listener: RequestListener, user?: object) {
  const server = createServer(listener);
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { server, cluster: connect({ kubeconfig: join(project({ config: kubeconfig('a', url, user) }), 'config') }) };
}

const withCode = (code: string) => ({ diagnostics: [expect.objectContaining({ code })] });

describe('kubeconfig', () => {
  it('lets the first file win, and skips missing and empty ones, as kubectl does', () => {
    const folder = project({
      empty: '',
      a: kubeconfig('a', 'https://127.0.0.1:1'),
      b: kubeconfig('b', 'https://127.0.0.1:2'),
    });
    const files = ['missing', 'empty', 'a', 'b'].map((name) => join(folder, name)).join(delimiter);
    expect(connect({ kubeconfig: files }).config.currentContext).toBe('a');
    expect(connect({ kubeconfig: files, context: 'b' }).server).toBe('https://127.0.0.1:1');
  });

  it('names what is missing, and never quotes the file', () => {
    const folder = project({ good: kubeconfig('prod', 'https://127.0.0.1:1'), bad: 'token: hunter2\n  x: [' });
    expect(() => connect({ kubeconfig: join(folder, 'none') })).toThrow(/There is no kubeconfig at/);
    expect(() => connect({ kubeconfig: join(folder, 'good'), context: 'prd' })).toThrow(/has no context "prd"/);
    expect(() => connect({ kubeconfig: join(folder, 'bad') })).toThrow(/^(?!.*hunter2).*cannot be read/s);
  });
});

describe('the client', () => {
  it('follows pages, and tries a throttled one again', async () => {
    const seen: string[] = [];
    const { cluster } = await serve((request, response) => {
      seen.push(`${request.headers.authorization} ${request.url}`);
      if (seen.length === 2) return void response.writeHead(429).end('{}');
      const last = request.url?.includes('continue=next');
      const items = [{ metadata: { name: last ? 'b' : 'a' } }];
      response.end(JSON.stringify({ items, metadata: last ? {} : { continue: 'next' } }));
    });
    const secrets = await cluster.list(SECRETS, { namespace: 'x', labelSelector: 'owner=helm' });
    expect(secrets.map(({ kind, metadata }) => `${kind}/${metadata.name}`)).toEqual(['Secret/a', 'Secret/b']);
    expect(seen[0]).toBe('Bearer abc /api/v1/namespaces/x/secrets?limit=250&labelSelector=owner%3Dhelm');
  });

  it('fails rather than return part of a list', async () => {
    const { cluster } = await serve((request, response) => {
      if (request.url?.includes('continue')) response.writeHead(410).end('{"message":"too old"}');
      else response.end('{"items":[{"metadata":{"name":"a"}}],"metadata":{"continue":"next"}}');
    });
    await expect(cluster.list(NODE_POOLS)).rejects.toThrow('refused to list nodepools (HTTP 410): too old');
  });

  it('takes a kind that is not served as empty, except for a snapshot', async () => {
    const { cluster } = await serve((_, response) => void response.writeHead(404).end('404 page not found'));
    expect(await cluster.list(NODE_POOLS)).toEqual([]);
    expect(await cluster.get(NODE_POOLS, { name: 'a' })).toBeUndefined();
    await expect(cluster.snapshot(NODE_POOLS)).rejects.toMatchObject({ status: 404 });
  });

  it.each([
    [401, '{}', 'cluster-credentials'],
    [403, '{"message":"no"}', 'cluster-forbidden'],
    [200, '<html>', 'cluster-unreachable'],
  ])('words HTTP %i with %s as %s', async (status, body, code) => {
    const { cluster } = await serve((_, response) => void response.writeHead(status).end(body));
    await expect(cluster.list(NODE_POOLS)).rejects.toMatchObject(withCode(code));
  });

  it('says when the server is down, or the credential program is missing', async () => {
    const down = await serve(() => {});
    await new Promise((resolve) => down.server.close(resolve));
    await expect(down.cluster.version()).rejects.toMatchObject(withCode('cluster-unreachable'));
    const { cluster } = await serve(() => {}, { exec: { command: 'no-such-program' } });
    await expect(cluster.version()).rejects.toMatchObject(withCode('cluster-credentials'));
  });
});

describe('a fault that may pass', () => {
  const FAULTS: Record<string, RequestListener> = {
    dropped: (request) => request.socket.destroy(),
    'cut short': (request, response) =>
      response.writeHead(200, { 'content-length': 9 }).write('{', () => request.socket.destroy()),
    throttled: (_, response) => response.writeHead(429).end('{}'),
    unavailable: (_, response) => response.writeHead(503).end('{}'),
  };
  const name = { name: 'a' };

  async function failing(fault: RequestListener, times: number) {
    const methods: string[] = [];
    const { server, cluster } = await serve((request, response) =>
      methods.push(request.method) <= times ? fault(request, response) : response.end('{}'),
    );
    return { server, methods, cluster: new KubeClient(cluster.config, { retryDelaysMs: [0, 0] }) };
  }

  it.each(Object.keys(FAULTS))(
    '%s: is tried again within a bound, and a creation only where it was not acted on',
    async (fault) => {
      for (const call of ['get', 'delete', 'patch']) {
        const twice = await failing(FAULTS[fault], 2);
        await twice.cluster[call](NODE_POOLS, name, {});
        const always = await failing(FAULTS[fault], Infinity);
        await expect(always.cluster[call](NODE_POOLS, name, {})).rejects.toThrow();
        expect(always.methods).toHaveLength(3);
      }
      const { cluster, methods } = await failing(FAULTS[fault], 1);
      await cluster.create(NODE_POOLS, { metadata: name }).catch(() => {});
      expect(methods).toHaveLength(fault === 'throttled' ? 2 : 1);
    },
  );

  it('waits as long as Retry-After says, up to a minute', async () => {
    for (const [header, delay] of [
      ['2', 2000],
      ['86400', 60_000],
      ['soon', 250],
    ]) {
      const { cluster } = await serve((_, response) => response.writeHead(429, { 'retry-after': header }).end('{}'));
      const error = await new KubeClient(cluster.config, { retryDelaysMs: [] }).version().catch((each) => each);
      expect(delayBeforeRetry(error, 250)).toBe(delay);
    }
  });

  it('asks the credential program for a new token, once', async () => {
    const status = "{ token: String(process.pid), expirationTimestamp: '2999-01-01T00:00:00Z' }";
    const exec = { command: process.execPath, args: ['-p', `JSON.stringify({ status: ${status} })`] };
    const tokens: string[] = [];
    const { cluster } = await serve(
      (request, response) => {
        response
          .writeHead(tokens.push(request.headers.authorization) % 2 === 1 && tokens.length < 4 ? 200 : 401)
          .end('{}');
      },
      { exec },
    );
    await cluster.version();
    await cluster.create(NODE_POOLS, { metadata: name });
    await expect(cluster.version()).rejects.toMatchObject(withCode('cluster-credentials'));
    expect(tokens.map((token) => tokens.indexOf(token))).toEqual([0, 0, 2, 2, 4]);
  });

  it("does not end a destroy's wait, and is never taken for the end of it", async () => {
    const { cluster, methods } = await failing(FAULTS.dropped, 4);
    const lines: string[] = [];
    const waiter = new Waiter(60_000, (line) => lines.push(line));
    await waiter.untilGone('the nodes', async () => (await cluster.version(), []), '');
    expect(methods).toHaveLength(5);
    expect(lines).toEqual([expect.stringMatching(/cannot be reached: .* Trying again/)]);

    const down = await failing(FAULTS.unavailable, Infinity);
    await expect(new Waiter(0, () => {}).outlasting(() => down.cluster.version())).rejects.toThrow('HTTP 503');
    const denied = await failing((_, response) => response.writeHead(403).end('{}'), Infinity);
    await expect(waiter.outlasting(() => denied.cluster.version())).rejects.toThrow('You may not');
  });
});

describe('a watch', () => {
  const line = (type: string) => `${JSON.stringify({ type, object: { name: 'é' } })}\n`;

  it('passes on each event until the server ends it', async () => {
    let url;
    const { cluster } = await serve((request, response) => {
      url = request.url;
      response.write(line('ADDED').slice(0, 9));
      response.end(line('ADDED').slice(9) + line('DELETED'));
    });
    const events = [];
    await cluster.watch(NODE_POOLS, '7', (type, object) => events.push(`${type} ${object.name}`));
    expect(events).toEqual(['ADDED é', 'DELETED é']);
    expect(url).toMatch(/\/nodepools\?watch=true&allowWatchBookmarks=true&resourceVersion=7&/);
  });

  it('fails when it is refused, cut off or stopped', async () => {
    const refusing = await serve((_, response) => response.writeHead(410).end('{}'));
    await expect(refusing.cluster.watch(NODE_POOLS, '7', () => {})).rejects.toMatchObject({ status: 410 });

    const { server, cluster } = await serve((_, response) => response.write(line('ADDED')));
    await expect(cluster.watch(NODE_POOLS, '7', () => server.closeAllConnections())).rejects.toThrow('aborted');

    const stopping = new AbortController();
    const stoppable = new KubeClient(cluster.config, { signal: stopping.signal });
    await expect(stoppable.watch(NODE_POOLS, '7', () => stopping.abort())).rejects.toThrow('aborted');
  });
});
