// Which documents are meant for Karpenter, and whether they have the outline of an object.

import type { Problem, Report } from '../../../base/diagnostics/diagnostic.js';
import type { Located } from '../../../base/diagnostics/origin.js';
import type { Path } from '../../../base/diagnostics/path.js';
import { closest, didYouMean, listed } from '../../../base/diagnostics/wording.js';
import { describeValue, getKey, getPath, isMap, type ValueMap } from '../../../base/tree.js';
import { codes as configCodes } from '../codes.js';
import { codes } from '../../../karpenter/v1beta1/codes.js';
import type { Document } from '../../../karpenter/document.js';
import { AUTHORED_FIELDS, SERVER_FIELDS } from './metadata.js';

export const SETTING_KIND = 'InstanceTypeSetting';

const GROUPS = ['karpenter.sh', 'karpenter.k8s.aws'];
const OWN_KINDS: readonly unknown[] = ['EC2NodeClass', 'NodeOverlay', 'CapacityBuffer', SETTING_KIND];
const ALPHA_KINDS = { Provisioner: 'NodePool', AWSNodeTemplate: 'EC2NodeClass' };
const FIELDS = ['apiVersion', 'kind', 'metadata', 'spec', 'status'];

/** A misspelt group counts too, since leaving such a pool out would delete its nodes. */
export function isForKarpenter({ apiVersion, kind }: ValueMap): boolean {
  const [group = '', version] = typeof apiVersion === 'string' ? apiVersion.split('/') : [];
  if (OWN_KINDS.includes(kind) || closest(group, GROUPS) !== undefined) return true;
  // Other projects have a NodePool too.
  return kind === 'NodePool' && (version === undefined || /^karpenter(\.k8s|\.aws|$)/.test(group));
}

function unknownFields({ value, locate }: Located<ValueMap>, at: Path, known: string[], fix: string): Problem[] {
  const map = getPath(value, at);
  return Object.keys(isMap(map) ? map : {})
    .filter((key) => !known.includes(key))
    .map((key) => ({
      ...locate([...at, key], 'key'),
      message: `A document${at.length > 0 ? "'s metadata" : ''} has no field "${key}".`,
      fix: didYouMean(key, known) ?? fix,
    }));
}

function missingFields({ value, locate }: Located<ValueMap>): Problem[] {
  return [['apiVersion'], ['kind'], ['metadata', 'name'], ['spec']].flatMap((path) => {
    const field = path.join('.');
    const found = getPath(value, path);
    if (field === 'spec' ? isMap(found) : typeof found === 'string') return [];
    if (found == null) return { ...locate(path), message: `This document has no ${field}.`, fix: `Add ${field}.` };
    const fix = field === 'spec' ? 'Write it as a map.' : 'Put it in quotes.';
    return { ...locate(path), message: `${field} cannot be ${describeValue(found)}.`, fix };
  });
}

/** The API server's verdict finds every other wrong kind, but it does not know this one. */
function misspeltSetting({ value: { kind }, locate }: Located<ValueMap>): Problem[] {
  const fix = typeof kind === 'string' && kind !== SETTING_KIND && didYouMean(kind, [SETTING_KIND]);
  return fix ? [{ ...locate(['kind']), message: `There is no kind "${kind}".`, fix }] : [];
}

function reportAlpha({ value: { kind }, locate }: Located<ValueMap>, report: Report): boolean {
  const successor = typeof kind === 'string' ? getKey<string>(ALPHA_KINDS, kind) : undefined;
  if (successor === undefined) return false;
  report(codes.alphaDocument, {
    ...locate(['kind']),
    message: `${kind as string} is from Karpenter's alpha API, which ended with 0.32. ${successor} replaces it.`,
    fix: `Follow Karpenter's v1beta1 migration guide, whose tool karpenter-convert writes a v1beta1 ${successor}. karpctl takes that on to v1.`,
  });
  return true;
}

/** Whether a document of Karpenter's can be read any further. Reports each reason why not. */
export function isWellFormed(document: Located<ValueMap>, report: Report): document is Document {
  if (reportAlpha(document, report)) return false;
  const metadataFix = `Remove it, or move it under "labels" or "annotations". The fields are ${listed(AUTHORED_FIELDS)}.`;
  const problems = [
    ...unknownFields(document, [], FIELDS, 'Indent it under "spec" or "metadata", or remove it.'),
    ...unknownFields(document, ['metadata'], [...AUTHORED_FIELDS, ...SERVER_FIELDS], metadataFix),
    ...missingFields(document),
    ...misspeltSetting(document),
  ];
  for (const problem of problems) report(configCodes.invalidDocument, problem);
  return problems.length === 0;
}
