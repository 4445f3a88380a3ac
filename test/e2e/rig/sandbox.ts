import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { execa, type Options } from 'execa';
import { inject } from 'vitest';
import { defer, tempFolder } from './lifetime.js';
import { isProgram, programPath, PROVIDER_MIRROR, ROOT, type Program } from './programs.js';

export type Env = Record<string, string | undefined>;
export const REGION = 'eu-west-1';

/** Stands in for `aws eks get-token`, the one command of the AWS CLI that kubeconfigs and providers run. */
const AWS_CLI = `#!/bin/sh
case " $* " in
  *" get-token "*) echo '{"apiVersion":"client.authentication.k8s.io/v1beta1","kind":"ExecCredential","status":{"token":"k8s-aws-v1.test"}}' ;;
  *) echo 'The stand-in for the AWS CLI knows only eks get-token.' >&2; exit 2 ;;
esac
`;

export function kubeconfigText(cluster: Record<string, string>, token: string, name = 'test') {
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name, cluster }],
    users: [{ name, user: { token } }],
    contexts: [{ name, context: { cluster: name, user: name } }],
    'current-context': name,
  });
}

/** The emulator spreads a Pod Identity association at once, so Terraform's pause for that is only noted. */
const SLEEP = `#!/bin/sh
if [ "$1" = 15 ]; then echo "$1" >> "$HOME/pauses"; else exec /bin/sleep "$@"; fi
`;

/** A PATH with only Node, the system's own tools, the stand-in `aws` and these programs. A Helm is named `helm`. */
export function pathWith(...programs: Program[]) {
  const bin = tempFolder();
  symlinkSync(process.execPath, join(bin, 'node'));
  writeFileSync(join(bin, 'aws'), AWS_CLI, { mode: 0o755 });
  writeFileSync(join(bin, 'sleep'), SLEEP, { mode: 0o755 });
  for (const name of programs) symlinkSync(programPath(name), join(bin, name.replace(/^helm[34]$/, 'helm')));
  return [bin, '/usr/bin', '/bin'].join(delimiter);
}

/** A whole environment, with a home of its own, in which no default reaches a real account, cluster or host. */
export function loopbackEnv(): Record<string, string> {
  const home = tempFolder();
  const deadEnd = inject('deadEnd');
  const file = (name: string, text: string) => (writeFileSync(join(home, name), text), join(home, name));
  return {
    PATH: pathWith('terraform', 'tofu', 'helm4', 'kubectl', 'crane'),
    HOME: home,
    TMPDIR: home,
    LANG: 'C.UTF-8',
    // Go's programs then collect garbage less often, which saves a fifth of the time that the AWS provider takes to start.
    GOGC: '400',
    HTTP_PROXY: deadEnd,
    HTTPS_PROXY: deadEnd,
    NO_PROXY: '127.0.0.1,localhost',
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_ENDPOINT_URL: deadEnd,
    AWS_ACCESS_KEY_ID: 'testing',
    AWS_SECRET_ACCESS_KEY: 'testing',
    AWS_REGION: REGION,
    AWS_CONFIG_FILE: file('aws-config', ''),
    AWS_SHARED_CREDENTIALS_FILE: file('aws-credentials', ''),
    DOCKER_CONFIG: join(home, '.docker'),
    KUBECONFIG: file('kubeconfig', kubeconfigText({ server: deadEnd }, 'none')),
    CHECKPOINT_DISABLE: '1',
    HELMFILE_UPGRADE_NOTICE_DISABLED: '1',
    TF_CLI_CONFIG_FILE: file(
      'terraformrc',
      `provider_installation {\n  filesystem_mirror {\n    path = ${JSON.stringify(PROVIDER_MIRROR)}\n  }\n}\n`,
    ),
  };
}

export interface RunOptions {
  /** Relative to the sandbox's folder, or absolute. */
  cwd?: string;
  env?: Env;
  input?: string;
  /** Whether a non-zero exit throws. */
  reject?: boolean;
}

/** Starts a process in a group of its own. What is left of the group is killed when the test ends. */
export function startProcess(command: string, args: readonly string[], options: Options) {
  const child = execa(isProgram(command) ? programPath(command) : command, args, {
    ...options,
    extendEnv: false,
    detached: true,
    encoding: 'utf8',
    lines: false,
    stripFinalNewline: false,
  });
  let running = true;
  const kill = () => {
    try {
      if (running && child.pid) process.kill(-child.pid, 'SIGKILL');
    } catch {
      // The group ended by itself.
    }
  };
  const ended = new Promise((resolve) => child.once('close', resolve).once('error', resolve)).then(() => {
    running = false;
    live.delete(kill);
  });
  live.add(kill);
  defer(() => (child.catch(() => undefined), kill(), ended));
  return child;
}

// A group of its own misses the terminal's Ctrl-C, so an interrupted run kills what it started.
const live = new Set<() => void>();
process.once('exit', () => live.forEach((kill) => kill()));
for (const signal of ['SIGINT', 'SIGTERM'] as const) {
  process.once(signal, () => {
    live.forEach((kill) => kill());
    process.kill(process.pid, signal);
  });
}

/** A working folder with these files, and the loopback environment pointed at the given servers. */
export function sandbox(files: Record<string, string | Uint8Array> = {}, ...servers: { env: Env }[]) {
  const folder = tempFolder();
  const env: Env = Object.assign(loopbackEnv(), ...servers.map((server) => server.env));
  const path = (...segments: string[]) => join(folder, ...segments);
  const write = (more: typeof files) => {
    for (const [name, content] of Object.entries(more)) {
      mkdirSync(dirname(path(name)), { recursive: true });
      writeFileSync(path(name), content);
    }
  };
  const run = (command: Program | (string & {}), args: readonly string[], options: RunOptions = {}) =>
    startProcess(command, args, {
      cwd: resolve(folder, options.cwd ?? '.'),
      env: { ...env, ...options.env },
      input: options.input ?? '',
      reject: options.reject ?? true,
    });
  const karpctl = (args: readonly string[], options: RunOptions = {}) =>
    run(process.execPath, [join(ROOT, 'bin', 'karpctl.js'), ...args], { reject: false, ...options });
  write(files);
  return { folder, env, path, write, run, karpctl };
}
export type Sandbox = ReturnType<typeof sandbox>;
