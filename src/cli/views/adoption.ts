import type { Taken } from '../../deploy/apply/adopt.js';
import { releaseId } from '../../clients/helm/ownership.js';
import { displayPath } from '../../base/files/read.js';

const FATES: Record<Taken['record'], string> = {
  removed: 'Helm has forgotten it, and its objects stay.',
  trimmed: 'It no longer lists the adopted objects.',
  imported: 'This state now holds it.',
};

/** Only the old root knows the release's address, so the block has the likeliest one. */
function removedBlock({ name, record }: Taken): string[] {
  const danger = record === 'imported' ? 'would uninstall it' : 'would install it again';
  return [
    `If a Terraform root manages it, that root ${danger}. Put this in place of its helm_release, with its address:`,
    '',
    'removed {',
    `  from = helm_release.${name.replace(/[^a-z\d]+/g, '_').replace(/^(?=\d)/, '_')}`,
    '',
    '  lifecycle {',
    '    destroy = false',
    '  }',
    '}',
  ];
}

export function formatTaken(taken: Taken): string {
  const lines = [
    `The release ${releaseId(taken)} is backed up in ${displayPath(taken.backup)}. ${FATES[taken.record]}`,
    ...(taken.record === 'trimmed' ? [] : removedBlock(taken)),
  ];
  return `\n${lines.join('\n')}\n`;
}
