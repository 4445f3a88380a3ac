import { describe, expect, test } from 'vitest';
import { failure } from '../../src/base/diagnostics/diagnostic.js';
import { codes } from '../../src/clients/kube/codes.js';
import { awaitReady, sightFleet, standingFaults } from '../../src/deploy/apply/ready.js';
import type { KubeObject } from '../../src/karpenter/types.js';
import { NODE_CLASS, pool, target } from './fixtures.js';

const seen = (object: KubeObject, generation: number, ...conditions: object[]) => ({
  ...object,
  metadata: { ...object.metadata, generation },
  status: { conditions },
});
const ready = (observedGeneration?: number) => ({ type: 'Ready', status: 'True', observedGeneration });
const NO_IMAGE = [
  { type: 'ValidationSucceeded', status: 'False', reason: 'DependenciesNotReady' },
  { type: 'AMIsReady', status: 'False', reason: 'AMINotFound', message: 'AMISelector did not match any AMIs' },
  { type: 'Ready', status: 'False' },
];
const NO_CLASS = { type: 'NodeClassReady', status: 'False' };

const controller = (status = {}) => ({
  metadata: { name: 'karpenter', namespace: 'kube-system', labels: { 'app.kubernetes.io/name': 'karpenter' } },
  status: { replicas: 2, updatedReplicas: 2, availableReplicas: 1, ...status },
});

type State = Record<string, object[] | Error>;
const WORKING = {
  ec2nodeclasses: [seen(NODE_CLASS, 1, ready(1))],
  nodepools: [seen(pool(), 1, ready(1))],
  deployments: [controller()],
};
const BROKEN = { ec2nodeclasses: [seen(NODE_CLASS, 2, ...NO_IMAGE)], nodepools: [seen(pool(), 1, NO_CLASS)] };

function clusterOf(state: () => State) {
  const list = async ({ plural }: { plural: string }) => {
    const held = { ...WORKING, ...state() }[plural] ?? [];
    return held instanceof Error ? Promise.reject(held) : held;
  };
  return { list } as never;
}

const wanted = (readySeconds: number) => ({
  ...target([]),
  readySeconds,
  objects: [NODE_CLASS, pool()].map((value) => ({ value, locate: (path: never) => ({ path }) })),
});

/** The cluster moves on to its next state whenever the wait reports. With one state there is no time to wait. */
async function wait(before: State, ...states: State[]) {
  const lines: string[] = [];
  const session = { target: wanted(states.length > 1 ? 60 : 0) as never, progress: (line: string) => lines.push(line) };
  const cluster = clusterOf(() => states[lines.length]);
  const found = await awaitReady(session, cluster, await sightFleet(clusterOf(() => before)));
  return { lines, found };
}

describe('the wait after an apply', () => {
  test('takes no Ready from before the edit', async () => {
    const states = [1, 2].map((observed) => ({ ec2nodeclasses: [seen(NODE_CLASS, 2, ready(observed))] }));
    expect(await wait({}, ...states)).toEqual({
      lines: [expect.stringContaining('EC2NodeClass/default: Karpenter has not reconciled it')],
      found: [],
    });
    expect((await wait({}, { ec2nodeclasses: [seen(NODE_CLASS, 2, ready())] })).found).toEqual([]);
  });

  test('outlasts a condition that may pass, and not one that cannot', async () => {
    const denied = { type: 'ValidationSucceeded', status: 'False', reason: 'RunInstancesAuthCheckFailed' };
    expect((await wait({}, { ec2nodeclasses: [seen(NODE_CLASS, 2, denied)] }, {})).found).toEqual([]);
    expect(await wait({}, BROKEN, {})).toMatchObject({ lines: [], found: [{ severity: 'error' }] });
  });

  test('names the condition that a failing call to AWS has left as it was', async () => {
    const conditions = [
      { ...ready(1), type: 'AMIsReady' },
      { ...ready(2), status: 'Unknown' },
    ];
    expect((await wait({}, { ec2nodeclasses: [seen(NODE_CLASS, 2, ...conditions)] })).found).toMatchObject([
      {
        path: ['spec', 'amiSelectorTerms'],
        message: expect.stringContaining('has not updated the condition AMIsReady'),
      },
    ]);
  });

  test("fails at the field, with Karpenter's condition, and leaves out the class's pools", async () => {
    expect((await wait({}, BROKEN)).found).toMatchObject([
      {
        severity: 'error',
        code: 'not-ready',
        path: ['spec', 'amiSelectorTerms'],
        message: expect.stringMatching(
          /node\. AMIsReady is False \(AMINotFound\): AMISelector did not match any AMIs\.$/,
        ),
      },
    ]);
  });

  test('only warns of what was not Ready before and is unchanged, as an apply without changes does', async () => {
    const warning = [{ severity: 'warning', object: 'EC2NodeClass/default' }];
    expect((await wait(BROKEN, BROKEN)).found).toMatchObject(warning);
    expect(
      await standingFaults(
        wanted(0) as never,
        clusterOf(() => BROKEN),
      ),
    ).toMatchObject(warning);
    expect(
      await standingFaults(
        wanted(0) as never,
        clusterOf(() => ({})),
      ),
    ).toEqual([]);
  });

  test('fails where only old pods of the controller are Ready, and says what holds the new one', async () => {
    const waiting = { reason: 'ImagePullBackOff', message: 'Back-off pulling image' };
    const pods = [{ metadata: { name: 'new' }, status: { containerStatuses: [{ state: { waiting } }] } }];
    expect((await wait({}, { deployments: [controller({ updatedReplicas: 1 })], pods })).found).toMatchObject([
      { severity: 'error', message: expect.stringMatching(/controller is not Ready[^]*new is in ImagePullBackOff/) },
    ]);
  });

  test.each([
    { deployments: [], ec2nodeclasses: [seen(NODE_CLASS, 2)] },
    { deployments: failure(codes.clusterUnreachable, { message: 'Forbidden.' }) },
  ])('says so where there is no controller to see (%#)', async (state) => {
    expect((await wait({}, state)).found).toMatchObject([{ severity: 'warning', code: 'readiness-unknown' }]);
  });
});
