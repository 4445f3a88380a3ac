import { describe, expect, it } from 'vitest';
import { inputDigest, readRecording, sealed, WHOLE_RUN, type Entry, type Observed } from './recording.js';
import { renderer, scenariosOf, type Rendered, type Suite } from './scenario.js';

export interface Replayed {
  suite: Suite;
  run: string;
  rendered: Rendered;
  observed: Observed;
}

/** Where karpctl is known to be wrong, by `SCENARIO` or `SCENARIO@RUN`: a part of each disagreement's text. */
export type KnownDisagreements = Record<string, string>;

function verified(suite: Suite, run: string, entry: Entry | undefined, rendered?: Rendered) {
  const again = `Run: npm run test:controller -- ${suite.name} --version ${run} --stale`;
  if (!entry) throw new Error(`There is no recording. ${again}`);
  if (entry.input !== inputDigest(suite, run, rendered)) {
    throw new Error(`The scenario, or what karpctl renders of it, has changed since it was recorded. ${again}`);
  }
  if (entry.seal !== sealed(entry.name, entry.input, entry.observed).seal) {
    throw new Error(`The recording was edited by hand. Restore it.`);
  }
  return entry.observed;
}

/** For each cluster of a run: the `calls` that belong to no scenario, and what a teardown `left`. */
export function wholeRun(suite: Suite, run: string) {
  return verified(suite, run, readRecording(suite, run).get(WHOLE_RUN));
}

/**
 * One test for each recorded scenario. `disagreements` says, in a sentence each, where karpctl's answers differ from
 * what the controller did. A known disagreement must still be there, so that mending one means striking it off.
 */
export function replay(
  suite: Suite,
  disagreements: (replayed: Replayed) => Promise<string[]>,
  known: KnownDisagreements = {},
) {
  it('names each scenario once, and lists only disagreements of scenarios that it has', () => {
    const names = suite.scenarios.map(({ name }) => name);
    expect(names).toEqual([...new Set(names)]);
    expect(Object.keys(known).filter((key) => !names.includes(key.split('@')[0]))).toEqual([]);
  });

  describe.each(suite.runs)(`${suite.name}, as Karpenter %s judged it`, (run) => {
    const entries = readRecording(suite, run);
    const scenarios = scenariosOf(suite, run);
    const render = renderer(scenarios, run);
    for (const scenario of scenarios) {
      const listed = known[`${scenario.name}@${run}`] ?? known[scenario.name];
      it(listed ? `${scenario.name} (a known disagreement)` : scenario.name, async () => {
        const rendered = await render(scenario);
        const observed = verified(suite, run, entries.get(scenario.name), rendered);
        const found = await disagreements({ suite, run, rendered, observed });
        expect(found.filter((text) => !listed || !text.includes(listed))).toEqual([]);
        if (listed) expect(found, 'karpctl now agrees, so take this off the known disagreements').not.toEqual([]);
      });
    }
  });
}
