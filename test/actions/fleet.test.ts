// Sets of environments. What one environment's plan, apply, destroy and status do has tests of its own, and is a stand-in here.

import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeEach, describe, expect, it, vi } from 'vitest';
import { KarpctlError } from '../../src/base/diagnostics/diagnostic.js';
import { NO_PROTECTION_STEPS } from '../../src/deploy/protection/steps.js';
import { NO_ADOPTION } from '../../src/deploy/review/adoption.js';
import * as library from '../../src/index.js';
import { proposal } from '../deploy/fixtures.js';
import type { Json } from '../e2e/rig/kube-client.js';
import { karpctl, project } from '../support/cli.js';
import { EXAMPLES } from '../support/render.js';

const world = vi.hoisted(() => ({
  act: (async () => ({})) as (kind: string, options: Json, host: Json) => Promise<Json>,
}));
const standIn = vi.hoisted(() => (name: string) => async (original: () => Promise<object>) => ({
  ...(await original()),
  [name]: (options: Json, host: Json) => world.act(name, options, host),
}));
vi.mock('../../src/actions/deploy/apply.js', (original) => standIn('apply')(original));
vi.mock('../../src/actions/deploy/destroy.js', (original) => standIn('destroy')(original));
vi.mock('../../src/actions/deploy/plan.js', (original) => standIn('plan')(original));
vi.mock('../../src/actions/status.js', (original) => standIn('status')(original));
vi.mock('../../src/actions/catalog.js', (original) => standIn('refreshCatalog')(original));

const FLEET = join(EXAMPLES, 'fleet');
const ALL = ['dev', 'staging', 'prod-us', 'prod-ap'];
const problem = (code: string, severity = 'error'): Json => ({ code, severity, message: `It is ${code}.` });

function planOf(environment: string) {
  const impact = { pools: [], refusals: [], others: [], changed: true };
  const empty = { guards: [], diagnostics: [], stuck: [], writes: [] };
  const review = { ...empty, impact, known: true, adoption: NO_ADOPTION, protection: NO_PROTECTION_STEPS };
  return { proposal: proposal(), review, environment, changed: true, failed: false, diagnostics: [] };
}

function statusOf(name: string) {
  const nodes = { total: 3, ready: 2, drifted: 1, deleting: 0 };
  return {
    cluster: { name, region: 'eu-west-1', version: '1.34', arn: '' },
    controller: {
      healthy: true,
      available: 1,
      wanted: 1,
      image: 'host:5000/controller:1.14.1@sha256:00',
      reason: null,
    },
    ...{ releases: [], provisioner: null, pendingPods: [], prices: [], snapshot: null },
    pools: [{ name: 'web', ready: true, nodes, monthlyCost: 100, monthlyCostAtMost: 100, reasons: [] }],
    nodeClasses: [{ name: 'default', ready: true, images: ['al2023@v1'] }],
    differences: [{ object: 'NodePool/web', field: 'spec.weight', live: 5, config: 1, cause: 'edited' }],
  };
}

let visited: string[];
let failing: string[];
let most: number;

beforeEach(() => {
  [visited, failing, most] = [[], [], 0];
  let running = 0;
  world.act = async (kind, { env }) => {
    visited.push(env);
    most = Math.max(most, ++running);
    await sleep(5);
    running--;
    if (failing.includes(env)) throw new KarpctlError([problem('unreachable')]);
    if (kind === 'refreshCatalog') return { file: env, types: 1, zones: 1, prices: [] };
    return kind === 'status' ? statusOf(env) : planOf(env);
  };
});

const run = (line: string, folder = FLEET) => karpctl(folder, line.split(' '));
const configured = (text: string) => project({ 'karpctl.yaml': `region: eu-west-1\nignore: [unpinned-ami]\n${text}` });

describe('a set', () => {
  it.each([
    [{}, ALL],
    [{ envs: ['prod-*', 'dev', 'prod-us'] }, ['prod-us', 'prod-ap', 'dev']],
    [{ envs: ['{dev,staging}'] }, ['dev', 'staging']],
    [{ envs: ['prod-[!u]?'] }, ['prod-ap']],
  ])('%j names %j', async (options, names) => {
    expect(await library.environments({ config: FLEET, ...options })).toEqual(names);
  });

  it('keeps the written order of names that are numbers', async () => {
    const config = configured('environments: {b: {}, "10": {}, "2": {}}');
    expect(await library.environments({ config })).toEqual(['b', '10', '2']);
  });

  it.each(['validate', 'diff . .', 'render', 'values', 'plan', 'apply', 'destroy', 'status', 'instances', 'simulate'])(
    'with a glob that matches nothing stops %s',
    async (command) => {
      const { exitCode, stdout, stderr } = await run(`${command} --env dev --env test-*`);
      expect([exitCode, stdout + stderr, visited]).toEqual([1, expect.stringContaining('test-*'), []]);
    },
  );

  it.each(['status --snapshot', 'why pod/a --context', 'snapshot --kubeconfig', 'simulate --snapshot'])(
    'is refused by %s, which is for one cluster',
    async (line) => {
      expect((await run(`${line} a --all-envs`)).stderr).toContain(`${line.split(' ').at(-1)} is for one cluster.`);
    },
  );

  it.each(['plan', 'apply', 'destroy', 'status'] as const)(
    "is not taken for the base config by the library's %s",
    async (name) => {
      await expect(library[name]({ config: FLEET, allEnvs: true } as object)).rejects.toThrow('takes one environment');
      expect(visited).toEqual([]);
    },
  );

  it('renders into a folder each, even where a glob matches one', async () => {
    const out = project();
    await run(`render --env s* -o ${out}`);
    expect(readdirSync(out)).toEqual(['staging']);
  });

  it('prints equal results once, and each in JSON', async () => {
    const line = 'explain nodePools.default.limits.cpu --all-envs';
    expect((await run(line)).stdout.match(/^(In|nodePools).*/gm)).toEqual([
      ...['In dev and staging:', 'nodePools.default.limits.cpu: 100'],
      ...['In prod-us and prod-ap:', 'nodePools.default.limits.cpu: 2000'],
    ]);
    const { environments } = JSON.parse((await run(`${line} --format json`)).stdout);
    expect(environments.map(({ result }: Json) => result.value)).toEqual([100, 100, 2000, 2000]);
  });

  it('fetches each region once', async () => {
    await run('catalog refresh --all-envs');
    expect(visited).toEqual(['dev', 'prod-us', 'prod-ap']);
  });
});

describe('a roll-out', () => {
  it.each(['apply', 'destroy'])('of %s goes one at a time, in the order given', async (command) => {
    const { exitCode } = await run(`${command} --env staging --env prod-* --env dev`);
    expect([exitCode, most, visited]).toEqual([0, 1, ['staging', 'prod-us', 'prod-ap', 'dev']]);
  });

  it.each(['apply', 'destroy'])('of %s stops at the first failure', async (command) => {
    failing = ['staging'];
    const { exitCode, stderr } = await run(`${command} --all-envs`);
    expect([exitCode, visited]).toEqual([1, ['dev', 'staging']]);
    expect(stderr).toMatch(/unreachable[^]*The run stopped at staging. Done: dev. Not touched: prod-us and prod-ap./);
  });

  it('stops at a pool that an earlier run left not Ready', async () => {
    world.act = async (_, { env }, host) => (
      visited.push(env),
      host.report([problem('not-ready', 'warning')]),
      planOf(env)
    );
    expect([(await run('apply --all-envs')).exitCode, visited]).toEqual([1, ['dev']]);
  });

  it.each([
    ['the last does not compile', '{a: {name: a}, b: {name: b, regoin: x}}', 'b did not compile'],
    ['two are one cluster', '{a: {name: one}, b: {name: one}}', 'one would undo the other'],
  ])('does not start where %s', async (_, environments, message) => {
    const { exitCode, stderr } = await run('apply --all-envs', configured(`environments: ${environments}`));
    expect([exitCode, stderr, visited]).toEqual([1, expect.stringContaining(message), []]);
  });

  it('takes one name in two accounts for two clusters', async () => {
    const twins = 'environments: {a: {terraform: {account: 111111111111}}, b: {terraform: {account: 222222222222}}}';
    await run('apply --all-envs', configured(`name: one\n${twins}`));
    expect(visited).toEqual(['a', 'b']);
  });

  it.each(['applyEach', 'destroyEach'] as const)("in the library's %s needs a choice", async (name) => {
    for (const choice of [{}, { envs: [] }])
      await expect(library[name]({ config: FLEET, ...choice })).rejects.toThrow('No environment is chosen.');
    const { environments } = await library[name]({ config: FLEET, envs: ['prod-*'] });
    expect(environments.map(({ environment }) => environment)).toEqual(['prod-us', 'prod-ap']);
  });
});

describe('plan and status', () => {
  it.each(['planEach', 'statusEach'] as const)(
    '%s reads four at a time, and a failure hides no other',
    async (name) => {
      const names = [...'abcdefg'];
      failing = ['a', 'c'];
      const config = configured(`environments: {${names.map((each) => `${each}: {name: ${each}}`).join(', ')}}`);
      const { failed, environments, diagnostics } = await library[name]({ config });
      expect([failed, most]).toEqual([true, 4]);
      expect(environments.filter(({ result }) => result).map(({ environment }) => environment)).toEqual([...'bdefg']);
      expect(diagnostics.map(({ message }) => message)).toEqual(['In a and c: It is unreachable.']);
    },
  );

  it('status starts with one table, and says once what is amiss in several', async () => {
    const { exitCode, stdout } = await run('status --env prod-* --detailed-exitcode');
    expect(exitCode).toBe(2);
    expect(stdout).toBe(`ENVIRONMENT  CLUSTER  REGION     KUBERNETES  KARPENTER  IMAGES     NODES  DRIFTED  COST/MONTH
prod-us      prod-us  eu-west-1  1.34        1.14.1     al2023@v1  2/3    1        $100.00
prod-ap      prod-ap  eu-west-1  1.34        1.14.1     al2023@v1  2/3    1        $100.00
total                                                              4/6    2        $200.00

In prod-us and prod-ap:
  NodePool/web spec.weight: changed outside karpctl (- live, + config)
    - 5
    + 1
`);
  });

  it('status gives no total that lacks a cluster', async () => {
    failing = ['dev'];
    const { exitCode, stdout } = await run('status --all-envs --detailed-exitcode');
    expect([exitCode, stdout.includes('total')]).toEqual([1, false]);
    expect(stdout).toMatch(/^dev +not read\nstaging +staging/m);
  });

  it('plan ends with a row for each', async () => {
    failing = ['prod-us'];
    const { exitCode, stdout } = await run('plan --env prod-*');
    expect([exitCode, stdout]).toEqual([1, expect.stringMatching(/prod-us +- +no plan\nprod-ap .* changes\n$/)]);
  });
});
