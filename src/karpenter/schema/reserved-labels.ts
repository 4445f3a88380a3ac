// The label keys that a requirement or a node template may not use. Each kind has slightly different lists.

import { didYouMean } from '../../diagnostics/wording.js';
import { getKey } from '../../values/value.js';
import type { StringMap } from '../types.js';
import { rule } from './build.js';
import { codes } from './codes.js';
import type { Breach, Lifetime, Rule } from './schema.js';
import { tooNew } from './versions.js';

export type LabelUser = 'NodePool' | 'NodeClaim' | 'NodeOverlay';

interface Restriction extends Lifetime {
  readonly id: string;
  readonly refuse: (key: string, minor: number) => Breach | false;
}

const AWS = 'karpenter.k8s.aws';
const KUBERNETES_DOMAINS_OPEN = 9;

const FIRST_AWS_LABELS = [
  ...['category', 'family', 'generation', 'size', 'hypervisor', 'local-nvme', 'encryption-in-transit-supported'],
  ...['cpu', 'cpu-manufacturer', 'memory', 'ebs-bandwidth', 'network-bandwidth'],
  ...['gpu-name', 'gpu-manufacturer', 'gpu-count', 'gpu-memory'],
  ...['accelerator-name', 'accelerator-manufacturer', 'accelerator-count'],
].map((name) => `instance-${name}`);

const KUBERNETES_LABELS = [
  ...['arch', 'os'].flatMap((name) => [`kubernetes.io/${name}`, `beta.kubernetes.io/${name}`]),
  ...['zone', 'region'].flatMap((name) => [
    `topology.kubernetes.io/${name}`,
    `failure-domain.beta.kubernetes.io/${name}`,
  ]),
  'beta.kubernetes.io/instance-type',
];

const KARPENTER_LABELS = ['karpenter.sh/capacity-type', 'karpenter.sh/nodepool'];

/** The provider's labels that a kind may name, with the minor version that first allows each. */
function awsLabels(kind: LabelUser): Record<string, number> {
  const second = kind === 'NodePool' ? 1 : 0;
  const since = {
    ...Object.fromEntries(FIRST_AWS_LABELS.map((name) => [name, 0])),
    ec2nodeclass: second,
    'instance-cpu-sustained-clock-speed-mhz': second,
    'instance-capability-flex': 7,
    ...(kind !== 'NodeOverlay' && {
      'capacity-reservation-id': 3,
      'capacity-reservation-type': 6,
      'instance-tenancy': 9,
      'capacity-reservation-interruptible': 10,
      'placement-group-id': 11,
      'placement-group-partition': 11,
    }),
  };
  return Object.fromEntries(Object.entries(since).map(([name, minor]) => [`${AWS}/${name}`, minor]));
}

/** The API compares only the end of the prefix, so `notkarpenter.sh/x` counts as in `karpenter.sh`. */
function inDomain(key: string, domain: string): boolean {
  const slash = key.indexOf('/');
  return key.endsWith(domain, slash < 0 ? key.length : slash);
}

function reserved(key: string, domain: string, known: readonly string[], otherwise = ''): Breach {
  return {
    code: codes.reservedKey,
    message: `"${key}" is in the reserved domain ${domain}, and is not one of the labels that are allowed here.`,
    fix: didYouMean(key, known) ?? `Use a domain of your own, such as "example.com/"${otherwise}.`,
  };
}

function kubernetesDomain(domain: string, openDomains: readonly string[], known: readonly string[]): Restriction {
  return {
    id: `${domain}-labels`,
    until: KUBERNETES_DOMAINS_OPEN,
    refuse: (key) =>
      inDomain(key, domain) &&
      !known.includes(key) &&
      !openDomains.some((open) => inDomain(key, open)) &&
      reserved(key, domain, known, `, or upgrade to Karpenter 1.${KUBERNETES_DOMAINS_OPEN}, which allows this one`),
  };
}

function awsDomain(kind: LabelUser): Restriction {
  const labels = awsLabels(kind);
  return {
    id: 'aws-labels',
    refuse: (key, minor) => {
      if (!inDomain(key, AWS)) return false;
      const since = getKey(labels, key);
      if (since === undefined) return reserved(key, AWS, Object.keys(labels));
      return since > minor && tooNew(`The label "${key}"`, since);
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
    forbidden('no-hostname', 'kubernetes.io/hostname', 'each node gets its own'),
    ...(kind === 'NodePool' ? [forbidden('no-nodepool', 'karpenter.sh/nodepool', "it is always the pool's name")] : []),
  ];
}

/** The rules for a requirement's `key`. */
export function requirementKeyRules(kind: LabelUser): Rule[] {
  return restrictions(kind).map(({ id, refuse, ...lifetime }) => rule(id, refuse, lifetime));
}

/** The rules for a node template's `labels`. */
export function templateLabelRules(): Rule[] {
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
