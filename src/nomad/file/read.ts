import type { Report } from '../../base/diagnostics/diagnostic.js';
import { describeOrigin, locateUnder, originAt, type Located, type SourceFile } from '../../base/diagnostics/origin.js';
import { didYouMean, listed } from '../../base/diagnostics/wording.js';
import { describeValue, getPath, isMap, type Value, type ValueMap } from '../../base/tree.js';
import { readYaml } from '../../formats/helm-values/yaml/read.js';
import { codes } from '../codes.js';
import { PARAMS, type NomadPool } from '../pool.js';
import { readEntry } from './entry.js';
import { checkScalars } from './scalars.js';

const PROVIDERS = ['karpenter', 'awsautoscale', 'anynode'];

function entriesOf({ value, locate }: Located<Value>, index: number, report: Report): Located<Value>[] {
  if (index > 0) {
    const message = 'The scaler reads only the first document of a file.';
    report(codes.scalerDiffers, { ...locate([]), message, fix: 'Put all pools in one list.' });
  } else if (isMap(value)) {
    const message = 'The scaler refuses a bare pool: it reads only a list of pools.';
    report(codes.scalerDiffers, {
      ...locate([]),
      message,
      fix: 'Start the pool with "- ", and indent the rest of it.',
    });
  }
  if (!Array.isArray(value)) return [{ value, locate }];
  return value.map((item, place) => ({ value: item, locate: locateUnder(locate, [place]) }));
}

/** Whether an entry is a pool of the `karpenter` provider. A name near to that one is a slip, not another provider. */
function isOurs(entry: Located<Value>, report: Report): entry is Located<ValueMap> {
  const name = getPath(entry.value, ['provider', 'name']);
  if (typeof name !== 'string') {
    report(codes.invalid, {
      ...entry.locate(['provider', 'name']),
      message: isMap(entry.value)
        ? "The pool does not give its provider's name."
        : `A pool must be a map, not ${describeValue(entry.value)}.`,
      fix: 'Give each pool a provider: {name: karpenter, params: {…}}.',
    });
  } else if (!PROVIDERS.includes(name)) {
    const guess = didYouMean(name, ['karpenter']);
    report(guess ? codes.invalid : codes.noEffect, {
      ...entry.locate(['provider', 'name']),
      message: `The scaler has no provider "${name}", and karpctl skips this pool.`,
      fix: guess ?? `Use ${listed(PROVIDERS, 'or')}.`,
    });
  }
  return name === 'karpenter';
}

function checkNames(pools: readonly NomadPool[], report: Report): void {
  const firsts = new Map<string, NomadPool>();
  for (const pool of pools) {
    const first = firsts.get(pool.name);
    if (!first) firsts.set(pool.name, pool);
    const other = first?.locate([...PARAMS, 'name']).origin;
    if (!other) continue;
    report(codes.duplicateName, {
      ...pool.locate([...PARAMS, 'name']),
      message: `The name "${pool.name}" is also that of the pool at ${describeOrigin(other)}, so each would count and remove the other's instances.`,
      fix: 'Give each pool a name of its own.',
    });
  }
}

/** The `karpenter` pools of a file of nomad-ondemand-scaler. */
export function readPools(file: SourceFile, report: Report): NomadPool[] {
  const documents = readYaml(file, { duplicateKeys: 'error', report });
  const entries = documents.flatMap((document, index) => entriesOf(document, index, report));
  for (const entry of entries) checkScalars(entry, report);
  const ours = entries.filter((entry) => isOurs(entry, report));
  if (ours.length === 0) {
    report(codes.noPools, {
      origin: originAt(file, 0),
      message: `${file.path} has no pool of the karpenter provider.`,
      fix: 'Add a pool with provider: {name: karpenter, params: {…}}.',
    });
  }
  const pools = ours.flatMap((entry) => readEntry(entry, report) ?? []);
  checkNames(pools, report);
  return pools;
}
