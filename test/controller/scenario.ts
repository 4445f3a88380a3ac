import type { Json } from '../e2e/rig/kube-client.js';
import type { LivingOptions } from '../e2e/rig/living/index.js';
import { CLUSTER_NAME, ZONE_IDS } from '../e2e/rig/living/world.js';
import { karpctl, project } from '../support/cli.js';
import { objectsIn } from '../support/render.js';

/** A karpctl config for the living cluster. */
export interface Config {
  /** The documents under `resources`. */
  documents?: Json[];
  /** The values of the pools' release. The default pool and class are off. */
  values?: Json;
  /** The values of the controller's release, for karpctl's checks. The controller itself gets the suite's. */
  controller?: Json;
  /** More top-level keys. */
  more?: Json;
  /** The documents go to the cluster as they are, because `render` refuses them. */
  unchecked?: boolean;
}

export interface Scenario {
  /** Its pods' namespace. The names of its pools and classes start with it, since a suite shares one cluster. */
  name: string;
  config: Config;
  /** Pods, Deployments and the like. Each must select one of the scenario's own pools. */
  workloads: Json[];
  /** The config after the edit. */
  edit?: Config;
  /** Goes on until no drifted node is left. Without it, the pools' budgets should allow no disruption. */
  untilReplaced?: boolean;
  /** The first and last minor versions of Karpenter that it runs on. */
  since?: number;
  until?: number;
}

export interface Suite {
  name: string;
  /** A version, or `1.11.0-1.14.4` to upgrade from one to the other along with the edit. */
  runs: string[];
  scenarios: Scenario[];
  /** For a run that takes only some of the scenarios, a pattern for their names. */
  samples?: Record<string, RegExp>;
  living?: LivingOptions;
  /** The values of the controller's chart. */
  controllerValues?: Json;
  /** Keeps the parameters of each AWS call and each node's launch template, not just the names of the actions. */
  keepsRequests?: boolean;
  /** Keeps the zones in which EC2 offers each type that has a price. */
  keepsOfferings?: boolean;
  /** Lets every roll run until the controller does no more, and keeps each scenario's objects before and after. */
  followsRolls?: boolean;
  /** The controller takes all pods as one batch, and those that it refuses are put to it again until it launches no more. */
  isOneBatch?: boolean;
  /** Ends by deleting every pool and class, and records what is left in AWS. */
  tearsDown?: boolean;
}

/** The controller's version before the edit and after it. */
export function versionsOf(run: string) {
  const [before, after = before] = run.split('-');
  return { before, after };
}

export function scenariosOf({ scenarios, samples }: Suite, run: string) {
  const minors = Object.values(versionsOf(run)).map((version) => Number(version.split('.')[1]));
  return scenarios
    .filter(({ name }) => samples?.[run]?.test(name) ?? true)
    .filter(({ since = 0, until = Infinity }) => minors.every((minor) => since <= minor && minor <= until));
}

/** The files of a config's folder, each name after `prefix`. */
export function filesOf({ documents, values, controller, more }: Config, version: string, prefix = '') {
  const off = { default: { enabled: false } };
  const config = {
    name: CLUSTER_NAME,
    region: 'eu-west-1',
    zones: Object.keys(ZONE_IDS),
    kubernetesVersion: '1.34',
    karpenter: {
      version,
      values: controller && [controller],
      karpenter_resources: { values: values ? [{ nodePools: off, ec2NodeClasses: off }, values] : [] },
    },
    resources: documents && ['documents.yaml'],
    ...more,
  };
  return {
    [`${prefix}karpctl.json`]: JSON.stringify(config),
    [`${prefix}documents.yaml`]: (documents ?? []).map((document) => JSON.stringify(document)).join('\n---\n'),
  };
}

/** Some edits lead to an image that does not exist, or to a disk that only the real EC2 refuses. Their drift still counts. */
export const DESPITE_AWS = ['--ignore', 'missing-ami-release', '--ignore', 'invalid-volume'];

/** The objects that karpctl makes of a config. */
async function objectsOf(config: Config, version: string): Promise<Json[]> {
  if (config.unchecked) return config.documents ?? [];
  const { exitCode, stdout, stderr } = await karpctl(project(filesOf(config, version)), [
    'render',
    '--stdout',
    ...DESPITE_AWS,
  ]);
  if (exitCode !== 0) throw new Error(`karpctl does not render the scenario's config:\n${stderr}`);
  return Object.values(objectsIn(stdout));
}

/** A scenario with the objects that go to the cluster. `after` is absent where neither the config nor the controller changes. */
export interface Rendered {
  scenario: Scenario;
  before: Json[];
  after?: Json[];
}

async function render(scenario: Scenario, run: string): Promise<Rendered> {
  const versions = versionsOf(run);
  const before = await objectsOf(scenario.config, versions.before);
  if (!scenario.edit && versions.before === versions.after) return { scenario, before };
  return { scenario, before, after: await objectsOf(scenario.edit ?? scenario.config, versions.after) };
}

export const idOf = ({ kind, metadata }: Json) => `${kind}/${metadata.name}`;

function isPlain({ documents = [], ...rest }: Config) {
  return Object.keys(rest).length === 0 && documents.every(({ kind }) => ['NodePool', 'EC2NodeClass'].includes(kind));
}

/**
 * Asks karpctl about a scenario. A command for each of hundreds is slow, so those that hold only pools and classes are
 * asked about once, as one config. If karpctl refuses that, each is asked about alone, and the one at fault shows.
 */
export function batched<T>(
  scenarios: Scenario[],
  ask: (scenario: Scenario) => Promise<T>,
  partOf: (whole: T, scenario: Scenario) => T,
) {
  const plain = scenarios.filter(({ config, edit = config }) => isPlain(config) && isPlain(edit));
  const all = (side: (scenario: Scenario) => Config) => ({
    documents: plain.flatMap((each) => side(each).documents ?? []),
  });
  let whole: Promise<T | undefined> | undefined;
  return async (scenario: Scenario) => {
    if (!plain.includes(scenario)) return ask(scenario);
    whole ??= ask({
      name: 'all',
      workloads: [],
      config: all(({ config }) => config),
      edit: all(({ config, edit }) => edit ?? config),
    }).catch(() => undefined);
    const answer = await whole;
    return answer ? partOf(answer, scenario) : ask(scenario);
  };
}

/** Gives what goes to the cluster for each of these scenarios. */
export function renderer(scenarios: Scenario[], run: string) {
  const own = (objects: Json[] = [], { documents = [] }: Config) =>
    objects.filter((object) => documents.some((each) => idOf(each) === idOf(object)));
  return batched(
    scenarios,
    (scenario) => render(scenario, run),
    ({ before, after }, scenario) => {
      const changes = scenario.edit !== undefined || run.includes('-');
      return {
        scenario,
        before: own(before, scenario.config),
        after: changes ? own(after, scenario.edit ?? scenario.config) : undefined,
      };
    },
  );
}
