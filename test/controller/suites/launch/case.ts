import type { Json } from '../../../e2e/rig/kube-client.js';
import { RELEASES } from '../../../e2e/rig/living/world.js';
import type { Scenario } from '../../scenario.js';
import { nodeClass, nodePool, pod, type Fields } from '../objects.js';

/** A pool and its class. The controller says whether they launch. */
export interface LaunchCase extends Pick<Scenario, 'since' | 'until'> {
  pool?: Fields;
  nodeClass?: Fields;
  annotations?: Record<string, string>;
}

export const BOTTLEROCKET = { amiSelectorTerms: [{ alias: `bottlerocket@v${RELEASES.bottlerocket[1]}` }] };
export const WINDOWS = { amiSelectorTerms: [{ alias: 'windows2022@latest' }] };

export const requiring = (...requirements: Json[]) => ({ pool: { 'template.spec.requirements': requirements } });

export function launchScenarios(cases: Record<string, LaunchCase>, controller?: Json): Scenario[] {
  return Object.entries(cases).map(([name, { since, until, annotations, ...fields }]) => {
    const itsClass = { ...nodeClass(name, fields.nodeClass), metadata: { name, annotations } };
    const config = { documents: [itsClass, nodePool(name, fields.pool)], controller, unchecked: true };
    return { name, since, until, config, workloads: [pod('app', name)] };
  });
}
