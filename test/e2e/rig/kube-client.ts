import type { IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { readBody } from './http.js';

// Tests reach into whatever the server sent, and their assertions check its shape.
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type Json = any;

export interface RequestOptions {
  /** The default is JSON, and for PATCH a JSON merge patch. */
  contentType?: string;
  token?: string;
}

interface Identified {
  apiVersion: string;
  kind: string;
  metadata: { name?: string; namespace?: string };
}

/** A small client of the API server, independent of the one that karpctl uses. */
export function kubeClient(url: string, ca: () => string, adminToken: string) {
  /** Never throws for a status. A text body is sent as it is. */
  async function request(method: string, path: string, body?: unknown, options: RequestOptions = {}) {
    const headers = {
      authorization: `Bearer ${options.token ?? adminToken}`,
      'content-type': options.contentType ?? (method === 'PATCH' ? 'application/merge-patch+json' : 'application/json'),
    };
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const payload = body === undefined || typeof body === 'string' ? body : JSON.stringify(body);
      const length = { 'content-length': Buffer.byteLength(payload ?? '') };
      httpsRequest(url + path, { method, headers: { ...headers, ...length }, ca: ca() }, resolve)
        .on('error', reject)
        .end(payload);
    });
    const text = await readBody(response);
    const isJson = response.headers['content-type']?.includes('json');
    return {
      status: response.statusCode ?? 0,
      headers: response.headers,
      body: (isJson ? JSON.parse(text) : text) as Json,
    };
  }

  /** The body of a request that must succeed. */
  async function must(...args: Parameters<typeof request>): Promise<Json> {
    const { status, body } = await request(...args);
    if (status >= 300) throw new Error(`${args[0]} ${args[1]} gave ${status}: ${body.message ?? body}`);
    return body;
  }

  const discovered = new Map<string, { name: string; kind: string; namespaced: boolean }>();

  /** The path of the collection that holds an object. */
  async function collectionOf({ apiVersion, kind, metadata }: Identified) {
    const group = apiVersion.includes('/') ? `/apis/${apiVersion}` : `/api/${apiVersion}`;
    if (!discovered.has(group + kind)) {
      for (const each of (await must('GET', group)).resources) {
        if (!each.name.includes('/')) discovered.set(group + each.kind, each);
      }
    }
    const resource = discovered.get(group + kind);
    if (!resource) throw new Error(`The API server has no ${kind} in ${apiVersion}.`);
    return `${group}${resource.namespaced ? `/namespaces/${metadata.namespace ?? 'default'}` : ''}/${resource.name}`;
  }

  /** Applies an object server-side, and then its `status` if it has one. */
  async function apply<T extends Identified>(object: T): Promise<Json> {
    const { status, ...rest } = object as T & { status?: unknown };
    const path = `${await collectionOf(object)}/${object.metadata.name}`;
    const applied = await must('PATCH', `${path}?fieldManager=test&force=true`, rest, APPLY);
    return status === undefined ? applied : must('PATCH', `${path}/status`, { status });
  }

  /** The server's answer to creating an object, with strict field validation. Nothing is stored. */
  async function dryRun<T extends Identified>(object: T) {
    return request('POST', `${await collectionOf(object)}?dryRun=All&fieldValidation=Strict`, object);
  }

  return { request, must, collectionOf, apply, dryRun };
}

export const APPLY = { contentType: 'application/apply-patch+yaml' };
