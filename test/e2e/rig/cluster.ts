import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { crdFiles } from './charts.js';
import { freePort, listen, readBody } from './http.js';
import { APPLY, kubeClient } from './kube-client.js';
import { defer, tempFolder, waitFor } from './lifetime.js';
import { kubeconfigText } from './sandbox.js';
import { answers, startServer } from './server.js';

export const NODE_POOLS = '/apis/karpenter.sh/v1/nodepools';
export const NODE_CLAIMS = '/apis/karpenter.sh/v1/nodeclaims';
export const NODE_CLASSES = '/apis/karpenter.k8s.aws/v1/ec2nodeclasses';

export interface ClusterOptions {
  /** The Karpenter release whose CRDs to install, such as `1.6.8`. The default is a config's; `false` installs none. */
  crds?: string | false;
  /** Serves MutatingAdmissionPolicy. */
  mutatingPolicies?: boolean;
  enablePlugins?: string[];
  disablePlugins?: string[];
  /** Runs kube-scheduler, without the admission plugins that would need a controller manager. */
  scheduler?: boolean;
  /** More flags for kube-apiserver. */
  flags?: string[];
}

async function startEtcd() {
  const [client, peer] = [`http://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`];
  const args = [
    `--data-dir=${tempFolder()}`,
    `--listen-client-urls=${client}`,
    `--advertise-client-urls=${client}`,
    `--listen-peer-urls=${peer}`,
    `--initial-advertise-peer-urls=${peer}`,
    `--initial-cluster=default=${peer}`,
    '--unsafe-no-fsync',
  ];
  await startServer('etcd', args, () => answers(`${client}/health`));
  return client;
}

/** Plays EKS's authenticator: any token of its form is an administrator. */
async function startAuthenticator() {
  const { url, close } = await listen(async (request, response) => {
    const { apiVersion, kind, spec } = JSON.parse(await readBody(request));
    const user = { username: 'eks-admin', groups: ['system:masters'] };
    const status = spec.token.startsWith('k8s-aws-v1.') ? { authenticated: true, user } : { authenticated: false };
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ apiVersion, kind, status }));
  });
  defer(close);
  return url;
}

function optionFlags({ mutatingPolicies, enablePlugins = [], disablePlugins = [], scheduler, flags }: ClusterOptions) {
  const disabled = [...disablePlugins, ...(scheduler ? ['TaintNodesByCondition', 'ServiceAccount'] : [])];
  return [
    ...(mutatingPolicies
      ? ['--feature-gates=MutatingAdmissionPolicy=true', '--runtime-config=admissionregistration.k8s.io/v1beta1=true']
      : []),
    ...(enablePlugins.length > 0 ? [`--enable-admission-plugins=${enablePlugins}`] : []),
    ...(disabled.length > 0 ? [`--disable-admission-plugins=${disabled}`] : []),
    ...(flags ?? []),
  ];
}

/** etcd and kube-apiserver, with Karpenter's CRDs. No controller runs, so nothing collects garbage or starts a pod. */
export async function startCluster(options: ClusterOptions = {}) {
  const folder = tempFolder();
  const file = (name: string, text: string) => (writeFileSync(join(folder, name), text), join(folder, name));
  const token = randomUUID();
  const port = await freePort();
  const url = `https://127.0.0.1:${port}`;
  const readCa = () => readFileSync(join(folder, 'apiserver.crt'), 'utf8');
  const client = kubeClient(url, readCa, token);
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const key = file('service-account.key', privateKey.export({ type: 'sec1', format: 'pem' }).toString());
  const authenticator = file('authenticator', kubeconfigText({ server: await startAuthenticator() }, 'none'));
  const args = [
    `--etcd-servers=${await startEtcd()}`,
    `--cert-dir=${folder}`,
    '--bind-address=127.0.0.1',
    '--advertise-address=127.0.0.1',
    '--endpoint-reconciler-type=none',
    `--secure-port=${port}`,
    `--service-account-key-file=${key}`,
    `--service-account-signing-key-file=${key}`,
    `--service-account-issuer=${url}`,
    `--token-auth-file=${file('tokens.csv', `${token},admin,admin,system:masters\n`)}`,
    `--authentication-token-webhook-config-file=${authenticator}`,
    '--authorization-mode=RBAC',
    '--service-cluster-ip-range=10.96.0.0/16',
    ...optionFlags(options),
  ];
  const serves = async (path: string) => (await client.request('GET', path)).status === 200;
  const ready = async () => (await serves('/readyz')) && serves('/api/v1/namespaces/default');
  let apiServer = await startServer('kube-apiserver', args, ready);

  const caData = Buffer.from(readCa()).toString('base64');
  const kubeconfigFor = (bearer: string) =>
    file(`kubeconfig-${randomUUID()}`, kubeconfigText({ server: url, 'certificate-authority-data': caData }, bearer));
  const kubeconfig = kubeconfigFor(token);

  async function installCrds(version?: string) {
    const paths = [];
    for (const crd of await crdFiles(version)) {
      const [group, plural] = basename(crd, '.yaml').split('_');
      const path = `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${plural}.${group}`;
      const { spec } = await client.must(
        'PATCH',
        `${path}?fieldManager=test&force=true`,
        readFileSync(crd, 'utf8'),
        APPLY,
      );
      paths.push(`/apis/${group}/${spec.versions[0].name}/${plural}`);
    }
    for (const path of paths) await waitFor(path, () => serves(path));
  }

  if (options.crds !== false) await installCrds(options.crds);
  if (options.scheduler) {
    const flags = [`--kubeconfig=${kubeconfig}`, '--secure-port=0', '--leader-elect=false'];
    await startServer('kube-scheduler', flags, async () => true);
  }

  /** Stops the API server. etcd keeps its data. */
  const stop = () => apiServer.stop();
  /** Starts it again, with the same address and certificate. */
  const start = async () => void (apiServer = await startServer('kube-apiserver', args, ready));
  return {
    ...client,
    url,
    token,
    ca: readCa(),
    caData,
    tls: { cert: join(folder, 'apiserver.crt'), key: join(folder, 'apiserver.key') },
    kubeconfig,
    kubeconfigFor,
    env: { KUBECONFIG: kubeconfig },
    installCrds,
    stop,
    start,
    restart: async () => (await stop(), start()),
    log: () => apiServer.log(),
  };
}
export type Cluster = Awaited<ReturnType<typeof startCluster>>;
