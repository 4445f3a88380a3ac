import { KarpctlError, type Report } from '../../../base/diagnostics/diagnostic.js';
import type { Located } from '../../../base/diagnostics/origin.js';
import type { ValueMap } from '../../../base/tree.js';
import { argument, chooseBlock } from './blocks.js';
import { Folder } from '../../../formats/hcl/folder.js';
import { EvaluationError } from '../../../formats/hcl/language/errors.js';
import type { Scope } from '../../../formats/hcl/language/scope.js';
import { mapping, type HclValue, type Mapping } from '../../../formats/hcl/language/value.js';
import { toLocated } from '../../../formats/hcl/needed.js';
import { codes } from './codes.js';
import { helmRelease, inPlaceOf, releaseArgument, reshapeObject, warnOfSecrets } from './release.js';
import { RootModule } from '../../../formats/hcl/root-module.js';
import type { Body } from '../../../formats/hcl/syntax/ast.js';
import { loadGrammar } from '../../../formats/hcl/syntax/grammar.js';
import type { VariableOptions } from '../../../formats/hcl/variables.js';
import {
  warnOfHelmArguments,
  warnOfMisspeltVars,
  warnOfModuleArguments,
  warnOfRepeatedKeys,
  warnOfUnreadFiles,
} from './warnings.js';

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
  /** In the shape of karpctl.yaml. */
  readonly config: Located<ValueMap>;
}

function karpenterArgument(karpenter: HclValue, report: Report): HclValue {
  return reshapeObject(karpenter, (name, value) => {
    if (name === 'karpenter_resources') return reshapeObject(value, releaseArgument);
    if (name !== 'subnet_cidrs') return releaseArgument(name, value);
    report(codes.hclNotRead, {
      origin: value.keyOrigin,
      severity: 'note',
      message: 'karpctl creates no subnets, so subnet_cidrs has no effect.',
      fix: 'Keep the subnets in your own Terraform.',
    });
    return undefined;
  });
}

function moduleConfig(body: Body, names: readonly string[], scope: Scope, report: Report): Mapping {
  const entries = names.flatMap((name) => {
    const value = argument(body, name, scope);
    if (!value || value.kind === 'null') return [];
    return [[name, name === 'karpenter' ? karpenterArgument(value, report) : value] as const];
  });
  return mapping('object', entries);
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
  if (block.type === 'module') {
    warnOfModuleArguments(instance, report);
    const root = moduleConfig(block, needed(['name', 'karpenter']), instance.scope, report);
    return { form: 'module', block: address, root: { ...root, origin: block.origin } };
  }
  warnOfHelmArguments(instance, report);
  const release = helmRelease(block, instance.scope, report);
  const root = mapping('object', [['karpenter', mapping('object', [['karpenter_resources', release]])]]);
  return { form: 'chart', block: address, root: inPlaceOf(release, root) };
}

/**
 * A secret can reach `set_sensitive` from any local, default or template, so where there is one, no excerpt is shown of
 * any file that the HCL is in or includes.
 */
function hideSecrets(sources: Folder['sources'], module: RootModule | undefined): void {
  if (!sources.some(({ text }) => /^[^#\n]*set_sensitive/m.test(text))) return;
  for (const file of [...sources, ...(module?.included.values() ?? [])]) file.confidential = true;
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
