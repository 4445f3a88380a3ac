import { KarpctlError } from '../../base/diagnostics/diagnostic.js';
import type { Located, Origin } from '../../base/diagnostics/origin.js';
import type { Path } from '../../base/diagnostics/path.js';
import { isMap, type ValueMap } from '../../base/tree.js';
import { readFirstDocument } from '../../formats/helm-values/yaml/read.js';
import { Flaw } from './flaw.js';

export const NODE_CONFIG_API = 'node.eks.aws/v1alpha1';

/** A YAML map inside user data. It need not be a valid NodeConfig. */
export interface YamlMap {
  readonly value: ValueMap;
  /** Where a key was written in the text, or else its nearest ancestor. */
  readonly offsetOf: (path: Path) => number;
}

/** The first document of a text, as Karpenter and nodeadm read it. A text with only comments is an empty map. */
export function readYamlMap(text: string): YamlMap | Flaw {
  // The reader speaks in origins. With the text taken as one line, a column is an offset.
  const file = { path: '', text };
  const originAt = (offset: number): Origin => ({ kind: 'file', file, line: 1, column: offset + 1 });
  const offsetIn = (origin: Origin | undefined): number => (origin?.kind === 'file' ? origin.column - 1 : 0);
  let document: Located<unknown> | undefined;
  try {
    document = readFirstDocument(text, { originAt }).document;
  } catch (error) {
    const problem = error instanceof KarpctlError ? error.diagnostics[0] : undefined;
    if (!problem) throw error;
    return new Flaw(offsetIn(problem.origin), problem.message, problem.fix);
  }
  const value = document?.value ?? {};
  if (!isMap(value)) return new Flaw(offsetIn(document?.locate([]).origin), 'This is not a YAML map.');
  return { value, offsetOf: (path) => offsetIn(document?.locate(path, 'key').origin) };
}
