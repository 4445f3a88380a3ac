// A cluster in which Karpenter's real controller works, with the real charts, scheduler and controller manager.
// Only the kubelet and AWS are stand-ins.

import { join } from 'node:path';
import { startCluster, type ClusterOptions } from '../cluster.js';
import { tempFolder } from '../lifetime.js';
import { seedAccount, seedAddOns } from '../prerequisites.js';
import { sandbox } from '../sandbox.js';
import { startServer } from '../server.js';
import { startAccount } from './account.js';
import { superviseController } from './controller.js';
import { requireIsolation } from './isolation.js';
import { startKubelet } from './kubelet.js';
import { chartFiles, installedRelease } from './releases.js';
import { watchCluster } from './watch.js';
import { CLUSTER_NAME } from './world.js';

export interface LivingOptions {
  /** The instance types that EC2 has, such as `FEW_TYPES`. The default is all, which costs far more CPU. */
  instanceTypes?: readonly string[];
  /** How long a node takes from its launch to Ready. */
  bootSeconds?: number;
  cluster?: ClusterOptions;
  /** Where the controller's log goes. */
  logFile?: string;
}

const CONTROLLERS = 'deployment,replicaset,daemonset,statefulset,disruption,garbagecollector,podgc,namespace';

/** Karpenter is not installed yet: `install` does that with Helm, or `karpctl apply` with the folders of `charts`. */
export async function startLivingCluster(version: string, options: LivingOptions = {}) {
  requireIsolation();
  const [aws, cluster] = await Promise.all([
    startAccount(installedRelease(version).module, options.instanceTypes),
    startCluster({ flags: ['--enable-priority-and-fairness=false'], ...options.cluster, crds: false, scheduler: true }),
  ]);
  await aws.createCluster(CLUSTER_NAME, { cluster });
  await Promise.all([seedAddOns(cluster), seedAccount(aws)]);
  const managerFlags = [
    `--kubeconfig=${cluster.kubeconfig}`,
    `--controllers=${CONTROLLERS}`,
    `--flex-volume-plugin-dir=${tempFolder()}`,
    '--secure-port=0',
    '--leader-elect=false',
    '--kube-api-qps=200',
  ];
  await startServer('kube-controller-manager', managerFlags, async () => true);
  const view = watchCluster(cluster);
  await startKubelet(cluster, view, options.bootSeconds ?? 0);
  const controller = superviseController(cluster, view, aws.env, options.logFile ?? join(tempFolder(), 'log'));
  const box = sandbox({}, aws, cluster);

  /** A release's charts, as a config's `terraform.charts` takes them. */
  function charts(release = version) {
    const source = sandbox(chartFiles(release));
    return { controller: source.path('karpenter'), crds: source.path('karpenter-crd') };
  }

  /** Installs a release's CRDs and controller, or upgrades to them under the running nodes. */
  async function install(release = version, values: object = {}) {
    const folders = charts(release);
    const helm = (...args: string[]) => box.run('helm4', ['upgrade', '--install', '--namespace=kube-system', ...args]);
    await helm('karpenter-crd', folders.crds);
    box.write({ 'controller-values.json': JSON.stringify(values) });
    await helm(
      'karpenter',
      folders.controller,
      '--skip-crds',
      '--values=controller-values.json',
      `--set=settings.clusterName=${CLUSTER_NAME}`,
    );
    await controller.ready(release);
  }

  return { aws, cluster, view, controller, box, charts, install };
}
export type Living = Awaited<ReturnType<typeof startLivingCluster>>;
