import type { Taken } from '../../deploy/apply/adopt.js';
import { describeTakeover, type Takeover } from '../../deploy/takeover/index.js';
import { releaseId } from '../../clients/helm/ownership.js';
import { displayPath } from '../../base/files/read.js';

const FATES: Record<Taken['record'], string> = {
  removed: 'Its Helm record is removed, and its objects stay in the cluster.',
  trimmed: 'The release no longer lists the adopted objects.',
  imported: "The release is now in karpctl's Terraform state.",
};

function removed(address: string): string[] {
  return ['removed {', `  from = ${address}`, '', '  lifecycle {', '    destroy = false', '  }', '}'];
}

/** Only the old root knows the release's address, so the block has the likeliest one. */
function removedBlock({ name, record }: Taken): string[] {
  const danger = record === 'imported' ? 'would uninstall it' : 'would install it again';
  return [
    `If another Terraform root manages the release, that root ${danger}. Replace its helm_release with this block, and set "from" to that resource's address:`,
    '',
    ...removed(`helm_release.${name.replace(/[^a-z\d]+/g, '_').replace(/^(?=\d)/, '_')}`),
  ];
}

export function formatTaken(taken: Taken): string {
  const lines = [
    `The release ${releaseId(taken)} is backed up in ${displayPath(taken.backup)}. ${FATES[taken.record]}`,
    ...(taken.record === 'trimmed' ? [] : removedBlock(taken)),
  ];
  return `\n${lines.join('\n')}\n`;
}

const LEAVE_STACK = [
  'Deleting the CloudFormation stack would delete these resources. First update the stack with "DeletionPolicy: Retain" on every resource.',
];
const LEAVE_ROOT = [
  'Their old Terraform root would undo these changes, and would destroy the resources if you only deleted its code.',
  'Replace the module with this block, set "from" to its address, and apply that root. Outside a module, write one block for each resource and attachment.',
  '',
  ...removed('module.karpenter'),
  '',
  'If a CloudFormation stack holds them, give every resource "DeletionPolicy: Retain" before you delete the stack.',
];

/** What the old owner of AWS's resources must do. An apply that failed may have imported them too. */
export function formatTakeover(takeover: Takeover): string {
  const lines = [
    `karpctl's Terraform state takes over ${describeTakeover(takeover)}.`,
    ...(takeover.fromCloudFormation ? LEAVE_STACK : LEAVE_ROOT),
  ];
  return takeover.resources.length > 0 ? `\n${lines.join('\n')}\n` : '';
}
