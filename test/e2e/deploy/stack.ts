// A cluster, an AWS account and a config that points to both, for the tests of plan, apply, destroy and status.

import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import {
  karpenterCharts,
  NODE_CLAIMS,
  NODE_CLASSES,
  NODE_POOLS,
  REGION,
  sandbox,
  startAws,
  startCluster,
  type ClusterOptions,
  type Json,
} from '../rig/index.js';
import { seedAccount, seedSystem } from '../rig/prerequisites.js';
import { PROVIDER_MIRROR } from '../rig/programs.js';

export const CLUSTER = 'demo';
export const ALLOW = ['--allow-node-replacement', '--allow-pool-deletion'];

/** One of the emulator's own images, so that the class's AMI selector matches something. */
const IMAGE = 'ami-12c6146b';

/** Leaves out the queue, whose creation and deletion take the provider half a minute each. */
export const NO_QUEUE = { queue: false };

/** Only the node role and the release of the pools, for a cluster that already has the CRDs. */
export const POOLS_ONLY = { queue: false, controller: false, controllerRole: false };

export interface Settings {
  /** Values of the pools' release, over those that the stack needs. */
  values?: object;
  terraform?: object;
  /** More keys of `karpenter_resources`, such as `set_sensitive`. */
  release?: object;
  /** More top-level keys of the config. */
  config?: object;
}

/** Sets a folder up as `terraform init` would, but without the checksums that cost every command seconds. */
export function linkProviders(folder: string) {
  const registry = 'registry.terraform.io';
  const locks = ['aws', 'helm'].map((name) => {
    const [version] = readdirSync(join(PROVIDER_MIRROR, registry, 'hashicorp', name));
    const release = join(registry, 'hashicorp', name, version);
    const [platform] = readdirSync(join(PROVIDER_MIRROR, release));
    mkdirSync(join(folder, '.terraform', 'providers', release), { recursive: true });
    symlinkSync(join(PROVIDER_MIRROR, release, platform), join(folder, '.terraform', 'providers', release, platform));
    return `provider "${registry}/hashicorp/${name}" {\n  version = "${version}"\n}\n`;
  });
  writeFileSync(join(folder, '.terraform.lock.hcl'), locks.join(''));
}

interface ClaimOptions {
  nodeClass?: string;
  finalizers?: string[];
  status?: object;
}

export interface StackOptions extends ClusterOptions {
  /** Leaves it to karpctl to run `init`. */
  init?: boolean;
}

export async function startStack(base: Settings = {}, { init, ...options }: StackOptions = {}) {
  const [aws, cluster, charts] = await Promise.all([
    startAws(),
    startCluster({ crds: false, ...options }),
    karpenterCharts(),
  ]);
  const network = await aws.createCluster(CLUSTER, { cluster });
  await Promise.all([seedSystem(cluster), seedAccount(aws)]);
  const box = sandbox({}, aws, cluster);

  /** Writes the config: the stack's own settings with these on top. */
  function configure(more: Settings = {}) {
    const terraform = { ...base.terraform, ...more.terraform } as { controller?: boolean };
    const sources =
      terraform.controller === false ? {} : { charts: { controller: charts.controller, crds: charts.crd } };
    const values = [{ ec2NodeClasses: { default: { amiSelectorTerms: [{ id: IMAGE }] } } }, base.values, more.values];
    const config = {
      name: CLUSTER,
      region: REGION,
      terraform: { ...sources, ...terraform },
      karpenter: { karpenter_resources: { values: values.filter(Boolean), ...base.release, ...more.release } },
      ...base.config,
      ...more.config,
    };
    box.write({ 'karpctl.json': JSON.stringify(config, null, 2) });
  }

  /** Runs karpctl, expects an exit status, and gives all that it printed. */
  async function karpctl(args: string[], exitCode = 0, env = {}) {
    const result = await box.karpctl(args, { env });
    const output = result.stdout + result.stderr;
    expect(result.exitCode, output).toBe(exitCode);
    return { stdout: result.stdout, stderr: result.stderr, output };
  }

  /** Stands in for Karpenter, which cannot run here. */
  async function addClaim(name: string, pool: string, more: ClaimOptions = {}) {
    const labels = { 'karpenter.sh/nodepool': pool, 'node.kubernetes.io/instance-type': 'm5.xlarge' };
    await cluster.apply({
      apiVersion: 'karpenter.sh/v1',
      kind: 'NodeClaim',
      metadata: { name, labels, finalizers: more.finalizers },
      spec: {
        nodeClassRef: { group: 'karpenter.k8s.aws', kind: 'EC2NodeClass', name: more.nodeClass ?? 'default' },
        requirements: [],
      },
      status: { imageID: IMAGE, ...more.status },
    });
  }

  /** Each revision's Secret, as `name revision status`. */
  async function revisions(): Promise<string[]> {
    const { items } = await cluster.must('GET', '/api/v1/secrets?labelSelector=owner%3Dhelm');
    return items.map(({ metadata: { labels } }: Json) => `${labels.name} ${labels.version} ${labels.status}`).sort();
  }

  const root = box.path('karpctl.out', 'terraform');
  if (!init) linkProviders(root);
  configure();
  return {
    root,
    aws,
    cluster,
    charts,
    network,
    box,
    configure,
    karpctl,
    addClaim,
    revisions,
    apply: (...flags: string[]) => karpctl(['apply', '--auto-approve', ...flags]),
    planJson: async (...flags: string[]): Promise<Json> =>
      JSON.parse((await karpctl(['plan', '--format', 'json', ...flags])).stdout),
    pool: (name = 'default') => cluster.must('GET', `${NODE_POOLS}/${name}`),
    nodeClass: (name = 'default') => cluster.must('GET', `${NODE_CLASSES}/${name}`),
    releaseClaim: (name: string) => cluster.must('PATCH', `${NODE_CLAIMS}/${name}`, { metadata: { finalizers: null } }),
  };
}
export type Stack = Awaited<ReturnType<typeof startStack>>;
