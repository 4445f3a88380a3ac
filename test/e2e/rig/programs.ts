import { existsSync, realpathSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../../..', import.meta.url));

/** Reference data that is kept beside the checkout, and may be absent. */
export const SHARED = join(ROOT, '..', 'shared');

// A conda prefix holds its own path, so it must be the real one where .cache is a link.
const cache = join(ROOT, '.cache');
export const CACHE = join(existsSync(cache) ? realpathSync(cache) : cache, 'e2e');

/** The conda-forge packages of each prefix. The two Helms cannot share one. */
export const PACKAGES = {
  main: [
    'kubernetes-helm=4.2.0',
    'terraform=1.15.5',
    'opentofu',
    'terraform-provider-aws=6.46.0',
    'terraform-provider-helm=3.1.2',
    'kubernetes-server=1.34.3',
    'kubernetes-client',
    'etcd',
    'moto=5.1.22',
    'python=3.12',
    'flask',
    'flask-cors',
    'crane',
    'helmfile',
    'grpcurl',
    'bubblewrap',
  ],
  providers: ['terraform-provider-kubernetes=3.1.0', 'terraform-provider-kubectl=2.1.3'],
  helm3: ['kubernetes-helm=3.19.0'],
  go: ['go-nocgo'],
};
export type Prefix = keyof typeof PACKAGES;

export const PROGRAMS = [
  'helm3',
  'helm4',
  'terraform',
  'tofu',
  'etcd',
  'kube-apiserver',
  'kube-scheduler',
  'kube-controller-manager',
  'kubectl',
  'moto_server',
  'crane',
  'helmfile',
  'grpcurl',
  'bwrap',
  'go',
] as const;
export type Program = (typeof PROGRAMS)[number];

export function isProgram(name: string): name is Program {
  return (PROGRAMS as readonly string[]).includes(name);
}

export function prefixOf(name: Prefix) {
  return join(CACHE, name);
}

export function prefixHolding(program: Program): Prefix {
  return program === 'helm3' || program === 'go' ? program : 'main';
}

/** The machine's own Go, which spares the rig installing one. */
export const SYSTEM_GO = (process.env.PATH ?? '')
  .split(delimiter)
  .map((folder) => join(folder, 'go'))
  .find((path) => statSync(path, { throwIfNoEntry: false })?.isFile());

export function programPath(program: Program) {
  if (program === 'go' && SYSTEM_GO) return SYSTEM_GO;
  return join(prefixOf(prefixHolding(program)), 'bin', program.replace(/^helm[34]$/, 'helm'));
}

export const PROVIDER_MIRROR = join(prefixOf('main'), 'plugins');
