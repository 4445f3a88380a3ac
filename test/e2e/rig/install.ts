import { existsSync, linkSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { CACHE, PACKAGES, prefixOf, SYSTEM_GO, type Prefix } from './programs.js';

const NO_MICROMAMBA =
  'micromamba is not on PATH; install it as https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html describes';

function isAlive(pid: number) {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** Several checkouts can share one cache, so one installs at a time. The lock of a process that died is taken over. */
async function withLock<T>(work: () => Promise<T>) {
  const lock = join(CACHE, 'install.lock');
  mkdirSync(CACHE, { recursive: true });
  for (;;) {
    try {
      writeFileSync(lock, String(process.pid), { flag: 'wx' });
      break;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
      const holder = Number(readIfThere(lock));
      if (holder > 0 && !isAlive(holder)) rmSync(lock, { force: true });
      else await sleep(500);
    }
  }
  try {
    return await work();
  } finally {
    rmSync(lock, { force: true });
  }
}

function readIfThere(path: string) {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return undefined;
  }
}

/** OpenTofu looks for the same providers under its own registry's name. */
function linkProvidersForTofu(prefix: string) {
  const source = join(prefix, 'plugins', 'registry.terraform.io');
  if (!existsSync(source)) return;
  for (const entry of readdirSync(source, { recursive: true, withFileTypes: true })) {
    if (!entry.isFile()) continue;
    const file = join(entry.parentPath, entry.name);
    const link = join(prefix, 'plugins', 'registry.opentofu.org', relative(source, file));
    mkdirSync(dirname(link), { recursive: true });
    if (!existsSync(link)) linkSync(file, link);
  }
}

async function installPrefix(name: Prefix) {
  if (name === 'go' && SYSTEM_GO) return undefined;
  const prefix = prefixOf(name);
  const marker = join(prefix, 'installed.txt');
  const wanted = PACKAGES[name].join('\n');
  if (readIfThere(marker) === wanted) return undefined;
  return withLock(async () => {
    if (readIfThere(marker) === wanted) return undefined;
    rmSync(prefix, { recursive: true, force: true });
    const args = ['create', '-y', '-q', '-p', prefix, '--override-channels', '-c', 'conda-forge', ...PACKAGES[name]];
    const result = await execa('micromamba', args, { reject: false });
    if (result.code === 'ENOENT') return NO_MICROMAMBA;
    if (result.failed) return `micromamba could not install ${PACKAGES[name].join(' ')}: ${result.stderr.slice(-500)}`;
    linkProvidersForTofu(prefix);
    writeFileSync(marker, wanted);
    return undefined;
  });
}

/** Installs what is not yet in the cache. For each prefix that it could not install, it says why. */
export async function installPrograms() {
  const problems: Partial<Record<Prefix, string>> = {};
  for (const name of Object.keys(PACKAGES) as Prefix[]) problems[name] = await installPrefix(name);
  return problems;
}
