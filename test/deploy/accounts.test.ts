// Who signs karpctl's own calls. A small server stands in for STS and EKS, and tells callers apart by their key.

import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterEach, beforeEach, expect, it, onTestFinished, vi } from 'vitest';
import { eksConfig } from '../../src/clients/kube/kubeconfig.js';
import { compile } from '../../src/compiler/compile.js';
import { describeCluster } from '../../src/deploy/access.js';
import { targetOf } from '../../src/deploy/target.js';
import { project } from '../support/cli.js';

const ACCOUNTS: Record<string, string> = { shell: '111111111111', ops: '222222222222', role: '333333333333' };
const ROLE = 'arn:aws:iam::333333333333:role/deployer';
let calls: string[];

function answer(action: string, key: string, params: URLSearchParams): [number, string] {
  const result = (xml: string) => `<${action}Response><${action}Result>${xml}</${action}Result></${action}Response>`;
  if (action === 'GetCallerIdentity') return [200, result(`<Account>${ACCOUNTS[key]}</Account><Arn>${key}</Arn>`)];
  if (action !== 'AssumeRole') return [200, JSON.stringify({ cluster: { arn: key, endpoint: 'https://127.0.0.1:1' } })];
  if (params.get('RoleArn') !== ROLE)
    return [403, '<ErrorResponse><Error><Code>AccessDenied</Code><Message>No.</Message></Error></ErrorResponse>'];
  const keys = '<AccessKeyId>role</AccessKeyId><SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken>';
  return [200, result(`<Credentials>${keys}<Expiration>2999-01-01T00:00:00Z</Expiration></Credentials>`)];
}

beforeEach(async () => {
  calls = [];
  const server = createServer(async (request, response) => {
    const params = new URLSearchParams(await text(request));
    const action = params.get('Action') ?? 'DescribeCluster';
    const key = /Credential=(\w+)/.exec(request.headers.authorization ?? '')![1];
    calls.push(`${action} by ${key}`);
    const [status, body] = answer(action, key, params);
    response.writeHead(status).end(body);
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  const home = project({
    credentials: '[ops]\naws_access_key_id = ops\naws_secret_access_key = s\n',
    config: `[profile chained]\nrole_arn = ${ROLE}\nsource_profile = ops\n`,
  });
  for (const name of Object.keys(process.env)) if (name.startsWith('AWS_')) vi.stubEnv(name, undefined);
  vi.stubEnv('AWS_ENDPOINT_URL', `http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  vi.stubEnv('AWS_EC2_METADATA_DISABLED', 'true');
  vi.stubEnv('AWS_CONFIG_FILE', join(home, 'config'));
  vi.stubEnv('AWS_SHARED_CREDENTIALS_FILE', join(home, 'credentials'));
  vi.stubEnv('AWS_ACCESS_KEY_ID', 'shell');
  vi.stubEnv('AWS_SECRET_ACCESS_KEY', 's');
});
afterEach(() => vi.unstubAllEnvs());

async function reach(terraform: string) {
  const config = project({ 'karpctl.yaml': `name: demo\nregion: eu-west-1\nterraform: ${terraform}\n` });
  return describeCluster(targetOf(await compile({ config, checks: false }), config));
}

it('gives each config its own credentials side by side, and leaves the environment as it is', async () => {
  const before = { ...process.env };
  const settings = ['{}', '{profile: ops}', `{assumeRole: "${ROLE}"}`, '{profile: chained}'];
  expect((await Promise.all(settings.map(reach))).map(({ arn }) => arn)).toEqual(['shell', 'ops', 'role', 'role']);
  expect({ ...process.env }).toEqual(before);
});

it("assumes the role with the profile, and asks for the cluster's token in the same way", async () => {
  const eks = await reach('{account: 333333333333, profile: ops, assumeRole: deployer}');
  expect(new Set(calls)).toEqual(
    new Set(['AssumeRole by ops', 'GetCallerIdentity by role', 'DescribeCluster by role']),
  );
  expect(eksConfig(eks).getCurrentUser()?.exec.args.slice(-4)).toEqual(['--profile', 'ops', '--role-arn', ROLE]);
});

it('refuses another account before it looks for the cluster', async () => {
  await expect(reach('{account: 222222222222}')).rejects.toMatchObject({
    diagnostics: [{ code: 'wrong-account', origin: { line: 3 }, message: expect.stringContaining('111111111111') }],
  });
  expect(calls).toEqual(['GetCallerIdentity by shell']);
});

it("never falls back to the shell's credentials", async () => {
  await expect(reach('{profile: absent}')).rejects.toThrow('The AWS profile "absent"');
  await expect(reach('{account: 333333333333, assumeRole: other}')).rejects.toThrow('role/other');
  expect(calls).toEqual(['AssumeRole by shell']);
});
