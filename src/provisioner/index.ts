import type { AddressInfo } from 'node:net';
import { ec2Client } from '../clients/aws/clients.js';
import { connect } from '../clients/kube/client.js';
import { reuseConnections } from '../clients/kube/transport.js';
import { PROVISIONER_NAME } from '../compiler/config/provisioner-settings.js';
import type { ProvisionerContext, ProvisionerOptions } from './context.js';
import { DriftReconciler } from './drift/reconciler.js';
import { eventRecorder } from './kube/events.js';
import { Mirror } from './kube/mirror.js';
import type { LiveClass, LivePool } from './kube/objects.js';
import type { Log } from '../base/log.js';
import { ReconcileLoop } from './loop.js';
import { Metrics } from './metrics.js';
import { PlacementReconciler } from './placement/reconciler.js';
import { serve } from './server.js';

export type { ProvisionerOptions } from './context.js';
export { jsonLog } from '../base/log.js';

/** Runs the controller until `signal` aborts. It keeps no state, so it can be stopped at any moment. */
export async function runProvisioner(options: ProvisionerOptions, log: Log, signal: AbortSignal): Promise<void> {
  const loops = { placement: new ReconcileLoop('placement'), drift: new ReconcileLoop('drift') };
  const pools = new Mirror<LivePool>('NodePool', () => loops.drift.wake());
  const classes = new Mirror<LiveClass>('EC2NodeClass', () => Object.values(loops).forEach((loop) => loop.wake()));
  // Small pages keep the pod's memory low, and the loops do their own retrying.
  const api = connect({}, { userAgent: PROVISIONER_NAME, pageSize: 25, retryDelaysMs: [], signal });
  reuseConnections(api.config);
  const context: ProvisionerContext = {
    options,
    api,
    pools: () => pools.snapshot(),
    classes: () => classes.snapshot(),
    record: eventRecorder(api, log),
    log,
    metrics: new Metrics(),
    signal,
  };
  const ec2 = await ec2Client({ region: options.region });
  // Every call to EC2 ends with the process, even one that is being retried.
  ec2.middlewareStack.add((next) => (args) => (signal.throwIfAborted(), next(args)), { step: 'deserialize' });
  signal.addEventListener('abort', () => ec2.destroy());
  const placement = new PlacementReconciler(context, ec2);
  const drift = new DriftReconciler(context);

  const server = await serve(options.listen, context.metrics.registry, () => [
    ...[pools, classes].filter(({ inSync }) => !inSync).map(({ kind }) => `The ${kind} watch is not in sync.`),
    ...(placement.problem === undefined ? [] : [placement.problem]),
  ]);
  const { cluster, heal, allowNodeReplacement } = options;
  log('info', 'Started.', { cluster, heal, allowNodeReplacement, port: (server.address() as AddressInfo).port });

  await Promise.all([
    pools.run(context),
    classes.run(context),
    loops.placement.run(
      () => placement.reconcile(),
      () => classes.inSync,
      context,
    ),
    loops.drift.run(
      () => drift.reconcile(),
      () => pools.inSync && classes.inSync,
      context,
    ),
  ]);
  server.close().closeAllConnections();
  log('info', 'Stopped.');
}
