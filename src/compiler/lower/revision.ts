import { createHash } from 'node:crypto';
import { hasSecrets } from '../config/config.js';
import type { Located } from '../../base/diagnostics/origin.js';
import { startsWith } from '../../base/diagnostics/path.js';
import { REVISION_ANNOTATION } from '../../karpenter/marks.js';
import type { EC2NodeClass, NodePool } from '../../karpenter/types.js';
import { maskSensitive } from '../../formats/helm-values/sensitive.js';
import { byText, isMap, withPath, type Value } from '../../base/tree.js';
import type { LoweringContext, Fleet } from './fleet.js';

const PATH = ['metadata', 'annotations', REVISION_ANNOTATION];

/** The same text for equal values, whatever the order of their keys. */
function canonical(value: Value | undefined): string {
  if (Array.isArray(value)) return `[${value.map(canonical).join()}]`;
  if (!isMap(value)) return typeof value === 'string' ? JSON.stringify(value) : String(value);
  const keys = Object.keys(value).sort(byText);
  return `{${keys.map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`).join()}}`;
}

/** Secrets are masked first, since a hash would let a reader of the output test guesses at them. */
function stamp<T extends NodePool | EC2NodeClass>(object: Located<T>, masking: boolean): Located<T> {
  const content = masking ? maskSensitive(object) : object.value;
  const revision = createHash('sha256').update(canonical(content)).digest('hex').slice(0, 16);
  return {
    // The letter keeps a hash of digits alone from reading as a number.
    value: withPath(object.value, PATH, `r${revision}`),
    // Otherwise it would take the origin of the nearest thing that the user wrote, which may be a secret.
    locate: (path, part) => (startsWith(path, PATH) ? {} : object.locate(path, part)),
  };
}

/**
 * Marks each pool and class with a hash of its own content, by which the provisioner tells a hand edit from a release
 * in progress. It must be the last pass. An edit changes only that object's revision, and replaces no node.
 */
export function stampRevisions(fleet: Fleet, context: LoweringContext): Fleet {
  if (!context.config.provisioner.enabled) return fleet;
  const masking = hasSecrets(context.config);
  return {
    ...fleet,
    nodePools: fleet.nodePools.map((pool) => stamp(pool, masking)),
    nodeClasses: fleet.nodeClasses.map((nodeClass) => stamp(nodeClass, masking)),
  };
}
