import { parse as parseToml } from 'smol-toml';
import { expect } from 'vitest';
import { parse as parseYaml } from 'yaml';
import type { Json } from '../e2e/rig/kube-client.js';
import { impactDisagreements } from './impact.js';
import type { RecordedClaim } from './recording.js';
import { replay } from './replay.js';
import { TYPE } from './suites/drift/edits.js';
import { suite } from './suites/settings.suite.js';

const reserved = (memory: string) => ({ cpu: '90m', memory });

const FAMILY_CONFIG = {
  clusterDNS: ['169.254.20.10'],
  cpuCFSQuota: false,
  systemReserved: { cpu: '50m' },
  evictionHard: { 'memory.available': '3%' },
  evictionSoft: { 'memory.available': '6%' },
  evictionSoftGracePeriod: { 'memory.available': '45s' },
  evictionMaxPodGracePeriod: 30,
  imageGCHighThresholdPercent: 75,
  imageGCLowThresholdPercent: 55,
};
const FAMILY_TOML = {
  'cluster-dns-ip': '169.254.20.10',
  'cpu-cfs-quota-enforced': false,
  'system-reserved': { cpu: '50m' },
  'eviction-hard': { 'memory.available': '3%' },
  'eviction-soft': { 'memory.available': '6%' },
  'eviction-soft-grace-period': { 'memory.available': '45s' },
  'eviction-max-pod-grace-period': 30,
  'image-gc-high-threshold-percent': '75',
  'image-gc-low-threshold-percent': '55',
};

const SAME_NAMES = {
  'allowed-unsafe-sysctls': ['net.core.somaxconn', 'kernel.msgmax'],
  'cluster-domain': 'example.local',
  'container-log-max-files': 3,
  'container-log-max-size': '20Mi',
  'cpu-manager-policy': 'static',
  'cpu-manager-reconcile-period': '5s',
  'event-burst': 11,
  'event-qps': 12,
  'kube-api-burst': 13,
  'kube-api-qps': 14,
  'memory-manager-policy': 'None',
  'registry-burst': 15,
  'registry-qps': 16,
  'seccomp-default': true,
  'topology-manager-policy': 'best-effort',
  'topology-manager-scope': 'pod',
};
const TYPE_FLAGS = { ...SAME_NAMES, 'pod-max-pids': 4096, 'rotate-server-certificates': false, v: 4 };
const TYPE_TOML = { ...SAME_NAMES, 'pod-pids-limit': 4096, 'server-tls-bootstrap': false, 'log-level': 4 };

/** By instance type: the class's own values, those of the family's setting, and those of both settings. */
const NODEADM: Json = {
  'm5.large': { config: { maxPods: 20, kubeReserved: reserved('600Mi') }, flags: [] },
  'c5.large': { config: { ...FAMILY_CONFIG, maxPods: 21, kubeReserved: reserved('700Mi') }, flags: [] },
  'c5.xlarge': {
    config: { ...FAMILY_CONFIG, maxPods: 22, kubeReserved: reserved('900Mi') },
    flags: Object.entries(TYPE_FLAGS)
      .map(([name, value]) => `--${name}=${value}`)
      .sort(),
  },
};
const BOTTLEROCKET: Json = {
  'm5.large': { 'max-pods': 20, 'kube-reserved': reserved('600Mi') },
  'c5.large': { ...FAMILY_TOML, 'max-pods': 21, 'kube-reserved': reserved('700Mi') },
  'c5.xlarge': { ...FAMILY_TOML, ...TYPE_TOML, 'max-pods': 22, 'kube-reserved': reserved('900Mi') },
};

/** What the NodeConfig parts of a MIME archive give the kubelet, without Karpenter's own labels and taints. */
function nodeadmKubelet(userData: string) {
  const kubelets = userData
    .split(`--${/boundary="(.+)"/.exec(userData)![1]}`)
    .filter((part) => part.includes('Content-Type: application/node.eks.aws'))
    .map((part) => parseYaml(part.slice(part.search(/\n\r?\n/))).spec.kubelet);
  const { registerWithTaints: _taints, ...config } = Object.assign({}, ...kubelets.map((each) => each.config));
  const flags = kubelets.flatMap((each) => each.flags ?? []).filter((flag) => !flag.startsWith('--node-labels='));
  return { config, flags: flags.sort() };
}

function bottlerocketKubelet(userData: string) {
  const { kubernetes }: Json = parseToml(userData).settings;
  const karpenters = /^(api-server|cluster-(certificate|name)|node-(labels|taints))$/;
  return Object.fromEntries(Object.entries(kubernetes).filter(([key]) => !karpenters.test(key)));
}

function expectSettings({ labels, template: { UserData }, allocatable }: RecordedClaim, own: Json) {
  const type = labels[TYPE];
  if (own.amiSelectorTerms[0].alias.startsWith('al2023')) expect(nodeadmKubelet(UserData)).toEqual(NODEADM[type]);
  else
    expect(bottlerocketKubelet(UserData)).toEqual({ ...(own.userData && { 'event-qps': 1 }), ...BOTTLEROCKET[type] });
  expect(UserData.includes('echo mine')).toBe(own.userData !== undefined);
  // Karpenter also schedules with the setting.
  expect(Number(allocatable!.pods)).toBe(NODEADM[type].config.maxPods);
}

/** The pool's variant launches into the same group as the pool. */
function expectGroup(claims: RecordedClaim[], strategy: Json, made: string) {
  const group = strategy.existing ? 'racks' : expect.stringMatching(`^demo-${made}-`);
  expect([...new Set(claims.map(({ instance }) => instance!.group))]).toEqual([group]);
  const partitions = strategy.existing ? 3 : (strategy.partition?.count ?? 0);
  for (const { instance } of claims) {
    expect(instance!.partition !== undefined).toBe(partitions > 0);
    expect(instance!.partition ?? 0).toBeLessThanOrEqual(partitions);
  }
}

replay(suite, async (replayed) => {
  const { name, config, edit } = replayed.rendered.scenario;
  const { launched } = replayed.observed.before;
  expect(launched.map(({ labels }) => labels[TYPE]).sort()).toEqual(Object.keys(NODEADM).sort());
  const own = config.documents!.find(({ kind }) => kind === 'EC2NodeClass').spec;
  if (own.placementStrategy) expectGroup(launched, own.placementStrategy, name);
  else expect(launched.filter(({ instance }) => instance!.group)).toEqual([]);
  if (own.kubelet) for (const claim of launched) expectSettings(claim, own);
  return edit ? impactDisagreements(replayed) : [];
});
