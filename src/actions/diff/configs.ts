import { relative, resolve } from 'node:path';
import type { FleetImpact } from '../../analysis/impact/types.js';
import { asWarning, KarpctlError } from '../../base/diagnostics/diagnostic.js';
import { displayPath } from '../../base/files/read.js';
import { changedUnread, type ChangedUnread } from '../../sources/changes.js';
import type { Found } from '../../sources/find.js';
import type { Source } from '../../sources/form.js';
import { withSlashes, type Revision } from '../../sources/revision.js';
import { chosenEnvironments } from '../environments.js';
import { environmentsOf, lacksInput } from '../finding.js';
import { reportOrFail, type Host } from '../host.js';
import { compareSides } from './compare.js';
import { readNewSide } from './sides.js';
import type { StagedOptions } from './snapshot.js';

/** Compares two sides of which one at least is a config or an output folder. With a revision, that is the old side. */
export type CompareInputs = (options: StagedOptions, host: Host, revision?: Revision) => Promise<FleetImpact>;

export interface Task {
  readonly options: StagedOptions;
  readonly host: Host;
  readonly compareInputs: CompareInputs;
  readonly revision?: Revision | undefined;
  /** Tells the files of the work tree that Git ignores. */
  readonly isIgnored?: ((path: string) => boolean) | undefined;
}

/** The configs below two paths, each with its counterpart. One that is gone may only have moved. */
export async function compareConfigs(
  before: Found,
  after: Found,
  task: Task,
): Promise<{ impacts: [string, FleetImpact][]; unread: ChangedUnread[] }> {
  const byKey = ({ root, sources }: Found): Map<string, Source> =>
    new Map(
      sources
        .filter(({ config }) => config)
        .map((each) => [[withSlashes(relative(root, each.path)) || '.', each.variant ?? []].flat().join(' '), each]),
    );
  const was = byKey(before);
  const is = byKey(after);
  const reason = 'The new side lacks this config. If it has moved, name both sides: karpctl diff OLD NEW.';
  const unread = [...was].flatMap(([key, { path }]) =>
    is.has(key) ? [] : { file: resolve(after.root, relative(before.root, path)), reason, wasUnread: true },
  );
  const impacts: [string, FleetImpact][] = [];
  for (const [key, { path, config }] of is) {
    const old = was.get(key)?.path;
    const own = { ...task.options, old, new: displayPath(path), config: displayPath(path), block: config?.block };
    // A config that has none of the chosen environments is compared whole.
    const declared = [...(await environmentsOf(own)), ...(old ? await environmentsOf({ ...own, config: old }) : [])];
    const envs = chosenEnvironments(own, declared).filter((name) => declared.includes(name));
    const options = { ...own, env: undefined, envs };
    try {
      impacts.push([
        key,
        old === undefined
          ? compareSides(await readNewSide(options), options.stage)
          : await task.compareInputs(options, task.host, task.revision),
      ]);
    } catch (error) {
      if (!(error instanceof KarpctlError)) throw error;
      const lack = lacksInput(error.diagnostics);
      const changed = changedUnread(
        { ...before, unread: [] },
        { ...after, unread: [{ file: path, reason: lack ?? '' }] },
      );
      if (lack !== undefined) unread.push(...changed);
      else if (changed.length > 0) throw error;
      else reportOrFail(error.diagnostics.map(asWarning), task.options.strict, task.host);
    }
  }
  return { impacts, unread };
}
