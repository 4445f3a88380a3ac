import { listen, readBody } from '../http.js';
import { defer } from '../lifetime.js';
import { awsError, parseCall, type Answer, type AwsCall, type Hook } from './wire.js';

const HOP_HEADERS = [
  'host',
  'connection',
  'content-length',
  'transfer-encoding',
  'keep-alive',
  'expect',
  'accept-encoding',
];

function endToEnd(headers: Iterable<[string, unknown]>) {
  return Object.fromEntries([...headers].filter(([name]) => !HOP_HEADERS.includes(name))) as Record<string, string>;
}

async function forward(target: string, { protocol, params, http }: AwsCall): Promise<Answer> {
  const body = protocol === 'query' ? new URLSearchParams(params).toString() : http.body;
  const headers = endToEnd(Object.entries(http.headers));
  const response = await fetch(target + http.url, {
    method: http.method,
    headers,
    body: body || null,
    redirect: 'manual',
  });
  return { status: response.status, headers: endToEnd(response.headers), body: await response.text() };
}

class Dropped extends Error {}

/** Passes each call through `hooks`, first to last, and then to `target`. The list may change while it runs. */
export async function startProxy(target: string, hooks: Hook[]) {
  const calls: AwsCall[] = [];

  async function pass(call: AwsCall, [hook, ...rest]: Hook[]): Promise<Answer> {
    if (!hook) return forward(target, call);
    const reply = await hook(call, (changed = call) => pass(changed, rest));
    if (reply === 'drop') throw new Dropped();
    return reply;
  }

  const { url, close } = await listen(async (request, response) => {
    let call: AwsCall | undefined;
    try {
      const { method = 'GET', url = '/', headers } = request;
      call = parseCall({ method, url, headers, body: await readBody(request) });
      calls.push(call);
      const answer = await pass(call, [...hooks]);
      response.writeHead(answer.status, answer.headers).end(answer.body);
    } catch (error) {
      if (error instanceof Dropped || !call) return void response.destroy();
      const { status, headers, body } = awsError(call, 'TestProxyFailure', String(error));
      response.writeHead(status, headers).end(body);
    }
  });
  defer(close);
  return { url, calls };
}
