import { randomUUID } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import type { Json } from '../kube-client.js';

export const ACCOUNT = '123456789012';

/** One request to AWS. A hook may pass a changed copy on. */
export interface AwsCall {
  /** As in the request's signature: `ec2`, `eks`, `iam`. */
  readonly service: string;
  readonly region: string;
  /** Such as `CreateFleet`. For a REST call that the proxy does not know, its method and path. */
  readonly action: string;
  /** A query's flat keys (`Filter.1.Name`), or a JSON body with the path's and the URL's parameters. */
  readonly params: Record<string, Json>;
  readonly protocol: 'query' | 'json';
  readonly http: { method: string; url: string; headers: IncomingHttpHeaders; body: string };
}

export interface Answer {
  readonly status: number;
  readonly body: string;
  readonly headers?: Record<string, string>;
}

/** `drop` closes the connection without an answer. */
export type Reply = Answer | 'drop';

/** Answers a call, or passes it on to the earlier hooks, the proxy's own parts and at last moto. */
export type Hook = (call: AwsCall, next: (changed?: AwsCall) => Promise<Answer>) => Reply | Promise<Reply>;

const CLUSTER = '/clusters/(?<clusterName>[^/]+)';
const ENTRY = `${CLUSTER}/access-entries/(?<principalArn>[^/]+)`;
const ASSOCIATION = `${CLUSTER}/pod-identity-associations/(?<associationId>[^/]+)`;
const EKS_ROUTES = Object.entries({
  CreateCluster: 'POST /clusters',
  DescribeCluster: `GET ${CLUSTER}`,
  ListFargateProfiles: `GET ${CLUSTER}/fargate-profiles`,
  CreateAccessEntry: `POST ${CLUSTER}/access-entries`,
  ListAccessEntries: `GET ${CLUSTER}/access-entries`,
  DescribeAccessEntry: `GET ${ENTRY}`,
  UpdateAccessEntry: `POST ${ENTRY}`,
  DeleteAccessEntry: `DELETE ${ENTRY}`,
  CreatePodIdentityAssociation: `POST ${CLUSTER}/pod-identity-associations`,
  ListPodIdentityAssociations: `GET ${CLUSTER}/pod-identity-associations`,
  DescribePodIdentityAssociation: `GET ${ASSOCIATION}`,
  UpdatePodIdentityAssociation: `POST ${ASSOCIATION}`,
  DeletePodIdentityAssociation: `DELETE ${ASSOCIATION}`,
  TagResource: 'POST /tags/(?<resourceArn>.+)',
  UntagResource: 'DELETE /tags/(?<resourceArn>.+)',
  ListTagsForResource: 'GET /tags/(?<resourceArn>.+)',
}).map(([action, route]) => ({ action, pattern: new RegExp(`^${route}$`) }));

export function parseCall(http: AwsCall['http']): AwsCall {
  const [, region = '', service = ''] =
    /Credential=[^/]*\/\d+\/([^/]+)\/([^/]+)/.exec(http.headers.authorization ?? '') ?? [];
  if (http.headers['content-type']?.includes('x-www-form-urlencoded')) {
    const params = Object.fromEntries(new URLSearchParams(http.body));
    return { service, region, action: params.Action ?? '', params, protocol: 'query', http };
  }
  const { pathname, searchParams } = new URL(http.url, 'http://127.0.0.1');
  const params = { ...Object.fromEntries(searchParams), ...(http.body.startsWith('{') ? JSON.parse(http.body) : {}) };
  const line = `${http.method} ${pathname}`;
  const route = service === 'eks' ? EKS_ROUTES.find(({ pattern }) => pattern.test(line)) : undefined;
  for (const [name, value] of Object.entries(route?.pattern.exec(line)?.groups ?? {})) {
    params[name] = decodeURIComponent(value);
  }
  const action = route?.action ?? http.headers['x-amz-target']?.toString().split('.').at(-1) ?? line;
  return { service, region, action, params, protocol: 'json', http };
}

/** The values of a query's list, such as `GroupName.1` and `GroupName.2`. */
export function listParam(params: AwsCall['params'], prefix: string, suffix = '') {
  const values: string[] = [];
  while (`${prefix}.${values.length + 1}${suffix}` in params)
    values.push(params[`${prefix}.${values.length + 1}${suffix}`]);
  return values;
}

export function filtersOf(params: AwsCall['params']) {
  return listParam(params, 'Filter', '.Name').map((name, index) => {
    const key = `Filter.${index + 1}`;
    return { key, name, values: listParam(params, `${key}.Value`) };
  });
}

/** Whether a filter's values, with EC2's wildcards, hold a text. */
export function matches(values: string[], text: string | undefined) {
  const wildcards = (value: string) =>
    value
      .replace(/[^\w*?]/g, '\\$&')
      .replaceAll('*', '.*')
      .replaceAll('?', '.');
  return text !== undefined && values.some((value) => new RegExp(`^${wildcards(value)}$`).test(text));
}

/** EC2's XML: a list is `item` elements, and an undefined field is left out. */
function xml(data: unknown): string {
  if (Array.isArray(data)) return data.map((item) => `<item>${xml(item)}</item>`).join('');
  if (typeof data !== 'object' || data === null) return String(data).replace(/[&<>]/g, (c) => `&#${c.charCodeAt(0)};`);
  return Object.entries(data)
    .map(([name, value]) => (value === undefined ? '' : `<${name}>${xml(value)}</${name}>`))
    .join('');
}

export function xmlTexts(body: string, element: string) {
  return [...body.matchAll(new RegExp(`<${element}>([^<]*)</${element}>`, 'g'))].map((match) => match[1] ?? '');
}

const XML = { 'content-type': 'text/xml' };

export function ec2Reply({ action }: AwsCall, data: object): Answer {
  const root = `${action}Response`;
  const content = xml({ requestId: randomUUID(), ...data });
  return {
    status: 200,
    headers: XML,
    body: `<${root} xmlns="http://ec2.amazonaws.com/doc/2016-11-15/">${content}</${root}>`,
  };
}

export function jsonReply(data: object): Answer {
  return { status: 200, headers: { 'content-type': 'application/json' }, body: JSON.stringify(data) };
}

/** An error in the form of the call's own protocol. */
export function awsError(call: AwsCall, code: string, message = code, status = 400): Answer {
  if (call.protocol === 'json') {
    const { body, headers } = jsonReply({ __type: code, message });
    const queryCompatible: Record<string, string> =
      call.service === 'sqs' ? { 'x-amzn-query-error': `${code};Sender` } : {};
    return { status, body, headers: { ...headers, ...queryCompatible, 'x-amzn-errortype': code } };
  }
  const error = { Error: { Code: code, Message: message } };
  const body =
    call.service === 'ec2'
      ? xml({ Response: { Errors: error, RequestID: randomUUID() } })
      : xml({ ErrorResponse: { ...error, RequestId: randomUUID() } });
  return { status, headers: XML, body };
}

/** A random id in EC2's form, such as `pg-0a1b…`. */
export function newId(prefix: string) {
  return `${prefix}-${randomUUID().replaceAll('-', '').slice(0, 17)}`;
}

/** A query's flat keys as a tree: `Tag.1.Key` becomes `{ Tag: [{ Key }] }`. */
export function nested({ protocol, params }: AwsCall): Json {
  if (protocol === 'json') return params;
  const tree: Json = {};
  for (const [key, value] of Object.entries(params)) {
    if (key === 'Action' || key === 'Version') continue;
    const steps = key.split('.').map((step) => (/^\d+$/.test(step) ? Number(step) - 1 : step));
    let parent = tree;
    for (const [index, step] of steps.slice(0, -1).entries()) {
      parent = parent[step] ??= typeof steps[index + 1] === 'number' ? [] : {};
    }
    parent[steps.at(-1)!] = value;
  }
  return tree;
}
