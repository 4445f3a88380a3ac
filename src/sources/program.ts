import { devNull } from 'node:os';
import { basename } from 'node:path';

const MOST_MILLISECONDS = 60_000;

/** What a program that builds manifests printed, or the line in which it says why it did not. */
export type Built = { readonly text: string } | { readonly complaint: string };

/** Runs it with no cluster to ask, and with no protocol that Git may use. */
export async function build(program: string, args: readonly string[], folder: string): Promise<Built> {
  const { execa } = await import('execa');
  const { failed, timedOut, stdout, stderr } = await execa(program, args, {
    cwd: folder,
    env: { KUBECONFIG: devNull, GIT_ALLOW_PROTOCOL: 'none' },
    reject: false,
    stdin: 'ignore',
    stripFinalNewline: false,
    timeout: MOST_MILLISECONDS,
  });
  if (!failed) return { text: stdout };
  if (timedOut) return { complaint: `${basename(program)} did not finish in a minute` };
  const said = /^error: *(.*(?:\n +\S.*)*)/im.exec(stderr)?.[1] ?? stderr.trim().split('\n').at(-1) ?? '';
  return { complaint: said.replaceAll(folder, '.').replace(/\s+/g, ' ').replace(/\.$/, '') };
}
