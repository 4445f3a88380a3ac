import { expect } from 'vitest';
import type { Json } from '../e2e/rig/kube-client.js';
import { planned } from './answers.js';
import { impactDisagreements } from './impact.js';
import { replay } from './replay.js';
import { REMOVED, suite } from './suites/retire.suite.js';

/** Each pod fills a node, so every eviction needs a Ready node of its own before it. */
function earlyEvictions(events: string[]) {
  let spare = 0;
  return events.filter((event) => {
    if (event.startsWith('ready ')) spare++;
    return event.startsWith('evicted ') && --spare < 0;
  });
}

replay(suite, async (replayed) => {
  const { name, untilReplaced } = replayed.rendered.scenario;
  const { before, after } = replayed.observed;
  const { events, pods } = after!;
  const evicted = events.filter((event) => event.startsWith('evicted '));
  expect(evicted).toHaveLength(untilReplaced ? before.pods.length : 0);
  expect(events.filter((event) => event.startsWith('deleted '))).toEqual([]);
  expect(earlyEvictions(events)).toEqual(name === REMOVED ? evicted : []);
  expect(pods.filter(({ node }) => node)).toHaveLength(before.pods.length);

  // Only a pool that is deleted loses its pods before they have somewhere to go.
  const { pools } = await planned(replayed, before.launched);
  expect(pools.some(({ impact }: Json) => impact === 'deleted')).toBe(name === REMOVED);
  return impactDisagreements(replayed);
});
