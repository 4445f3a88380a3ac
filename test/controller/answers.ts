// karpctl's answers about a recorded scenario.

import { reportTo, type Diagnostic } from '../../src/base/diagnostics/diagnostic.js';
import { Redactor } from '../../src/base/secrets.js';
import { judge } from '../../src/deploy/review/review.js';
import { karpenterVersion } from '../../src/karpenter/version.js';
import { change, live, owned, proposal, release, target } from '../deploy/fixtures.js';
import type { Json } from '../e2e/rig/kube-client.js';
import { karpctl, project } from '../support/cli.js';
import type { RecordedClaim } from './recording.js';
import type { Replayed } from './replay.js';
import { worldResolver } from './resolver.js';
import {
  batched,
  DESPITE_AWS,
  filesOf,
  idOf,
  scenariosOf,
  versionsOf,
  type Config,
  type Scenario,
} from './scenario.js';

const versionOf = (release: string) => ({ ...karpenterVersion(Number(release.split('.')[1])), release });

function liveClaim({ name, labels, nodeClass, instance }: RecordedClaim) {
  const spec = { nodeClassRef: { name: nodeClass } };
  return {
    apiVersion: 'karpenter.sh/v1',
    kind: 'NodeClaim',
    metadata: { name, labels },
    spec,
    status: { imageID: instance?.image },
  };
}

/** The pools and classes as the cluster held them before the edit. */
function liveObjects({ rendered, observed }: Replayed) {
  return observed.before.objects.map(({ kind, name, annotations, spec, selected }): Json => {
    const { apiVersion, metadata } = rendered.before.find(
      (object) => object.kind === kind && object.metadata.name === name,
    );
    const byId = (ids: string[]) => ids.map((id) => ({ id }));
    const status = selected && {
      amis: selected.amis,
      subnets: byId(selected.subnets),
      securityGroups: byId(selected.securityGroups),
      capacityReservations: byId(selected.capacityReservations),
    };
    return { ...owned({ apiVersion, kind, metadata: { ...metadata, annotations }, spec }), status };
  });
}

export async function reviewed(replayed: Replayed, claims: RecordedClaim[]) {
  const versions = versionsOf(replayed.run);
  const wanted = target(replayed.rendered.after!, { version: versionOf(versions.after) });
  const releases = [
    release('karpenter-resources', replayed.rendered.before),
    release('karpenter', [], { chart: { name: 'karpenter', version: versions.before } }),
  ];
  const controllers: Json = [
    { metadata: { name: 'karpenter', labels: { 'app.kubernetes.io/version': versions.before } } },
  ];
  const cluster = live(liveObjects(replayed), wanted, { releases, controllers, claims: claims.map(liveClaim) });
  const upgrade = versions.before === versions.after ? {} : change('controller', 'update', { version: versions.after });
  const plan = proposal({ releases: { ...change('resources', 'update'), ...upgrade } });
  const subnetsOf = async () => new Map(claims.map(({ name, instance }) => [name, instance!.subnet]));
  const diagnostics: Diagnostic[] = [];
  const tools = { resolver: { ...worldResolver, subnetsOf }, redactor: new Redactor(), report: reportTo(diagnostics) };
  const judged = await judge({ target: wanted, proposal: plan, revertEdits: false }, cluster, tools);
  return { review: { ...judged, diagnostics }, target: wanted };
}

/** What `plan` says of the edit, in the recorded cluster with these of its NodeClaims. */
export async function planned(replayed: Replayed, claims: RecordedClaim[]) {
  const { impact, diagnostics } = (await reviewed(replayed, claims)).review;
  return { ...impact, diagnostics };
}

async function diff({ config, edit = config }: Scenario, run: string): Promise<Json> {
  const versions = versionsOf(run);
  const folder = project({ ...filesOf(config, versions.before, 'old/'), ...filesOf(edit, versions.after, 'new/') });
  const path = (side: string, { unchecked }: Config) => (unchecked ? `${side}/documents.yaml` : side);
  const { stdout, stderr } = await karpctl(folder, [
    'diff',
    ...DESPITE_AWS,
    path('old', config),
    path('new', edit),
    ...(config.unchecked ? ['--karpenter-version', versions.after] : []),
    '--format',
    'json',
  ]);
  const answer = JSON.parse(stdout || '{}');
  if (!answer.pools) throw new Error(stdout + stderr);
  return answer;
}

function partOfDiff({ pools, refusals }: Json, { config, edit = config }: Scenario) {
  const ids = [...config.documents!, ...edit.documents!].map(idOf);
  return {
    pools: pools.filter(({ name }: Json) => ids.includes(`NodePool/${name}`)),
    refusals: refusals.filter(({ object }: Json) => ids.includes(object)),
  };
}

const differs = new Map<string, (scenario: Scenario) => Promise<Json>>();

/** The `pools` and `refusals` in the JSON of `karpctl diff` for the edit. */
export function diffed({ suite, run, rendered }: Replayed) {
  const key = `${suite.name} ${run}`;
  if (!differs.has(key))
    differs.set(
      key,
      batched(scenariosOf(suite, run), (each) => diff(each, run), partOfDiff),
    );
  return differs.get(key)!(rendered.scenario);
}
