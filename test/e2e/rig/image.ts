import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { execa } from 'execa';
import type { Json } from './kube-client.js';
import { tempFolder } from './lifetime.js';
import { programPath, ROOT } from './programs.js';
import type { Sandbox } from './sandbox.js';

const SERVICE_ACCOUNT = 'var/run/secrets/kubernetes.io/serviceaccount';

/** Copies one of this machine's programs into a root folder, with the libraries that it loads. */
async function copyProgram(box: Sandbox, root: string, program: string, target: string) {
  const { stdout } = await box.run('ldd', [program]);
  const copy = (from: string, to: string) => cpSync(realpathSync(from), join(root, to));
  for (const library of stdout.match(/\/\S+(?= \()/g) ?? []) copy(library, library);
  copy(program, target);
}

/** Adds a folder to an image, or makes an image of it. Light compression keeps this quick. */
export async function appendFolder(box: Sandbox, folder: string, base: string | undefined, target: string) {
  const archive = join(tempFolder(), 'layer.tar.gz');
  await box.run('tar', ['-I', 'gzip -1', '-cf', archive, '-C', folder, '.']);
  await box.run('crane', ['append', ...(base ? ['-b', base] : ['--oci-empty-base']), '-f', archive, '-t', target]);
}

function publicFolder() {
  const folder = tempFolder();
  chmodSync(folder, 0o755);
  return folder;
}

/** Pushes a base image that holds only this machine's Node, and returns its name. */
export async function nodeBaseImage(box: Sandbox, host: string) {
  const [root, name] = [publicFolder(), `${host}/node:latest`];
  await copyProgram(box, root, process.execPath, 'usr/bin/node');
  await appendFolder(box, root, undefined, name);
  const platform = `linux/${process.arch === 'x64' ? 'amd64' : process.arch}`;
  await box.run('crane', ['mutate', '--set-platform', platform, '--env', 'PATH=/usr/bin:/bin', name, '-t', name]);
  return name;
}

/** The base with a shell and npm, which installs from a cache at /npm-cache and never from the network. */
export async function npmImage(box: Sandbox, base: string, name: string) {
  const root = publicFolder();
  await copyProgram(box, root, '/bin/sh', 'bin/sh');
  await copyProgram(box, root, '/usr/bin/env', 'usr/bin/env');
  const npm = join(dirname(realpathSync(process.execPath)), '..', 'lib', 'node_modules', 'npm');
  cpSync(npm, join(root, 'usr/lib/node_modules/npm'), {
    recursive: true,
    filter: (path) => !/\/(docs|man)$/.test(path),
  });
  symlinkSync('../lib/node_modules/npm/bin/npm-cli.js', join(root, 'usr/bin/npm'));
  for (const folder of ['tmp', 'root', 'etc']) mkdirSync(join(root, folder));
  writeFileSync(join(root, 'etc/passwd'), 'root:x:0:0::/root:/bin/sh\n');
  writeFileSync(join(root, 'root/.npmrc'), `offline=true\ncache=/npm-cache\nlogs-dir=/tmp\n`);
  await appendFolder(box, root, base, name);
  return name;
}

/** A copy of what the Dockerfile reads. Its lock file names each tarball, so npm needs only its cache of those. */
export function offlineContext(registry: string) {
  const folder = tempFolder();
  for (const name of ['Dockerfile', '.dockerignore', 'package.json', 'tsconfig.json', 'scripts', 'src']) {
    cpSync(join(ROOT, name), join(folder, name), { recursive: true });
  }
  const lock = JSON.parse(readFileSync(join(ROOT, 'package-lock.json'), 'utf8'));
  for (const [path, entry] of Object.entries<Json>(lock.packages)) {
    const name = entry.name ?? path.split('node_modules/').at(-1);
    if (entry.integrity) entry.resolved ??= new URL(`${name}/-/${basename(name)}-${entry.version}.tgz`, registry).href;
  }
  writeFileSync(join(folder, 'package-lock.json'), JSON.stringify(lock));
  return folder;
}

export interface PodOptions {
  env?: Record<string, string | undefined>;
  /** The files of a ServiceAccount's volume: `token`, `ca.crt` and `namespace`. */
  serviceAccount?: Record<string, string>;
}

/** Pulls an image. `run` starts it as a pod would: not as root, on a read-only root, with nothing of this machine. */
export async function pullImage(box: Sandbox, name: string) {
  const [root, archive] = [publicFolder(), join(tempFolder(), 'image.tar')];
  await box.run('crane', ['export', name, archive]);
  await box.run('tar', ['-xf', archive, '-C', root]);
  for (const folder of ['proc', 'dev', SERVICE_ACCOUNT]) mkdirSync(join(root, folder), { recursive: true });
  const { config } = JSON.parse((await box.run('crane', ['config', name])).stdout);
  const [uid, gid] = config.User.split(':');
  // The cache that holds bwrap may be closed to the image's user.
  const bwrap = join(publicFolder(), 'bwrap');
  cpSync(programPath('bwrap'), bwrap);

  function run(args: readonly string[], { env = {}, serviceAccount = {} }: PodOptions = {}) {
    const volume = publicFolder();
    for (const [file, text] of Object.entries(serviceAccount)) writeFileSync(join(volume, file), text);
    const variables = [...config.Env.map((entry: string) => entry.split(/=(.*)/s, 2)), ...Object.entries(env)];
    const sandboxed = [
      ...[
        bwrap,
        '--ro-bind',
        root,
        '/',
        '--ro-bind',
        volume,
        `/${SERVICE_ACCOUNT}`,
        '--proc',
        '/proc',
        '--dev',
        '/dev',
      ],
      ...['--unshare-pid', '--as-pid-1', '--die-with-parent', '--clearenv'],
      ...variables.flatMap(([key, value]) => (value === undefined ? [] : ['--setenv', key, value])),
      ...config.Entrypoint,
      ...args,
    ];
    const asUser = process.getuid?.() === 0 ? ['--reuid', uid, '--regid', gid, '--clear-groups'] : [];
    return box.run('setpriv', [...asUser, ...sandboxed], { cwd: '/', reject: false });
  }
  return { root, config, run };
}
export type PulledImage = Awaited<ReturnType<typeof pullImage>>;

/** Installs Debian's buildah if it is missing and this is a CI run as root. Returns why it cannot be used, if so. */
export async function whyNoBuildah() {
  if (process.getuid?.() !== 0) return 'buildah runs here only as root';
  if (existsSync('/usr/bin/buildah')) return undefined;
  if (!process.env.CI) return 'buildah is missing: install it with "apt-get install buildah"';
  await execa('apt-get', ['update']);
  await execa('apt-get', ['install', '-y', '--no-install-recommends', 'buildah']);
  return undefined;
}
