// `pool list`, `add` and `remove`. This file loads the EC2 SDK.

import { randomUUID } from 'node:crypto';
import type { EC2Client } from '@aws-sdk/client-ec2';
import { diagnostic, KarpctlError, type Diagnostic } from '../../base/diagnostics/diagnostic.js';
import { count } from '../../base/diagnostics/wording.js';
import { codes } from '../../nomad/codes.js';
import {
  judgeInstances,
  listInstances,
  terminate,
  type PoolInstance,
  type Ownership,
} from '../../nomad/ec2/instances.js';
import { launch } from '../../nomad/ec2/launch.js';
import { fleetRequest, nextBatch, templatesFor, type LaunchPlan } from '../../nomad/ec2/offers.js';
import { planLaunch } from '../../nomad/ec2/plan.js';
import type { NomadPool } from '../../nomad/pool.js';
import type { Owner } from '../../nomad/tags.js';
import { printDiagnostics } from '../compiling.js';
import type { Io } from '../io.js';
import { formatTable } from '../table.js';

export interface NomadSession {
  readonly ec2: EC2Client;
  readonly cluster: string;
  readonly format: 'text' | 'json';
  readonly dryRun?: boolean | undefined;
  readonly io: Io;
}

function printJson(document: object, io: Io): void {
  io.out.write(`${JSON.stringify(document, null, 2)}\n`);
}

export async function list({ ec2, cluster, format, io }: NomadSession, pools: readonly NomadPool[]): Promise<void> {
  const found: (PoolInstance & { pool: string })[] = [];
  for (const { name: pool } of pools) {
    for (const instance of await listInstances(ec2, { cluster, pool })) found.push({ pool, ...instance });
  }
  const instances = found.map(({ pool, id, type, zone, capacityType, state, privateIp = null, launchedAt = null }) => ({
    ...{ pool, id, type, zone, capacityType, state, privateIp, launchedAt },
  }));
  if (format === 'json') return printJson({ instances }, io);
  if (instances.length === 0) return io.err.write(`No instances in ${await ec2.config.region()}.\n`);
  const rows = instances.map((instance) => Object.values(instance).map((cell) => cell ?? ''));
  io.out.write(formatTable([['POOL', 'ID', 'TYPE', 'ZONE', 'CAPACITY', 'STATE', 'PRIVATE IP', 'LAUNCHED'], ...rows]));
}

function showRequest(plan: LaunchPlan, wanted: number, io: Io): void {
  const batch = nextBatch(plan.offers);
  const more = plan.offers.length - batch.length;
  const fallback = more > 0 ? ` If it falls short, ${count(more, 'more offer')} can be tried.` : '';
  io.err.write(`Dry run: nothing is launched or created. This is the first request.${fallback}\n`);
  const createLaunchTemplates = templatesFor(plan, batch).flatMap(({ creation }) => creation ?? []);
  printJson({ createLaunchTemplates, createFleet: fleetRequest(plan, batch, wanted, randomUUID()) }, io);
}

export async function add(
  { ec2, cluster, format, dryRun, io }: NomadSession,
  pool: NomadPool,
  wanted: number,
): Promise<void> {
  const plan = await planLaunch(ec2, cluster, pool, (code, problem) =>
    printDiagnostics([diagnostic(code, problem)], io),
  );
  if (dryRun) return showRequest(plan, wanted, io);
  const progress = (line: string): void => io.err.write(`${line}\n`);
  const { ids, reason, unanswered } = await launch(ec2, plan, wanted, { progress });
  if (format === 'json') printJson({ pool: pool.name, requested: wanted, launched: ids, reason: reason ?? null }, io);
  else io.out.write(ids.map((id) => `${id}\n`).join(''));
  if (reason === undefined) return;
  const rest = `ask for the other ${wanted - ids.length}`;
  const problem = {
    message: `Launched ${ids.length} of ${count(wanted, 'instance')} for pool "${pool.name}". ${reason}`,
    fix: unanswered
      ? `Wait a minute and run \`karpctl pool list\` before you ${rest}.`
      : `Remove the cause, or allow more types and zones, and ${rest}.`,
  };
  printDiagnostics([diagnostic(codes.shortfall, problem)], io);
  io.exitCode = 1;
}

function refusals(verdicts: ReadonlyMap<string, Ownership>, { cluster, pool }: Owner): Diagnostic[] {
  return [...verdicts].flatMap(([id, verdict]) => {
    if (verdict === 'own' || verdict === 'ended') return [];
    const fault =
      verdict === 'foreign'
        ? `does not belong to pool "${pool}" of cluster "${cluster}"`
        : 'is not in this region and account';
    return diagnostic(codes.foreignInstance, {
      message: `The instance ${id} ${fault}, so nothing was terminated.`,
      fix: 'Give only ids that `karpctl pool list` shows for this pool.',
    });
  });
}

/** One wrong id casts doubt on all of them, so it refuses the whole command. */
export async function remove(
  { ec2, cluster, format, dryRun, io }: NomadSession,
  pool: NomadPool,
  ids: readonly string[],
): Promise<void> {
  const owner = { cluster, pool: pool.name };
  const verdicts = await judgeInstances(ec2, owner, ids);
  const refused = refusals(verdicts, owner);
  if (refused.length > 0) throw new KarpctlError(refused);
  const words = {
    terminated: dryRun ? 'would be terminated' : 'terminated',
    ended: 'was already terminated',
    protected: 'is protected against termination, and stays',
  };
  const result = { terminated: [] as string[], ended: [] as string[], protected: [] as string[] };
  try {
    for (const [id, verdict] of verdicts) {
      const outcome = verdict !== 'own' ? 'ended' : dryRun ? 'terminated' : await terminate(ec2, id);
      result[outcome].push(id);
      if (format === 'text') io.out.write(`${id} ${words[outcome]}\n`);
    }
  } finally {
    const { terminated, ended: alreadyTerminated } = result;
    if (format === 'json')
      printJson(
        { pool: pool.name, dryRun: Boolean(dryRun), terminated, alreadyTerminated, protected: result.protected },
        io,
      );
  }
  if (result.protected.length > 0) io.exitCode = 1;
}
