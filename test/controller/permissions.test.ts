import { describe, expect, it } from 'vitest';
import { namedByClasses } from '../../src/compiler/emit/terraform/class-names.js';
import {
  discoveryStatements,
  instanceProfileStatements,
  nodeLifecycleStatements,
} from '../../src/compiler/emit/terraform/iam/controller.js';
import { nodeClassStatements } from '../../src/compiler/emit/terraform/iam/node-classes.js';
import { lowered } from '../compiler/emit/terraform/support.js';
import type { Json } from '../e2e/rig/kube-client.js';
import { QUEUE } from '../e2e/rig/living/world.js';
import { accessesOf, arn, SCOPE } from './iam/accesses.js';
import { denied } from './iam/evaluate.js';
import { obstacleIn } from './launch.js';
import { selectedRuns } from './record/selection.js';
import { readRecording, type Phase } from './recording.js';
import { replay, wholeRun } from './replay.js';
import { versionsOf, type Suite } from './scenario.js';
import { suite } from './suites/permissions.suite.js';

/** The statements of the controller's role for a suite's classes. Each of the account's profiles is named as its role. */
function policyFor({ scenarios }: Suite, version: string) {
  const minor = Number(version.split('.')[1]);
  const documents = scenarios.flatMap(({ config, edit }) => [...(config.documents ?? []), ...(edit?.documents ?? [])]);
  const classes = documents.filter(({ kind }) => kind === 'EC2NodeClass').map(({ spec }) => spec);
  const named = namedByClasses(lowered({ classes }));
  const names = (...kinds: string[]) => named.filter(({ kind }) => kinds.includes(kind)).map(({ name }) => name);
  return [
    ...nodeLifecycleStatements(SCOPE, minor),
    ...instanceProfileStatements(SCOPE, minor),
    ...discoveryStatements(SCOPE, minor, arn('sqs', QUEUE)),
    ...nodeClassStatements(SCOPE, { roles: names('role', 'instance profile'), parameters: names('SSM parameter') }),
  ];
}

/** A scenario's entry holds its phases, and the run's own a list of clusters. */
function callsOf(recorded: Suite, run: string): Phase['calls'] {
  const parts = [...readRecording(recorded, run).values()].flatMap(({ observed }) => Object.values<Json>(observed));
  return parts.flatMap(({ calls }) => calls);
}

// A scenario shows the calls of a launch only if its nodes came.
replay(suite, async ({ observed }) => Object.values(observed).flatMap((phase) => obstacleIn(phase) ?? []));

describe.each(suite.runs)('Karpenter %s', (run) => {
  it('makes only calls that the policy allows, by action, resource and condition', () => {
    expect(denied(policyFor(suite, run), accessesOf(callsOf(suite, run)))).toEqual([]);
  });

  it('is denied a call when any statement is taken out, but for those of features that are off', () => {
    const policy = policyFor(suite, run);
    const accesses = accessesOf(callsOf(suite, run));
    const spare = policy.filter((_, index) => denied(policy.toSpliced(index, 1), accesses).length === 0);
    expect(['RebootOwn', 'ReadZonalShifts']).toEqual(expect.arrayContaining(spare.map(({ Sid }) => Sid)));
  });

  it("is denied its launches by another cluster's policy", () => {
    const policy = nodeLifecycleStatements({ ...SCOPE, clusterName: 'other' }, 15);
    const instance = arn('ec2', 'instance/*');
    expect(denied(policy, accessesOf(callsOf(suite, run)))).toContain(`ec2:CreateFleet on ${instance}`);
  });

  it('leaves nothing in AWS once the pools and then the classes are deleted', () => {
    const made = ['ec2:CreateFleet', 'ec2:CreateLaunchTemplate', 'iam:CreateInstanceProfile'];
    expect(callsOf(suite, run).map(({ action }) => action)).toEqual(expect.arrayContaining(made));
    expect(wholeRun(suite, run)[0].left).toEqual({ instances: [], launchTemplates: [], instanceProfiles: [] });
  });
});

it('allows every action in the recordings of all suites', async () => {
  for (const { suite: each, run } of await selectedRuns({})) {
    const statements = Object.values(versionsOf(run)).flatMap((version) => policyFor(suite, version));
    const allowed = statements.flatMap(({ Action }) => Action);
    const unknown = callsOf(each, run).filter(({ action }) => !allowed.includes(action!));
    expect(unknown, `${each.name} on ${run}`).toEqual([]);
  }
});
