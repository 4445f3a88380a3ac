import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { eventRecorder } from '../../src/provisioner/kube/events.js';
import { Mirror } from '../../src/provisioner/kube/mirror.js';
import { ReconcileLoop } from '../../src/provisioner/loop.js';
import { serve } from '../../src/provisioner/server.js';
import { backoff } from '../../src/provisioner/waiting.js';
import { karpctl, project } from '../support/cli.js';
import { clientOn, fakeContext, nodeClass, refusal } from './support.js';

describe('over time', () => {
  beforeEach(() => void vi.useFakeTimers());
  afterEach(() => void vi.useRealTimers());
  const elapse = (ms) => vi.advanceTimersByTimeAsync(ms);

  function mirrored(objects) {
    const fake = fakeContext();
    const watches = [];
    fake.state.served = objects;
    fake.context.api.watch = (_, from, send) => new Promise((end, fail) => watches.push({ from, send, end, fail }));
    const changed = vi.fn();
    const mirror = new Mirror('EC2NodeClass', changed);
    void mirror.run(fake.context);
    return { ...fake, watches, changed, mirror, names: () => [...mirror.snapshot().keys()] };
  }

  test('a watch goes on from its last bookmark, and a change of status wakes nobody', async () => {
    const { watches, changed, mirror } = mirrored([nodeClass('a')]);
    await elapse(0);
    watches[0].send('MODIFIED', { ...nodeClass('a', {}, { resourceVersion: '2' }), status: {} });
    watches[0].send('BOOKMARK', { metadata: { resourceVersion: '9' } });
    watches[0].end();
    await elapse(1000);
    expect(watches[1].from).toBe('9');
    expect(changed).toHaveBeenCalledTimes(1);
    expect(mirror.snapshot().get('a').metadata.resourceVersion).toBe('2');
    watches[1].send('MODIFIED', nodeClass('a', {}, { generation: 2 }));
    expect(changed).toHaveBeenCalledTimes(2);
  });

  test('after an expired watch it has no snapshot until a whole list succeeds', async () => {
    const { watches, state, mirror, names } = mirrored([nodeClass('a')]);
    await elapse(0);
    state.served = [nodeClass('b'), nodeClass('c')];
    state.fault = ({ path }) => path.includes('continue') && Promise.reject(refusal(500));
    watches[0].send('ERROR', { code: 410, message: 'too old resource version' });
    watches[0].end();
    await elapse(60_000);
    expect(() => mirror.snapshot()).toThrow('not in sync');
    state.fault = undefined;
    await elapse(15_000);
    expect(names()).toEqual(['b', 'c']);
  });

  test('a loop joins wakes, backs off after failures, resyncs, and stops', async () => {
    const { context, stopping } = fakeContext();
    const reconcile = vi.fn().mockResolvedValue(Infinity);
    const loop = new ReconcileLoop('test');
    const running = loop.run(reconcile, () => true, context);
    for (let wakes = 0; wakes < 100; wakes++) loop.wake();
    await elapse(299_000);
    expect(reconcile).toHaveBeenCalledTimes(1);
    await elapse(35_000);
    expect(reconcile).toHaveBeenCalledTimes(2);

    reconcile.mockClear().mockRejectedValue(new Error('No.'));
    loop.wake();
    await elapse(60_000);
    expect([6, 7]).toContain(reconcile.mock.calls.length);
    stopping.abort();
    await running;
  });
});

test('back-off doubles up to its cap, with jitter', () => {
  const waits = Array.from({ length: 50 }, () => backoff(3, 15_000));
  expect(waits.every((ms) => ms >= 2000 && ms <= 4000)).toBe(true);
  expect(new Set(waits).size).toBeGreaterThan(1);
  expect(backoff(5000, 15_000)).toBeLessThanOrEqual(15_000);
});

test('an Event has the same name in every copy, and only one that failed is sent again', async () => {
  const send = vi.fn().mockRejectedValueOnce(refusal(500)).mockRejectedValueOnce(refusal(409));
  const [one, other] = [eventRecorder(clientOn(send), () => {}), eventRecorder(clientOn(send), () => {})];
  for (const record of [one, one, one, other, other])
    await record(nodeClass('a'.repeat(253)), 'Drifted', 'It differs.');
  const names = send.mock.calls.map(([{ body }]) => body.metadata.name);
  expect(names).toEqual([names[0], names[0], names[0]]);
  expect(names[0].length).toBeLessThanOrEqual(253);
});

test('the server only reads', async ({ onTestFinished }) => {
  const reasons = ['Not yet.'];
  const { registry } = fakeContext().context.metrics;
  const server = await serve({ host: '127.0.0.1', port: 0 }, registry, () => reasons);
  onTestFinished(() => server.close().closeAllConnections());
  const listen = { host: '127.0.0.1', port: server.address().port };
  const status = async (path, method) => (await fetch(`http://127.0.0.1:${listen.port}${path}`, { method })).status;
  expect([await status('/healthz'), await status('/readyz'), await status('/metrics')]).toEqual([200, 503, 200]);
  reasons.pop();
  expect([await status('/readyz'), await status('/'), await status('/metrics', 'POST')]).toEqual([200, 404, 405]);
  await expect(serve(listen, registry, () => [])).rejects.toThrow('EADDRINUSE');
});

test.each([
  [[], '--cluster'],
  [['--cluster', 'demo', '--resync', '0'], 'whole seconds'],
  [['--cluster', 'demo', '--listen', '8080'], 'HOST:PORT'],
  [['--cluster', 'demo', '--tag', 'team'], 'KEY=VALUE'],
])('provisioner run %j is refused', async (args, message) => {
  const result = await karpctl(project(), ['provisioner', 'run', ...args]);
  expect(result).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(message) });
});
