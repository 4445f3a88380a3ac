// The resources of a plan that hold something of Karpenter's, each with what it holds before and after.

import type { Located } from '../../base/diagnostics/origin.js';
import { getPath, type ValueMap } from '../../base/tree.js';
import { kubectlContent, manifestContent, type Content } from './content.js';
import type { PlanFile, PlannedResource } from './file.js';
import { releaseContent, type ReleaseContext } from './release.js';
import { discreet } from './secrecy.js';

export interface Holding {
  readonly resource: PlannedResource;
  readonly before: Content;
  readonly after: Content;
}

export const HOLDERS: readonly string[] = ['kubectl_manifest', 'kubernetes_manifest', 'helm_release'];

function withSecrets({ value, locate }: Located<ValueMap>, secrets: readonly string[]): Located<ValueMap> {
  return {
    value,
    locate(path, part) {
      const { origin, ...site } = locate(path, part);
      const text = getPath(value, path);
      const isSecret = typeof text === 'string' && secrets.some((secret) => text.includes(secret));
      return { ...site, origin: origin && isSecret ? { ...origin, sensitive: true } : origin };
    },
  };
}

async function contentOf(
  resource: PlannedResource,
  side: 'before' | 'after',
  context: ReleaseContext,
): Promise<Content> {
  const state = resource[side];
  if (!state) return {};
  if (resource.type === 'helm_release') return releaseContent({ resource, side, state }, context);
  return (resource.type === 'kubectl_manifest' ? kubectlContent : manifestContent)(resource, state);
}

function isEmpty({ documents = [], controller, hasCrds, opaque, doubt }: Content): boolean {
  return documents.length === 0 && !controller && !hasCrds && !opaque && !doubt;
}

export async function holdingsOf(
  { resources, secrets }: PlanFile,
  context: Omit<ReleaseContext, 'resources'>,
): Promise<Holding[]> {
  const read = async (resource: PlannedResource, side: 'before' | 'after'): Promise<Content> => {
    const content = await contentOf(resource, side, { ...context, resources });
    const { documents = [], controller } = content;
    return {
      ...content,
      documents: documents.map((each) => discreet(withSecrets(each, secrets))),
      ...(controller?.values && { controller: { ...controller, values: withSecrets(controller.values, secrets) } }),
    };
  };
  const holdings: Holding[] = [];
  for (const resource of resources.filter(({ type }) => HOLDERS.includes(type))) {
    const before = await read(resource, 'before');
    const after = resource.isChanged ? await read(resource, 'after') : before;
    if (!isEmpty(before) || !isEmpty(after)) holdings.push({ resource, before, after });
  }
  return holdings;
}
