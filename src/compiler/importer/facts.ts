// What the sources show of the cluster. A fact on which they are silent or disagree stays unknown.

import type { Document } from '../../karpenter/document.js';
import { CLUSTER_NAME } from '../config/schema.js';
import { failure, type Report } from '../../base/diagnostics/diagnostic.js';
import type { Path } from '../../base/diagnostics/path.js';
import { listed } from '../../base/diagnostics/wording.js';
import { asMap, DISCOVERED_FIELDS, DISCOVERY_TAG, NAME_LABEL } from '../lower/objects/build.js';
import { getPath, type Value, type ValueMap } from '../../base/tree.js';
import { codes } from './codes.js';

export interface ClusterFacts {
  readonly name?: string | undefined;
  readonly region?: string | undefined;
  readonly kubernetesVersion?: string | undefined;
  readonly karpenterVersion?: string | undefined;
  /** Where the controller runs, or else where the release of the pools is. */
  readonly namespace?: string | undefined;
}

const REGION = /^[a-z]{2,4}(?:-[a-z]+)+-\d+/;

/** The one text that all of these agree on. */
function agreed(values: readonly unknown[]): string | undefined {
  const [only, other] = new Set(values.filter((value) => typeof value === 'string'));
  return other === undefined ? only : undefined;
}

function listAt(root: unknown, path: Path): Value[] {
  const list = getPath(root, path);
  return Array.isArray(list) ? list : [];
}

function matched(pattern: RegExp, text: Value | undefined): string | undefined {
  const match = typeof text === 'string' ? pattern.exec(text) : null;
  return match?.[1] ?? match?.[0];
}

export function isController(object: ValueMap): boolean {
  return object.kind === 'Deployment' && getPath(object, ['metadata', 'labels', NAME_LABEL]) === 'karpenter';
}

/** The image's tag is what runs. The label only says which chart was installed. */
function controllerFacts(deployment: ValueMap): ClusterFacts {
  const containers = listAt(deployment, ['spec', 'template', 'spec', 'containers']).map(asMap);
  const container = containers.find(({ name }) => name === 'controller') ?? containers[0];
  const variable = (wanted: string): Value | undefined =>
    listAt(container, ['env'])
      .map(asMap)
      .find(({ name }) => name === wanted)?.value;
  const label = getPath(deployment, ['metadata', 'labels', 'app.kubernetes.io/version']);
  return {
    name: matched(CLUSTER_NAME, variable('CLUSTER_NAME')),
    region: matched(REGION, variable('AWS_REGION')),
    karpenterVersion: matched(/:v?(\d+\.\d+\.\d+)(?:@|$)/, container?.image) ?? matched(/^v?(\d+\.\d+\.\d+)$/, label),
    namespace: agreed([getPath(deployment, ['metadata', 'namespace'])]),
  };
}

/** From the documents as they were read: the controller's Deployment, the classes' status and Helm's marks. */
export function observedFacts(documents: readonly ValueMap[]): ClusterFacts {
  const controllers = documents.filter(isController).map(controllerFacts);
  const of = (key: keyof ClusterFacts): string | undefined => agreed(controllers.map((facts) => facts[key]));
  const classes = documents.filter(({ kind }) => kind === 'EC2NodeClass');
  const subnets = classes.flatMap((each) => listAt(each, ['status', 'subnets']));
  const releases = classes.map((each) => getPath(each, ['metadata', 'annotations', 'meta.helm.sh/release-namespace']));
  return {
    name: of('name'),
    region: of('region') ?? agreed(subnets.map((subnet) => matched(REGION, asMap(subnet).zone))),
    karpenterVersion: of('karpenterVersion'),
    namespace: of('namespace') ?? agreed(releases),
  };
}

function namesInTags(objects: readonly Document[]): string[][] {
  const tags = objects
    .flatMap(({ value }) => DISCOVERED_FIELDS.flatMap((field) => listAt(value, ['spec', field])))
    .flatMap((term) => Object.entries(asMap(asMap(term).tags)));
  const discovered = tags.map(([key, value]) => (key === DISCOVERY_TAG ? value : undefined));
  const owning = tags.map(([key, value]) =>
    key === 'aws:eks:cluster-name' ? value : matched(/^kubernetes\.io\/cluster\/(.+)/, key),
  );
  return [discovered, owning].map((names) => [...new Set(names.flatMap((name) => matched(CLUSTER_NAME, name) ?? []))]);
}

/** The cluster that the classes' selector tags name. */
export function clusterInTags(objects: readonly Document[]): string {
  const names = namesInTags(objects).find(({ length }) => length > 0) ?? [];
  const name = agreed(names);
  if (name !== undefined) return name;
  throw failure(codes.noCluster, {
    message:
      names.length === 0
        ? `No ${DISCOVERY_TAG} tag of a class names the cluster.`
        : `The classes' tags name several clusters: ${listed(names, 'and', 5)}.`,
    fix: 'Give the name of the EKS cluster with --name.',
  });
}

/** What the user says wins, but another cluster's name is more likely a wrong context than meant. */
export function withStated(observed: ClusterFacts, stated: ClusterFacts, report: Report): ClusterFacts {
  if (stated.name !== undefined && observed.name !== undefined && stated.name !== observed.name) {
    report(codes.otherCluster, {
      message: `The config is for the cluster "${stated.name}", but these objects are from "${observed.name}".`,
      fix: 'Check --name, and the context of your kubeconfig.',
    });
  }
  return mergedFacts(observed, stated);
}

export function mergedFacts(base: ClusterFacts, over: ClusterFacts): ClusterFacts {
  return { ...base, ...Object.fromEntries(Object.entries(over).filter(([, value]) => value !== undefined)) };
}
