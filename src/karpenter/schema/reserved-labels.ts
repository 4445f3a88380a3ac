// The label keys that a requirement or a node template may not use. Each kind has slightly different lists.

import { didYouMean } from '../../base/diagnostics/wording.js';
import { firstMinor, has, type Lifetime, type MinorFeature } from '../features.js';
import { HOSTNAME_LABEL, LABEL, LABEL_ALIASES, labelSince, NODE_CLASS_LABEL, wellKnownLabels } from '../labels.js';
import type { StringMap } from '../types.js';
import { rule } from './build.js';
import { codes } from './codes.js';
import type { Breach, SchemaRule } from './schema.js';
import { tooNew } from './versions.js';

export type LabelUser = 'NodePool' | 'NodeClaim' | 'NodeOverlay';

interface Restriction extends Lifetime {
  readonly id: string;
  readonly refuse: (key: string, minor: number) => Breach | false;
}

const AWS = 'karpenter.k8s.aws';

const KUBERNETES_LABELS = [LABEL.arch, LABEL.os, LABEL.zone, LABEL.region, ...LABEL_ALIASES.keys()];
const KARPENTER_LABELS: readonly string[] = [LABEL.capacityType, LABEL.nodePool];

/** The feature that lets a kind name one of the provider's labels, if there is any. */
function awsLabelSince(key: string, kind: LabelUser): MinorFeature | undefined {
  const since = key === NODE_CLASS_LABEL ? 'nodeClassLabel' : labelSince(key);
  if (kind === 'NodeClaim' && (since === 'nodeClassLabel' || since === 'clockSpeedLabel')) return 'v1';
  return kind === 'NodeOverlay' && /\/(capacity-reservation|placement-group|instance-tenancy)/.test(key)
    ? undefined
    : since;
}

/** The API compares only the end of the prefix, so `notkarpenter.sh/x` counts as in `karpenter.sh`. */
function inDomain(key: string, domain: string): boolean {
  const slash = key.indexOf('/');
  return key.endsWith(domain, slash < 0 ? key.length : slash);
}

function reserved(key: string, domain: string, known: readonly string[], otherwise = ''): Breach {
  const name = key.slice(key.indexOf('/'));
  const namesake = wellKnownLabels().find((label) => label !== key && label.endsWith(name) && name.startsWith('/'));
  return {
    code: codes.reservedKey,
    message: `"${key}" is in the reserved domain ${domain}, and is not one of the labels that are allowed here.`,
    fix:
      (namesake ? `Did you mean "${namesake}"?` : didYouMean(key, known)) ??
      `Use a domain of your own, such as "example.com/"${otherwise}.`,
  };
}

function kubernetesDomain(domain: string, openDomains: readonly string[], known: readonly string[]): Restriction {
  const until = 'openKubernetesDomains';
  return {
    id: `${domain}-labels`,
    until,
    refuse: (key) =>
      inDomain(key, domain) &&
      !known.includes(key) &&
      !openDomains.some((open) => inDomain(key, open)) &&
      reserved(key, domain, known, `, or upgrade to Karpenter 1.${firstMinor(until)}, which allows this one`),
  };
}

function awsDomain(kind: LabelUser): Restriction {
  return {
    id: 'aws-labels',
    refuse: (key, minor) => {
      if (!inDomain(key, AWS)) return false;
      const since = awsLabelSince(key, kind);
      if (since !== undefined) return !has(minor, since) && tooNew(`The label "${key}"`, since);
      return reserved(
        key,
        AWS,
        wellKnownLabels().filter((label) => awsLabelSince(label, kind) !== undefined),
      );
    },
  };
}

function forbidden(id: string, label: string, reason: string): Restriction {
  const breach = { code: codes.reservedKey, message: `"${label}" cannot be used here: ${reason}.`, fix: 'Remove it.' };
  return { id, refuse: (key) => key === label && breach };
}

function restrictions(kind: LabelUser): Restriction[] {
  return [
    kubernetesDomain('kubernetes.io', ['node.kubernetes.io', 'node-restriction.kubernetes.io'], KUBERNETES_LABELS),
    kubernetesDomain('k8s.io', ['kops.k8s.io'], []),
    {
      id: 'karpenter-labels',
      refuse: (key) =>
        inDomain(key, 'karpenter.sh') &&
        !KARPENTER_LABELS.includes(key) &&
        reserved(key, 'karpenter.sh', KARPENTER_LABELS),
    },
    awsDomain(kind),
    forbidden('no-hostname', HOSTNAME_LABEL, 'each node gets its own'),
    ...(kind === 'NodePool' ? [forbidden('no-nodepool', LABEL.nodePool, "it is always the pool's name")] : []),
  ];
}

/** The rules for a requirement's `key`. */
export function requirementKeyRules(kind: LabelUser): SchemaRule[] {
  return restrictions(kind).map(({ id, refuse, ...lifetime }) => rule(id, refuse, lifetime));
}

/** The rules for a node template's `labels`. */
export function templateLabelRules(): SchemaRule[] {
  return restrictions('NodePool').map(({ id, refuse, ...lifetime }) =>
    rule<StringMap>(
      id,
      (labels, minor) =>
        Object.keys(labels).map((key) => {
          const breach = refuse(key, minor);
          return breach && { ...breach, at: [key], part: 'key' as const };
        }),
      lifetime,
    ),
  );
}
