import { whyNode } from '../analysis/rehearse/why-node.js';
import { whyPod } from '../analysis/rehearse/why-pod.js';
import type { Diagnosis } from '../analysis/rehearse/types.js';
import { failure, type KarpctlError } from '../base/diagnostics/diagnostic.js';
import { formatPath } from '../base/diagnostics/path.js';
import { didYouMean } from '../base/diagnostics/wording.js';
import type { Redactor } from '../base/secrets.js';
import type { Lowered } from '../compiler/lower/fleet.js';
import type { ClusterState } from '../karpenter/cluster-state.js';
import type { ClusterInventory } from '../karpenter/cluster/inventory.js';
import {
  checkSameCluster,
  connectTo,
  controllerVersionOf,
  optionalConfig,
  redactorOf,
  snapshotPaths,
} from './cluster/open.js';
import { stagedAsLive, withoutConfig } from './cluster/staging.js';
import { codes, misuse } from './codes.js';
import type { Host } from './host.js';
import type { WhyOptions } from './options.js';
import type { WhyReport } from './results.js';

export interface WhyAnswer extends Diagnosis {
  readonly object: string;
}

const FORMS = 'Write pod/NAMESPACE/NAME or node/NAME.';

function parse(object: string): { isPod: boolean; name: string } {
  const [kind = '', ...rest] = object.split('/');
  const isNamed = rest.length > 0 && rest.every(Boolean);
  if (/^(po|pods?)$/i.test(kind) && isNamed && rest.length <= 2)
    return { isPod: true, name: (rest.length === 1 ? ['default', ...rest] : rest).join('/') };
  if (/^(no|nodes?|nodeclaims?)$/i.test(kind) && isNamed && rest.length === 1)
    return { isPod: false, name: rest.join() };
  throw misuse(`"${object}" names neither a pod nor a node.`, FORMS);
}

function notFound(noun: string, name: string, known: readonly string[] | undefined): KarpctlError {
  if (!known) {
    const fix = `Give a snapshot that holds them, or get "list" on ${noun}s.`;
    return failure(codes.notInCluster, { message: `The cluster's ${noun}s were not read.`, fix });
  }
  const elsewhere = known.find((each) => each.endsWith(`/${name.split('/').at(-1)}`));
  const guess = elsewhere ? `Did you mean "${elsewhere}"?` : didYouMean(name, known);
  const state = noun === 'pod' ? ' that runs or waits' : '';
  return failure(codes.notInCluster, { message: `The cluster has no ${noun} "${name}"${state}.`, fix: guess ?? FORMS });
}

async function open(
  options: WhyOptions,
  lowered: Lowered | undefined,
): Promise<{ inventory: ClusterInventory; state: ClusterState; redactor: Redactor }> {
  const paths = snapshotPaths(options);
  if (paths.length > 0) {
    const read = (await import('../sources/snapshot.js')).readSnapshot(paths);
    checkSameCluster(read.inventory, lowered?.config.name);
    return { ...read, redactor: redactorOf(lowered) };
  }
  const { cluster, facts, redactor } = await connectTo(options, lowered);
  const { liveState, readInventory } = await import('../deploy/cluster/read.js');
  const inventory = await readInventory(cluster);
  inventory.cluster = facts;
  return { inventory, state: liveState(inventory), redactor };
}

/** Why a pod is pending, or why a node has drifted and what keeps it. It goes by the live pools, and points to the config's lines. */
export async function why(options: WhyOptions, host: Host): Promise<WhyAnswer> {
  const { isPod, name } = parse(options.object);
  const lowered = await optionalConfig(options, host);
  const { inventory, state, redactor } = await open(options, lowered);
  const config = stagedAsLive(lowered ?? (await withoutConfig(controllerVersionOf(inventory))), state);
  const pod = isPod ? state.pods?.find(({ id }) => id === name) : undefined;
  const node = isPod ? undefined : state.nodes?.find((each) => each.name === name || each.claim?.name === name);
  const verdict = (pod && whyPod(pod, config, state)) ?? (node && whyNode(node, config, state));
  if (!verdict)
    throw isPod
      ? notFound(
          'pod',
          name,
          state.pods?.map(({ id }) => id),
        )
      : notFound(
          'node',
          name,
          state.nodes?.map((each) => each.name),
        );
  return {
    object: isPod ? `pod/${name}` : `node/${node?.name}`,
    state: verdict.state,
    summary: redactor.hide(verdict.summary),
    findings: verdict.findings.map((each) => ({ ...each, text: redactor.hide(each.text) })),
  };
}

export function whyJson({ findings, ...answer }: WhyAnswer): WhyReport {
  return {
    ...answer,
    findings: findings.map(({ pool = null, text, fix = null, site: { origin, path } = {} }) => {
      const place = origin?.kind === 'file' ? origin : undefined;
      return {
        ...{ pool, reason: text, fix },
        ...{ file: place?.file.path ?? null, line: place?.line ?? null, column: place?.column ?? null },
        flag: origin?.kind === 'flag' && !origin.sensitive ? origin.flag : null,
        path: path?.length ? formatPath(path) : null,
      };
    }),
  };
}
