// Runs the step of action.yml as a runner would, on a shallow checkout and a stand-in for GitHub's API.

import { once } from 'node:events';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { ROOT } from '../support/cli.js';
import { liveBudget, liveNode, livePod, snapshotOf } from '../support/cluster.js';
import { sandbox } from './rig/index.js';

const action = parse(readFileSync(`${ROOT}/action.yml`, 'utf8'));
const FOLDER = 'my pools; $(touch ran)';

const pool = (name: string, expiry = '100h') => `---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: ${name}}
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      requirements: []
      expireAfter: ${expiry}
`;

async function startGithub() {
  const person = { login: 'someone', type: 'User' };
  const comments = Array.from({ length: 100 }, (_, id) => ({ id, body: 'Looks good.', user: person }));
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url!, 'http://127.0.0.1');
    const answer = (status: number, body: unknown) => response.writeHead(status).end(JSON.stringify(body));
    const mayWrite = request.headers.authorization === 'Bearer writes';
    const isThread = pathname === '/repos/pond/infra/issues/7/comments';
    const page = Number(searchParams.get('page'));
    if (request.method === 'GET' && isThread) return answer(200, comments.slice((page - 1) * 100, page * 100));
    if (request.method === 'GET' || !mayWrite) return answer(403, {});
    const { body } = (await json(request)) as { body: string };
    if (isThread) return answer(201, comments.push({ id: comments.length, body, user: { login: 'ci', type: 'Bot' } }));
    const comment = comments.find(({ id }) => pathname === `/repos/pond/infra/issues/comments/${id}`);
    return comment && request.method === 'PATCH' ? answer(200, Object.assign(comment, { body })) : answer(404, {});
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return { comments, person, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

test('no step has an expression in its script', () => {
  for (const { run } of action.runs.steps) expect(run).not.toContain('${{');
});

test('the action validates, keeps one comment up to date and gates', async () => {
  const github = await startGithub();
  const file = `origin/${FOLDER}/pools.yaml`;
  const snapshot = `${FOLDER}/cluster.json`;
  const cluster = [liveNode('n1', 'web'), livePod('db-1', 'n1'), liveBudget('db', { maxUnavailable: 0 }, 0)];
  const box = sandbox({ [file]: pool('web') + pool('batch'), [`origin/${snapshot}`]: snapshotOf(cluster) });
  const git = async (...args: string[]) =>
    (
      await box.run('git', ['-C', 'origin', '-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args])
    ).stdout.trim();
  await git('init', '-b', 'main');
  await git('add', '.');
  await git('commit', '-m', 'Start');
  const base = await git('rev-parse', 'HEAD');

  async function push(text: string, given: Record<string, string> = {}, branch = 'merge') {
    await git('checkout', '-B', 'change', 'main');
    box.write({ [file]: text });
    await git('commit', '--allow-empty', '-am', 'Change');
    const head = await git('rev-parse', 'HEAD');
    await git('checkout', '-B', 'merge', 'main');
    await git('merge', '--no-ff', '-m', 'Merge', 'change');
    rmSync(box.path('checkout'), { recursive: true, force: true });
    await git('clone', '--depth=1', '-b', branch, `file://${box.path('origin')}`, box.path('checkout'));
    const event = { pull_request: { number: 7, base: { sha: base }, head: { sha: head } } };
    box.write({ 'event.json': JSON.stringify(event), summary: '' });
    const inputs: Record<string, string> = { path: FOLDER, token: 'writes', ...given };
    const step = action.runs.steps.at(-1);
    const env = Object.entries<string>(step.env).map(([key, expression]) => {
      const name = /^\$\{\{ inputs\.([\w-]+) }}$/.exec(expression)![1]!;
      return [key, inputs[name] ?? action.inputs[name].default];
    });
    const { exitCode, all } = await execa('bash', ['--noprofile', '--norc', '-eo', 'pipefail', '-c', step.run], {
      ...{ cwd: box.path('checkout'), reject: false, all: true, extendEnv: false },
      env: {
        ...box.env,
        ...Object.fromEntries(env),
        GITHUB_ACTION_PATH: ROOT,
        GITHUB_API_URL: github.url,
        GITHUB_REPOSITORY: 'pond/infra',
        GITHUB_EVENT_PATH: box.path('event.json'),
        GITHUB_STEP_SUMMARY: box.path('summary'),
      },
    });
    expect(existsSync(box.path('checkout/ran'))).toBe(false);
    const own = github.comments.filter(({ user }) => user.type === 'Bot').map(({ body }) => body);
    return { exitCode, log: all, own, summary: readFileSync(box.path('summary'), 'utf8') };
  }
  const has = (text: string) => expect.stringContaining(text);

  expect(await push(pool('web') + pool('batch'))).toMatchObject({ exitCode: 0, own: [] });
  const replaced = await push(pool('web', '50h') + pool('batch'), { snapshot });
  expect(replaced).toMatchObject({ exitCode: 0, own: [has('expireAfter')] });
  expect(replaced.summary).toContain('shop/db allows no eviction');

  // A person's copy of the comment is left alone.
  const copy = { id: 500, body: replaced.own[0]!, user: github.person };
  github.comments.unshift({ ...copy });
  expect(await push(pool('web'))).toMatchObject({ exitCode: 1, own: [has('deleted')], log: has('--fail-on') });
  expect(github.comments[0]).toEqual(copy);

  const invalid = await push(pool('web', 'soon') + pool('batch'));
  expect(invalid).toMatchObject({ exitCode: 1, own: [has('could not compare')], log: has('::error file=') });
  const ofFork = await push(pool('web'), { token: 'reads', 'fail-on': '' });
  expect(ofFork).toMatchObject({ exitCode: 0, own: invalid.own, log: has('::warning::'), summary: has('deleted') });
  const policies = `${ROOT}/examples/policies/baseline.yaml`;
  const broken = await push(pool('web', '50h') + pool('batch'), { policies });
  expect(broken).toMatchObject({ exitCode: 1, own: [has('Validation fails')], log: has('Every pool needs limits') });
  expect(broken.summary).toContain('expireAfter');
  expect(await push(pool('web'), {}, 'main')).toMatchObject({ exitCode: 1, log: has('would go unseen') });
});
