import type { Json } from '../../e2e/rig/kube-client.js';
import { waitFor } from '../../e2e/rig/lifetime.js';
import { startLivingCluster } from '../../e2e/rig/living/index.js';
import type { Observed } from '../recording.js';
import { idOf, versionsOf, type Rendered, type Suite } from '../scenario.js';
import { applyObjects, COLLECTIONS, rewrite, type Applied } from './apply.js';
import { createGroups } from './groups.js';
import { createObserver } from './observe.js';
import { dumpCluster, untilRollsRest } from './roll.js';
import { askVerdicts, catchUp, missingOfBatch, missingOfNodes, missingOfObjects, WITNESSES } from './settle.js';
import { createStage, type Stage } from './stage.js';
import { startTimeline } from './timeline.js';

async function createWorkloads({ cluster }: Stage, { scenario: { name, workloads } }: Rendered) {
  await cluster.must('POST', '/api/v1/namespaces', { metadata: { name } });
  for (const workload of workloads) {
    const object = { ...workload, metadata: { ...workload.metadata, namespace: name } };
    await cluster.must('POST', await cluster.collectionOf(object), object);
  }
}

/** The controller refuses a pod only once in minutes, so a pending pod makes way for a new one that it must judge afresh. */
async function renewPendingPods(stage: Stage, rendered: Rendered) {
  const { name: namespace, workloads } = rendered.scenario;
  const path = `/api/v1/namespaces/${namespace}/pods`;
  for (const { metadata } of stage.partOf(rendered).pods.filter(({ spec }) => !spec.nodeName)) {
    await stage.cluster.request('DELETE', `${path}/${metadata.name}`);
    const bare = workloads.find((workload) => idOf(workload) === `Pod/${metadata.name}`);
    if (bare) await stage.cluster.must('POST', path, bare);
    await waitFor(`a pod in place of ${metadata.name}`, () => {
      const live = stage.view.pods.get(`${namespace}/${metadata.name}`);
      return bare ? live && live.metadata.uid !== metadata.uid : !live;
    });
  }
}

/** An upgrade leaves an object's generation as it is, so its status must be made to look old for the new controller's to show. */
async function ageStatus(stage: Stage, { before }: Rendered) {
  for (const { metadata } of before.filter(({ kind }) => kind === 'EC2NodeClass')) {
    await rewrite(stage.cluster, `${COLLECTIONS.EC2NodeClass}/${metadata.name}/status`, ({ status }) => {
      for (const condition of status.conditions) delete condition.observedGeneration;
    });
  }
}

/** Deletes the pools and then the classes, and gives what the controller left in AWS. */
async function tearDown({ cluster, view, aws }: Stage) {
  await cluster.must('DELETE', COLLECTIONS.NodePool);
  await waitFor('the NodeClaims to go', () => view.claims.list().length === 0, 600_000);
  await cluster.must('DELETE', COLLECTIONS.EC2NodeClass);
  await waitFor('the classes to go', () => view.classes.list().length === 0, 600_000);
  return aws.leftovers();
}

/** Each type's zones. */
function offeringsOf({ aws }: Stage) {
  const zones: Record<string, string[]> = {};
  for (const { type, zone } of aws.offerings) (zones[type] ??= []).push(zone);
  return zones;
}

/** Puts scenarios to the controller, all in one cluster. */
export async function runScenarios(suite: Suite, run: string, all: Rendered[], logFile: string) {
  const versions = versionsOf(run);
  const stage = createStage(await startLivingCluster(versions.before, { ...suite.living, logFile }), all);
  const timeline = startTimeline(stage.view);
  const observer = createObserver(stage, suite, timeline);
  const observed = new Map<Rendered, Partial<Observed>>(all.map((rendered) => [rendered, {}]));

  async function play(phase: keyof Observed) {
    const isEdit = phase === 'after';
    const applied = new Map<Rendered, Applied>();
    await stage.each(async (rendered) => {
      const { before, after = before } = rendered;
      const refused = observed.get(rendered)!.before?.refused ?? {};
      const stored = isEdit ? before.filter((object: Json) => !(idOf(object) in refused)) : [];
      await createGroups(stage, isEdit ? after : before);
      applied.set(rendered, await applyObjects(stage.cluster, stored, isEdit ? after : before));
    });
    await stage.until(`pools and classes ${phase} the edit`, (rendered) =>
      missingOfObjects(stage, applied.get(rendered)!),
    );
    await catchUp(stage);
    const addPods = () =>
      stage.each((rendered) => (isEdit ? renewPendingPods(stage, rendered) : createWorkloads(stage, rendered)));
    const podsWait = () => stage.until('pods to wait', (rendered) => missingOfBatch(stage, rendered));
    await (suite.isOneBatch ? stage.controller.heldDuring(() => addPods().then(podsWait)) : addPods());
    const nodesSettle = () => stage.until('nodes and pods', (rendered) => missingOfNodes(stage, rendered, isEdit));
    await (isEdit && suite.followsRolls ? untilRollsRest(stage) : nodesSettle());
    // A pod that a limit refused beside other planned nodes may get a node once those have launched.
    for (let launched = -1; suite.isOneBatch && launched !== timeline.claims.size; await nodesSettle()) {
      launched = timeline.claims.size;
      await stage.each((rendered) => renewPendingPods(stage, rendered));
    }
    let verdicts = await askVerdicts(stage);
    if (all.some(({ scenario }) => scenario.untilReplaced)) {
      await nodesSettle();
      verdicts = await askVerdicts(stage);
    }
    const dump = suite.followsRolls ? await dumpCluster(stage) : undefined;
    for (const rendered of stage.active().filter((each) => each[phase])) {
      const seen = observer.phaseOf(rendered, verdicts, applied.get(rendered)!.refused);
      observed.get(rendered)![phase] = dump ? { ...seen, calls: [], cluster: dump(rendered) } : seen;
    }
    timeline.happenings.length = 0;
  }

  await stage.install(versions.before, suite.controllerValues);
  await applyObjects(stage.cluster, [], WITNESSES);
  await play('before');
  if (versions.after !== versions.before) {
    await stage.install(versions.after, suite.controllerValues);
    await stage.each((rendered) => ageStatus(stage, rendered));
  }
  if (all.some(({ after }) => after)) await play('after');
  const left = suite.tearsDown ? await tearDown(stage) : undefined;
  return {
    scenarios: stage.active().map((rendered) => ({ rendered, observed: observed.get(rendered)! })),
    whole: { calls: observer.otherCalls(), left, offerings: suite.keepsOfferings ? offeringsOf(stage) : undefined },
    failures: stage.failures,
  };
}
