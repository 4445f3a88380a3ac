// Which commit a workflow run compares its checkout with.

import { execa } from 'execa';

export interface WorkflowEvent {
  readonly pull_request?: { readonly number: number; readonly base: { sha: string }; readonly head: { sha: string } };
  readonly merge_group?: { readonly base_sha: string };
  readonly before?: string;
}

async function git(...args: string[]): Promise<string> {
  return (await execa('git', args)).stdout;
}

/** The base branch may have moved since the event, so the checked-out merge tells its own base best. */
async function pullRequestBase(base: string, head: string): Promise<string> {
  const [header = ''] = (await git('cat-file', 'commit', 'HEAD')).split('\n\n');
  const [first, second] = [...header.matchAll(/^parent (\w+)$/gm)].map(([, sha]) => sha);
  if (first !== undefined && second === head) return first;
  if ((await git('rev-parse', 'HEAD')) === head) return base;
  throw new Error("The checkout is neither the pull request's merge nor its head, so its changes would go unseen.");
}

/** Fetches the commit where a shallow checkout lacks it. Nothing where the event has none, as for a new branch. */
export async function baseOf({
  pull_request: request,
  merge_group: group,
  before,
}: WorkflowEvent): Promise<string | undefined> {
  const sha = request ? await pullRequestBase(request.base.sha, request.head.sha) : (group?.base_sha ?? before);
  if (sha === undefined || !/^(?!0+$)[\da-f]+$/.test(sha)) return undefined;
  if ((await execa('git', ['cat-file', '-e', sha], { reject: false })).failed) {
    const isShallow = (await git('rev-parse', '--is-shallow-repository')) === 'true';
    await git('fetch', '--no-tags', ...(isShallow ? ['--depth=1'] : []), 'origin', sha);
  }
  return sha;
}
