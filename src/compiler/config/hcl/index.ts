import { KarpctlError, type Report } from '../../../base/diagnostics/diagnostic.js';
import type { Located } from '../../../base/diagnostics/origin.js';
import type { ValueMap } from '../../../base/tree.js';
import { chooseBlock } from './blocks.js';
import { Folder } from '../../../formats/hcl/folder.js';
import { EvaluationError } from '../../../formats/hcl/language/errors.js';
import { mapping, type Mapping } from '../../../formats/hcl/language/value.js';
import { toLocated } from '../../../formats/hcl/needed.js';
import { helmRelease, inPlaceOf } from '../../../formats/hcl/helm-release.js';
import { identityOfBlock } from './identity.js';
import { callConfig, moduleConfig } from './module.js';
import { warnOfOrder, warnOfSecrets } from './release.js';
import { hideSecrets, RootModule } from '../../../formats/hcl/root-module.js';
import { loadGrammar } from '../../../formats/hcl/syntax/grammar.js';
import type { VariableOptions } from '../../../formats/hcl/variables.js';
import { warnOfHelmArguments, warnOfMisspeltVars, warnOfRepeatedKeys, warnOfUnreadFiles } from './warnings.js';

export interface HclOptions extends VariableOptions {
  /** The address of the block to read, where several fit. */
  readonly block?: string | undefined;
  /** The cluster. With it, the block's own `name` is not needed. */
  readonly name?: string | undefined;
}

export interface HclConfig {
  readonly form: 'module' | 'chart';
  /** The block's address. A `.hcl` file of plain arguments has none. */
  readonly block: string | undefined;
  readonly blockArguments?: Located<ValueMap> | undefined;
  /** In the shape of karpctl.yaml. */
  readonly config: Located<ValueMap>;
}

function evaluateConfig(
  folder: Folder,
  { scope }: RootModule,
  options: HclOptions,
  report: Report,
): Omit<HclConfig, 'config'> & { root: Mapping } {
  const needed = (names: Iterable<string>): string[] =>
    [...names].filter((name) => name !== 'name' || options.name === undefined);
  const [plain] = folder.attributes.values();
  if (plain && options.block === undefined) {
    const root = moduleConfig(
      { attributes: folder.attributes, blocks: [] },
      needed(folder.attributes.keys()),
      scope,
      report,
    );
    return { form: 'module', block: undefined, root: { ...root, origin: plain.origin } };
  }
  const instance = chooseBlock(folder, scope, options.block);
  const { address, block } = instance;
  const blockArguments = identityOfBlock(address, block, instance.scope);
  if (block.type === 'module') {
    const root = callConfig(block, needed(['name']), instance.scope, report);
    return { form: 'module', block: address, blockArguments, root: { ...root, origin: block.origin } };
  }
  warnOfHelmArguments(instance, report);
  const release = helmRelease(block, instance.scope);
  warnOfOrder(block, release, report);
  const root = mapping('object', [['karpenter', mapping('object', [['karpenter_resources', release]])]]);
  return { form: 'chart', block: address, blockArguments, root: inPlaceOf(release, root) };
}

/** Reads a `.tf` or `.hcl` file, or a folder of `.tf` files. Throws a `KarpctlError` where it cannot be exact. */
export async function readHclConfig(path: string, options: HclOptions, report: Report): Promise<HclConfig> {
  const grammar = await loadGrammar();
  const sources: Folder['sources'] = [];
  let module: RootModule | undefined;
  try {
    const folder = new Folder(path, grammar, sources);
    module = new RootModule(folder, options, grammar);
    warnOfUnreadFiles(folder, report);
    const { root, ...found } = evaluateConfig(folder, module, options, report);
    warnOfMisspeltVars(Object.keys(options.vars ?? {}), module.variableNames(), folder, report);
    warnOfRepeatedKeys(module.repeatedKeys, report);
    const config = toLocated(root);
    warnOfSecrets(root, report);
    return { ...found, config };
  } catch (error) {
    throw error instanceof EvaluationError ? new KarpctlError([error.toDiagnostic()]) : error;
  } finally {
    hideSecrets(sources, module);
  }
}
