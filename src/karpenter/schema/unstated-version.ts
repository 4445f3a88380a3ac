import type { Code, Report } from '../../base/diagnostics/diagnostic.js';
import type { Located, Site } from '../../base/diagnostics/origin.js';
import type { ValueMap } from '../../base/tree.js';
import { DEFAULT_VERSION, karpenterVersion, type KarpenterVersion } from '../version.js';
import { codes } from './codes.js';
import { checkObject, isKarpenterObject } from './index.js';

/** The first place at which an object fits only a later version than the default. */
function firstNewerUse(object: Located<ValueMap>): Site | undefined {
  const sites: Site[] = [];
  const isNewer = (code: Code, { path }: Site): boolean =>
    code === codes.needsNewerKarpenter || (code === codes.missingField && path?.at(-1) === 'consolidateAfter');
  checkObject(object, DEFAULT_VERSION, (code, problem) => {
    if (isNewer(code, problem)) sites.push({ origin: problem.origin, path: problem.path });
  });
  return sites[0];
}

/** The version for manifests that come with none: the default, or the newest where they show that they need it. */
export function versionOfManifests(documents: readonly Located<ValueMap>[], report: Report): KarpenterVersion {
  const [site] = documents.flatMap((each) => (isKarpenterObject(each.value) && firstNewerUse(each)) || []);
  if (!site) return DEFAULT_VERSION;
  const newest = karpenterVersion();
  report(codes.assumedVersion, {
    ...site,
    message: `Karpenter 1.${DEFAULT_VERSION.minor} and earlier refuse this, so the manifests are taken to be for Karpenter 1.${newest.minor}.`,
    fix: 'Name the version that your cluster runs with --karpenter-version.',
  });
  return newest;
}
