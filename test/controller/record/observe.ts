import type { Json } from '../../e2e/rig/kube-client.js';
import type { ControllerCall } from '../../e2e/rig/living/account.js';
import type { Phase, RecordedClaim, RecordedObject, Verdict } from '../recording.js';
import type { Rendered, Suite } from '../scenario.js';
import { launchFailure, refusalOf } from './settle.js';
import { namesOf, type Stage } from './stage.js';
import { POOL_LABEL, type Timeline } from './timeline.js';

/** A refusal names every pool of the cluster, so only its start is kept. */
const LONGEST_REFUSAL = 400;

function objectOf(kind: string, { metadata, spec, status = {} }: Json): RecordedObject {
  const ids = (items: Json[] = []) => items.map(({ id }) => id).sort();
  const conditions = (status.conditions ?? [])
    .map(({ type, status, reason, message }: Json) => [
      type,
      status === 'True' ? status : `${status} ${reason}: ${message}`,
    ])
    .sort();
  const object = {
    kind,
    name: metadata.name,
    annotations: metadata.annotations,
    spec,
    conditions: Object.fromEntries(conditions),
  };
  if (kind === 'NodePool') return object;
  const selected = {
    subnets: ids(status.subnets),
    securityGroups: ids(status.securityGroups),
    amis: (status.amis ?? []).map(({ id, requirements }: Json) => ({
      id,
      requirements: requirements.toSorted((a: Json, b: Json) => (a.key < b.key ? -1 : 1)),
    })),
    capacityReservations: ids(status.capacityReservations),
  };
  return { ...object, selected };
}

function instanceOf({ aws }: Stage, claim: Json) {
  return aws.instances.get(claim.status?.providerID?.split('/').at(-1));
}

function withPlainUserData(data: Json) {
  return data.UserData ? { ...data, UserData: Buffer.from(data.UserData, 'base64').toString() } : data;
}

function claimOf(stage: Stage, suite: Suite, claim: Json): RecordedClaim {
  const { metadata, spec, status } = claim;
  const launched = instanceOf(stage, claim);
  return {
    name: metadata.name,
    nodeClass: spec.nodeClassRef.name,
    labels: metadata.labels,
    offered:
      spec.requirements.find(({ key }: Json) => key === 'node.kubernetes.io/instance-type')?.values.toSorted() ?? [],
    allocatable: status?.allocatable,
    instance: launched && {
      image: launched.image,
      subnet: launched.subnet,
      securityGroups: launched.securityGroups,
      group: launched.group?.name,
      partition: launched.partition,
    },
    template: suite.keepsRequests && launched ? withPlainUserData(launched.template.data) : undefined,
    failure: launchFailure(claim),
  };
}

export function distinctCalls({ keepsRequests }: Suite, calls: ControllerCall[]): Phase['calls'] {
  const texts = calls.map(({ action, error, input: { ClientToken: _token, ...input } }) => {
    if (input.LaunchTemplateData) input.LaunchTemplateData = withPlainUserData(input.LaunchTemplateData);
    return JSON.stringify(keepsRequests ? { action, input, error } : { action });
  });
  const distinct = [...new Set(texts)];
  return (keepsRequests ? distinct : distinct.sort()).map((text) => JSON.parse(text));
}

function textsIn(value: Json): string[] {
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [value];
}

/** Writes down one phase after another. Each NodeClaim, event and call goes to the phase in which it came. */
export function createObserver(stage: Stage, suite: Suite, timeline: Timeline) {
  const recorded = new Set<string>();
  const taken = new Set<ControllerCall>();
  const mentions = new WeakMap<ControllerCall, string[]>();
  /** For each scenario, its own names and those of the resources that were made for it. */
  const namesOfScenario = new Map<Rendered, Set<string>>();

  function callsOf(rendered: Rendered, claims: Json[]) {
    const names =
      namesOfScenario.get(rendered) ??
      new Set([...namesOf(rendered, 'NodePool'), ...namesOf(rendered, 'EC2NodeClass')]);
    namesOfScenario.set(rendered, names);
    for (const claim of claims) names.add(instanceOf(stage, claim)?.id ?? claim.metadata.name);
    const calls = stage.aws.controllerCalls.filter((call) => {
      if (taken.has(call)) return false;
      if (!mentions.has(call)) mentions.set(call, textsIn(call.input));
      if (!mentions.get(call)!.some((text) => names.has(text))) return false;
      if (call.action.includes(':Create'))
        names.add(call.input.LaunchTemplateName ?? call.input.InstanceProfileName ?? rendered.scenario.name);
      return true;
    });
    for (const call of calls) taken.add(call);
    return distinctCalls(suite, calls);
  }

  function phaseOf(rendered: Rendered, asked: Map<string, Verdict | undefined>, refused: Phase['refused']): Phase {
    const { pools, classes, pods } = stage.partOf(rendered);
    const poolNames = namesOf(rendered, 'NodePool');
    const claims = [...timeline.claims.values()].filter(({ metadata }) =>
      poolNames.includes(metadata.labels[POOL_LABEL]),
    );
    const launched = claims.filter(({ metadata }) => !recorded.has(metadata.name));
    for (const { metadata } of launched) recorded.add(metadata.name);
    const verdictOf = (name: string): Verdict | undefined =>
      stage.view.claims.get(name) ? asked.get(name) : { is: 'removed', why: timeline.driftReasons.get(name) };
    return {
      objects: [
        ...pools.map((pool) => objectOf('NodePool', pool)),
        ...classes.map((each) => objectOf('EC2NodeClass', each)),
      ],
      launched: launched.map((claim) => claimOf(stage, suite, claim)),
      verdicts: Object.fromEntries(claims.map(({ metadata }) => [metadata.name, verdictOf(metadata.name)!])),
      pods: pods.map((pod) => ({
        name: pod.metadata.name,
        node: pod.spec.nodeName,
        pending: pod.spec.nodeName
          ? undefined
          : (refusalOf(stage, pod)?.slice(0, LONGEST_REFUSAL) ?? 'Its node did not launch.'),
      })),
      refused,
      events: timeline.happenings
        .filter(({ pool = '', namespace }) =>
          namespace ? namespace === rendered.scenario.name : poolNames.includes(pool),
        )
        .sort((a, b) => a.revision - b.revision)
        .map(({ text }) => text),
      calls: callsOf(rendered, claims),
    };
  }

  return {
    phaseOf,
    otherCalls: () =>
      distinctCalls(
        suite,
        stage.aws.controllerCalls.filter((call) => !taken.has(call)),
      ),
  };
}
