// Launches a number of instances: never more, and fewer only with a reason.

import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  CreateFleetCommand,
  type CreateFleetError,
  type CreateFleetRequest,
  type EC2Client,
} from '@aws-sdk/client-ec2';
import { awsFailure, type SdkError } from '../../clients/aws/errors.js';
import { KarpctlError } from '../../base/diagnostics/diagnostic.js';
import { count } from '../../base/diagnostics/wording.js';
import { LAUNCH_TAG, type Owner } from '../tags.js';
import { listInstances } from './instances.js';
import {
  fleetRequest,
  isTransient,
  nextBatch,
  offersLeft,
  templatesFor,
  type LaunchPlan,
  type Offer,
} from './offers.js';
import { createTemplate } from './templates.js';

/** A request that EC2 may have acted on. Only the same request is then safe to send. */
export interface Unanswered {
  readonly request: CreateFleetRequest;
  /** The request's instances that were found all the same. */
  readonly found: readonly string[];
}

/** What came of one request. */
export interface Answer {
  readonly ids: readonly string[];
  readonly errors: readonly CreateFleetError[];
  /** Why no further request may follow. */
  readonly fatal?: string | undefined;
  readonly unanswered?: Unanswered | undefined;
}

export interface LaunchResult extends Pick<Answer, 'ids' | 'unanswered'> {
  /** Why there are fewer ids than were asked for. */
  readonly reason?: string | undefined;
}

export interface LaunchOptions {
  readonly progress: (line: string) => void;
  /** Once this is true, no further request is sent. */
  readonly isCancelled?: () => boolean;
}

/** The requests of one capacity type that may fall short, before the next capacity type is tried. */
const SHORT_REQUESTS = 5;
const PAUSE_MS = 500;
/** Refusals of a whole request that other offers, or a moment's wait, may cure. */
const CURABLE =
  /^(Insufficient|UnfulfillableCapacity|(MaxSpotInstanceCount|VcpuLimit)Exceeded|InvalidLaunchTemplate\w+\.NotFound)/;

export function wantedBy({ TargetCapacitySpecification }: CreateFleetRequest): number {
  return TargetCapacitySpecification?.TotalTargetCapacity ?? 0;
}

/** The last try's answer. It `isWhole` where EC2 gave it, and no earlier try can have launched anything. */
async function ask(ec2: EC2Client, request: CreateFleetRequest): Promise<Answer & { isWhole: boolean }> {
  try {
    const { Instances = [], Errors = [], $metadata } = await ec2.send(new CreateFleetCommand(request));
    const ids = Instances.flatMap(({ InstanceIds = [] }) => InstanceIds);
    return { ids, errors: Errors, isWhole: $metadata.attempts === 1 };
  } catch (error) {
    const { name: ErrorCode, message: ErrorMessage, $metadata = {} } = error as SdkError;
    const { httpStatusCode: status = 0, attempts = 1 } = $metadata;
    const isWhole = status >= 400 && status < 500 && attempts === 1;
    if (CURABLE.test(ErrorCode)) return { ids: [], errors: [{ ErrorCode, ErrorMessage }], isWhole };
    return { ids: [], errors: [], fatal: awsFailure(error, 'ec2:CreateFleet').message, isWhole };
  }
}

/**
 * The SDK repeats the request, with its token, after throttling or a lost answer. Where a repeat falls short or fails, the
 * token in the instances' tags shows what an earlier try launched.
 */
export async function sendFleet(
  ec2: EC2Client,
  owner: Owner,
  request: CreateFleetRequest,
  isRepeat = false,
): Promise<Answer> {
  const { isWhole, ...answer } = await ask(ec2, request);
  if ((isWhole && !isRepeat) || answer.ids.length >= wantedBy(request)) return answer;
  const instances = await listInstances(ec2, owner).catch(() => []);
  const tagged = instances.filter(({ tags }) => tags.get(LAUNCH_TAG) === request.ClientToken).map(({ id }) => id);
  const ids = [...new Set([...answer.ids, ...tagged])];
  if (ids.length >= wantedBy(request)) return { ids, errors: [] };
  if (answer.fatal === undefined) return { ...answer, ids };
  const doubt = `Whether EC2 launched ${count(wantedBy(request), 'instance')} for that request is unknown.`;
  return { ids, errors: [], fatal: `${answer.fatal} ${doubt}`, unanswered: { request, found: ids } };
}

/** Makes the templates that a batch lacks. Gives the reason where it cannot. */
async function prepare(
  ec2: EC2Client,
  plan: LaunchPlan,
  batch: Offer[],
  made: Set<string>,
  { progress }: LaunchOptions,
): Promise<string | undefined> {
  for (const { name, creation } of templatesFor(plan, batch)) {
    if (!creation || made.has(name)) continue;
    try {
      await createTemplate(ec2, creation);
    } catch (error) {
      if (error instanceof KarpctlError) return error.message;
      throw error;
    }
    made.add(name);
    progress(`Made the launch template ${name}.`);
  }
  return undefined;
}

/** EC2 repeats an error for each offer, so only the first message of each code is kept. */
function describeErrors(errors: readonly CreateFleetError[]): string[] {
  return errors
    .filter(({ ErrorCode }, place) => errors.findIndex((other) => other.ErrorCode === ErrorCode) === place)
    .map(({ ErrorCode, ErrorMessage = 'No details' }) => `${ErrorCode}: ${ErrorMessage.replace(/\.?$/, '.')}`);
}

/** Asks for what is still missing, each time without the offers that have failed. */
export async function launch(
  ec2: EC2Client,
  plan: LaunchPlan,
  wanted: number,
  options: LaunchOptions,
): Promise<LaunchResult> {
  const ids: string[] = [];
  const errors: CreateFleetError[] = [];
  const made = new Set<string>();
  const shortRequests = { spot: 0, 'on-demand': 0 };
  const stop = (last?: string): LaunchResult => ({
    ids,
    reason: [...describeErrors(errors), ...(last ? [last] : [])].join(' ') || 'EC2 gave no reason.',
  });
  for (let offers = plan.offers; ids.length < wanted;) {
    const batch = nextBatch(offers.filter(({ capacityType }) => shortRequests[capacityType] < SHORT_REQUESTS));
    const capacityType = batch[0]?.capacityType;
    if (!capacityType) return stop();
    if (options.isCancelled?.()) return stop('The launch was cancelled.');
    const unprepared = await prepare(ec2, plan, batch, made, options);
    if (unprepared) return stop(unprepared);

    const request = fleetRequest(plan, batch, wanted - ids.length, randomUUID());
    const answer = await sendFleet(ec2, plan.owner, request);
    ids.push(...answer.ids);
    errors.push(...answer.errors);
    const got = answer.ids.join(', ') || 'none';
    options.progress(`Asked EC2 for ${count(wantedBy(request), `${capacityType} instance`)}, and got ${got}.`);
    if (answer.fatal) return { ...stop(answer.fatal), unanswered: answer.unanswered };
    if (answer.ids.length >= wantedBy(request)) continue;

    offers = offersLeft(offers, batch, answer.errors);
    shortRequests[capacityType]++;
    if (answer.errors.some(isTransient)) await sleep(PAUSE_MS * shortRequests[capacityType]);
  }
  return { ids };
}
