import * as z from 'zod/mini';
import { DEFAULT_VERSION } from '../../karpenter/version.js';
import { DND_IT_COMPAT } from './options.js';
import { provisionerSettings } from './provisioner-settings.js';
import { terraformSettings } from './terraform-settings.js';

function optional<T extends z.ZodMiniType>(schema: T, description: string): z.ZodMiniOptional<T> {
  return z.optional(schema).check(z.describe(description));
}

function text(pattern: RegExp, error: string): z.ZodMiniString<string> {
  return z.string().check(z.regex(pattern, { error }));
}

export const CLUSTER_NAME = /^[0-9A-Za-z][\w-]{0,99}$/;

const anyMap = z.record(z.string(), z.unknown());
const scalar = z.union([z.string(), z.number(), z.boolean()]);
const setEntry = z.strictObject({
  name: z.string(),
  value: z.nullable(scalar),
  type: z.optional(z.enum(['auto', 'string', 'literal'])),
});

/** The arguments of Terraform's `helm_release` that give values. */
const release = {
  values: optional(
    z.array(z.union([z.string(), anyMap])),
    'Merged in order. An item is a map, a path ending in .yaml, .yml, .json or .hbs, or any other text as inline YAML.',
  ),
  set: optional(z.array(setEntry), "Applied after `values`, with the grammar of Helm's --set."),
  set_list: optional(
    z.array(z.strictObject({ name: z.string(), value: z.array(scalar) })),
    'Lists, applied after `set`.',
  ),
  set_sensitive: optional(z.array(setEntry), 'Applied last, and never printed or written to a file.'),
};

const environment = z.strictObject({
  name: optional(
    text(CLUSTER_NAME, 'an EKS cluster name: up to 100 letters, digits, hyphens and underscores'),
    'The EKS cluster.',
  ),
  region: optional(text(/^[a-z]{2,4}(-[a-z]+)+-\d+$/, 'an AWS region, such as eu-west-1'), "The cluster's AWS region."),
  kubernetesVersion: optional(
    text(/^v?1\.\d+(\.\d+)?$/, 'a Kubernetes version, such as "1.34"'),
    "The cluster's Kubernetes version, for the checks that need it.",
  ),
  zones: optional(
    z.array(z.string()),
    "The availability zones of the cluster's subnets, for the checks that need them.",
  ),
  vars: optional(anyMap, 'Variables for *.hbs values files. --var overrides them.'),
  compat: optional(z.enum([DND_IT_COMPAT]), "Gives the specs that DND-IT's chart gives, where karpctl's would differ."),
  deletionProtection: optional(
    z.boolean(),
    "Has the cluster refuse to delete a pool or class that has nodes, and Karpenter's CRDs while there are any.",
  ),
  ignore: optional(
    z.array(z.union([z.string(), z.strictObject({ code: z.string(), object: z.optional(z.string()) })])),
    'Diagnostic codes to silence, for all objects or for one, such as NodePool/gpu.',
  ),
  karpenter: optional(
    z.strictObject({
      version: optional(z.string(), `The Karpenter version. The default is ${DEFAULT_VERSION.release}.`),
      ...release,
      karpenter_resources: optional(z.strictObject(release), 'The release of NodePools and EC2NodeClasses.'),
    }),
    "The controller's release.",
  ),
  resources: optional(z.array(z.string()), 'Files or folders of Kubernetes-style documents.'),
  policies: optional(
    z.array(z.string()),
    'Files or folders of ValidatingAdmissionPolicy, which every object must meet.',
  ),
  terraform: optional(terraformSettings, 'The backend, cluster access, roles, tags and chart sources.'),
  provisioner: optional(provisionerSettings, "karpctl's in-cluster controller."),
});

/** The shape of `karpctl.yaml` once an environment is laid over it. */
export const settingsSchema = z.extend(environment, { $schema: z.optional(z.string()) });

/** The shape of the whole file, for editors. */
export const configSchema = z.extend(settingsSchema, {
  environments: optional(
    z.record(z.string(), z.nullable(environment)),
    'Overlays of this same shape, chosen by --env.',
  ),
});
