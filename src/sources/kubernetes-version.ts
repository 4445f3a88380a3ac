// An upgrade of the cluster edits no Karpenter object, yet every node of a class with an AMI alias then drifts.

import { getPath, type ValueMap } from '../base/tree.js';
import { holdsUnknown } from '../base/unknown.js';
import type { FileTree, Source, Unread } from './form.js';
import { concernsNodes } from './plain.js';
import { glance } from './tree.js';

const NAME = String.raw`(?:cluster|kubernetes|k8s|eks)_version`;
const ASSIGNED = String.raw`"?[ \t]*[=:][ \t]*["']?`;
const IN_BLOCK = String.raw`(?:(?!\n\})[^]){0,2000}?\n[ \t]*`;
const LEADS = [
  String.raw`^[^#\n]*${NAME}${ASSIGNED}`,
  String.raw`^variable +"\w*${NAME}" *\{(?:${IN_BLOCK}| *)default${ASSIGNED}`,
  String.raw`^resource +"aws_eks_cluster"${IN_BLOCK}version${ASSIGNED}`,
  // eksctl's ClusterConfig.
  String.raw`^metadata:\s*\n(?: .*\n)*? {1,4}version${ASSIGNED}`,
];
/** It matches only the version itself, so that a change of layout does not count. */
const VERSION = new RegExp(String.raw`1\.\d\d(?![\d.])(?<=(?:${LEADS.join('|')})1\.\d\d)`, 'gm');

const REASON =
  'It states the version of Kubernetes, and an upgrade replaces the nodes of each class with an AMI alias. Use "karpctl diff --terraform-plan" to judge it.';

function isPinned(nodeClass: ValueMap): boolean {
  const terms = getPath(nodeClass, ['spec', 'amiSelectorTerms']);
  return Array.isArray(terms) && !holdsUnknown(terms) && terms.every((term) => getPath(term, ['alias']) === undefined);
}

function statesVersion(file: string, isCandidate: boolean): boolean {
  const isHcl = /\.(tf|tofu|tfvars|hcl)$/.test(file);
  const text = isHcl || isCandidate ? (glance(file) ?? '') : '';
  return (isHcl || text.includes('eksctl.io/')) && text.search(VERSION) >= 0;
}

/** The files that state a cluster's version, unless every class names its images. */
export function clusterVersionsIn({ files, candidates }: FileTree, sources: readonly Source[]): Unread[] {
  const objects = sources.flatMap(({ documents }) => documents.filter(concernsNodes).map(({ value }) => value));
  const classes = objects.filter(({ kind }) => kind === 'EC2NodeClass' || kind === 'NodeClass');
  if (objects.length === 0 || (classes.length > 0 && classes.every(isPinned))) return [];
  const isCandidate = new Set(candidates);
  return files
    .filter((file) => statesVersion(file, isCandidate.has(file)))
    .map((file) => ({ file, reason: REASON, lines: VERSION, onlyIfChanged: true, isHarmlessIfNew: true }));
}
