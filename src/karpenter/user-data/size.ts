import type { AmiFamily } from '../types.js';

/** EC2's limit, in bytes before base64. It applies to the user's text and Karpenter's together. */
export const USER_DATA_LIMIT = 16_384;

/**
 * About the fewest bytes that Karpenter adds: the cluster's certificate (about 1,500), its endpoint, the node's own
 * labels and the wrapping. A pool's labels and taints come on top.
 */
export function addedBytes(family: AmiFamily): number {
  return family === 'Custom' ? 0 : 1_900;
}
