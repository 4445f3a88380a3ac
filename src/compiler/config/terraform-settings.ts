import * as z from 'zod/mini';
import { bareRoleName, fitName, NAME_LIMITS } from '../../base/aws-names.js';
import { EVENTS } from '../../karpenter/interruption.js';

export const DEFAULT_NAMESPACE = 'kube-system';

/** Seconds that Helm waits. Uninstalling the resources waits for every node to drain, so it gets much longer. */
export const DEFAULT_TIMEOUTS = { controller: 600, resources: 3600 } as const;

/** Seconds that `apply` waits for the controller, the classes and the pools to be Ready. */
export const DEFAULT_READY_SECONDS = 300;

export const NODE_ROLE_PREFIX = 'KarpenterNodeRole';
export const QUEUE_PREFIX = 'Karpenter';

function setting<T extends z.ZodMiniType>(schema: T, description: string): z.ZodMiniOptional<T> {
  return z.optional(schema).check(z.describe(description));
}

function matching(pattern: RegExp, what: string): z.ZodMiniString<string> {
  return z.string().check(z.regex(pattern, what));
}

const text = z.string().check(z.minLength(1));
const seconds = z.int().check(z.minimum(1));

const role = matching(
  /^(arn:aws[a-z-]*:iam::\d{12}:role\/([\w+=,.@-]+\/)*)?[\w+=,.@-]{1,64}$/,
  "an IAM role's name or ARN",
);

const roleWithPath = matching(
  /^\/?([\w+=,.@-]+\/)*[\w+=,.@-]{1,64}$/,
  "an IAM role's name, after its path if it has one",
);
const queue = matching(/^[\w-]{1,80}$/, "an SQS queue's name");

const names = z.strictObject({
  nodeRole: setting(roleWithPath, "The node role's name. Changing it replaces every node."),
  controllerRole: setting(roleWithPath, "The name of the controller's role."),
  queue: setting(queue, "The interruption queue's name."),
  rules: setting(
    z.strictObject(
      Object.fromEntries(
        EVENTS.map(([key, , , type]) => [key, setting(matching(/^[\w.-]{1,64}$/, "a rule's name"), `For "${type}".`)]),
      ),
    ),
    'The names of the EventBridge rules that feed the queue.',
  ),
});

const policies = z.array(
  matching(
    /^(arn:aws[a-z-]*:iam::(\d{12}|aws):policy\/)?([\w+=,.@-]+\/)*[\w+=,.@-]{1,128}$/,
    "an IAM policy's ARN, or the name of one that AWS manages",
  ),
);

const chartSource = z.union([
  text,
  z.strictObject({
    repository: matching(
      /^[a-z][a-z\d+]*:\/\/\S+$/,
      'a URL, such as https://charts.example.com or oci://example.com/x',
    ),
    name: setting(text, "The chart's name in the repository, if it was renamed."),
    version: setting(text, "The chart's version. The default is Karpenter's."),
  }),
]);

const backend = z
  .record(
    matching(/^[a-z][a-z\d_]*$/, "a backend's type, such as s3"),
    z.record(matching(/^[a-z]\w*$/, "a backend's argument"), z.unknown()),
  )
  .check(z.refine((types) => Object.keys(types).length === 1, 'a map with exactly one backend, such as s3'));

/** The config's `terraform` key. */
export const terraformSettings = z.strictObject({
  backend: setting(backend, 'Where Terraform keeps its state, such as {s3: {bucket, key, region}}.'),
  account: setting(
    z.union([matching(/^\d{12}$/, "an AWS account's 12 digits"), z.number()]),
    'The AWS account of the cluster. Credentials of any other are refused.',
  ),
  profile: setting(
    matching(/^[^\s-][^\r\n]*$/, "an AWS profile's name"),
    'The AWS profile to use, in place of AWS_PROFILE and of keys in the environment.',
  ),
  assumeRole: setting(
    matching(/^(arn:aws[a-z-]*:iam::\d{12}:role\/)?([\w+=,.@-]+\/)*[\w+=,.@-]{1,64}$/, "an IAM role's name or ARN"),
    'The IAM role to work as: its ARN, or its name in `account`.',
  ),
  childModule: setting(z.boolean(), 'Leaves out the provider and backend blocks, so that your own root can call it.'),
  kubeconfig: setting(text, 'A kubeconfig file to reach the cluster with, in place of `aws eks get-token`.'),
  kubeContext: setting(text, "The kubeconfig's context. Alone, it is looked up in ~/.kube/config."),
  namespace: setting(
    matching(/^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/, "a namespace's name"),
    `The namespace of the Helm releases. The default is ${DEFAULT_NAMESPACE}.`,
  ),
  tags: setting(
    z.record(z.string(), z.string()),
    "Tags for the AWS resources that Terraform creates (not the nodes').",
  ),
  permissionsBoundary: setting(
    matching(/^arn:aws[a-z-]*:iam::(\d{12}|aws):policy\/\S+$/, "an IAM policy's ARN"),
    'The permissions boundary of every role that Terraform creates.',
  ),
  nameSuffix: setting(
    matching(/^[\w-]{1,32}$/, 'up to 32 letters, digits, hyphens and underscores'),
    'Ends the names of roles, policies, the queue and rules. Two clusters of one name in one account need it.',
  ),
  names: setting(names, 'Other names for what Terraform manages. `apply --adopt` takes over those that exist.'),
  nodePolicies: setting(policies, "More managed policies for the node role: ARNs, or the names of AWS's own."),
  controllerPolicies: setting(policies, "More managed policies for the controller's role."),
  nodeRole: setting(role, 'The name or ARN of your own role for the nodes. Without it, one is created.'),
  accessEntry: setting(
    z.boolean(),
    'Whether the node role gets an EKS access entry. The default is true, and false for your own role.',
  ),
  controllerRole: setting(
    z.union([role, z.literal(false)]),
    'The name or ARN of your own role for the controller, or false if you also connect it to the pods yourself.',
  ),
  identity: setting(z.enum(['pod-identity', 'irsa']), 'How pods get their roles. Fargate needs irsa.'),
  ipFamily: setting(
    z.enum(['ipv4', 'ipv6']),
    "The cluster's. With ipv6 the node role gets the CNI's policy for it. The default is what the classes show.",
  ),
  queue: setting(
    z.union([queue, z.literal(false)]),
    'The name of your own interruption queue, which your own rules feed, or false for none.',
  ),
  controller: setting(z.boolean(), 'Set it to false if you install the controller yourself.'),
  crds: setting(z.boolean(), "Whether to install Karpenter's CRDs. The default follows `controller`."),
  charts: setting(
    z.strictObject({
      controller: setting(chartSource, "The controller's chart: a path, an oci:// reference, a URL or {repository}."),
      crds: setting(chartSource, "The CRDs' chart: a path, an oci:// reference, a URL or {repository}."),
    }),
    "Where to get Karpenter's charts. The default is oci://public.ecr.aws/karpenter.",
  ),
  timeouts: setting(
    z.strictObject({
      controller: setting(seconds, `For the controller to be ready. The default is ${DEFAULT_TIMEOUTS.controller}.`),
      ready: setting(
        seconds,
        `For classes and pools to be Ready after an apply. The default is ${DEFAULT_READY_SECONDS}.`,
      ),
      resources: setting(seconds, `For nodes to drain in a destroy. The default is ${DEFAULT_TIMEOUTS.resources}.`),
    }),
    'How many seconds to wait.',
  ),
});

export type TerraformSettings = z.infer<typeof terraformSettings>;
export type TerraformNames = z.infer<typeof names>;
export type ChartSetting = z.infer<typeof chartSource>;

/** What the names of a cluster's AWS resources end in. */
export function nameStem(cluster: string, { nameSuffix }: Pick<TerraformSettings, 'nameSuffix'>): string {
  return nameSuffix === undefined ? cluster : `${cluster}-${nameSuffix}`;
}

/** The name of the nodes' IAM role, which the module layer gives as `global.role`. */
export function nodeRoleName(cluster: string, settings: TerraformSettings): string {
  const given = settings.nodeRole ?? settings.names?.nodeRole;
  if (given !== undefined) return bareRoleName(given);
  return fitName(`${NODE_ROLE_PREFIX}-${nameStem(cluster, settings)}`, NAME_LIMITS.role);
}

/** The name of the interruption queue, if there is one. */
export function queueName(cluster: string, settings: TerraformSettings): string | undefined {
  if (settings.queue === false) return undefined;
  return (
    settings.queue ??
    settings.names?.queue ??
    fitName(`${QUEUE_PREFIX}-${nameStem(cluster, settings)}`, NAME_LIMITS.queue)
  );
}

/** Each name in `names`, as AWS has it. */
export function givenNames({ names: { nodeRole, controllerRole, queue, rules } = {} }: TerraformSettings): string[] {
  return [nodeRole, controllerRole, queue, ...Object.values(rules ?? {})].flatMap((name) =>
    name ? bareRoleName(name) : [],
  );
}

/** The kubeconfig that Terraform uses, as the user wrote it. Without one it runs `aws eks get-token`. */
export function kubeconfigSetting({ kubeconfig, kubeContext }: TerraformSettings): string | undefined {
  return kubeconfig ?? (kubeContext === undefined ? undefined : '~/.kube/config');
}
