import { createHash } from 'node:crypto';

/** The longest name that AWS accepts for each kind of resource. */
export const NAME_LIMITS = { role: 64, policy: 128, queue: 80, rule: 64 } as const;

/** How many hex digits of its SHA-256 end a name that had to be cut. */
export const NAME_HASH_LENGTH = 8;

/** Cuts a name to a limit. A hash of the whole name takes the place of its end, so that long names stay apart. */
export function fitName(name: string, limit: number): string {
  if (name.length <= limit) return name;
  const hash = createHash('sha256').update(name).digest('hex').slice(0, NAME_HASH_LENGTH);
  return `${name.slice(0, limit - NAME_HASH_LENGTH - 1)}-${hash}`;
}

/** The name in a role's ARN or path. Karpenter reads a class's `role` in the same way. */
export function bareRoleName(role: string): string {
  return role.slice(role.lastIndexOf('/') + 1);
}
