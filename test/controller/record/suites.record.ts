import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Json } from '../../e2e/rig/kube-client.js';
import { CACHE } from '../../e2e/rig/programs.js';
import { inputDigest, readRecording, sealed, WHOLE_RUN, writeRecording, type Entry } from '../recording.js';
import { renderer, scenariosOf, type Rendered, type Suite } from '../scenario.js';
import { runScenarios } from './run.js';
import { selectedRuns, type Selection } from './selection.js';

/** The controller's work for each pod grows with the number of pools, so several small clusters cost less than one large. */
const PER_CLUSTER = 55;
const LOGS = join(CACHE, 'controller-logs');

const selection: Selection = JSON.parse(process.env.KARPCTL_RECORD ?? '{}');

/** Adds to a recording, and drops the scenarios that the suite no longer has. */
function save(suite: Suite, run: string, added: Entry[]) {
  const entries = readRecording(suite, run);
  for (const entry of added) entries.set(entry.name, entry);
  const names = [...scenariosOf(suite, run).map(({ name }) => name), WHOLE_RUN];
  writeRecording(
    suite,
    run,
    names.flatMap((name) => entries.get(name) ?? []),
  );
}

function record(suite: Suite, run: string) {
  const scenarios = scenariosOf(suite, run);
  const selected = scenarios.filter(({ name }) => new RegExp(selection.only ?? '').test(name));
  const queue: Rendered[] = [];
  const clusters: Json[] = [];
  let isWhole = false;

  test('karpctl renders the scenarios', async () => {
    const entries = readRecording(suite, run);
    const render = renderer(selected, run);
    for (const scenario of selected) {
      const rendered = await render(scenario).catch((error) => void expect.soft(error.message, scenario.name).toBe(''));
      const isFresh = entries.get(scenario.name)?.input === inputDigest(suite, run, rendered);
      if (rendered && !(selection.stale && isFresh)) queue.push(rendered);
    }
    isWhole = queue.length === scenarios.length || entries.get(WHOLE_RUN)?.input !== inputDigest(suite, run);
  });

  for (let start = 0; start < selected.length; start += PER_CLUSTER) {
    test(`cluster ${start / PER_CLUSTER + 1}`, async () => {
      const chosen = queue.splice(0, PER_CLUSTER);
      if (chosen.length === 0) return;
      mkdirSync(LOGS, { recursive: true });
      const logFile = join(LOGS, `${suite.name}-${run}-${chosen[0].scenario.name}.log`);
      process.stderr.write(
        `${suite.name} on ${run}: ${chosen.length} scenarios. The controller's log is ${logFile}.\n`,
      );
      const result = await runScenarios(suite, run, chosen, logFile);
      clusters.push(result.whole);
      const entries = result.scenarios.map(({ rendered, observed }) =>
        sealed(rendered.scenario.name, inputDigest(suite, run, rendered), observed),
      );
      save(suite, run, isWhole ? [...entries, sealed(WHOLE_RUN, inputDigest(suite, run), clusters)] : entries);
      expect(Object.fromEntries(result.failures), 'These scenarios were not recorded').toEqual({});
    });
  }
}

for (const { suite, run } of await selectedRuns(selection))
  describe(`${suite.name} on ${run}`, () => record(suite, run));
