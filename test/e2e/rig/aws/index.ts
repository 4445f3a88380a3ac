import { inject } from 'vitest';
import type { Cluster } from '../cluster.js';
import { freePort } from '../http.js';
import { defer } from '../lifetime.js';
import { REGION } from '../sandbox.js';
import { answers, startServer } from '../server.js';
import { clientTokens, fleetWithoutCapacity, paging } from './ec2.js';
import { eks } from './eks.js';
import { placementGroups } from './placement-groups.js';
import { startProxy } from './proxy.js';
import { awsError, ec2Reply, type AwsCall, type Hook } from './wire.js';

/** Which calls a fault hits: the next `times` of the action (`*` for any) for which `when` holds. */
export interface Fault {
  times?: number;
  when?: (call: AwsCall) => boolean;
}

export interface EksOptions {
  /** The API server that DescribeCluster names. Without one it names an address that refuses every request. */
  cluster?: Pick<Cluster, 'url' | 'caData'>;
  version?: string;
  authenticationMode?: 'API' | 'API_AND_CONFIG_MAP' | 'CONFIG_MAP';
}

async function startMoto() {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const env = { MOTO_IAM_LOAD_MANAGED_POLICIES: 'true' };
  await startServer('moto_server', ['-H', '127.0.0.1', '-p', String(port)], () => answers(`${url}/moto-api/`), env);
  return url;
}

/** moto lacks this call. The answer is that of an account which has chosen no key. */
const defaultEbsKey: Hook = (call, next) =>
  call.action === 'GetEbsDefaultKmsKeyId' ? ec2Reply(call, { kmsKeyId: 'alias/aws/ebs' }) : next();

function faults(use: (hook: Hook) => () => void) {
  const on = (action: string, { times = 1, when = () => true }: Fault, hook: Hook) =>
    use((call, next) => ([call.action, '*'].includes(action) && when(call) && times-- > 0 ? hook(call, next) : next()));
  const throttled = (call: AwsCall) => {
    if (call.service === 'ec2') return awsError(call, 'RequestLimitExceeded', 'Request limit exceeded.', 503);
    return awsError(call, call.protocol === 'query' ? 'Throttling' : 'ThrottlingException', 'Rate exceeded');
  };
  return {
    fail: (action: string, code: string, fault: Fault & { status?: number; message?: string } = {}) =>
      on(action, fault, (call) => awsError(call, code, fault.message, fault.status)),
    throttle: (action: string, fault: Fault = {}) => on(action, fault, throttled),
    /** AWS acts on the call, but its answer never arrives. */
    loseReply: (action: string, fault: Fault = {}) => on(action, fault, (_, next) => next().then(() => 'drop')),
    noCapacity: (fault: Fault & { code?: string } = {}) =>
      on('CreateFleet', fault, (call) => fleetWithoutCapacity(call, fault.code ?? 'InsufficientInstanceCapacity')),
  };
}

/** moto, behind a proxy that adds what it lacks, logs every call, and injects faults. */
export async function startAws({ pageSize }: { pageSize?: number } = {}) {
  const groups = placementGroups();
  const eksPart = eks(inject('deadEnd'));
  const hooks = [clientTokens(), paging(pageSize), groups.hook, eksPart.hook, defaultEbsKey];
  // The SDK is slow to load, so only the tests that start AWS pay for it.
  const [moto, { EC2Client }, { EKSClient }, seed] = await Promise.all([
    startMoto(),
    import('@aws-sdk/client-ec2'),
    import('@aws-sdk/client-eks'),
    import('./seed.js'),
  ]);
  const { url, calls } = await startProxy(moto, hooks);
  const clientConfig = {
    endpoint: url,
    region: REGION,
    credentials: { accessKeyId: 'testing', secretAccessKey: 'testing' },
  };
  const [ec2, eksClient] = [new EC2Client(clientConfig), new EKSClient(clientConfig)];
  defer(() => [ec2, eksClient].forEach((client) => client.destroy()));

  /** Puts a hook in front of all others. What it returns takes the hook away again. */
  function use(hook: Hook) {
    hooks.unshift(hook);
    return () => void (hooks.includes(hook) && hooks.splice(hooks.indexOf(hook), 1));
  }

  async function createCluster(
    name: string,
    { cluster, version = '1.34', authenticationMode = 'API' }: EksOptions = {},
  ) {
    const created = await seed.seedCluster(ec2, eksClient, name, version);
    const { securityGroupId } = created;
    eksPart.clusters.set(name, {
      url: cluster?.url ?? inject('deadEnd'),
      caData: cluster?.caData,
      authenticationMode,
      securityGroupId,
    });
    return created;
  }

  return {
    url,
    env: { AWS_ENDPOINT_URL: url },
    clientConfig,
    ec2,
    eks: eksClient,
    calls,
    callsTo: (action: string) => calls.filter((call) => call.action === action),
    placementGroups: groups.groups,
    accessEntries: eksPart.accessEntries,
    podIdentities: eksPart.podIdentities,
    createCluster,
    /** Launches an instance in a placement group, and returns its id. */
    launchInto: (group: string) => seed.launchInto(ec2, group),
    use,
    ...faults(use),
  };
}
export type Aws = Awaited<ReturnType<typeof startAws>>;
