import { lineText, type Located, type Origin } from '../../../base/diagnostics/origin.js';
import type { ValueMap } from '../../../base/tree.js';
import { argument } from '../../../formats/hcl/blocks.js';
import type { Scope } from '../../../formats/hcl/language/scope.js';
import type { Block } from '../../../formats/hcl/syntax/ast.js';

const CHART = ['chart', 'repository', 'version'];

/** By the type of the block. A `helm_template` installs nothing, so its own name does not count. */
const IDENTIFYING: Readonly<Record<string, readonly string[]>> = {
  module: ['source', 'version'],
  resource: ['name', 'namespace', ...CHART],
  data: CHART,
};

/** What a block installs, and under which name. An argument that only Terraform can evaluate stands as its line. */
export function identityOfBlock(address: string, block: Block, scope: Scope): Located<ValueMap> {
  const value: ValueMap = block.type === 'data' ? {} : { address };
  for (const name of IDENTIFYING[block.type] ?? []) {
    const origin: Origin | undefined = block.attributes.get(name)?.origin;
    const evaluated = argument(block, name, scope);
    if (evaluated?.kind === 'string' && !evaluated.sensitive) value[name] = evaluated.value;
    else if (origin?.kind === 'file')
      value[name] = `(${lineText(origin.file, origin.line)
        .replace(/^[^=]*=/, '')
        .trim()})`;
  }
  return { value, locate: ([name]) => ({ origin: block.attributes.get(String(name))?.origin ?? block.origin }) };
}
