import { createWriteStream } from 'node:fs';
import { createInterface } from 'node:readline';
import type { Cluster } from '../cluster.js';
import { freePort } from '../http.js';
import type { Json } from '../kube-client.js';
import { defer, waitFor } from '../lifetime.js';
import { loopbackEnv, startProcess, type Env } from '../sandbox.js';
import { answers } from '../server.js';
import { CONTROLLER_KEY } from './account.js';
import { installedRelease } from './releases.js';
import type { View } from './watch.js';

const VERSION_LABEL = 'app.kubernetes.io/version';

function isController({ spec }: Json) {
  return spec.template.spec.containers[0].env?.some(({ name }: Json) => name === 'KARPENTER_SERVICE');
}

/**
 * Runs the real controller for as long as its Deployment exists: the release that the Deployment is labelled with, with
 * its environment and its service account's rights. A change of the Deployment starts it anew.
 */
export function superviseController(cluster: Cluster, view: View, awsEnv: Env, logFile: string) {
  const baseEnv = { ...loopbackEnv(), ...awsEnv, AWS_ACCESS_KEY_ID: CONTROLLER_KEY };
  const log = createWriteStream(logFile);
  /** The entries of its log at the level of errors. */
  const errors: Json[] = [];
  let running: { version: string; health: string; metrics: string; child: ReturnType<typeof startProcess> } | undefined;
  let queue: Promise<unknown> = Promise.resolve();
  defer(() => log.end());

  function hear(line: string) {
    if (log.writable) log.write(`${line}\n`);
    if (line.startsWith('{"level":"ERROR"')) errors.push(JSON.parse(line));
  }

  async function stop() {
    const child = running?.child;
    running = undefined;
    child?.kill('SIGKILL');
    await child;
  }

  async function start({ metadata, spec }: Json) {
    const { serviceAccountName, containers } = spec.template.spec;
    const tokens = `/api/v1/namespaces/${metadata.namespace}/serviceaccounts/${serviceAccountName}/token`;
    const { status } = await waitFor('the service account', () =>
      cluster.must('POST', tokens, { spec: { expirationSeconds: 86_400 } }),
    );
    const env = {
      ...baseEnv,
      ...Object.fromEntries(containers[0].env.map(({ name, value }: Json) => [name, value])),
      KUBECONFIG: cluster.kubeconfigFor(status.token),
      SYSTEM_NAMESPACE: metadata.namespace,
      DISABLE_LEADER_ELECTION: 'true',
      METRICS_PORT: String(await freePort()),
      HEALTH_PROBE_PORT: String(await freePort()),
    };
    const version = metadata.labels[VERSION_LABEL];
    const child = startProcess(installedRelease(version).binary, [], { env, buffer: false, reject: false });
    for (const input of [child.stdout, child.stderr]) createInterface({ input: input! }).on('line', hear);
    const metrics = `http://127.0.0.1:${env.METRICS_PORT}/metrics`;
    running = { version, child, metrics, health: `http://127.0.0.1:${env.HEALTH_PROBE_PORT}/readyz` };
  }

  view.deployments.on((deployment, before, isGone) => {
    if (!isController(deployment)) return;
    const identity = (it: Json) =>
      JSON.stringify([it?.spec.template, it?.spec.replicas, it?.metadata.labels[VERSION_LABEL]]);
    if (!isGone && identity(deployment) === identity(before)) return;
    queue = queue.then(stop);
    if (!isGone && deployment.spec.replicas > 0) queue = queue.then(() => start(deployment));
  });

  /** Waits until the controller of this release says that it is ready. */
  async function ready(version: string) {
    const hasEnded = () => running !== undefined && running.child.exitCode !== null;
    await waitFor(
      `Karpenter ${version}`,
      async () => hasEnded() || (running?.version === version && answers(running.health)),
    );
    if (hasEnded()) throw new Error(`Karpenter ${version} ended early. Its log is ${logFile}.`);
  }

  /** Holds the controller still, so that it hears of all that `work` does at once. */
  async function heldDuring(work: () => Promise<unknown>) {
    running?.child.kill('SIGSTOP');
    await work().finally(() => running?.child.kill('SIGCONT'));
  }

  const metrics = async () => (await fetch(running!.metrics)).text();
  return { errors, ready, metrics, heldDuring, logFile };
}
