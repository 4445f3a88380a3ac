// "Applied" means that nodes can launch: the controller runs, and has found the classes and pools Ready.

import { setTimeout as sleep } from 'node:timers/promises';
import { diagnostic, KarpctlError, type Diagnostic } from '../../base/diagnostics/diagnostic.js';
import type { Located } from '../../base/diagnostics/origin.js';
import { count } from '../../base/diagnostics/wording.js';
import { getKey, getPath } from '../../base/tree.js';
import type { KubeClient } from '../../clients/kube/client.js';
import { NODE_CLASSES, NODE_POOLS, PODS, type LiveObject } from '../../clients/kube/resources.js';
import { isClusterOutage } from '../../clients/kube/retry.js';
import { DEFAULT_READY_SECONDS } from '../../compiler/config/terraform-settings.js';
import { objectId, type KubeObject, type StringMap } from '../../karpenter/types.js';
import { codes } from '../codes.js';
import { readControllers } from '../live.js';
import { siteOfField, siteOfValue } from '../sites.js';
import type { Target } from '../target.js';
import { podFault, rolloutFault, unreadiness, type Unreadiness } from './conditions.js';

const POLL_MS = { first: 250, longest: 3000 };

/** By the field that a class's condition is about. */
const CURES: Readonly<Record<string, string>> = {
  amiSelectorTerms: `Check amiSelectorTerms. "karpctl ami" tells whether an alias's version exists for this Kubernetes version.`,
  subnetSelectorTerms: 'Check the selector terms, or tag the subnets.',
  securityGroupSelectorTerms: 'Check the selector terms, or tag the security groups.',
  role: "Check that the role exists, that the controller's role may pass it, and that the controller reaches IAM.",
};

/** The live classes and pools by their ids, and the controller, unless none is there or it is scaled to zero. */
export interface FleetSight {
  readonly objects: ReadonlyMap<string, LiveObject>;
  readonly controller: LiveObject | undefined;
}

interface Unready extends Unreadiness {
  readonly wanted: Located<KubeObject>;
}

async function readSight(cluster: KubeClient): Promise<FleetSight> {
  const [classes, pools, controllers] = await Promise.all([
    cluster.list(NODE_CLASSES),
    cluster.list(NODE_POOLS),
    readControllers(cluster),
  ]);
  return {
    objects: new Map([...classes, ...pools].map((object) => [objectId(object), object])),
    controller: controllers.find(({ spec }) => spec?.replicas !== 0),
  };
}

/** A cluster that cannot be read is a result. */
export function sightFleet(cluster: KubeClient): Promise<FleetSight | KarpctlError> {
  return readSight(cluster).catch((error: unknown) => {
    if (error instanceof KarpctlError) return error;
    throw error;
  });
}

/** A pool whose class is listed is left out, since it has nothing to add. */
function unreadyIn({ objects }: FleetSight, wanted: readonly Located<KubeObject>[]): Unready[] {
  const all = wanted.flatMap((each) => {
    const fault = unreadiness(objects.get(objectId(each.value)));
    return fault ? [{ ...fault, wanted: each }] : [];
  });
  const classes = all
    .filter((it) => it.wanted.value.kind === NODE_CLASSES.kind)
    .map((it) => it.wanted.value.metadata.name);
  const classOf = ({ value }: Located<KubeObject>): unknown =>
    getPath(value, ['spec', 'template', 'spec', 'nodeClassRef', 'name']);
  return all.filter((it) => !it.path.includes('nodeClassRef') || !classes.some((name) => name === classOf(it.wanted)));
}

function fleetOf({ objects }: Target): Located<KubeObject>[] {
  return objects.filter(({ value }) => value.kind === NODE_CLASSES.kind || value.kind === NODE_POOLS.kind);
}

function logsCommand({ controller }: FleetSight): string {
  return controller ? `kubectl logs -n ${controller.metadata.namespace} deployment/${controller.metadata.name}` : '';
}

function describe(target: Target, sight: FleetSight, { wanted, why, path }: Unready, waited?: string): Diagnostic {
  const { kind, metadata } = wanted.value;
  const subject = `${kind === NODE_POOLS.kind ? 'pool' : 'class'} "${metadata.name}"`;
  const logs = sight.controller ? `\nThe controller's log may say more: ${logsCommand(sight)}` : '';
  return diagnostic(codes.notReady, {
    ...siteOfField(target, wanted, path),
    object: objectId(wanted.value),
    severity: waited === undefined ? 'warning' : 'error',
    message: `The ${subject} is not Ready${waited ?? ''}, so it launches no node. ${why}`,
    fix: `${waited === undefined ? '' : 'The change was applied, and is not rolled back. '}${getKey(CURES, String(path[1])) ?? 'Fix the cause, and apply again.'}${logs}`,
  });
}

function faultsAmong(target: Target, sight: FleetSight, among: readonly Located<KubeObject>[]): Diagnostic[] {
  const present = among.filter(({ value }) => sight.objects.has(objectId(value)));
  return unreadyIn(sight, present).flatMap((each) => (each.isVerdict ? describe(target, sight, each) : []));
}

/** Warns of the config's classes and pools that Karpenter has found not Ready. It does not wait. */
export async function standingFaults(target: Target, cluster: KubeClient): Promise<Diagnostic[]> {
  const sight = await sightFleet(cluster);
  return sight instanceof KarpctlError ? [] : faultsAmong(target, sight, fleetOf(target));
}

/** Why the controller's pods are not Ready, if they are not. */
export async function controllerFaults(target: Target, cluster: KubeClient): Promise<Diagnostic[]> {
  const sight = await sightFleet(cluster);
  if (sight instanceof KarpctlError) return [];
  const fault = sight.controller && rolloutFault(sight.controller);
  return fault ? [await controllerFailure(target, cluster, sight, `The controller is not Ready. ${fault}`)] : [];
}

async function controllerFailure(
  target: Target,
  cluster: KubeClient,
  sight: FleetSight,
  text: string,
): Promise<Diagnostic> {
  const { metadata, spec } = sight.controller as LiveObject;
  const labels = Object.entries((getPath(spec, ['selector', 'matchLabels']) ?? {}) as StringMap);
  const selector = { namespace: metadata.namespace, labelSelector: labels.map((pair) => pair.join('=')).join() };
  const pods = await cluster.list(PODS, selector).catch(() => []);
  return diagnostic(codes.notReady, {
    ...siteOfValue(target),
    message: [text, ...pods.flatMap((pod) => podFault(pod) ?? []).slice(0, 2)].join('\n'),
    fix: `Fix the cause, and apply again. The controller's log may say more: ${logsCommand(sight)}`,
  });
}

/** An object that was not Ready before, and that the apply has left alone, is not the apply's failure. */
function isAwaited({ value }: Located<KubeObject>, before: FleetSight | KarpctlError, now: FleetSight): boolean {
  if (before instanceof KarpctlError) return true;
  const [was, is] = [before, now].map(({ objects }) => objects.get(objectId(value)));
  const isSame = was?.metadata.uid === is?.metadata.uid && was?.metadata.generation === is?.metadata.generation;
  return !isSame || unreadiness(was) === undefined;
}

function unchecked(why: string, fix?: string): Diagnostic {
  return diagnostic(codes.readinessUnknown, { message: `karpctl could not check that nodes can launch. ${why}`, fix });
}

/** Waits for the controller, and each class and pool that the apply changed or could have broken. Errors mean it gave up. */
export async function awaitReady(
  { target, progress }: { readonly target: Target; readonly progress: (line: string) => void },
  cluster: KubeClient,
  before: FleetSight | KarpctlError,
): Promise<Diagnostic[]> {
  const seconds = target.readySeconds ?? DEFAULT_READY_SECONDS;
  const deadline = Date.now() + seconds * 1000;
  let shown = '';
  for (let pause = POLL_MS.first; ; pause = Math.min(pause * 2, POLL_MS.longest)) {
    const isLast = Date.now() >= deadline;
    const now = await sightFleet(cluster);
    if (now instanceof KarpctlError) {
      if (isLast || !isClusterOutage(now)) return [unchecked(now.diagnostics[0]?.message ?? '')];
    } else {
      const awaited = fleetOf(target).filter((each) => isAwaited(each, before, now));
      const others = faultsAmong(
        target,
        now,
        fleetOf(target).filter((each) => !awaited.includes(each)),
      );
      const unready = unreadyIn(now, awaited);
      const rollout = now.controller && rolloutFault(now.controller);
      if (!rollout && unready.length === 0) return others;
      // The user's own controller may need this very apply's role before it can be installed.
      if (!now.controller && !unready.some(({ isVerdict }) => isVerdict))
        return [...others, unchecked('No controller runs in the cluster.', 'Once one does, run "karpctl status".')];
      const waited = ` after ${count(seconds, 'second')}`;
      if (isLast && rollout)
        return [await controllerFailure(target, cluster, now, `The controller is not Ready${waited}. ${rollout}`)];
      const final = unready.filter(({ isFinal }) => isFinal);
      if (!rollout && final.length > 0) return [...others, ...final.map((each) => describe(target, now, each, ''))];
      if (isLast) return [...others, ...unready.map((each) => describe(target, now, each, waited))];
      const lines = rollout
        ? [`the controller: ${rollout}`]
        : unready.map(({ wanted, why }) => `${objectId(wanted.value)}: ${why}`);
      const text = `Waiting until Ready:\n  ${lines.slice(0, 8).join('\n  ')}${lines.length > 8 ? `\n  and ${lines.length - 8} more` : ''}`;
      if (text !== shown) progress(text);
      shown = text;
    }
    await sleep(Math.max(0, Math.min(pause, deadline - Date.now())));
  }
}
