import { impactJson } from '../../actions/diff/json.js';
import type { Diagnostic } from '../../base/diagnostics/diagnostic.js';
import { diagnosticJson } from '../../base/diagnostics/json.js';
import type { Paint, Style } from '../../base/diagnostics/text.js';
import { listed } from '../../base/diagnostics/wording.js';
import { releaseId } from '../../clients/helm/ownership.js';
import type { Action } from '../../clients/terraform/plan-json.js';
import { RELEASES } from '../../compiler/emit/terraform/addresses.js';
import type { PlannedChange, Proposal } from '../../deploy/plan/propose.js';
import { CONSENTS } from '../../deploy/review/guards.js';
import type { Review } from '../../deploy/review/review.js';
import { objectId } from '../../karpenter/types.js';
import { formatImpact } from './impact.js';

const ACTIONS: Record<Action, { sign: string; style: Style; aws: string; helm: string }> = {
  create: { sign: '+', style: 'green', aws: 'add', helm: 'install' },
  update: { sign: '~', style: 'yellow', aws: 'change', helm: 'upgrade' },
  replace: { sign: '±', style: 'red', aws: 'replace', helm: 'uninstall and install again' },
  delete: { sign: '-', style: 'red', aws: 'destroy', helm: 'uninstall' },
  forget: { sign: '.', style: 'yellow', aws: 'forget', helm: 'forget' },
  none: { sign: '<', style: 'cyan', aws: 'import', helm: 'import' },
};

const RELEASE_NAMES = new Map<string, string>(Object.values(RELEASES).map(({ address, name }) => [address, name]));

/** Two or more resources of one type take one line, unless they are edited or replaced. */
function awsLines(changes: readonly PlannedChange[], action: Action): string[] {
  const byType = new Map<string, string[]>();
  for (const { address, attributes, imported } of changes.filter((change) => change.action === action)) {
    const [type = '', ...name] = address.split('.');
    const details = [...(imported ? ['imported'] : []), ...attributes.filter((each) => each !== 'tags_all')];
    const key = action === 'create' || action === 'delete' ? type : address;
    const line = `${type}.${name.join('.')}${details.length > 0 ? ` (${details.join(', ')})` : ''}`;
    byType.set(key, [...(byType.get(key) ?? []), line]);
  }
  return [...byType].flatMap(([type, lines]) =>
    lines.length > 1 && type !== 'aws_placement_group' ? [`${type} (${lines.length})`] : lines,
  );
}

function awsSection(changes: readonly PlannedChange[], paint: Paint): string[] {
  const actions = (Object.keys(ACTIONS) as Action[]).filter((action) => changes.some((each) => each.action === action));
  const totals = actions.map(
    (action) => `${changes.filter((each) => each.action === action).length} to ${ACTIONS[action].aws}`,
  );
  return [
    `${paint('bold', 'AWS')}: ${totals.join(', ') || 'no changes'}`,
    ...actions.flatMap((action) =>
      awsLines(changes, action).map((line) => `  ${paint(ACTIONS[action].style, ACTIONS[action].sign)} ${line}`),
    ),
  ];
}

function helmSection(changes: readonly PlannedChange[], paint: Paint): string[] {
  const lines = [...RELEASE_NAMES].flatMap(([address, name]) =>
    changes
      .filter((change) => change.address === address)
      .map(({ action, imported }) => {
        const { sign, style, helm } = ACTIONS[action];
        return `  ${paint(style, sign)} ${name}: ${imported && action !== 'none' ? 'import and ' : ''}${helm}`;
      }),
  );
  return [`${paint('bold', 'Helm releases')}:${lines.length > 0 ? '' : ' no changes'}`, ...lines];
}

/** Terraform's part of a plan, in a few lines. Without the cluster, what it says of the releases means nothing. */
export function changeBlocks(changes: readonly PlannedChange[], seesCluster: boolean, paint: Paint): string[][] {
  const aws = changes.filter(({ address }) => !RELEASE_NAMES.has(address));
  return [
    awsSection(aws, paint),
    seesCluster ? helmSection(changes, paint) : [`${paint('bold', 'Helm releases')}: unknown`],
  ];
}

export function joinBlocks(blocks: readonly (readonly string[])[]): string {
  return blocks.flatMap((lines) => (lines.length > 0 ? [`${lines.join('\n')}\n`] : [])).join('\n');
}

/** What karpctl does itself, around Terraform. */
function ownSteps({ image, groups, releases }: Proposal, { stuck, adoption, writes }: Review): string[] {
  const some = (names: readonly string[], step: (list: string) => string): string[] =>
    names.length > 0 ? [step(listed(names, 'and', 6))] : [];
  const adopted = new Set(adoption.objects.map(({ object }) => objectId(object)));
  return [
    ...(image && releases.provisioner && releases.provisioner.action !== 'none'
      ? [`build and push ${image.reference}`]
      : []),
    ...stuck.map((release) => `mark ${releaseId(release)} as failed: an interrupted run left it ${release.status}`),
    ...adoption.releases.map((release) => `back up the release ${releaseId(release)}, and take it over`),
    ...adoption.donors.map(({ release, record }) =>
      record === 'removed'
        ? `back up and remove the record of the release ${releaseId(release)}`
        : `back up the record of the release ${releaseId(release)}, and take the adopted objects out of it`,
    ),
    ...some([...adopted], (list) => `adopt ${list}, in place`),
    ...some(
      writes.map(objectId).filter((id) => !adopted.has(id)),
      (list) => `write ${list} as the config says`,
    ),
    ...some(groups.released, (list) => `hand ${list} over to the provisioner`),
  ];
}

export function neededFlags({ guards }: Pick<Review, 'guards'>): string[] {
  return [...new Set(guards.map(({ consent }) => CONSENTS[consent].flag))];
}

function retainedGroups({ groups: { retained, released } }: Proposal): string[] {
  return Object.keys(retained).filter((name) => !released.includes(name));
}

export function formatPlan(proposal: Proposal, review: Review, paint: Paint): string {
  const steps = ownSteps(proposal, review);
  const retained = retainedGroups(proposal).map((name) => `  ${name}`);
  return joinBlocks([
    [`${paint('bold', 'Cluster')}: ${proposal.clusterArn}`],
    ...changeBlocks(proposal.changes, proposal.revisions !== undefined, paint),
    retained.length > 0 ? ['Old placement groups, which a later apply removes once they are empty:', ...retained] : [],
    steps.length > 0 ? [`${paint('bold', 'Besides Terraform')}:`, ...steps.map((step) => `  * ${step}`)] : [],
    [
      `${paint('bold', 'Nodes')}:`,
      formatImpact(review.impact, paint)
        .trimEnd()
        .replace(/^(?=.)/gm, '  '),
    ],
  ]);
}

/** What `plan --format json` prints. It holds no value of Terraform's, since those can be sensitive. */
export function planJson(
  proposal: Proposal,
  review: Review,
  changed: boolean,
  diagnostics: readonly Diagnostic[],
): object {
  return {
    cluster: proposal.clusterArn,
    clusterRead: review.known,
    resources: proposal.changes.map(({ address, action, imported }) => ({ address, action, imported })),
    retainedPlacementGroups: retainedGroups(proposal),
    steps: ownSteps(proposal, review),
    ...impactJson(review.impact),
    changed,
    needs: neededFlags(review),
    diagnostics: diagnostics.map(diagnosticJson),
  };
}
