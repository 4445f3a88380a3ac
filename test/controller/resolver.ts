// karpctl's own look-up of selectors, in the account that the controller saw. Its requests never leave the process.

import { Readable } from 'node:stream';
import { EC2Client } from '@aws-sdk/client-ec2';
import { SSMClient } from '@aws-sdk/client-ssm';
import { awsResolver } from '../../src/deploy/selectors/resolver.js';
import { nested, parseCall } from '../e2e/rig/aws/wire.js';
import type { Json } from '../e2e/rig/kube-client.js';
import { images } from '../e2e/rig/living/ec2/images.js';
import { network } from '../e2e/rig/living/ec2/network.js';
import type { RecordedObject } from './recording.js';

const handlers = { ...network(() => 0), ...images() };

async function handle({ method, path, headers, body }: Json) {
  const text = typeof body === 'string' ? body : new TextDecoder().decode(body);
  const call = parseCall({ method, url: path, headers, body: text });
  const answer = await handlers[call.action](nested(call), call, () => Promise.reject(new Error('There is no moto.')));
  const stream = Readable.from([Buffer.from(answer.body)]);
  return { response: { statusCode: answer.status, headers: answer.headers, body: stream } };
}

const config = {
  region: 'eu-west-1',
  credentials: { accessKeyId: 'testing', secretAccessKey: 'testing' },
  defaultsMode: 'standard' as const,
  requestHandler: { handle },
};

export const worldResolver = awsResolver({
  ec2: new EC2Client(config),
  ssm: new SSMClient(config),
  kubernetesVersion: '1.34',
});

/** The order of images counts, since a node gets the first that suits it. That of one image's kinds does not. */
function comparable({ amis, ...ids }: Json): Record<string, unknown> {
  const kinds = ({ id, requirements }: Json) =>
    [id, ...requirements.map(({ key, operator, values = [] }: Json) => `${key} ${operator} ${values}`).sort()].join();
  const sorted = Object.entries<Json>(ids).map(([key, list]) => [key, list.toSorted()]);
  return { ...Object.fromEntries(sorted), order: amis.map(({ id }: Json) => id), amis: amis.map(kinds).sort() };
}

/** Where karpctl selects something else than the controller wrote into a class's status. */
export async function selectionDisagreements({ name, spec, selected }: RecordedObject) {
  const ours = comparable(await worldResolver.resolve(spec));
  return Object.entries(comparable(selected))
    .filter(([key, theirs]) => String(ours[key]) !== String(theirs))
    .map(([key, theirs]) => `karpctl finds the ${key} [${ours[key]}] for ${name}, and the controller [${theirs}]`);
}
