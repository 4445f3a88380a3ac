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

/** Why both EC2 and IAM refuse a tag, as a sentence without its full stop. */
export function tagFault(key: string, value: string): string | undefined {
  if (/^aws:/i.test(key)) return 'Keys that start with "aws:" are reserved';
  if (key === '' || [...key].length > 128) return 'A key has 1 to 128 characters';
  return [...value].length > 256 ? 'A value has at most 256 characters' : undefined;
}

/** Why IAM refuses a tag. Unlike EC2, it does not take every character. */
export function iamTagFault(key: string, value: string): string | undefined {
  const isPlain = /^[\p{L}\p{Z}\p{N}_.:/=+@-]*$/u.test(key + value);
  return tagFault(key, value) ?? (isPlain ? undefined : 'A tag holds only letters, digits, spaces and _ . : / = + - @');
}
