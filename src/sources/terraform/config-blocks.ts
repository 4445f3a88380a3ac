// The blocks that the compiler reads as a config: DND-IT's module and chart, and karpctl's own.

import { resolve } from 'node:path';
import { argument, isHelm, textOfBlock } from '../../formats/hcl/blocks.js';
import type { Scope } from '../../formats/hcl/language/scope.js';
import { isMapping } from '../../formats/hcl/language/value.js';
import type { Block } from '../../formats/hcl/syntax/ast.js';
import { glance } from '../tree.js';
import { terraformFilesIn } from './roots.js';

const MODULE_SOURCE = /(?:tx-pts-dai|dnd-it)\/(?:terraform-aws-)?kubernetes-platform(?:\/aws|\.git)?(?:\?.*)?$/i;
const CHART_NAME = /(?:^|\/)karpenter-resources(?:\/|[-:]v?\d[^/]*|\.tgz)?$/;
const CHART_OWNER = /dnd-it|tx-pts-dai/i;
/** Keys of the chart's values that other charts of pools spell otherwise. */
const CHART_KEY = /eksDiscovery|ec2NodeClasses/;

export function textArgument(block: Block, name: string, scope: Scope): string | undefined {
  const value = argument(block, name, scope);
  return value?.kind === 'string' ? value.value : undefined;
}

function isOwnModule(block: Block, scope: Scope, folder: string): boolean {
  const source = textArgument(block, 'source', scope) ?? '';
  const names = [...block.attributes.keys()];
  if (MODULE_SOURCE.test(source) || names.some((name) => /^karpenter_resources_helm_(set|values)$/.test(name)))
    return true;
  const karpenter = argument(block, 'karpenter', scope);
  if (!karpenter) return false;
  if (isMapping(karpenter) && karpenter.entries.has('karpenter_resources')) return true;
  if (!/^(\.|$)/.test(source)) return /karpctl|kubernetes-platform/i.test(source);
  const files = source === '' ? [] : terraformFilesIn(resolve(folder, source));
  if (files.length === 0) return !block.attributes.has('enable_karpenter');
  return files.some((file) => /\.karpenter\b.*karpenter_resources/.test(glance(file) ?? ''));
}

function isOwnChart(block: Block, scope: Scope): boolean {
  const chart = textArgument(block, 'chart', scope);
  if (!CHART_NAME.test(chart ?? textArgument(block, 'name', scope) ?? '')) return false;
  const place = textArgument(block, 'repository', scope) ?? (chart?.includes('/') ? chart : undefined);
  if (place === undefined || CHART_OWNER.test(place)) return true;
  return CHART_KEY.test(glance(resolve(scope.host.folder, place, 'values.yaml')) ?? textOfBlock(block));
}

/** A name is not enough: another module may take a `karpenter` argument, and anyone may call a chart so. */
export function isConfigBlock(address: string, block: Block, scope: Scope, folder = scope.host.folder): boolean {
  if (isHelm(address)) return isOwnChart(block, scope);
  return block.type === 'module' && isOwnModule(block, scope, folder);
}
