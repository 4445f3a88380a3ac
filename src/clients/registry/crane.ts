import { execa } from 'execa';
import { failure, type KarpctlError } from '../../base/diagnostics/diagnostic.js';
import { codes } from './codes.js';

const ECR_HOST = /^\d{12}\.dkr[.-]ecr(?:-fips)?\.([a-z0-9-]+)\./;

/** The next step after a failure at a registry, from what crane printed. */
export function registryAdvice(reference: string, output: string): string {
  const [first = '', ...path] = reference.split('/');
  const host = path.length > 0 && /[.:]|^localhost$/.test(first) ? first : 'index.docker.io';
  const region = ECR_HOST.exec(host)?.[1];
  if (/error getting credentials/.test(output)) {
    return "Check that the credential helper in Docker's config.json is installed and can log in.";
  }
  if (/UNAUTHORIZED|DENIED|\b40[13] (?:Unauthorized|Forbidden)/.test(output)) {
    return region
      ? `Log in with "aws ecr get-login-password --region ${region} | crane auth login ${host} -u AWS --password-stdin", or set up docker-credential-ecr-login.`
      : `Log in with "crane auth login ${host}" or "docker login ${host}", and check the repository's name.`;
  }
  if (/NAME_UNKNOWN/.test(output) && region) return 'Create the repository first, with "aws ecr create-repository".';
  if (/TAG_INVALID/.test(output)) return "If the repository's tags are immutable, push under a new tag.";
  if (/NAME_UNKNOWN|MANIFEST_UNKNOWN|404 Not Found/.test(output)) return "Check the image's name and tag.";
  return `Check that this machine can reach ${host}.`;
}

function registryFailure(action: string, reference: string, output: string): KarpctlError {
  const lines = output.trim().split('\n');
  const cause = (lines.findLast((line) => line.startsWith('Error: ')) ?? lines.at(-1) ?? '').replace(/^Error: /, '');
  return failure(codes.registryFailed, {
    message: `Could not ${action} ${reference}: ${cause}`,
    fix: registryAdvice(reference, output),
  });
}

/** Runs crane, which finds the user's Docker credentials and helpers itself, and returns its exact output. */
export async function crane(args: readonly string[], action: string, reference: string): Promise<Buffer> {
  const result = await execa('crane', args, {
    encoding: 'buffer',
    stripFinalNewline: false,
    stdin: 'ignore',
    reject: false,
  });
  if (!result.failed) return Buffer.from(result.stdout);
  if (result.code === 'ENOENT') {
    throw failure(codes.craneMissing, {
      message: `karpctl needs crane to ${action} ${reference}, and it is not on PATH.`,
      fix: 'Install crane from github.com/google/go-containerregistry, or build the Dockerfile and set provisioner.image.',
    });
  }
  throw registryFailure(action, reference, Buffer.from(result.stderr ?? []).toString() || (result.shortMessage ?? ''));
}
