// One pool of the `karpenter` provider.

import * as z from 'zod/mini';
import { checkShape } from '../../base/shape.js';
import type { Report } from '../../base/diagnostics/diagnostic.js';
import { locateUnder, type Located } from '../../base/diagnostics/origin.js';
import { didYouMean, listed } from '../../base/diagnostics/wording.js';
import type { ValueMap } from '../../base/tree.js';
import { codes } from '../codes.js';
import { IDS_KEY, PARAMS, paramSite, reportFor, type Needs, type NomadPool, type Selector } from '../pool.js';
import { readRequirement, reqSchema } from './reqs.js';
import { readCpu, readSize } from './sizes.js';

const name = z.string().check(z.regex(/\S/, { error: 'a name' }));
const selector = z.optional(z.record(z.string(), z.string()));

const paramsSchema = z.strictObject({
  name,
  freqPerCpuCore: z.optional(
    z.union([z.int().check(z.minimum(1)), z.string().check(z.regex(/^[1-9]\d*$/, { error: 'a whole number of MHz' }))]),
  ),
  launchtemplate: z.optional(name),
  profile: z.optional(z.string()),
  subnets: selector,
  securitygroups: selector,
  ami: selector,
  reqs: z.optional(z.array(reqSchema)),
});

const entrySchema = z.object({ provider: z.strictObject({ name: z.string(), params: paramsSchema }) });

type Params = z.infer<typeof paramsSchema>;

const ID_PREFIXES = { subnets: 'subnet', securitygroups: 'sg', ami: 'ami' } as const;

/** What the scaler reads to describe a pool's nodes to Nomad's scheduler. */
const POOL_KEYS = ['provider', 'cpu', 'mem', 'disk', 'reserved', 'datacenter', 'nodeclass', 'drivers', 'devices'];
const NODE_PROPERTY = /^(attr|meta|links)\./;

function checkKeys({ value, locate }: Located<ValueMap>, report: Report): void {
  for (const key of Object.keys(value)) {
    if (POOL_KEYS.includes(key) || NODE_PROPERTY.test(key)) continue;
    report(codes.noEffect, {
      ...locate([key], 'key'),
      message: `Neither the scaler nor karpctl reads the key "${key}" of a pool.`,
      fix: didYouMean(key, POOL_KEYS) ?? `The keys here are ${listed([...POOL_KEYS, 'attr.*', 'meta.*', 'links.*'])}.`,
    });
  }
}

function readSelector(
  params: Params,
  field: keyof typeof ID_PREFIXES,
  entry: Located<unknown>,
  report: Report,
): Selector {
  const terms = new Map<string, string[]>();
  for (const [written, text] of Object.entries(params[field] ?? {})) {
    const key = written === 'aws::ids' ? IDS_KEY : written;
    const values = text.split(',').flatMap((value) => value.trim() || []);
    const site = entry.locate([...PARAMS, field, written]);
    const prefix = `${ID_PREFIXES[field]}-`;
    const stray = key === IDS_KEY ? values.find((id) => !new RegExp(`^${prefix}\\w+$`).test(id)) : undefined;
    if (values.length === 0) {
      const fix = 'Give values separated by commas, or "*" for any value of a tag.';
      report(codes.invalid, { ...site, message: `"${written}" under ${field} has no value.`, fix });
    } else if (stray !== undefined) {
      const fix = `Give ids that start with "${prefix}", separated by commas.`;
      report(codes.invalid, { ...site, message: `"${stray}" is not an id for ${field}.`, fix });
    }
    terms.set(key, values);
  }
  return terms;
}

function readNeeds(entry: Located<unknown>, { freqPerCpuCore }: Params, report: Report): Needs {
  const cpu = readCpu(entry, report);
  const memoryMiB = readSize(entry, ['mem'], report);
  const diskMiB = readSize(entry, ['disk'], report);
  // Reservations play no part in a launch, but a size that cannot be read stops the scaler.
  for (const key of ['mem', 'disk']) readSize(entry, ['reserved', key], report);
  if (freqPerCpuCore !== undefined) {
    const coresFrom = `cpu ${cpu} / freqPerCpuCore ${freqPerCpuCore}`;
    return { cores: Math.floor(cpu / Number(freqPerCpuCore)), coresFrom, memoryMiB, diskMiB };
  }
  report(cpu > 0 ? codes.invalid : codes.scalerDiffers, {
    ...entry.locate(PARAMS, 'key'),
    message: `The scaler refuses a pool without freqPerCpuCore${cpu > 0 ? ', and cpu cannot be turned into cores' : ''}.`,
    fix: 'Add the MHz that Nomad counts for one core, such as freqPerCpuCore: 2500.',
  });
  return { cores: 0, memoryMiB, diskMiB };
}

function checkParams(params: Params, entry: Located<unknown>, report: Report): void {
  if (params.reqs === undefined) {
    const message = 'The scaler refuses a pool without reqs.';
    report(codes.scalerDiffers, { ...entry.locate(PARAMS, 'key'), message, fix: 'Add requirements, or reqs: [].' });
  }
  if (params.launchtemplate === undefined) return;
  for (const key of ['profile', 'securitygroups', 'ami'] as const) {
    if (Object.keys(params[key] ?? {}).length === 0) continue;
    report(codes.noEffect, {
      ...paramSite(entry, key),
      message: `${key} has no effect beside launchtemplate: instances get what "${params.launchtemplate}" says.`,
      fix: `Set it in the launch template, and remove ${key} here.`,
    });
  }
}

/** The pool of an entry, unless its shape is wrong. Other errors are reported, and still give a pool. */
export function readEntry(entry: Located<ValueMap>, reportAny: Report): NomadPool | undefined {
  checkKeys(entry, reportAny);
  const params = checkShape(entry, entrySchema, reportAny)?.provider.params;
  if (!params) return undefined;
  const report = reportFor(params.name, reportAny);
  checkParams(params, entry, report);
  return {
    name: params.name,
    launchTemplate: params.launchtemplate,
    profile: params.profile || undefined,
    subnets: readSelector(params, 'subnets', entry, report),
    securityGroups: readSelector(params, 'securitygroups', entry, report),
    images: readSelector(params, 'ami', entry, report),
    requirements: (params.reqs ?? []).flatMap(
      (req, index) => readRequirement(req, locateUnder(entry.locate, [...PARAMS, 'reqs', index]), report) ?? [],
    ),
    needs: readNeeds(entry, params, report),
    locate: entry.locate,
  };
}
