// Reads both sides of a comparison, for each environment that it covers.

import type { Environment } from '../../analysis/impact/types.js';
import { diagnostic, KarpctlError, type Diagnostic } from '../../base/diagnostics/diagnostic.js';
import { describeOrigin } from '../../base/diagnostics/origin.js';
import { analyze } from '../../compiler/compile.js';
import type { CompileOptions } from '../../compiler/config/options.js';
import { ReadCache } from '../../compiler/config/read-cache.js';
import type { Revision } from '../../sources/revision.js';
import { codes } from '../codes.js';
import { chosenEnvironments, listEnvironments, saidOnce } from '../environments.js';
import type { DiffOptions } from '../options.js';
import { readInput, type Input } from './input.js';
import { covered, layoutOf, type SideLayout } from './layout.js';
import { inRevision, readRevision } from './revision.js';

/** Each side holds only the environments that it has. */
export interface Sides {
  /** A text says why that environment is not valid. */
  readonly before: ReadonlyMap<Environment, Input | string>;
  /** The pools that such an environment still shows, by name. */
  readonly invalidPools?: ReadonlyMap<Environment, readonly string[]>;
  readonly after: ReadonlyMap<Environment, Input>;
  /** The new side's, and a note on what was left out. */
  readonly diagnostics: readonly Diagnostic[];
}

type Readings = Map<Environment, Input | KarpctlError>;

/** With these, the old side was never reached, which says nothing of whether it is valid. */
const NOT_REACHED =
  /^(unreadable-file|no-config|unknown-environment|git-failed|usage|no-karpenter-objects|hcl-(block|missing-value))$/;

/** The mistake in an old side, as the reason why its pools are unknown. */
function whyInvalid(error: KarpctlError): string {
  const errors = error.diagnostics.filter(({ severity }) => severity === 'error');
  const [first] = errors;
  if (first?.origin?.kind !== 'file' || errors.some(({ code }) => NOT_REACHED.test(code))) throw error;
  return `The old side is not valid, so what the cluster runs is not known. ${describeOrigin(first.origin)}: ${first.message}`;
}

async function poolsOfInvalid(options: CompileOptions): Promise<string[]> {
  const { nodePools = [], refused = [] } = (await analyze({ ...options, checks: false })).lowered?.fleet ?? {};
  const named = [...refused].flatMap((id) => /^NodePool\/(.*)/.exec(id)?.[1] ?? []);
  return [...new Set([...nodePools.map(({ value }) => value.metadata.name), ...named])];
}

function asResult(error: unknown): KarpctlError {
  if (error instanceof KarpctlError) return error;
  throw error;
}

async function readEach(
  { kind }: SideLayout,
  names: readonly Environment[],
  read: (own: Pick<CompileOptions, 'env' | 'cache'>) => Promise<Input>,
): Promise<Readings> {
  const cache = new ReadCache();
  const readings: Readings = new Map();
  const only = kind === 'cluster' ? await read({ env: undefined }).catch(asResult) : undefined;
  for (const name of names) readings.set(name, only ?? (await read({ env: name ?? undefined, cache }).catch(asResult)));
  return readings;
}

/** The new side must be valid in every environment. */
function allValid(readings: Readings): Pick<Sides, 'after' | 'diagnostics'> {
  const diagnostics = saidOnce(new Map([...readings].map(([name, each]) => [name, each.diagnostics])));
  const after = new Map<Environment, Input>();
  for (const [name, reading] of readings) {
    if (reading instanceof KarpctlError) throw new KarpctlError(diagnostics);
    after.set(name, reading);
  }
  return { after, diagnostics };
}

/** A base config that needs what only its environments give, such as a variable, is no cluster by itself. */
function dropIncompleteBase(before: Readings, after: Readings): Diagnostic[] {
  const compiles = (side: Readings): boolean => side.has(null) && !(side.get(null) instanceof KarpctlError);
  if (!after.has(null) || after.size === 1 || compiles(before) || compiles(after)) return [];
  if ([...after].some(([name, reading]) => name !== null && reading instanceof KarpctlError)) return [];
  before.delete(null);
  after.delete(null);
  const note = diagnostic(codes.notCompared, {
    message: 'The base config does not compile without an environment, so only the environments were compared.',
    fix: 'If the base config is meant for a cluster too, "karpctl validate" says what it lacks.',
  });
  return [note];
}

function uncoveredNotes(layouts: readonly SideLayout[], chosen: readonly string[]): Diagnostic[] {
  const declared = layouts.flatMap(({ environments }) => environments);
  if (chosen.length > 0 || declared.length === 0 || layouts.every(({ kind }) => kind !== 'cluster')) return [];
  const note = diagnostic(codes.notCompared, {
    message: `One side describes a single cluster, so it was compared with the base config, and not with ${listEnvironments(declared, 5)}.`,
    fix: 'If that cluster is one of the environments, name the environment with --env.',
  });
  return [note];
}

/** A config that has no old side at all. */
export async function readNewSide(options: DiffOptions): Promise<Sides> {
  const layout = await layoutOf(options);
  const names = covered(layout, layout, chosenEnvironments(options, layout.environments));
  const after = await readEach(layout, names, (own) => readInput({ ...options, ...own, policiesWarn: true }));
  const notes = dropIncompleteBase(new Map(), after);
  return { ...allValid(after), before: new Map(), diagnostics: notes };
}

export async function readSides(options: DiffOptions, revision: Revision | undefined): Promise<Sides> {
  const later = { ...options, config: options.new ?? options.config, policiesWarn: true };
  // The old side's warnings are history, so `strict` is for the new side alone.
  const earlier = { ...options, config: revision ? later.config : options.old, strict: false };
  const readOld = (own: Pick<CompileOptions, 'env' | 'cache'>): Promise<Input> =>
    revision ? readRevision(revision, { ...earlier, ...own }) : readInput({ ...earlier, ...own });

  const layout = await layoutOf(later);
  // An old config that cannot be parsed fails again in each environment, which makes them all unknown.
  const found = await layoutOf(revision ? inRevision(earlier, revision) : earlier).catch(asResult);
  const oldLayout = found instanceof KarpctlError ? layout : found;
  const chosen = chosenEnvironments(options, [...layout.environments, ...oldLayout.environments]);
  for (const env of chosen) {
    if (layout.environments.includes(env) || oldLayout.environments.includes(env)) continue;
    // Reading an environment that neither side declares fails, with the names that it may have meant.
    await readInput({ ...later, env });
    await readOld({ env });
  }
  const is = await readEach(layout, covered(layout, oldLayout, chosen), (own) => readInput({ ...later, ...own }));
  const was = await readEach(oldLayout, covered(oldLayout, layout, chosen), readOld);
  const notes = [...dropIncompleteBase(was, is), ...uncoveredNotes([oldLayout, layout], chosen)];
  const { after, diagnostics } = allValid(is);

  const before = new Map<Environment, Input | string>();
  for (const [name, reading] of was) {
    // Nothing can stand in for the pools of an environment that is both invalid and gone.
    if (reading instanceof KarpctlError && !after.has(name)) throw reading;
    before.set(name, reading instanceof KarpctlError ? whyInvalid(reading) : reading);
  }
  const invalidPools = new Map<Environment, string[]>();
  for (const [name] of [...before].filter(([, reading]) => typeof reading === 'string')) {
    const own = { ...earlier, env: name ?? undefined };
    invalidPools.set(name, await poolsOfInvalid(revision ? inRevision(own, revision) : own));
  }
  return { before, after, invalidPools, diagnostics: [...diagnostics, ...notes] };
}
