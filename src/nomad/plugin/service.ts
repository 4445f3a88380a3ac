// The three calls that the scaler makes.

import type { EC2Client } from '@aws-sdk/client-ec2';
import { KarpctlError } from '../../base/diagnostics/diagnostic.js';
import { errorText } from '../../base/log.js';
import { isEnding, judgeInstances, listInstances, terminate } from '../ec2/instances.js';
import { launch, sendFleet, wantedBy, type LaunchResult, type Unanswered } from '../ec2/launch.js';
import { planLaunch } from '../ec2/plan.js';
import type { NomadPool } from '../pool.js';
import type { Owner } from '../tags.js';
import { poolOfSpec, type Spec } from './spec.js';

export type PluginLog = (level: 'INFO' | 'WARN' | 'ERROR', line: string) => void;

/** A call that no repeat can make work. */
export class BadRequest extends Error {}

interface Request {
  readonly PoolName: string;
}

/** The scaler has been told of the instances that were found. */
interface Doubt extends Unanswered {
  readonly until: number;
}

/** The scaler asks again after 10 seconds. Much later, it has found the instances by itself. */
const DOUBT_MS = 120_000;

const SKIPPED = {
  ended: 'is already gone',
  unknown: 'does not exist',
  foreign: "lacks the pool's tags",
  protected: 'is protected against termination',
} as const;

export class KarpenterService {
  private readonly doubts = new Map<string, Doubt[]>();

  constructor(
    private readonly ec2: EC2Client,
    private readonly cluster: string,
    private readonly log: PluginLog,
  ) {}

  /** The scaler counts these as the pool's size, so one that is shutting down is left out. */
  async list(request: Request): Promise<{ instanseids: string[] }> {
    const instances = await listInstances(this.ec2, this.ownerOf(request));
    return { instanseids: instances.filter((instance) => !isEnding(instance)).map(({ id }) => id) };
  }

  /** The scaler drops the ids of a call that fails, so a launch that falls short succeeds, with a reason. */
  async add(
    request: Request & { count: number; spec: Spec | null },
    isCancelled: () => boolean,
  ): Promise<{ instanseids: string[]; reason: string }> {
    const { count, spec } = request;
    const owner = this.ownerOf(request);
    if (count < 0 || !spec) throw new BadRequest(spec ? `The count is ${count}.` : 'The request has no spec.');
    const pool = this.readSpec(owner, spec);
    const earlier = await this.settleDoubt(owner, count);
    const missing = earlier.reason === undefined ? count - earlier.ids.length : 0;
    const { ids, reason = earlier.reason } =
      missing > 0 ? await this.launch(owner, pool, missing, isCancelled) : { ids: [] };
    const instanseids = [...earlier.ids, ...ids];
    if (reason) this.log('ERROR', `${owner.pool}: Launched ${instanseids.length} of ${count}. ${reason}`);
    return { instanseids, reason: reason ?? '' };
  }

  /** The scaler repeats a call that fails for ever, so only what may pass is a failure. */
  async remove(request: Request & { instanseids: string[] }): Promise<object> {
    const owner = this.ownerOf(request);
    for (const [id, verdict] of await judgeInstances(this.ec2, owner, request.instanseids)) {
      const outcome = verdict === 'own' ? await terminate(this.ec2, id) : verdict;
      if (outcome === 'terminated') this.log('INFO', `${owner.pool}: Terminated ${id}.`);
      else this.log('WARN', `${owner.pool}: Skipped "${id}", which ${SKIPPED[outcome]}.`);
    }
    return {};
  }

  private ownerOf({ PoolName }: Request): Owner {
    if (PoolName === '') throw new BadRequest('The request has no PoolName.');
    return { cluster: this.cluster, pool: PoolName };
  }

  private readSpec({ pool }: Owner, spec: Spec): NomadPool {
    try {
      return poolOfSpec(pool, spec);
    } catch (error) {
      throw error instanceof KarpctlError ? new BadRequest(error.message) : error;
    }
  }

  private async launch(
    owner: Owner,
    pool: NomadPool,
    wanted: number,
    isCancelled: () => boolean,
  ): Promise<LaunchResult> {
    const progress = (line: string): void => this.log('INFO', `${owner.pool}: ${line}`);
    try {
      const plan = await planLaunch(this.ec2, owner.cluster, pool, (_, { message }) =>
        this.log('WARN', `${owner.pool}: ${message}`),
      );
      const result = await launch(this.ec2, plan, wanted, { progress, isCancelled });
      if (result.unanswered) this.keepDoubt(owner, result.unanswered);
      return result;
    } catch (error) {
      return { ids: [], reason: errorText(error) };
    }
  }

  private keepDoubt({ pool }: Owner, unanswered: Unanswered): void {
    this.doubts.set(pool, [...(this.doubts.get(pool) ?? []), { ...unanswered, until: Date.now() + DOUBT_MS }]);
  }

  /** The scaler asks again for what it did not get. A request in doubt is then sent again, so that it counts once. */
  private async settleDoubt(owner: Owner, wanted: number): Promise<LaunchResult> {
    const doubts = (this.doubts.get(owner.pool) ?? []).filter(({ until }) => until > Date.now());
    const doubt = doubts.find(({ request, found }) => wantedBy(request) - found.length <= wanted);
    this.doubts.set(
      owner.pool,
      doubts.filter((each) => each !== doubt),
    );
    if (!doubt) return { ids: [] };
    const { ids, fatal, unanswered } = await sendFleet(this.ec2, owner, doubt.request, true);
    const fresh = ids.filter((id) => !doubt.found.includes(id));
    if (unanswered) this.keepDoubt(owner, { ...unanswered, found: [...doubt.found, ...fresh] });
    return { ids: fresh, reason: fatal };
  }
}
