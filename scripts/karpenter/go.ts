import { copyFileSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { packagePath } from '../../src/base/package-files.js';
import type { Value } from '../../src/base/tree.js';

export const KARPENTER_MODULE = 'github.com/aws/karpenter-provider-aws';

/** Any Go from 1.21 fetches this toolchain by itself. One for every release lets their builds share a cache. */
export const GO_ENV = { GOTOOLCHAIN: 'go1.27.3' };

async function runGo(go: string, task: string, args: string[], cwd = tmpdir(), input = ''): Promise<string> {
  const result = await execa(go, args, { cwd, input, env: GO_ENV, reject: false });
  if (result.code === 'ENOENT') throw new Error('Go is not on PATH. Install it as https://go.dev/doc/install says.');
  if (result.failed) throw new Error(`Go could not ${task}:\n${result.stderr}${result.stdout}`);
  return result.stdout;
}

/** The read-only folder of a release's Go module, such as `1.15.0`'s, which Go downloads once. */
export async function downloadRelease(release: string, go = 'go'): Promise<string> {
  const args = ['mod', 'download', '-json', `${KARPENTER_MODULE}@v${release}`];
  return (JSON.parse(await runGo(go, `download Karpenter ${release}`, args)) as { Dir: string }).Dir;
}

/** The releases that Go's proxy lists, oldest first. */
export async function listReleases(): Promise<string[]> {
  const listed = await runGo('go', "list Karpenter's releases", ['list', '-m', '-versions', KARPENTER_MODULE]);
  return listed.split(' ').flatMap((word) => /^v(\d+\.\d+\.\d+)$/.exec(word)?.[1] ?? []);
}

export interface ProbeAnswer {
  readonly hashes: string[];
  readonly hashVersions: string[];
  readonly labels: string[];
  readonly kubeletTypes?: Record<string, string>;
  readonly validKubelets?: boolean[];
}

/** Builds the program in probe/ against a release, with the very dependencies that the release pins, and runs it. */
export async function probe(
  release: string,
  question: { objects: Value[]; kubelets: Value[] },
  go = 'go',
): Promise<ProbeAnswer> {
  const source = await downloadRelease(release, go);
  const read = (...path: string[]): string => readFileSync(join(source, ...path), 'utf8');
  const folder = mkdtempSync(join(tmpdir(), 'karpenter-probe-'));
  try {
    const pins = read('go.mod').replace(/^module .*$/m, 'module probe');
    writeFileSync(join(folder, 'go.mod'), `${pins}\nrequire ${KARPENTER_MODULE} v${release}\n`);
    writeFileSync(join(folder, 'go.sum'), read('go.sum'));
    const checksKubelet = existsSync(join(source, 'pkg', 'apis', 'v1', 'kubeletconfiguration_validation.go'));
    for (const file of checksKubelet ? ['main.go', 'kubelet.go'] : ['main.go']) {
      copyFileSync(packagePath('scripts', 'karpenter', 'probe', file), join(folder, file));
    }
    const task = `run the code of Karpenter ${release} (--build names another release of its minor version to run)`;
    return JSON.parse(await runGo(go, task, ['run', '-mod=mod', '.'], folder, JSON.stringify(question))) as ProbeAnswer;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
