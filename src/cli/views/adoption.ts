import type { Taken } from '../../deploy/apply/adopt.js';
import { describeTakeover, type Takeover } from '../../deploy/takeover/index.js';
import { releaseId } from '../../clients/helm/ownership.js';
import { displayPath } from '../../base/files/read.js';

const FATES: Record<Taken['record'], string> = {
  removed: 'Helm has forgotten it, and its objects stay.',
  trimmed: 'It no longer lists the adopted objects.',
  imported: 'This state now holds it.',
};

function removed(address: string): string[] {
  return ['removed {', `  from = ${address}`, '', '  lifecycle {', '    destroy = false', '  }', '}'];
}

/** Only the old root knows the release's address, so the block has the likeliest one. */
function removedBlock({ name, record }: Taken): string[] {
  const danger = record === 'imported' ? 'would uninstall it' : 'would install it again';
  return [
    `If a Terraform root manages it, that root ${danger}. Put this in place of its helm_release, with its address:`,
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
  'Deleting the CloudFormation stack would delete them. First update it with "DeletionPolicy: Retain" on every resource.',
];
const LEAVE_ROOT = [
  'Their old Terraform root would undo this, and would delete them with its code. Put this in place of the module that',
  'holds them, with its address, and apply that root. Outside a module, write one block for each resource and attachment.',
  '',
  ...removed('module.karpenter'),
  '',
  'If a CloudFormation stack holds them, give every resource "DeletionPolicy: Retain" before you delete the stack.',
];

/** What the old owner of AWS's resources must do. An apply that failed may have imported them too. */
export function formatTakeover(takeover: Takeover): string {
  const lines = [
    `This state takes over ${describeTakeover(takeover)}.`,
    ...(takeover.fromCloudFormation ? LEAVE_STACK : LEAVE_ROOT),
  ];
  return takeover.resources.length > 0 ? `\n${lines.join('\n')}\n` : '';
}
