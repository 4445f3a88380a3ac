import { amiAlias } from '../../karpenter/ami.js';
import { constraintOf } from '../../karpenter/constraint.js';
import { has } from '../../karpenter/features.js';
import { LABEL } from '../../karpenter/labels.js';
import type { EC2NodeClass } from '../../karpenter/types.js';
import type { KarpenterVersion } from '../../karpenter/version.js';
import type { Finding } from './finding.js';
import { narrowingVerdicts, type Population } from './narrowing.js';
import type { NodeClaim, Side } from './types.js';

/** Which of Bottlerocket's images its alias gives a type with Neuron devices. */
function neuronImage(version: KarpenterVersion): string | undefined {
  if (has(version, 'bottlerocketNeuronImages')) return 'the standard image';
  return has(version, 'neuronInfo') ? undefined : 'the NVIDIA image';
}

function hasAccelerator({ metadata: { labels = {} } }: NodeClaim): boolean | undefined {
  return Object.hasOwn(labels, LABEL.instanceType) ? Object.hasOwn(labels, LABEL.acceleratorCount) : undefined;
}

/** A change of version that gives a pool's Neuron nodes another image than the one that they run. */
export function neuronFindings(
  { version: was }: Side,
  { version: is, versionSite = {} }: Side,
  nodeClass: EC2NodeClass | undefined,
  population: () => Population,
): Finding[] {
  const image = was && neuronImage(was);
  if (!image || !is || image === neuronImage(is)) return [];
  if (!nodeClass || amiAlias(nodeClass.spec)?.family !== 'Bottlerocket') return [];
  // The nodes that drift are those that a requirement for no accelerator would exclude.
  const without = new Map([[LABEL.acceleratorCount, constraintOf('DoesNotExist')]]);
  const impact = narrowingVerdicts(without, population()).get(LABEL.acceleratorCount)?.impact ?? 'some';
  if (impact === 'none') return [];
  const reason = `Nodes with Neuron devices drift: Bottlerocket's alias gave them ${image}, and now gives them ${neuronImage(is) ?? 'none'}.`;
  const change = { object: 'Karpenter', field: 'version', old: was.release, new: is.release };
  return [{ ...change, impact, reason, hits: hasAccelerator, site: versionSite, side: 'new' }];
}
