// What a text shows of Karpenter before it is parsed, in whatever language it is.

import { PROTECTION } from '../karpenter/marks.js';

const KIND =
  /\bkind\\?["']?\s*(?::=|[:=(])\s*(?:[\w.]+\()?\\?["']?(NodePool|EC2NodeClass|NodeClass|NodeOverlay|Provisioner|AWSNodeTemplate)\b/i;
const GROUP = /karpenter|eks\.amazonaws\.com\/v1|EC2NodeClass/i;
const API_VERSION = /karpenter\.(sh|k8s\.aws)\/v1/;
const LIBRARY_CALL = /\b(new_?|add_?)(EC2)?Node_?(Pool|Class)\b|\bKarpenter(V1)?AddOn\b/i;
const DEFINITION = /kind["']?: *["']?CustomResourceDefinition\b|"?\$schema"?:/;

const TOP_KIND = /^["']?kind["']?: *["']?(NodePool|EC2NodeClass|NodeClass|NodeOverlay)\b/m;
const COMMENT = /^[ \t]*(#(?!@)|\/\/).*/gm;
const BODY = /node_?ClassRef|requirements|SelectorTerms|amiFamily|disruption|patch/i;

/** Whether a text seems to make a Karpenter object, or to patch one. A node selector or a CRD only mentions them. */
export function holdsObjects(written: string): boolean {
  if (!GROUP.test(written) && !/\bpatch/.test(written)) return false;
  const text = written.replace(COMMENT, '');
  if (GROUP.test(text) && TOP_KIND.test(text)) return true;
  if (DEFINITION.test(text) || text.includes(PROTECTION.label)) return false;
  return API_VERSION.test(text) || KIND.test(text) || (GROUP.test(text) && LIBRARY_CALL.test(text));
}

/** The same, for a text that no form reads. A policy or a health check names a kind, and has none of its fields. */
export function holdsFields(text: string): boolean {
  return holdsObjects(text) && GROUP.test(text) && (BODY.test(text) || LIBRARY_CALL.test(text));
}

const VALUES_KEY =
  /^[ \t-]*["']?(\w*node_?(pool|class)\w*|\w*karpenter[\w-]*)["']? *[:=]|\b(chart|source|name)["']? *[:=].*karpenter/im;

/** Whether a text seems to hold values for a release of Karpenter or of its pools. */
export function holdsValues(text: string): boolean {
  return /karpenter|node_?class/i.test(text) && VALUES_KEY.test(text);
}

/** Whether a text seems to be a Flux HelmRelease or an Argo CD Application that has to do with Karpenter. */
export function holdsRelease(text: string): boolean {
  return /kind["']?: *["']?(HelmRelease|Application|ApplicationSet)\b/.test(text) && holdsValues(text);
}

const SNAPSHOT_START = /^[^{]{0,8}\{\s*"apiVersion":\s*"v1",\s*"kind":\s*"List",\s*"snapshot":/;

/** Whether `karpctl snapshot` wrote a text. It tells what runs, and so is none of a repository's manifests. */
export function isSnapshot(text: string): boolean {
  return SNAPSHOT_START.test(text);
}

export const PIPE_IN = 'into "karpctl validate -"';
