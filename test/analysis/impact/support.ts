import type { EC2NodeClass, NodePool, Requirement } from '../../../src/karpenter/types.js';
import { withPath, type Value } from '../../../src/base/tree.js';
import { karpctl, project } from '../../support/cli.js';

export const POOL: NodePool = {
  apiVersion: 'karpenter.sh/v1',
  kind: 'NodePool',
  metadata: { name: 'web' },
  spec: {
    template: {
      spec: { nodeClassRef: { group: 'karpenter.k8s.aws', kind: 'EC2NodeClass', name: 'main' }, requirements: [] },
    },
  },
};

export const CLASS: EC2NodeClass = {
  apiVersion: 'karpenter.k8s.aws/v1',
  kind: 'EC2NodeClass',
  metadata: { name: 'main' },
  spec: {
    role: 'node',
    amiSelectorTerms: [{ alias: 'al2023@v20250101' }],
    subnetSelectorTerms: [{ tags: { cluster: 'demo' } }],
    securityGroupSelectorTerms: [{ tags: { cluster: 'demo' } }],
  },
};

/** Values by dotted path. `undefined` removes one. */
export type Edits = Record<string, Value | undefined>;

export function edited<T>(object: T, edits: Edits): T {
  return Object.entries(edits).reduce((result, [path, value]) => withPath(result, path.split('.'), value), object);
}

export const pool = (edits: Edits = {}) => edited(POOL, edits);
export const nodeClass = (edits: Edits = {}) => edited(CLASS, edits);

/** Reads `category In c m`. A key without a slash is one of the well-known labels' last words. */
export function requirement(text: string): Requirement {
  const [key = '', operator, ...values] = text.split(' ');
  const keys: Record<string, string> = {
    arch: 'kubernetes.io/arch',
    zone: 'topology.kubernetes.io/zone',
    capacity: 'karpenter.sh/capacity-type',
    type: 'node.kubernetes.io/instance-type',
  };
  const full = keys[key] ?? (key.includes('/') ? key : `karpenter.k8s.aws/instance-${key}`);
  return { key: full, operator, ...(values.length > 0 && { values }) } as Requirement;
}

export const requiring = (...texts: string[]) => pool({ 'spec.template.spec.requirements': texts.map(requirement) });

export const manifests = (objects: readonly object[]) =>
  objects.map((object) => `---\n${JSON.stringify(object, undefined, 2)}\n`).join('');

/** Runs `diff --format json` in a folder. */
export async function diffIn(folder: string, ...args: string[]) {
  const result = await karpctl(folder, ['diff', ...args, '--format', 'json']);
  if (!result.stdout) throw new Error(result.stderr);
  const json = JSON.parse(result.stdout);
  const impacts = Object.fromEntries(json.pools.map(({ name, impact }: Record<string, string>) => [name, impact]));
  return { ...result, ...json, impacts, impact: impacts.web };
}

export function diffOf(before: readonly object[], after: readonly object[], ...flags: string[]) {
  const folder = project({ 'old.yaml': manifests(before), 'new.yaml': manifests(after) });
  return diffIn(folder, 'old.yaml', 'new.yaml', ...flags);
}

export const diffPool = (before: Edits, after: Edits, ...flags: string[]) =>
  diffOf([pool(before), CLASS], [pool(after), CLASS], ...flags);

export const diffClass = (before: Edits, after: Edits, ...flags: string[]) =>
  diffOf([POOL, nodeClass(before)], [POOL, nodeClass(after)], ...flags);
