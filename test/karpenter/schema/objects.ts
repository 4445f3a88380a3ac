import { reportTo, type Diagnostic } from '../../../src/base/diagnostics/diagnostic.js';
import type { Origin } from '../../../src/base/diagnostics/origin.js';
import { formatPath } from '../../../src/base/diagnostics/path.js';
import { checkObject } from '../../../src/karpenter/schema/index.js';
import { DEFAULT_VERSION, karpenterVersion } from '../../../src/karpenter/version.js';
import { withPath, type Value, type ValueMap } from '../../../src/base/tree.js';

/** Values by path, such as `{'spec.weight': 3}`. `T` stands for a pool's template spec, and undefined removes. */
type Edits = Record<string, Value | undefined>;

function edited(object: ValueMap, edits: Edits) {
  return Object.entries(edits).reduce(
    (result, [path, value]) => withPath(result, path.replace(/^T\./, 'spec.template.spec.').split('.'), value),
    object,
  );
}

export function pool(edits: Edits = {}) {
  const nodeClassRef = { group: 'karpenter.k8s.aws', kind: 'EC2NodeClass', name: 'default' };
  const spec = { template: { spec: { nodeClassRef, requirements: [] } } };
  return edited({ apiVersion: 'karpenter.sh/v1', kind: 'NodePool', metadata: { name: 'web' }, spec }, edits);
}

export function nodeClass(edits: Edits = {}) {
  const spec = {
    role: 'node',
    amiSelectorTerms: [{ alias: 'al2023@v20250519' }],
    subnetSelectorTerms: [{ id: 'subnet-1' }],
    securityGroupSelectorTerms: [{ id: 'sg-1' }],
  };
  return edited({ apiVersion: 'karpenter.k8s.aws/v1', kind: 'EC2NodeClass', metadata: { name: 'web' }, spec }, edits);
}

export function overlay(edits: Edits = {}) {
  const spec = { requirements: [] };
  return edited({ apiVersion: 'karpenter.sh/v1alpha1', kind: 'NodeOverlay', metadata: { name: 'web' }, spec }, edits);
}

/** What `checkObject` reports, where every value has the same origin. */
export function problemsOf(value: ValueMap, minor = DEFAULT_VERSION.minor, origin?: Origin) {
  const diagnostics: Diagnostic[] = [];
  checkObject({ value, locate: (path) => ({ path, origin }) }, karpenterVersion(minor), reportTo(diagnostics));
  return diagnostics.map((each) => ({ ...each, at: formatPath(each.path ?? []).replace('spec.template.spec.', 'T.') }));
}
