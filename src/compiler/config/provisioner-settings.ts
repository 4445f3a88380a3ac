import * as z from 'zod/mini';

/** The name of the provisioner's release, Deployment, ServiceAccount and roles. */
export const PROVISIONER_NAME = 'karpctl-provisioner';

export const PROVISIONER_DEFAULTS = {
  baseImage: 'public.ecr.aws/docker/library/node:24-alpine',
  resyncSeconds: 300,
  graceSeconds: 30,
  replicas: 1,
} as const;

const HOST = String.raw`(?:[a-zA-Z0-9][a-zA-Z0-9.-]*(?::\d+)?/)?`;
const PART = '[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*';
const REPOSITORY = `${HOST}${PART}(?:/${PART})*`;

/** An image's name. Its groups are the repository, the tag and the digest. */
export const IMAGE_REFERENCE = new RegExp(
  String.raw`^(${REPOSITORY})(?::(\w[\w.-]{0,127}))?(?:@(sha256:[0-9a-f]{64}))?$`,
);

function setting<T extends z.ZodMiniType>(schema: T, description: string): z.ZodMiniOptional<T> {
  return z.optional(schema).check(z.describe(description));
}

const image = z.string().check(z.regex(IMAGE_REFERENCE, 'Expected an image, such as registry.example/name:tag.'));
const repository = z
  .string()
  .check(z.regex(new RegExp(`^${REPOSITORY}$`), 'Expected a repository with no tag or digest, in lower case.'));
const texts = z.record(z.string(), z.string());

const quantity = z.union([
  z.string().check(z.regex(/^\d+(?:\.\d+)?(?:m|k|[MGT]|[KMGT]i)?$/, 'Expected a quantity, such as 100m or 128Mi.')),
  z.number().check(z.gte(0)),
]);
const amounts = z.strictObject({ cpu: z.optional(quantity), memory: z.optional(quantity) });

const toleration = z.strictObject({
  key: z.optional(z.string()),
  operator: z.optional(z.enum(['Exists', 'Equal'])),
  value: z.optional(z.string()),
  effect: z.optional(z.enum(['NoSchedule', 'PreferNoSchedule', 'NoExecute'])),
  tolerationSeconds: z.optional(z.int()),
});

/** The config's `provisioner` key. */
export const provisionerSettings = z.strictObject({
  enabled: setting(z.boolean(), 'Runs the provisioner in the cluster, and hands the placement groups to it.'),
  image: setting(image, 'The image to run. It takes precedence over `repository`.'),
  repository: setting(repository, 'Where `apply` pushes the image that it builds, when there is no `image`.'),
  baseImage: setting(image, `The Node image to build on. The default is ${PROVISIONER_DEFAULTS.baseImage}.`),
  heal: setting(z.boolean(), 'Reverts hand edits to pools and classes. Without it they are only reported.'),
  allowNodeReplacement: setting(z.boolean(), 'Lets `heal` make edits that replace nodes, or that may do so.'),
  resyncSeconds: setting(
    z.int().check(z.gte(1), z.lte(86_400)),
    `How often it looks at EC2 when no class changes. The default is ${PROVISIONER_DEFAULTS.resyncSeconds}.`,
  ),
  graceSeconds: setting(
    z.int().check(z.gte(0), z.lte(86_400)),
    `How long no class must have wanted a group before it is deleted. The default is ${PROVISIONER_DEFAULTS.graceSeconds}.`,
  ),
  replicas: setting(z.int().check(z.gte(1), z.lte(10)), 'How many copies run. One is enough, and more do no harm.'),
  resources: setting(
    z.strictObject({ requests: z.optional(amounts), limits: z.optional(amounts) }),
    "The container's requests and limits, over the defaults.",
  ),
  nodeSelector: setting(texts, 'Labels of the nodes to run on. It never runs on a node that Karpenter manages.'),
  tolerations: setting(z.array(toleration), 'Takes the place of the default, which tolerates CriticalAddonsOnly.'),
  imagePullSecrets: setting(z.array(z.string()), 'The names of Secrets with credentials for the registry.'),
  env: setting(texts, 'More environment variables for the container, such as AWS_USE_FIPS_ENDPOINT.'),
});

export type ProvisionerSettings = z.infer<typeof provisionerSettings>;

/** The repository that `apply` builds for and pushes to. There is none while the provisioner is off or has an `image`. */
export function repositoryToPush(settings: ProvisionerSettings): string | undefined {
  return settings.enabled === true && settings.image === undefined ? settings.repository : undefined;
}
