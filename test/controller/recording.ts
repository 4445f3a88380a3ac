// What the controller did, and the file that keeps it. Only `npm run test:controller` writes one.

import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Json } from '../e2e/rig/kube-client.js';
import type { ControllerCall } from '../e2e/rig/living/account.js';
import { ROOT } from '../support/cli.js';
import type { Dump } from './record/roll.js';
import type { Rendered, Suite } from './scenario.js';

/** A pool or class as the API server holds it. */
export interface RecordedObject {
  kind: string;
  name: string;
  annotations: Record<string, string>;
  spec: Json;
  /** `True`, or the status with its reason and message. */
  conditions: Record<string, string>;
  /** What a class's selectors matched. */
  selected?: { subnets: string[]; securityGroups: string[]; amis: Json[]; capacityReservations: string[] };
}

export interface RecordedClaim {
  name: string;
  nodeClass: string;
  labels: Record<string, string>;
  /** The instance types that it was offered. */
  offered: string[];
  allocatable?: Record<string, string>;
  instance?: { image: string; subnet: string; securityGroups: string[]; group?: string; partition?: number };
  /** The launch template's data, with its user data decoded. Only where the suite keeps requests. */
  template?: Json;
  /** Why it did not launch. */
  failure?: string;
}

/** What the controller made of a NodeClaim when it looked at it. `undecided` is an error in its check for drift. */
export type Verdict = { is: 'kept' | 'drifted' | 'removed' | 'undecided'; why?: string };

/** The scenario's part of the cluster, once the controller had settled. */
export interface Phase {
  objects: RecordedObject[];
  /** The NodeClaims that came in this phase. */
  launched: RecordedClaim[];
  /** By the NodeClaim's name, for those of this phase and of the one before. */
  verdicts: Record<string, Verdict>;
  /** `node` is a NodeClaim's name, and `pending` the controller's reason for finding none. */
  pods: { name: string; node?: string; pending?: string }[];
  /** The API server's messages, by `Kind/name`. A refused edit of one object does not hold the others back. */
  refused: Record<string, string>;
  /** In order, such as `ready NODE` and `evicted POD`; `record/timeline.ts` has them all. */
  events: string[];
  /** The distinct AWS calls that name one of the scenario's resources. `input` is there where the suite keeps requests. */
  calls: Partial<ControllerCall>[];
  /** Where the suite follows rolls. */
  cluster?: Dump;
}

export interface Observed {
  before: Phase;
  after?: Phase;
}

/** The name of the entry for each cluster of the run: the calls that belong to no scenario, and what a teardown left. */
export const WHOLE_RUN = '(run)';

export interface Entry {
  name: string;
  /** A digest of what was put to the controller. */
  input: string;
  /** A digest of `input` and `observed`. */
  seal: string;
  observed: Json;
}

function digest(data: unknown) {
  const sorted = (_: string, value: Json) =>
    value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  return createHash('sha256').update(JSON.stringify(data, sorted)).digest('hex').slice(0, 12);
}

/** Changes with the scenario, the suite's settings, and the specs that karpctl renders. */
export function inputDigest({ living, controllerValues, keepsRequests }: Suite, run: string, rendered?: Rendered) {
  const specs = (objects: Json[] = []) =>
    Object.fromEntries(objects.map(({ kind, metadata, spec }) => [`${kind}/${metadata.name}`, spec]));
  const { since: _since, until: _until, ...scenario } = rendered?.scenario ?? {};
  return digest([
    living,
    controllerValues,
    keepsRequests,
    run,
    scenario,
    specs(rendered?.before),
    specs(rendered?.after),
  ]);
}

export function sealed(name: string, input: string, observed: Json): Entry {
  return { name, input, seal: digest([input, observed]), observed };
}

function fileOf(suite: Suite, run: string) {
  return join(ROOT, 'test', 'controller', 'recordings', `${suite.name}-${run}.jsonl`);
}

// A line is an entry, or `[key, part]` for a part that several hold as `{"$": key}`. An entry's own name is spelt NAME.
const NAME = '§';
const SMALLEST_PART = 60;

export function writeRecording(suite: Suite, run: string, entries: Entry[]) {
  const uses = new Map<string, number>();
  const nameless = entries.map(({ name, observed }) =>
    JSON.parse(JSON.stringify(observed).replaceAll(name, NAME), (_, value) => {
      const text = JSON.stringify(value);
      if (text.length >= SMALLEST_PART) uses.set(text, (uses.get(text) ?? 0) + 1);
      return value;
    }),
  );
  const parts = new Map<string, unknown>();
  function shorten(value: Json): Json {
    let short = value;
    if (Array.isArray(value)) short = value.map(shorten);
    else if (value?.constructor === Object)
      short = Object.fromEntries(Object.entries(value).map(([key, part]) => [key, shorten(part)]));
    if ((uses.get(JSON.stringify(value)) ?? 0) < 2) return short;
    const key = digest(value).slice(0, 8);
    parts.set(key, short);
    return { $: key };
  }
  const lines = entries.map((entry, index) => ({ ...entry, observed: shorten(nameless[index]) }));
  mkdirSync(dirname(fileOf(suite, run)), { recursive: true });
  writeFileSync(fileOf(suite, run), [...parts, ...lines].map((line) => `${JSON.stringify(line)}\n`).join(''));
}

/** A run's entries by name. */
export function readRecording(suite: Suite, run: string) {
  const file = fileOf(suite, run);
  const parts = new Map<string, unknown>();
  const entries = new Map<string, Entry>();
  for (const text of existsSync(file) ? readFileSync(file, 'utf8').trim().split('\n') : []) {
    const line = JSON.parse(text, (_, value) => (value?.$ ? parts.get(value.$) : value));
    if (Array.isArray(line)) parts.set(line[0], line[1]);
    else entries.set(line.name, JSON.parse(JSON.stringify(line).replaceAll(NAME, line.name)));
  }
  return entries;
}
