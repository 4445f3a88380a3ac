import { readdirSync } from 'node:fs';
import type { Suite } from '../scenario.js';

export interface Selection {
  /** Names of suites. None means all. */
  suites?: string[];
  /** Runs, such as `1.14.4`. The default is each suite's own. */
  version?: string[];
  /** A pattern for the names of scenarios. */
  only?: string;
  /** Only the scenarios that have no recording, or a stale one. */
  stale?: boolean;
}

/** Every `suites/NAME.suite.ts` exports a `suite`. */
export async function selectedRuns({ suites = [], version }: Selection) {
  const folder = new URL('../suites/', import.meta.url);
  const known = readdirSync(folder).flatMap((file) => /^(.+)\.suite\.ts$/.exec(file)?.[1] ?? []);
  const unknown = suites.find((name) => !known.includes(name));
  if (unknown) throw new Error(`There is no suite "${unknown}". The suites are: ${known.join(', ')}.`);
  const runs: { suite: Suite; run: string }[] = [];
  for (const name of suites.length > 0 ? suites : known) {
    const { suite } = await import(new URL(`${name}.suite.ts`, folder).href);
    for (const run of suite.runs) if (version?.includes(run) ?? true) runs.push({ suite, run });
  }
  if (runs.length === 0) throw new Error(`No chosen suite runs on ${version}.`);
  return runs;
}
