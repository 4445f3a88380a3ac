import { failure, type KarpctlError } from '../../../base/diagnostics/diagnostic.js';
import { didYouMean, listed } from '../../../base/diagnostics/wording.js';
import type { Folder } from '../../../formats/hcl/folder.js';
import { instancesOf, isHelm, type BlockInstance } from '../../../formats/hcl/blocks.js';
import type { Scope } from '../../../formats/hcl/language/scope.js';
import { isConfigBlock } from '../../../sources/terraform/config-blocks.js';
import { codes } from './codes.js';

function choices(addresses: readonly string[]): string {
  return listed(
    addresses.map((each) => `--block ${each.includes('[') ? `'${each}'` : each}`),
    'or',
    10,
  );
}

function noBlock(folder: Folder, wanted: string | undefined, usable: readonly string[]): KarpctlError {
  const unread = folder.foreignNames();
  const miscased = [...folder.own.blocks.values()]
    .flatMap(({ type, attributes }) => (type === 'module' ? [...attributes] : []))
    .find(([name]) => name !== 'karpenter' && name.toLowerCase() === 'karpenter');
  if (miscased && wanted === undefined) {
    const [name, { origin }] = miscased;
    const message = 'No module block has a "karpenter" argument.';
    return failure(codes.hclBlock, { origin, message, fix: didYouMean(name, ['karpenter']) });
  }
  const message = wanted
    ? `There is no block ${wanted} that configures Karpenter.`
    : "No block calls DND-IT's module or karpctl's, and no helm_release or helm_template block installs their chart karpenter-resources.";
  const isChoice = wanted !== undefined && usable.length > 0;
  const fixes = [
    isChoice
      ? `Choose one with ${choices(usable)}.`
      : 'Name the file or the folder that holds such a block. For pools made in any other way, run "karpctl import".',
    !isChoice && usable.length > 0 && `Only for a copy of one of them under another name, pass ${choices(usable)}.`,
    unread.length > 0 && `karpctl does not read ${listed(unread)}.`,
  ];
  return failure(codes.hclBlock, { message, fix: fixes.filter(Boolean).join('\n') });
}

/** The one block that configures Karpenter. `--block` may also name a Helm block of a copy of the chart. */
export function chooseBlock(folder: Folder, scope: Scope, wanted: string | undefined): BlockInstance {
  const usable = [...folder.own.blocks].filter(
    ([address, block]) =>
      isHelm(address) ||
      (block.type === 'module' && block.attributes.has('karpenter')) ||
      isConfigBlock(address, block, scope),
  );
  const address = wanted?.replace(/^resource\./, '').replace(/^helm_template\./, 'data.$&');
  const blocks = usable.filter(([each, block]) =>
    address ? each === address.replace(/\[.*/s, '') : isConfigBlock(each, block, scope),
  );
  const [first] = blocks;
  if (!first)
    throw noBlock(
      folder,
      wanted,
      usable.map(([each]) => each),
    );
  const all = blocks.flatMap(([each, block]) => instancesOf(each, block, scope));
  const instances = all.filter((instance) => !address?.includes('[') || instance.address === address);
  const [only, second] = instances;
  if (only && !second) return only;
  if (second) {
    const addresses = instances.map((instance) => instance.address);
    const message = `Several blocks configure Karpenter: ${listed(addresses, 'and', 10)}.`;
    throw failure(codes.hclBlock, {
      origin: second.block.origin,
      message,
      fix: `Choose one with ${choices(addresses)}.`,
    });
  }
  if (all.length > 0)
    throw noBlock(
      folder,
      wanted,
      all.map((instance) => instance.address),
    );
  throw failure(codes.hclBlock, {
    origin: first[1].origin,
    message: `${first[0]} is switched off: its count or for_each gives no instance.`,
    fix: 'Give the variable that switches it on with --var.',
  });
}
