import { tmpdir } from 'node:os';
import { execa } from 'execa';

export const KARPENTER_MODULE = 'github.com/aws/karpenter-provider-aws';

/** Any Go from 1.21 fetches this toolchain by itself. One for every release lets their builds share a cache. */
export const GO_ENV = { GOTOOLCHAIN: 'go1.27.3' };

/** The read-only folder of a release's Go module, such as `1.15.0`'s, which Go downloads once. */
export async function downloadRelease(release: string, go = 'go'): Promise<string> {
  const args = ['mod', 'download', '-json', `${KARPENTER_MODULE}@v${release}`];
  const result = await execa(go, args, { cwd: tmpdir(), env: GO_ENV, reject: false });
  if (result.code === 'ENOENT')
    throw new Error('Go is not on PATH. Install it as https://go.dev/doc/install describes.');
  const answer: { Dir?: string; Error?: string } = JSON.parse(result.stdout || '{}');
  if (answer.Dir && !result.failed) return answer.Dir;
  throw new Error(`Go could not download Karpenter ${release}: ${answer.Error ?? result.stderr}`);
}
