// The order of apply and destroy. Terraform and the cluster are stand-ins, and the host records beside them.

import { join } from 'node:path';
import { beforeEach, describe, expect, it, vi } from 'vitest';
import { apply } from '../../src/actions/deploy/apply.js';
import { destroy } from '../../src/actions/deploy/destroy.js';
import { KarpctlError } from '../../src/base/diagnostics/diagnostic.js';
import { NO_PROTECTION_STEPS } from '../../src/deploy/protection/steps.js';
import { NO_ADOPTION } from '../../src/deploy/review/adoption.js';
import * as library from '../../src/index.js';
import { claim, pool, proposal, release } from '../deploy/fixtures.js';
import { project } from '../support/cli.js';

const { world, step } = vi.hoisted(() => {
  const world = { steps: [] as string[], releases: [] as object[], proposal: {}, review: {}, teardown: {} };
  const step =
    (name: string, result: () => unknown = () => undefined) =>
    async () => (world.steps.push(name), result());
  return { world, step };
});

// Rendering is slow, and has tests of its own.
vi.mock('../../src/actions/render/write.js', async (original) => ({
  ...(await original()),
  renderToFolders: async (folders: Map<string, unknown>) => {
    world.steps.push('render');
    return new Map([...folders.keys()].map((folder) => [folder, { files: [], secrets: [] }]));
  },
}));
vi.mock('../../src/deploy/session.js', () => {
  const contact = step('look', () => ({ releases: world.releases }));
  const withSession = (target: object, { folder }: { folder: string }, work: (session: object) => unknown) =>
    work({ target, eks: { arn: 'arn', name: 'demo' }, terraform: { folder, engine: { command: 'terraform' } } });
  return { contact, tryContact: contact, withSession };
});
vi.mock('../../src/deploy/plan/propose.js', () => ({
  propose: step('propose', () => ({ proposal: world.proposal, file: Buffer.from('') })),
}));
vi.mock('../../src/deploy/review/review.js', async (original) => ({
  ...(await original()),
  review: step('review', () => world.review),
}));
vi.mock('../../src/deploy/apply/execute.js', async (original) => ({ ...(await original()), execute: step('execute') }));
vi.mock('../../src/deploy/apply/ready.js', () => ({
  sightFleet: async () => ({}),
  standingFaults: async () => [],
  awaitReady: step('wait', () => []),
}));
vi.mock('../../src/deploy/teardown/destroy.js', () => ({
  planTeardown: step('propose', () => world.teardown),
  tearDown: step('execute'),
}));

const REPLACEMENT = { guards: [{ consent: 'allowNodeReplacement', message: 'It replaces nodes.' }] };
const DELETION = { guards: [{ consent: 'allowPoolDeletion', message: 'It deletes a pool.' }] };
const finding = (severity: string) => ({ diagnostics: [{ code: 'finding', severity, message: 'Mind this.' }] });
const reviewed = (more: object) => void (world.review = { ...world.review, ...more });

let config: string;

beforeEach(() => {
  config = project({ 'karpctl.yaml': 'name: demo\nignore: [latest-ami]\n' });
  const impact = { pools: [], refusals: [], others: [], changed: true };
  const calm = { guards: [], diagnostics: [] };
  Object.assign(world, { steps: [], releases: [], proposal: proposal() });
  world.review = {
    ...calm,
    impact,
    known: true,
    adoption: NO_ADOPTION,
    stuck: [],
    writes: [],
    protection: NO_PROTECTION_STEPS,
  };
  world.teardown = {
    ...calm,
    changes: [{ address: 'aws_iam_role.node', action: 'delete', imported: false }],
    scope: { pools: [pool()], classes: [], claims: [claim('a'), claim('b')] },
    unfinished: [],
    protection: [],
  };
});

/** Gives the steps taken, and last the codes that were thrown. `answer` may change the cluster while it is asked. */
async function record(action: typeof apply | typeof destroy, options: object, answer: () => unknown = () => true) {
  const host = {
    report: (found: readonly { code: string }[]) => {
      if (found.some(({ code }) => code === 'finding')) world.steps.push('report');
    },
    progress: () => undefined,
    onTaken: () => undefined,
    show: () => void world.steps.push('show'),
    confirm: step('confirm', answer) as () => Promise<boolean>,
  };
  try {
    await action({ config, ...options }, host);
    return world.steps.join(' ');
  } catch (error) {
    if (!(error instanceof KarpctlError)) throw error;
    return `${world.steps.join(' ')}: ${error.diagnostics.map(({ code }) => code)}`;
  }
}

describe('apply', () => {
  const SHOWN = 'render look propose review show';

  it('shows, reports, asks, looks again, and only then executes', async () => {
    reviewed({ ...REPLACEMENT, ...finding('warning') });
    expect(await record(apply, { allowNodeReplacement: true })).toBe(
      `${SHOWN} report confirm look review execute look wait`,
    );
  });

  it('looks again where it does not ask', async () => {
    expect(await record(apply, { autoApprove: true })).toBe(`${SHOWN} look review execute look wait`);
  });

  it('does not wait where it is told not to', async () => {
    expect(await record(apply, { autoApprove: true, wait: false })).toBe(`${SHOWN} look review execute look`);
  });

  it('neither asks nor executes without work', async () => {
    world.proposal = proposal({ hasChanges: false });
    expect(await record(apply, {})).toBe(SHOWN);
  });

  it.each([
    ['an unmet guard', REPLACEMENT, {}, 'node-replacement-refused'],
    ['an unmet guard under autoApprove', REPLACEMENT, { autoApprove: true }, 'node-replacement-refused'],
    ["another guard's consent", DELETION, { allowNodeReplacement: true }, 'pool-deletion-refused'],
    ['an error', finding('error'), { autoApprove: true }, 'finding'],
    ['a warning under strict', finding('warning'), { strict: true }, 'finding'],
  ])('stops before the question for %s', async (_, review, options, code) => {
    reviewed(review);
    expect(await record(apply, options)).toBe(`${SHOWN}: ${code}`);
  });

  it.each([false, undefined, 'no'])('stops at the answer %s', async (answer) => {
    expect(await record(apply, {}, () => answer)).toBe(`${SHOWN} confirm: approval-needed`);
  });

  it.each([
    ['a release changes', () => (world.releases = [release('karpenter', [])]), 'look: stale-plan'],
    ['a guard appears', () => reviewed(DELETION), 'look review: pool-deletion-refused'],
    ['a guard appears that was allowed, but not shown', () => reviewed(REPLACEMENT), 'look review: stale-plan'],
    ['the effect changes', () => reviewed({ writes: [pool()] }), 'look review: stale-plan'],
  ])('executes nothing where %s while it asks', async (_, change, ending) => {
    const answer = () => (change(), true);
    expect(await record(apply, { allowNodeReplacement: true }, answer)).toBe(`${SHOWN} confirm ${ending}`);
  });

  it('refuses an option that would change a saved plan', async () => {
    const out = join(config, 'saved.plan');
    await library.plan({ config, out });
    world.steps = [];
    await expect(library.apply({ config: out, autoApprove: true, varFiles: ['a.tfvars'] })).rejects.toThrow(
      '--var-file cannot change a saved plan.',
    );
    expect(world.steps).toEqual([]);
  });
});

describe('destroy', () => {
  const SHOWN = 'render propose show';

  it.each([
    ['asks, and then executes', finding('warning'), {}, true, ' report confirm execute'],
    ['does not ask under autoApprove', DELETION, { autoApprove: true, allowPoolDeletion: true }, false, ' execute'],
    ['stops at an unmet guard', DELETION, { autoApprove: true }, true, ': pool-deletion-refused'],
    ['stops at a no', {}, {}, false, ' confirm: approval-needed'],
    ['stops where nobody answers', {}, {}, undefined, ' confirm: approval-needed'],
    ['neither asks nor executes without work', { changes: [] }, {}, true, ''],
  ])('%s', async (_, teardown, options, answer, ending) => {
    world.teardown = { ...world.teardown, ...teardown };
    expect(await record(destroy, options, () => answer)).toBe(SHOWN + ending);
  });
});

describe.each(['apply', 'destroy'] as const)("the library's %s", (name) => {
  it.each([undefined, {}, { confirm: () => false }])('executes nothing with the host %o', async (host) => {
    const error = await library[name]({ config }, host).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(library.CompileError);
    expect(error.diagnostics.at(-1).code).toBe('approval-needed');
    expect(world.steps).not.toContain('execute');
  });

  it('hands the plan to the question, and returns it', async () => {
    const confirm = vi.fn(() => true);
    const shown = { cluster: 'arn', changed: true };
    expect(await library[name]({ config }, { confirm })).toMatchObject(shown);
    expect(confirm).toHaveBeenCalledExactlyOnceWith(expect.stringMatching(/\?$/), expect.objectContaining(shown));
    expect(world.steps).toContain('execute');
  });
});
