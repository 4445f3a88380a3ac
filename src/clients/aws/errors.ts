import { failure, KarpctlError } from '../../base/diagnostics/diagnostic.js';
import { codes } from './codes.js';

/** What the SDK and Node's sockets add to an error. */
export interface SdkError extends Error {
  readonly code?: string;
  readonly $metadata?: { readonly httpStatusCode?: number; readonly attempts?: number };
}

const NO_CREDENTIALS = /^(Credentials|Token)ProviderError$/;
const EXPIRED = /^(ExpiredToken|RequestExpired)/;
const NOT_ACCEPTED = /^(AuthFailure|InvalidClientTokenId|UnrecognizedClient|SignatureDoesNotMatch|InvalidSignature)/;
const DENIED = /^(AccessDenied|UnauthorizedOperation|OptInRequired)/;
const THROTTLED = /Throttl|^(RequestLimitExceeded|TooManyRequests)/;
/** The names of errors that carry no code from AWS. */
const UNNAMED = /^((Type|Syntax|Range)?Error|Unknown)$/;
const NETWORK = /^(E(CONN|HOST|NET|AI_)\w+|ENOTFOUND|ETIMEDOUT|EPIPE|EPROTO|ERR_(TLS|SSL)_\w+)$|CERT|^UNABLE_TO_VERIFY/;

/** AWS's name for a failure, such as `InvalidPlacementGroup.InUse` or `ResourceNotFoundException`. */
export function awsErrorCode(error: unknown): string | undefined {
  return error instanceof Error ? error.name : undefined;
}

/** The error's own first line, without the long encoded message that EC2 adds to a denial. */
function detail({ message, code, name }: SdkError): string {
  const line = message.split('\n')[0]?.replace(/\s*Encoded authorization failure message:.*/, '');
  return (line?.trim() || code || name).replace(/\.?$/, '.');
}

function credentialsFailure(error: SdkError, action: string): KarpctlError | undefined {
  const signIn = 'Sign in (`aws sso login`), or set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.';
  if (EXPIRED.test(error.name) || (NO_CREDENTIALS.test(error.name) && /expired/i.test(error.message))) {
    const message = `The AWS credentials have expired, so ${action} failed: ${detail(error)}`;
    return failure(codes.credentials, { message, fix: `${signIn} If they are fresh, check this machine's clock.` });
  }
  if (NO_CREDENTIALS.test(error.name)) {
    const message = `There are no AWS credentials for ${action}: ${detail(error)}`;
    return failure(codes.credentials, { message, fix: signIn });
  }
  if (!NOT_ACCEPTED.test(error.name)) return undefined;
  return failure(codes.credentials, {
    message: `AWS did not accept the credentials for ${action}: ${detail(error)}`,
    fix: 'Check them with `aws sts get-caller-identity`, and check that the region is enabled for the account.',
  });
}

/** Words an SDK error for the user. `action` is the IAM action that was tried, such as `ec2:DescribeSubnets`. */
export function awsFailure(cause: unknown, action: string): KarpctlError {
  if (cause instanceof KarpctlError) return cause;
  const error: SdkError = cause instanceof Error ? cause : new Error(String(cause));
  const { httpStatusCode: status, attempts = 1 } = error.$metadata ?? {};
  const tries = attempts > 1 ? ` after ${attempts} tries` : '';

  const credentials = credentialsFailure(error, action);
  if (credentials) return credentials;
  if (/^Region (is missing|not accepted)/.test(error.message)) {
    return failure(codes.noRegion, {
      message: `There is no valid AWS region for ${action}.`,
      fix: 'Set AWS_REGION, or `region` in the config where the command reads one.',
    });
  }
  if (DENIED.test(error.name)) {
    return failure(codes.accessDenied, {
      message: `AWS denied ${action}: ${detail(error)}`,
      fix: `Allow ${action} for these credentials, or use others. \`aws sts get-caller-identity\` shows whose they are.`,
    });
  }
  if (THROTTLED.test(error.name) || status === 429) {
    return failure(codes.throttled, {
      message: `AWS throttled ${action}${tries}.`,
      fix: 'Try again in a minute, or allow more tries with AWS_MAX_ATTEMPTS.',
    });
  }
  if (error.name === 'TimeoutError' || NETWORK.test(error.code ?? '')) {
    return failure(codes.unreachable, {
      message: `AWS could not be reached for ${action}${tries}: ${detail(error)}`,
      fix: `Check the network and ${process.env.AWS_ENDPOINT_URL ? 'AWS_ENDPOINT_URL' : "the region's name"}.`,
    });
  }
  const kind = UNNAMED.test(error.name) ? status && `HTTP ${status}` : error.name;
  return failure(codes.failed, {
    message: `${action} failed${tries}${kind ? ` with ${kind}` : ''}: ${detail(error)}`,
    fix: status !== undefined && status >= 500 ? 'The fault is on the server. Try again later.' : undefined,
  });
}

/** Whether AWS refused the request for its expired credentials, and so did not act on it. */
export function hasExpired(error: unknown): boolean {
  return EXPIRED.test(awsErrorCode(error) ?? '');
}

/** Whether a worded failure that has outlasted the SDK's own tries may still pass, for one who can wait minutes. */
export function isAwsOutage(error: unknown): boolean {
  const passing = [codes.unreachable, codes.throttled, codes.credentials, codes.failed];
  return error instanceof KarpctlError && passing.some(({ name }) => name === error.diagnostics[0]?.code);
}

/** Runs one SDK call, and words its failure: `await callAws('eks:DescribeCluster', () => eks.send(…))`. */
export async function callAws<T>(action: string, call: () => Promise<T>): Promise<T> {
  try {
    return await call();
  } catch (error) {
    throw awsFailure(error, action);
  }
}
