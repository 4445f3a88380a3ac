// When a failed request may be sent again.

import { codes } from './codes.js';
import { ClusterError, type Request } from './transport.js';

const SERVER_FAULTS = [500, 502, 503, 504];
const LONGEST_RETRY_AFTER_MS = 60_000;
const DROPPED = /^(ECONNRESET|EPIPE)$/;
const NEVER_SENT = /^(ECONNREFUSED|E(HOST|NET)UNREACH|ENOTFOUND|EAI_AGAIN)$/;

/** A second GET, DELETE or merge patch changes nothing more. A second POST could make a second object. */
function isRepeatable({ method }: Request): boolean {
  return method !== 'POST';
}

/**
 * Whether the fault may pass, and the request can safely be sent again. A server that has never answered is more likely
 * out of reach than restarting, which the user should hear at once.
 */
export function mayRetry(error: ClusterError, request: Request, hasAnswered: boolean): boolean {
  const { status, transport } = error;
  const socket = transport.socketCode ?? '';
  // The API server throttles a request before it acts on it.
  if (status === 429) return true;
  if (NEVER_SENT.test(socket)) return hasAnswered;
  if (!isRepeatable(request)) return false;
  if (socket === 'ETIMEDOUT') return hasAnswered;
  return DROPPED.test(socket) || SERVER_FAULTS.includes(status ?? 0);
}

/** The longer of our own delay and the one that the server asks for, within a bound. */
export function delayBeforeRetry({ transport }: ClusterError, ownMs: number): number {
  const askedMs = (Number(transport.retryAfter) || 0) * 1000;
  return Math.max(ownMs, Math.min(askedMs, LONGEST_RETRY_AFTER_MS));
}

/** Whether a failure that has outlasted the client's own tries may still pass, for one who can wait minutes. */
export function isClusterOutage(error: unknown): boolean {
  if (!(error instanceof ClusterError)) return false;
  const code = error.diagnostics[0]?.code;
  if (code === codes.clusterUnreachable.name || code === codes.clusterCredentials.name) return true;
  // 410 is a list whose next page has expired.
  return [410, 429, ...SERVER_FAULTS].includes(error.status ?? 0);
}
