import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { join, relative } from 'node:path';
import { execa } from 'execa';
import { GO_ENV } from '../../../../scripts/karpenter/go.js';
import { karpenterModule } from '../charts.js';
import { CACHE, programPath } from '../programs.js';

/** The releases whose controller builds from the Go module proxy. */
export const CONTROLLER_VERSIONS = ['1.15.0', '1.14.4', '1.11.0'];

/** Where a release's controller and its module's folder are, once it is installed. */
export function installedRelease(version: string) {
  const folder = join(CACHE, 'controllers', version);
  return { folder, binary: join(folder, 'controller'), module: join(folder, 'module') };
}

/** Builds a release's controller into the cache, which takes minutes. It needs the network, so it comes before `isolated`. */
export async function installController(version: string) {
  const { folder, binary, module } = installedRelease(version);
  mkdirSync(folder, { recursive: true });
  if (!existsSync(module)) {
    rmSync(module, { force: true });
    symlinkSync(await karpenterModule(version), module);
  }
  if (existsSync(binary)) return;
  // `go install` refuses a module with a replace directive, as 1.11's has, so the build runs inside the module.
  const partial = `${binary}.${process.pid}`;
  // Optimizing would take much of the build's time.
  const args = [
    'build',
    '-gcflags=all=-N -l -dwarf=false',
    '-ldflags=-s -w',
    '-buildvcs=false',
    '-o',
    partial,
    './cmd/controller',
  ];
  await execa(programPath('go'), args, { cwd: realpathSync(module), env: GO_ENV });
  renameSync(partial, binary);
}

/** The files of a release's two charts. The module's `Chart.yaml` lags behind, so it gets the version that publishing gives it. */
export function chartFiles(version: string) {
  const charts = join(installedRelease(version).module, 'charts');
  const files: Record<string, string> = {};
  for (const entry of readdirSync(charts, { recursive: true, withFileTypes: true })) {
    if (!entry.isFile()) continue;
    const path = join(entry.parentPath, entry.name);
    const text = readFileSync(path, 'utf8');
    files[relative(charts, path)] =
      entry.name === 'Chart.yaml' ? text.replace(/^(version|appVersion): .*/gm, `$1: ${version}`) : text;
  }
  return files;
}
