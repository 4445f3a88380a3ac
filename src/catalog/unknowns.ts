// The unknown values that bear on what a pool launches, for the commands that must say what they could not know.

import type { Located } from '../base/diagnostics/origin.js';
import { formatPath, type Path } from '../base/diagnostics/path.js';
import { unknownPaths } from '../base/gaps.js';
import { getPath, type ValueMap } from '../base/tree.js';
import { asWritten, unknownNames } from '../base/unknown.js';

export interface UnknownField {
  readonly path: Path;
  /** Such as `${ZONES} in spec.template.spec.requirements[0].values`. */
  readonly description: string;
}

/** The fields that decide neither which types fit nor what a node offers a pod. */
const NO_BEARING =
  /^(apiVersion|metadata|status|spec\.(disruption|role|instanceProfile|tags|userData|context|metadataOptions|detailedMonitoring|associatePublicIPAddress|(subnet|securityGroup)SelectorTerms|template\.(metadata\.annotations|spec\.(expireAfter|terminationGracePeriod))))(\.|$)/;

export function unknownFields({ written }: Located<ValueMap>): UnknownField[] {
  return unknownPaths(written)
    .filter((path) => !NO_BEARING.test(path.join('.')))
    .map((path) => {
      const [name] = unknownNames([path, getPath(written, path)]);
      return { path, description: `\${${name}} in ${asWritten(formatPath(path))}` };
    });
}
