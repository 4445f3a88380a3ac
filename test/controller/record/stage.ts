import { setTimeout as sleep } from 'node:timers/promises';
import type { Json } from '../../e2e/rig/kube-client.js';
import type { Living } from '../../e2e/rig/living/index.js';
import type { Rendered } from '../scenario.js';
import { POOL_LABEL } from './timeline.js';

/** The longest that the controller may leave every waiting scenario as it is. */
const PATIENCE = 120_000;

export function namesOf({ before, after = [] }: Rendered, kind: string): string[] {
  return [
    ...new Set([...before, ...after].filter((object) => object.kind === kind).map(({ metadata }) => metadata.name)),
  ];
}

/** The scenarios of one run in their cluster. One that fails or never settles drops out, and the others go on. */
export function createStage(living: Living, all: Rendered[]) {
  const { view } = living;
  const failures = new Map<string, string>();
  const active = () => all.filter(({ scenario }) => !failures.has(scenario.name));

  /** The live objects of a scenario. */
  function partOf(rendered: Rendered) {
    const pools = namesOf(rendered, 'NodePool');
    return {
      pools: pools.flatMap((name): Json[] => view.pools.get(name) ?? []),
      classes: namesOf(rendered, 'EC2NodeClass').flatMap((name): Json[] => view.classes.get(name) ?? []),
      claims: view.claims.list().filter(({ metadata }) => pools.includes(metadata.labels[POOL_LABEL])),
      pods: view.pods.list().filter(({ metadata }) => metadata.namespace === rendered.scenario.name),
    };
  }

  /** Does something for every scenario, a few at a time. */
  async function each(work: (rendered: Rendered) => Promise<unknown>) {
    const queue = active();
    async function worker() {
      for (let next = queue.shift(); next; next = queue.shift()) {
        const { name } = next.scenario;
        await work(next).catch((error) => failures.set(name, error.message));
      }
    }
    await Promise.all(Array.from({ length: 8 }, worker));
  }

  /** Waits until `missing` names nothing for any scenario. Time only ever gives up; it never counts as evidence. */
  async function until(step: string, missing: (rendered: Rendered) => string | undefined) {
    const started = Date.now();
    const seen = new Set<string>();
    for (let lastNews = started; ; await sleep(700)) {
      const waiting = active().flatMap((rendered) => {
        const what = missing(rendered);
        return what ? [{ name: rendered.scenario.name, what }] : [];
      });
      if (waiting.length === 0) break;
      const state = JSON.stringify(waiting);
      if (!seen.has(state)) lastNews = Date.now();
      seen.add(state);
      if (Date.now() - lastNews < PATIENCE && Date.now() - started < 10 * PATIENCE) continue;
      for (const { name, what } of waiting) failures.set(name, `Gave up waiting for ${what}.`);
      process.stderr.write(`  gave up on ${waiting.map(({ what }) => what).join(', ')}\n`);
    }
    process.stderr.write(`  ${step}: ${Math.round((Date.now() - started) / 1000)} s\n`);
  }

  return { ...living, failures, active, partOf, each, until };
}
export type Stage = ReturnType<typeof createStage>;
