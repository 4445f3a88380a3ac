// The pools and classes of each example, with one pod for each pool.

import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { compile } from '../../../src/index.js';
import type { Json } from '../../e2e/rig/kube-client.js';
import { ROOT } from '../../e2e/rig/programs.js';
import { DISCOVERY, OWN_IMAGES, RELEASES, ROLES } from '../../e2e/rig/living/world.js';
import type { Scenario, Suite } from '../scenario.js';
import { pod } from './objects.js';

const TYPES = `c5n.xlarge c6i.2xlarge c6in.large c7g.large c7i.2xlarge g5.xlarge i4i.large m5.large m6i.large m7g.large
  m7i.xlarge r6i.large r7i.2xlarge t3.medium`.split(/\s+/);

function ownImage({ id, alias }: Json) {
  if (id) return { id: OWN_IMAGES[0].id };
  const release = alias.startsWith('bottlerocket') ? `v${RELEASES.bottlerocket[1]}` : RELEASES.eks[1];
  return { alias: alias.replace(/@v.*/, `@${release}`) };
}

/** A class with the living account's role, images, tags and placement group in place of the example's. */
function inAccount(spec: Json) {
  const discovered = [{ tags: DISCOVERY }];
  return {
    ...spec,
    role: ROLES[0],
    amiSelectorTerms: spec.amiSelectorTerms.map(ownImage),
    subnetSelectorTerms: discovered,
    securityGroupSelectorTerms: discovered,
    placementGroupSelector: spec.placementGroupSelector && {
      name: spec.placementGroupSelector.name.includes('cluster') ? 'close' : 'racks',
    },
  };
}

/** The scenarios share a cluster, so each object's name starts with its scenario's. */
async function scenarioOf(name: string, config: string): Promise<Scenario> {
  const objects: readonly Json[] = (await compile({ config })).objects;
  const documents = objects
    .filter(({ kind }) => kind === 'NodePool' || kind === 'EC2NodeClass')
    .map(({ apiVersion, kind, metadata, spec }) => {
      if (kind === 'NodePool') spec.template.spec.nodeClassRef.name = `${name}-${spec.template.spec.nodeClassRef.name}`;
      const own = kind === 'NodePool' ? spec : inAccount(spec);
      return { apiVersion, kind, metadata: { name: `${name}-${metadata.name}` }, spec: own };
    });
  const workloads = documents
    .filter(({ kind }) => kind === 'NodePool')
    .map(({ metadata }) => pod(metadata.name, metadata.name))
    .map((each) => ({ ...each, spec: { ...each.spec, tolerations: [{ operator: 'Exists' }] } }));
  return { name, config: { documents, unchecked: true }, workloads };
}

const folderOf = (name: string) => join(ROOT, 'examples', name);
const examples = readdirSync(folderOf('')).filter(
  (name) => name === 'hcl' || existsSync(join(folderOf(name), 'karpctl.yaml')),
);

export const suite: Suite = {
  name: 'examples',
  runs: ['1.15.0'],
  living: { instanceTypes: TYPES },
  scenarios: await Promise.all(examples.map((name) => scenarioOf(`example-${name}`, folderOf(name)))),
};
