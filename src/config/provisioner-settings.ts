import * as z from 'zod/mini';

/** The config's `provisioner` key. */
export const provisionerSettings = z.strictObject({
  enabled: z.optional(z.boolean()),
  image: z.optional(z.string()),
  repository: z.optional(z.string()),
});

export type ProvisionerSettings = z.infer<typeof provisionerSettings>;
