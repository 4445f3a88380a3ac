import { DataResource, type TerraformStack } from 'cdktf';
import { RECORD } from '../../../karpenter/marks.js';
import type { Lowered } from '../../lower/fleet.js';
import { readFile } from './from-config.js';
import type { Karpenter } from './karpenter.js';
import { commented } from './layout.js';

/** A rendered chart holds its values, so a plan would show only that its digest changes. */
export function addRecord(stack: TerraformStack, { releases }: Karpenter, { fleet }: Lowered): void {
  const files = Object.entries({ ec2nodeclasses: fleet.nodeClasses, nodepools: fleet.nodePools })
    .filter(([, objects]) => objects.length > 0)
    .map(([name]): [string, string] => [name, readFile(`../manifests/${name}.yaml`)]);
  const dependsOn = releases.resources ? [releases.resources] : [];
  commented(
    'It creates nothing. It puts the pools and classes into each plan, for "karpctl diff --terraform-plan".',
    new DataResource(stack, RECORD, { input: Object.fromEntries(files), dependsOn }),
  );
}
