// The one comment that the action keeps on a pull request.

export interface Thread {
  /** The REST API's address of the repository. */
  readonly repository: string;
  readonly number: number;
  readonly token: string;
}

interface IssueComment {
  readonly id: number;
  readonly body?: string;
  readonly user?: { readonly login: string; readonly type: string } | null;
}

const PAGE = 100;

async function request<T>(url: string, token: string, method = 'GET', body?: string): Promise<T> {
  const response = await fetch(url, {
    method,
    headers: {
      authorization: `Bearer ${token}`,
      accept: 'application/vnd.github+json',
      'content-type': 'application/json',
    },
    body: body === undefined ? undefined : JSON.stringify({ body }),
    signal: AbortSignal.timeout(30_000),
  });
  if (!response.ok) throw new Error(`GitHub answered ${response.status}.`);
  return (await response.json()) as T;
}

/** Anyone can write the marker, so only a bot's comment counts, or one by the token's own user. */
async function ownComment({ repository, number, token }: Thread, marker: string): Promise<IssueComment | undefined> {
  const marked: IssueComment[] = [];
  for (let page = 1, isLast = false; !isLast; page++) {
    const comments = await request<IssueComment[]>(
      `${repository}/issues/${number}/comments?per_page=${PAGE}&page=${page}`,
      token,
    );
    marked.push(...comments.filter(({ body }) => body?.startsWith(marker)));
    isLast = comments.length < PAGE;
  }
  const ofBot = marked.find(({ user }) => user?.type === 'Bot');
  if (ofBot || marked.length === 0) return ofBot;
  // A workflow's own token has no user.
  const self = await request<{ login: string }>(`${repository}/../../../user`, token).catch(() => undefined);
  return self && marked.find(({ user }) => user?.login === self.login);
}

/** Updates the comment that starts with `marker`. Where there is none, it writes one only if `isNews`. */
export async function keepComment(thread: Thread, marker: string, text: string, isNews: boolean): Promise<void> {
  const { repository, number, token } = thread;
  const body = `${marker}\n${text}`;
  const own = await ownComment(thread, marker);
  if (own && own.body !== body) await request(`${repository}/issues/comments/${own.id}`, token, 'PATCH', body);
  if (!own && isNews) await request(`${repository}/issues/${number}/comments`, token, 'POST', body);
}
