import { itemsOf } from '../aws/ec2.js';
import { startAws } from '../aws/index.js';
import { ACCOUNT, awsError, nested, xmlTexts, type Answer, type Hook } from '../aws/wire.js';
import type { Json } from '../kube-client.js';
import { REGION } from '../sandbox.js';
import { catalog, type Query } from './ec2/catalog.js';
import type { Handlers } from './ec2/filters.js';
import { images } from './ec2/images.js';
import { instances } from './ec2/instances.js';
import { network } from './ec2/network.js';
import { launchTemplates } from './ec2/templates.js';
import { PLACEMENT_GROUPS, QUEUE, ROLES } from './world.js';

/** The access key that tells the controller's calls from Terraform's and karpctl's. */
export const CONTROLLER_KEY = 'controller';

export interface ControllerCall {
  /** As IAM names it, such as `ec2:CreateFleet`. */
  action: string;
  input: Json;
  /** The code of the error that it got. */
  error?: string;
}

function queryOf(url: string): Query {
  return async (service, Action, params) => {
    const authorization = `AWS4-HMAC-SHA256 Credential=testing/20250101/${REGION}/${service}/aws4_request, SignedHeaders=host, Signature=0`;
    const Version = service === 'iam' ? '2010-05-08' : '2016-11-15';
    const body = new URLSearchParams({ Action, Version, ...params });
    const response = await fetch(url, { method: 'POST', headers: { authorization }, body });
    if (!response.ok) throw new Error(`${Action} failed: ${await response.text()}`);
    return response.text();
  };
}

async function createRole(query: Query, name: string) {
  const Statement = [{ Effect: 'Allow', Principal: { Service: 'ec2.amazonaws.com' }, Action: 'sts:AssumeRole' }];
  const AssumeRolePolicyDocument = JSON.stringify({ Version: '2012-10-17', Statement });
  await query('iam', 'CreateRole', { RoleName: name, AssumeRolePolicyDocument });
  await query('iam', 'CreateInstanceProfile', { InstanceProfileName: name });
  await query('iam', 'AddRoleToInstanceProfile', { InstanceProfileName: name, RoleName: name });
}

/** The queue holds one message that means nothing, for the controller to delete. */
async function createQueue(query: Query) {
  const [QueueUrl] = xmlTexts(await query('sqs', 'CreateQueue', { QueueName: QUEUE }), 'QueueUrl');
  await query('sqs', 'SendMessage', { QueueUrl, MessageBody: '{}' });
}

/** moto ignores `PathPrefix`, and the controller deletes every profile that it lists under a class's path. */
const listProfiles: Handlers[string] = async ({ PathPrefix = '/' }, _, next) => {
  const answer = await next();
  const body = answer.body.replace(/(?<=<InstanceProfiles>).*(?=<\/InstanceProfiles>)/s, (members) => {
    const isUnder = (member: string) =>
      xmlTexts(member.replace(/<Roles>.*<\/Roles>/s, ''), 'Path')[0].startsWith(PathPrefix);
    return itemsOf(members, 'member').filter(isUnder).join('');
  });
  return { ...answer, body };
};

function errorCode({ status, body, headers }: Answer) {
  return status < 300 ? undefined : (xmlTexts(body, 'Code')[0] ?? headers?.['x-amzn-errortype'] ?? String(status));
}

/** The emulated account of `world.ts`. IAM, SQS and EKS are moto's; EC2, SSM and prices are served from memory. */
export async function startAccount(module: string, instanceTypes?: readonly string[]) {
  const aws = await startAws();
  const query = queryOf(aws.url);
  const { priceOf, offerings, ...types } = await catalog(query, module, instanceTypes);
  const { templates, ...templating } = launchTemplates();
  const fleet = instances({ templates, groups: aws.placementGroups, priceOf });
  const handlers: Handlers = {
    ...types.handlers,
    ...templating.handlers,
    ...fleet.handlers,
    ...network(fleet.usedIn),
    ...images(),
    ListInstanceProfiles: listProfiles,
  };
  for (const role of ROLES) await createRole(query, role);
  await createQueue(query);
  for (const group of PLACEMENT_GROUPS) {
    const arn = `arn:aws:ec2:${REGION}:${ACCOUNT}:placement-group/${group.name}`;
    aws.placementGroups.set(group.name, { ...group, arn, state: 'available', tags: {} });
  }

  const controllerCalls: ControllerCall[] = [];
  const serve: Hook = async (call, next) => {
    const input = nested(call);
    const logged: ControllerCall = { action: `${call.service}:${call.action}`, input };
    if (call.http.headers.authorization?.includes(`=${CONTROLLER_KEY}/`)) controllerCalls.push(logged);
    const answer =
      input.DryRun === 'true'
        ? awsError(call, 'DryRunOperation', 'Request would have succeeded, but DryRun flag is set.', 412)
        : await (handlers[call.action]?.(input, call, next) ?? next());
    logged.error = errorCode(answer);
    return answer;
  };

  /** What the controller has made and not removed. */
  async function leftovers() {
    const profiles = xmlTexts(await query('iam', 'ListInstanceProfiles'), 'InstanceProfileName');
    const made = controllerCalls.filter(({ action }) => action === 'iam:CreateInstanceProfile');
    return {
      instances: fleet.running().map(({ id }) => id),
      launchTemplates: [...templates.keys()],
      instanceProfiles: profiles.filter((name) => made.some(({ input }) => input.InstanceProfileName === name)),
    };
  }

  aws.use(serve);
  return {
    ...aws,
    query,
    controllerCalls,
    instances: fleet.all,
    launchTemplates: templates,
    offerings,
    priceOf,
    leftovers,
  };
}
export type Account = Awaited<ReturnType<typeof startAccount>>;
