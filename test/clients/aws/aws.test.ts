import { writeFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { DescribeSubnetsCommand } from '@aws-sdk/client-ec2';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { ec2Client } from '../../../src/clients/aws/clients.js';
import { callAws } from '../../../src/clients/aws/errors.js';
import { isRegionName, regionOfZone } from '../../../src/catalog/regions.js';
import type { KarpctlError } from '../../../src/base/diagnostics/diagnostic.js';
import { project } from '../../support/cli.js';

beforeEach(() => {
  for (const name of Object.keys(process.env)) if (name.startsWith('AWS_')) vi.stubEnv(name, undefined);
  const none = join(project(), 'none');
  vi.stubEnv('AWS_EC2_METADATA_DISABLED', 'true');
  vi.stubEnv('AWS_CONFIG_FILE', none);
  vi.stubEnv('AWS_SHARED_CREDENTIALS_FILE', none);
  vi.stubEnv('AWS_ACCESS_KEY_ID', 'test');
  vi.stubEnv('AWS_SECRET_ACCESS_KEY', 'test');
  vi.stubEnv('AWS_DEFAULT_REGION', 'eu-west-1');
});
afterEach(() => vi.unstubAllEnvs());

async function serve(handler: RequestListener) {
  const server = createServer(handler);
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  vi.stubEnv('AWS_ENDPOINT_URL', `http://127.0.0.1:${(server.address() as AddressInfo).port}`);
}

const refuse =
  (status: number, code: string, message = 'No.'): RequestListener =>
  (_, response) =>
    response
      .writeHead(status)
      .end(`<Response><Errors><Error><Code>${code}</Code><Message>${message}</Message></Error></Errors></Response>`);

async function problem(maxAttempts = 1) {
  const ec2 = await ec2Client({ maxAttempts });
  onTestFinished(() => ec2.destroy());
  return callAws('ec2:DescribeSubnets', () => ec2.send(new DescribeSubnetsCommand({}))).then(
    () => undefined,
    (error: KarpctlError) => error.diagnostics[0],
  );
}

test('a client uses the endpoint and the default region of the environment, and retries', async () => {
  const signatures: unknown[] = [];
  await serve((request, response) => {
    if (signatures.push(request.headers.authorization) === 1) refuse(503, 'RequestLimitExceeded')(request, response);
    else response.end('<DescribeSubnetsResponse><subnetSet/></DescribeSubnetsResponse>');
  });
  expect(await problem(2)).toBeUndefined();
  expect(signatures).toEqual(Array(2).fill(expect.stringContaining('/eu-west-1/ec2/')));
});

test('a dropped connection, a 429 and a fault of the server are tried again', async () => {
  const faults: RequestListener[] = [
    (request) => request.socket.destroy(),
    refuse(429, 'Slow'),
    refuse(500, 'InternalError'),
  ];
  await serve((request, response) => {
    if (faults.length > 0) faults.shift()(request, response);
    else response.end('<DescribeSubnetsResponse><subnetSet/></DescribeSubnetsResponse>');
  });
  expect(await problem(4)).toBeUndefined();
  expect(faults).toEqual([]);
});

test('expired credentials are read again, from a file that another program has renewed', async () => {
  const file = join(project(), 'credentials');
  const save = (key: string) =>
    writeFileSync(file, `[default]\naws_access_key_id=${key}\naws_secret_access_key=test\n`);
  save('OLD');
  vi.stubEnv('AWS_SHARED_CREDENTIALS_FILE', file);
  vi.stubEnv('AWS_ACCESS_KEY_ID', undefined);
  await serve((request, response) => {
    save('NEW');
    if (request.headers.authorization.includes('=OLD/')) refuse(400, 'ExpiredToken')(request, response);
    else response.end('<DescribeSubnetsResponse><subnetSet/></DescribeSubnetsResponse>');
  });
  expect(await problem()).toBeUndefined();
});

test.each([
  [400, 'RequestExpired', 'aws-credentials', 'have expired'],
  [401, 'AuthFailure', 'aws-credentials', 'did not accept'],
  [403, 'UnauthorizedOperation', 'aws-access-denied', 'AWS denied ec2:DescribeSubnets: No.'],
  [503, 'RequestLimitExceeded', 'aws-throttled', 'AWS throttled ec2:DescribeSubnets.'],
  [400, 'InvalidSubnetID.NotFound', 'aws-request-failed', 'failed with InvalidSubnetID.NotFound: No.'],
  [500, 'InternalError', 'aws-request-failed', 'failed with InternalError: No.'],
])('words %d %s', async (status, awsCode, code, text) => {
  await serve(refuse(status, awsCode, 'No. Encoded authorization failure message: abc'));
  const found = await problem();
  expect(found).toMatchObject({ code, message: expect.stringContaining(text) });
  expect(found?.message).not.toContain('Encoded');
});

test('words a dropped connection', async () => {
  await serve((request) => request.socket.destroy());
  expect(await problem()).toMatchObject({ code: 'aws-unreachable', fix: expect.stringContaining('AWS_ENDPOINT_URL') });
});

test('words an answer that is not from AWS', async () => {
  await serve((_, response) => response.writeHead(502).end('Bad gateway'));
  expect(await problem()).toMatchObject({ code: 'aws-request-failed', message: expect.stringContaining('HTTP 502') });
});

test.each([
  ['AWS_ACCESS_KEY_ID', 'aws-credentials'],
  ['AWS_DEFAULT_REGION', 'aws-no-region'],
])('words a missing %s', async (variable, code) => {
  await serve(refuse(500, 'Unexpected'));
  vi.stubEnv(variable, undefined);
  expect(await problem()).toMatchObject({ code });
});

test.each([
  'eu-west-1',
  'cn-north-1',
  'us-gov-west-1',
  'us-iso-east-1',
  'us-isob-east-1',
  'eu-isoe-west-1',
  'us-isof-south-1',
  'eusc-de-east-1',
])('%s is a region', (region) => {
  expect([isRegionName(region), regionOfZone(`${region}a`)]).toEqual([true, region]);
});

test('names of regions and zones', () => {
  expect(['eu-west-1a', 'EU-WEST-1', '../x'].map(isRegionName)).toEqual([false, false, false]);
  expect(['us-west-2-lax-1a', 'us-east-1-wl1-bos-wlz-1', 'us-east-1', 'use1-az1'].map(regionOfZone)).toEqual([
    'us-west-2',
    'us-east-1',
    undefined,
    undefined,
  ]);
});
