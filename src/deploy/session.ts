import { join } from 'node:path';
import type { EC2Client } from '@aws-sdk/client-ec2';
import { ec2Client, ssmClient } from '../clients/aws/clients.js';
import { failure, KarpctlError } from '../base/diagnostics/diagnostic.js';
import { getPath, type ValueMap } from '../base/tree.js';
import { describeCluster, reachCluster, sameServer, type EksCluster } from './access.js';
import type { KubeClient } from '../clients/kube/client.js';
import { codes } from './codes.js';
import type { Release } from '../clients/helm/records.js';
import { readOwnReleases } from './live.js';
import { checkStateOwner, placeOf } from './plan/account/owner.js';
import { Redactor } from '../base/secrets.js';
import { secretsOfReleases } from './secrets.js';
import { awsResolver, type Resolver } from './selectors/resolver.js';
import type { Target } from './target.js';
import { findEngine } from '../clients/terraform/engine.js';
import type { TerraformPlan, TerraformState } from '../clients/terraform/plan-json.js';
import { Terraform } from '../clients/terraform/terraform.js';

/** Everything that one run of `plan`, `apply` or `destroy` works with. */
export interface Session {
  readonly target: Target;
  /** The output folder. */
  readonly folder: string;
  readonly eks: EksCluster;
  readonly terraform: Terraform;
  readonly ec2: EC2Client;
  readonly resolver: Resolver;
  readonly redactor: Redactor;
  readonly progress: (line: string) => void;
}

export interface SessionOptions {
  readonly folder: string;
  readonly engine: string | undefined;
  readonly progress: (line: string) => void;
}

/** The cluster, and its Helm releases at one moment. */
export interface Contact {
  readonly cluster: KubeClient;
  readonly releases: readonly Release[];
}

/** Runs `work` with a session. No error leaves it with a sensitive value in its text. */
export async function withSession<T>(
  target: Target,
  { folder, engine: chosen, progress }: SessionOptions,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const root = join(folder, 'terraform');
  const redactor = new Redactor().add(Object.values(target.secrets));
  const terraform = new Terraform(findEngine(chosen, root), root, redactor, progress);
  const eks = await describeCluster(target);
  const [ec2, ssm] = await Promise.all([ec2Client(eks), ssmClient(eks)]);
  const resolver = awsResolver({ ec2, ssm, kubernetesVersion: eks.version });
  try {
    return await work({ target, folder, eks, terraform, ec2, resolver, redactor, progress });
  } catch (error) {
    if (!(error instanceof KarpctlError)) throw error;
    throw new KarpctlError(error.diagnostics.map((each) => ({ ...each, message: redactor.hide(each.message) })));
  } finally {
    ec2.destroy();
    ssm.destroy();
  }
}

export async function contact({ target, eks, folder, redactor }: Session): Promise<Contact> {
  const cluster = await reachCluster(target, eks, folder);
  const releases = await readOwnReleases(cluster, target);
  redactor.add(secretsOfReleases(releases));
  return { cluster, releases };
}

/** Like `contact`, but a cluster that cannot be read is a result. Another cluster than the config's is still an error. */
export function tryContact(session: Session): Promise<Contact | KarpctlError> {
  return contact(session).catch((error: unknown) => {
    if (error instanceof KarpctlError && error.diagnostics[0]?.code !== codes.wrongCluster.name) return error;
    throw error;
  });
}

export async function readState({ target, terraform, eks, redactor }: Session): Promise<TerraformState> {
  const state = await terraform.state();
  checkStateOwner(state, eks, target.awsNames);
  redactor.add([...state.resources.values()].flatMap(secretsInState));
  return state;
}

function secretsInState({ set_sensitive: entries }: ValueMap): string[] {
  const values = (Array.isArray(entries) ? entries : []).map((entry) => getPath(entry, ['value']));
  return values.filter((value) => typeof value === 'string').map((value) => value.replace(/\\(.)/gs, '$1'));
}

/** Terraform finds its own credentials, and a file beside ours can override its providers. */
export function checkProviders({ found }: TerraformPlan, eks: EksCluster): void {
  const { region, account } = placeOf(eks.arn);
  const other = (actual: unknown, same: (text: string) => boolean): string | undefined =>
    typeof actual === 'string' && !same(actual) ? actual : undefined;
  const elsewhere =
    other(found['data.aws_caller_identity.current']?.account_id, (text) => text === account) ??
    other(found['data.aws_region.current']?.region, (text) => text === region) ??
    other(found['data.aws_eks_cluster.this']?.endpoint, (text) => sameServer(text, eks.endpoint));
  if (elsewhere === undefined) return;
  throw failure(codes.wrongCluster, {
    message: `Terraform's AWS provider is connected to ${elsewhere}, but karpctl is connected to ${eks.arn}.`,
    fix: 'Set either AWS_PROFILE or AWS_ACCESS_KEY_ID, not both, and remove any override of the provider.',
  });
}
