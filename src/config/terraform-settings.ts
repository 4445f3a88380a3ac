import * as z from 'zod/mini';

/** The config's `terraform` key. */
export const terraformSettings = z.strictObject({
  nodeRole: z.optional(z.string()),
});

export type TerraformSettings = z.infer<typeof terraformSettings>;

/** The name of the nodes' IAM role, which the module layer gives as `global.role`. */
export function nodeRoleName(cluster: string, settings: TerraformSettings): string {
  return settings.nodeRole ?? `KarpenterNodeRole-${cluster}`;
}
