import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { isAbsolute, join, relative, resolve, sep } from 'node:path';
import { failure } from '../base/diagnostics/diagnostic.js';
import { displayPath } from '../base/files/read.js';
import { codes } from './codes.js';
import { isWithin } from './tree.js';

/** A revision's files, in a folder of their own. */
export interface Checkout {
  /** The root of the copy. */
  readonly root: string;
  /** The root of the work tree. */
  readonly top: string;
  /** Where the copy has a real path of the work tree. Nothing for a path outside it. */
  readonly copyOf: (path: string) => string | undefined;
}

async function git(
  folder: string,
  args: readonly string[],
  whenFailed: { message: string; fix: string },
  env = {},
): Promise<string> {
  const { execa } = await import('execa');
  const result = await execa('git', args, { cwd: folder, env, reject: false, stdin: 'ignore' });
  if (!result.failed) return result.stdout;
  if (result.code === 'ENOENT') {
    throw failure(codes.git, {
      message: '--against needs Git, which is not on PATH.',
      fix: 'Install it, or name both sides.',
    });
  }
  const [said = ''] = result.stderr.split('\n');
  throw failure(codes.git, { ...whenFailed, message: `${whenFailed.message}${said && ` Git says: ${said}`}` });
}

/**
 * Runs `work` on a copy of a revision of the repository that holds `folder`. The copy is made with an index of its own,
 * so the work tree and the index stay as they are, and files get the same line ends and filters as in a checkout.
 */
export async function withCheckout<T>(
  folder: string,
  revision: string,
  work: (checkout: Checkout) => Promise<T>,
): Promise<T> {
  const top = realpathSync(
    await git(folder, ['rev-parse', '--show-toplevel'], {
      message: `The folder ${displayPath(folder)} is not in a Git work tree that can be read.`,
      fix: 'Name both sides instead: karpctl diff OLD NEW.',
    }),
  );
  const commit = await git(top, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`], {
    message: `The repository has no commit "${revision}".`,
    fix: 'Check the name. A shallow clone, as in most CI, needs a `git fetch` of it first.',
  });
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'karpctl-')));
  try {
    const root = join(scratch, 'tree');
    const env = { GIT_INDEX_FILE: join(scratch, 'index'), GIT_LFS_SKIP_SMUDGE: '1' };
    const plain = ['-c', 'core.splitIndex=false', '-c', 'core.fsmonitor=false', '-c', 'core.sparseCheckout=false'];
    const whenFailed = {
      message: `The files of "${revision}" cannot be read.`,
      fix: 'Check the repository with `git fsck`.',
    };
    await git(top, [...plain, 'read-tree', commit], whenFailed, env);
    await git(top, [...plain, 'checkout-index', '--all', `--prefix=${root.split(sep).join('/')}/`], whenFailed, env);
    if (!existsSync(root)) mkdirSync(root);
    const copyOf = (path: string): string | undefined => {
      const inside = relative(top, path);
      return inside.split(sep)[0] === '..' || isAbsolute(inside) ? undefined : join(root, inside);
    };
    return await work({ root, top, copyOf });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Tells the files that Git ignores, which no commit has. An ignored folder that holds `named` does not count. */
export async function ignoredIn(top: string, named: string): Promise<(path: string) => boolean> {
  const listed = await git(top, ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'], {
    message: 'The files that Git ignores cannot be listed.',
    fix: 'Check the repository with `git status`.',
  });
  const paths = listed.split('\0').flatMap((path) => (path ? resolve(top, path) : []));
  const ignored = paths.filter((path) => !isWithin(path, named));
  return (path) => ignored.some((each) => isWithin(each, path));
}
