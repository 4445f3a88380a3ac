import { ownSteps, retainedGroups, type ReviewedPlan } from '../../actions/deploy/json.js';
import type { Paint, Style } from '../../base/diagnostics/text.js';
import type { Action } from '../../clients/terraform/plan-json.js';
import { RELEASES } from '../../compiler/emit/terraform/addresses.js';
import type { PlannedChange } from '../../deploy/plan/propose.js';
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

/** All of a plan but its cluster. */
export function planBlocks({ proposal, review }: ReviewedPlan, paint: Paint, verbose: boolean): string[][] {
  const steps = ownSteps(proposal, review);
  const retained = retainedGroups(proposal).map((name) => `  ${name}`);
  return [
    ...changeBlocks(proposal.changes, proposal.revisions !== undefined, paint),
    retained.length > 0 ? ['Old placement groups, which a later apply removes once they are empty:', ...retained] : [],
    steps.length > 0 ? [`${paint('bold', 'Besides Terraform')}:`, ...steps.map((step) => `  * ${step}`)] : [],
    [
      `${paint('bold', 'Nodes')}:`,
      formatImpact(review.impact, paint, verbose)
        .trimEnd()
        .replace(/^(?=.)/gm, '  '),
    ],
  ];
}

export function formatPlan(plan: ReviewedPlan, paint: Paint, verbose = false): string {
  return joinBlocks([
    [`${paint('bold', 'Cluster')}: ${plan.proposal.clusterArn}`],
    ...planBlocks(plan, paint, verbose),
  ]);
}
