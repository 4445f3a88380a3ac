// The text of an imported karpctl.yaml.

import { CLASS, ENTRY_KINDS } from '../../karpenter/fields.js';
import type { Ignore } from '../config/options.js';
import { DEFAULT_NAMESPACE } from '../config/terraform-settings.js';
import type { Path } from '../../base/diagnostics/path.js';
import { asMap } from '../lower/objects/build.js';
import { isMap, type Value, type ValueMap, getPath } from '../../base/tree.js';
import { DEFAULT_VERSION } from '../../karpenter/version.js';
import type { ClusterFacts } from './facts.js';
import { readableYaml, type Comment } from './yaml-style.js';

export interface ConfigDraft {
  readonly facts: ClusterFacts;
  readonly nodeRole: string | undefined;
  readonly values: ValueMap;
  readonly ignore: readonly Ignore[];
  /** The sources' own, by their paths in `values`. */
  readonly comments: readonly Comment[];
}

const HEADER = 'Written by "karpctl import". Next: "karpctl plan", then "karpctl apply --adopt".';
const VALUES = ['karpenter', 'karpenter_resources', 'values', 0];

const ENTRY_COMMENTS = {
  enabled: 'Without this, the chart adds an object of this name.',
  eksDiscovery: 'This class has selector terms of its own.',
  metadata: "The object's own metadata, which never reaches its nodes.",
  spec: 'Kept as written, empty and false values included. Removing one can replace nodes.',
};

function nullComments(value: Value, path: Path): Comment[] {
  if (value === null) return [{ path, text: "drops the chart's default", isBeside: true }];
  return isMap(value) ? Object.entries(value).flatMap(([key, item]) => nullComments(item, [...path, key])) : [];
}

/** Each form is explained once, where it first occurs. */
function valueComments(values: ValueMap): Comment[] {
  const entries = ENTRY_KINDS.flatMap(({ section }) =>
    Object.entries(asMap(values[section])).map(([name, entry]) => ({ at: [...VALUES, section, name], entry })),
  );
  const forms = Object.entries(ENTRY_COMMENTS).flatMap(([key, text]) => {
    const first = entries.find(({ entry }) => asMap(entry)[key] !== undefined);
    return first ? [{ path: [...first.at, key], text }] : [];
  });
  const discovers = values.global === undefined && Object.values(asMap(values[CLASS.section])).some(isOn);
  const discovery = "Subnets and security groups are those whose tag karpenter.sh/discovery is the cluster's name.";
  return [
    ...forms,
    ...nullComments(values, VALUES),
    ...(discovers ? [{ path: [...VALUES, CLASS.section], text: discovery }] : []),
  ];
}

function isOn(entry: Value): boolean {
  return asMap(entry).enabled !== false;
}

/** Where the config leaves a field to its globals, the comment goes above the nearest key that is there. */
function keptComment(values: ValueMap, comment: Comment): Comment {
  const { path } = comment;
  if (getPath(values, path) !== undefined) return { ...comment, path: [...VALUES, ...path] };
  return keptComment(values, { ...comment, path: path.slice(0, -1), isBeside: false });
}

function settingComments({ facts, nodeRole }: ConfigDraft): Comment[] {
  const comments: (Comment | false)[] = [
    facts.region === undefined && {
      path: ['name'],
      text: 'The region is unknown. Add "region", or your AWS settings apply.',
    },
    {
      path: ['terraform', 'controller'],
      text: 'The controller, its role, its queue and the CRDs stay with whatever manages them now.',
    },
    {
      path: ['terraform', 'nodeRole'],
      text: 'Your existing role, for each class that names none. Changing it replaces their nodes.',
    },
    {
      path: ['terraform', 'accessEntry'],
      text: 'The role lets nodes join today, so Terraform adds no access entry for it.',
    },
    nodeRole === undefined && {
      path: ['terraform'],
      text: 'The nodes\' role is unknown. Add "nodeRole", or Terraform creates one that no class uses.',
    },
    {
      path: ['ignore'],
      text: 'Errors that the checks find in the objects as they are. Mend each, then remove it here.',
    },
    facts.karpenterVersion === undefined && {
      path: ['karpenter'],
      text: `The running version is unknown. Add "version", or karpctl assumes ${DEFAULT_VERSION.release}.`,
    },
  ];
  return comments.filter((comment) => comment !== false);
}

export function configText(draft: ConfigDraft): string {
  const { facts, nodeRole, values, ignore } = draft;
  const namespace = facts.namespace === DEFAULT_NAMESPACE ? undefined : facts.namespace;
  const config = {
    name: facts.name,
    region: facts.region,
    kubernetesVersion: facts.kubernetesVersion,
    terraform: {
      controller: false,
      controllerRole: false,
      queue: false,
      namespace,
      nodeRole,
      accessEntry: nodeRole === undefined ? undefined : false,
    },
    ignore: ignore.length > 0 ? ignore : undefined,
    karpenter: { version: facts.karpenterVersion, karpenter_resources: { values: [values] } },
  };
  return readableYaml(config, HEADER, [
    ...settingComments(draft),
    ...valueComments(values),
    ...draft.comments.map((each) => keptComment(values, each)),
  ]);
}
