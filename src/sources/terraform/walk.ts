// Goes through the blocks of a module and of those that it calls, and hands each to the reader of its kind.

import { diagnostic, KarpctlError } from '../../base/diagnostics/diagnostic.js';
import { displayPath } from '../../base/files/read.js';
import { textOfBlock, type BlockInstance } from '../../formats/hcl/blocks.js';
import { digestOf } from '../../formats/hcl/language/digest.js';
import { EvaluationError } from '../../formats/hcl/language/errors.js';
import { identityOf } from '../../formats/hcl/language/identity.js';
import { gapsOf } from '../../formats/hcl/language/value.js';
import { anyInstance, identityOfBody, repetitionOf, type ModuleNode } from '../../formats/hcl/module-tree.js';
import type { Block } from '../../formats/hcl/syntax/ast.js';
import { codes } from '../../formats/hcl/codes.js';
import { concernsNodes } from '../plain.js';
import { holdsObjects } from '../signs.js';
import { isConfigBlock, textArgument } from './config-blocks.js';
import { explain, USE_PLAN, type BlockYield, type Yield } from './finding.js';
import { isManifestResource, readManifest } from './manifest.js';
import { checkPodIdentity } from './pod-identity.js';
import { readAddOns, readRelease } from './release.js';
import { withoutComments, type ModuleIndex } from './roots.js';

const POOLS_ARGUMENT = /node_?(pool|class|template)|provisioner/i;
const DEPENDS_ON = /^\s*depends_on\s*=\s*\[(?:[^[\]]|\[[^[\]]*\])*\]/m;

type Reader = (instance: BlockInstance) => BlockYield[];

/** Whether a block gave anything of Karpenter's, or may have. */
export function matters({ documents = [], controller, chart, isConfig, unread, onlyIfChanged }: Yield): boolean {
  return documents.some(concernsNodes) || Boolean(controller ?? chart ?? isConfig) || (!!unread && !onlyIfChanged);
}

/** A module from elsewhere that is given pools, or a resource that runs kubectl on them. */
function hidesObjects(block: Block, source: string, text: string): boolean {
  if (block.type !== 'module') return block.type === 'resource' && holdsObjects(text);
  const takesPools = (name: string): boolean => POOLS_ARGUMENT.test(name) && /karpenter|ec2/i.test(source + name);
  return holdsObjects(text) || [...block.attributes.keys()].some(takesPools);
}

function readerOf(module: ModuleNode, index: ModuleIndex, address: string, block: Block): Reader | undefined {
  const text = withoutComments(textOfBlock(block));
  const seemsOurs =
    /karpenter|node_?-?(pool|class)/i.test(module.address + text.replace(DEPENDS_ON, '')) && !/crd/i.test(address);
  const each =
    (read: (instance: BlockInstance, seemsOurs: boolean) => Yield): Reader =>
    (instance) => [{ ...read(instance, seemsOurs), address: module.address + instance.address, origin: block.origin }];
  if (isManifestResource(address)) return each(readManifest);
  if (isConfigBlock(address, block, module.scope, module.files.path)) {
    const unread = `It is in a child module. Name ${displayPath(module.files.path)} by itself, and give its variables with --var.`;
    return each(() => (module.address === '' ? { isConfig: true } : { unread }));
  }
  if (address.startsWith('helm_release.')) return each(readRelease);
  const folder = module.folderOf(block);
  if (folder !== undefined)
    return index.mayHold(folder) ? (instance) => walk(module.child(instance, folder), index) : undefined;
  const source = textArgument(block, 'source', module.scope) ?? '';
  if (block.type === 'module' && /blueprints-addons\b/.test(source)) return each(readAddOns);
  if (block.type === 'module' && block.attributes.has('chart')) return each(readRelease);
  if (!hidesObjects(block, source, text)) return undefined;
  const why =
    block.type === 'module'
      ? `Its module is not in this folder. ${USE_PLAN}`
      : 'It hands Karpenter objects to another program. Pipe "kubectl get nodepools,ec2nodeclasses -o yaml" into "karpctl validate -".';
  // Nothing but its own arguments decides what a resource does. A module may read files.
  return each(({ scope }) => ({
    unread: why,
    digest: block.type === 'module' ? undefined : digestOf(text, identityOfBody(block, scope)),
  }));
}

/** A block that is switched off is still evaluated, so that no other form takes its templates for manifests. */
function switchedOff(read: Reader, instance: BlockInstance): Yield {
  const yields = read(instance);
  const isOurs = ({ documents = [], unread, onlyIfChanged }: Yield): boolean =>
    documents.some(concernsNodes) || (unread !== undefined && !onlyIfChanged);
  if (!yields.some(isOurs)) return {};
  const note = diagnostic(codes.switchedOff, {
    origin: instance.block.origin,
    message: `${instance.address} was not checked, because its count or for_each gives no instance.`,
    fix: 'To check it, give the variable that switches it on with --var.',
  });
  const repetition = /^\s*(?:count|for_each)\s*=.*/m.exec(textOfBlock(instance.block))?.[0] ?? '';
  const isFalse = (name: string): boolean => {
    const value = instance.scope.global?.('var', name, instance.block.origin);
    return value?.kind === 'bool' && !value.value;
  };
  return { diagnostics: [note], switches: (repetition.match(/(?<=\bvar\.)[\w-]+/g) ?? []).filter(isFalse) };
}

function readBlock(module: ModuleNode, index: ModuleIndex, address: string, block: Block): BlockYield[] {
  const place = { address: module.address + address, origin: block.origin };
  try {
    const read = readerOf(module, index, address, block);
    if (!read) return [];
    const { instances, doubt } = repetitionOf(address, block, module.scope);
    if (instances.length === 0) return [{ ...switchedOff(read, anyInstance(address, block, module.scope)), ...place }];
    const yields = instances.flatMap(read);
    if (!doubt || !yields.some(matters)) return yields;
    const unread = `The number of its instances is not known. ${explain(gapsOf([doubt]))}`;
    return [...yields, { ...place, unread, onlyIfChanged: true, digest: identityOf(doubt) }];
  } catch (error) {
    if (!(error instanceof EvaluationError || error instanceof KarpctlError)) throw error;
    const problems = error instanceof KarpctlError ? error.diagnostics : [error.at(block.origin).toDiagnostic()];
    const unread = explain(problems.map((each) => ({ kind: 'problem', diagnostic: each })));
    const isOurs =
      block.type === 'module' ||
      isManifestResource(address) ||
      /karpenter|node_?(pool|class)/i.test(textOfBlock(block));
    return isOurs ? [{ ...place, unread }] : [];
  }
}

export function walk(module: ModuleNode, index: ModuleIndex): BlockYield[] {
  const yields = [...module.files.own.blocks]
    .filter(([, { type }]) => ['resource', 'module', 'data'].includes(type))
    .flatMap(([address, block]) => readBlock(module, index, address, block));
  return [...yields, ...checkPodIdentity(module, yields)];
}
