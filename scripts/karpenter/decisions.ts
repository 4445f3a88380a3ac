// Where karpctl's source does not yet agree with the facts of a release.

import {
  discoveryStatements,
  instanceProfileStatements,
  nodeLifecycleStatements,
} from '../../src/compiler/emit/terraform/iam/controller.js';
import { passRoleStatement } from '../../src/compiler/emit/terraform/iam/node-classes.js';
import { CHART_VALUES } from '../../src/karpenter/controller-chart.js';
import { has, isAtLeast } from '../../src/karpenter/features.js';
import { ENTRY_KINDS } from '../../src/karpenter/fields.js';
import { KUBELET_FIELDS } from '../../src/karpenter/kubelet-fields.js';
import { wellKnownLabels } from '../../src/karpenter/labels.js';
import { KINDS } from '../../src/karpenter/schema/kinds.js';
import { keepsSetting, KUBERNETES_SETTINGS } from '../../src/karpenter/user-data/bottlerocket.js';
import { karpenterVersion, NEWEST_MINOR } from '../../src/karpenter/version.js';
import { linesOf, minorOf, type ReleaseFacts } from './facts.js';
import { schemaGaps } from './schema-gaps.js';

/** What is to be decided, by the place where the decision is written down. */
export type Decisions = Record<string, string[]>;

const lacking = (list: readonly string[], others: readonly string[]): string[] =>
  list.filter((each) => !others.includes(each));

function listGaps(ours: readonly string[], theirs: readonly string[]): string[] {
  return [
    ...lacking(theirs, ours).map((name) => `${name} is new.`),
    ...lacking(ours, theirs).map((name) => `${name} is gone.`),
  ];
}

function releaseGaps({ release }: ReleaseFacts): string[] {
  const minor = minorOf(release);
  return minor <= NEWEST_MINOR && karpenterVersion(minor).release === release ? [] : [`RELEASES lacks ${release}.`];
}

function kindGaps({ release, schema }: ReleaseFacts): string[] {
  const ours = Object.entries(KINDS).filter(([, { since }]) => has(minorOf(release), since));
  return ours.flatMap(([kind]) => (kind in schema ? [] : `${kind} is gone.`));
}

/** The paths of the fields that hold a setting, as against those that only group others. */
const FIELD = /^(EC2NodeClass\.spec|NodePool\.spec(\.template\.\w+)?)\.(?!template$)\w+$/;

function effectGaps({ schema, hashedFields }: ReleaseFacts): string[] {
  const effects = new Map<string, string | undefined>(
    ENTRY_KINDS.flatMap(({ kind, fields, effects }) =>
      [...fields].map(([key, path]) => [[kind, 'spec', ...path].join('.'), effects.get(key)] as const),
    ),
  );
  const paths = Object.keys(schema).filter((path) => FIELD.test(path));
  return paths.flatMap((path) => {
    const isHashed = hashedFields.some((field) => `${field.replaceAll('[]', '')}.`.startsWith(`${path}.`));
    const effect = effects.get(path);
    // The hash takes in the AMI family that an alias implies, and not the field.
    if (effect && (effect === 'amiFamily' || (effect === 'hashed') === isHashed)) return [];
    return isHashed
      ? `${path} is part of the hash, so an edit of it drifts every node.`
      : `${path} is not part of the hash. Read the release's drift.go files for what an edit of it does to nodes.`;
  });
}

function kubeletGaps({ release, kubeletTypes }: ReleaseFacts): string[] {
  const ours = KUBELET_FIELDS.filter(({ since }) => has(minorOf(release), since));
  const theirs = Object.entries(kubeletTypes).filter(([, type]) => !['struct', 'slice', 'map'].includes(type));
  return listGaps(
    ours.map(({ path, type }) => `${path} (${type})`),
    theirs.map(([path, type]) => `${path.slice(1)} (${type})`),
  );
}

function ourChartValues(release: string): string[] {
  const read = CHART_VALUES.filter(
    ({ since, until }) => isAtLeast(release, since) && !(until && isAtLeast(release, until)),
  );
  // Helm itself gives every chart `global`.
  return read.map(({ name }) => name).filter((name) => name !== 'global');
}

function ourActions(minor: number): string[] {
  const scope = { partition: 'aws', region: 'region', accountId: 'account', clusterName: 'cluster' };
  const statements = [
    ...nodeLifecycleStatements(scope, minor),
    ...instanceProfileStatements(scope, minor),
    ...discoveryStatements(scope, minor, 'queue'),
    passRoleStatement(['role']),
  ];
  return [...new Set(statements.flatMap(({ Action }) => Action))];
}

export function openDecisions(facts: ReleaseFacts): Decisions {
  const { release } = facts;
  const minor = minorOf(release);
  const settings = [...KUBERNETES_SETTINGS].flatMap(([key, setting]) => (keepsSetting(setting, release) ? key : []));
  const all: Decisions = {
    'src/karpenter/version.ts': releaseGaps(facts),
    'src/karpenter/schema/': [...kindGaps(facts), ...schemaGaps(facts.schema, minor)],
    'src/karpenter/fields.ts': effectGaps(facts),
    'src/karpenter/kubelet-fields.ts': kubeletGaps(facts),
    'src/karpenter/labels.ts': listGaps(wellKnownLabels(minor), facts.labels),
    'src/karpenter/controller-chart.ts': listGaps(ourChartValues(release), facts.chartValues),
    'src/karpenter/user-data/bottlerocket.ts': listGaps(settings, facts.bottlerocketSettings),
    'src/compiler/emit/terraform/iam/controller.ts': listGaps(ourActions(minor), facts.iamActions),
  };
  return Object.fromEntries(Object.entries(all).filter(([, gaps]) => gaps.length > 0));
}

/** What no table of ours is compared with, but a reader must weigh: the facts that the earlier release did not have. */
export function newsSince(earlier: ReleaseFacts, facts: ReleaseFacts): Decisions {
  const added = (key: 'kubernetesVersions' | 'featureGates' | 'hashVersions' | 'hashCases'): string[] =>
    lacking(linesOf(facts[key]), linesOf(earlier[key]));
  const all: Decisions = {
    'Supported Kubernetes versions (src/compiler/check/rules/kubernetes-version.ts)': added('kubernetesVersions'),
    'Feature gates, with their defaults': added('featureGates'),
    'Versions of the hash, which may drift nodes on upgrade (src/analysis/impact/controller.ts)': added('hashVersions'),
    'Edits that are new or hashed otherwise (`npm test` replays them)': added('hashCases'),
  };
  return Object.fromEntries(Object.entries(all).filter(([, news]) => news.length > 0));
}
