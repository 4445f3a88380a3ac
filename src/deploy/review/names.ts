import { KarpctlError, type Report } from '../../base/diagnostics/diagnostic.js';
import { listed } from '../../base/diagnostics/wording.js';
import { queueExists, ruleExists } from '../../clients/aws/names.js';
import { engineCommand } from '../../clients/terraform/failures.js';
import { codes } from '../codes.js';
import type { Put } from '../plan/account/handover.js';
import type { Proposal } from '../plan/propose.js';
import type { Session } from '../session.js';

const isQueue = ({ type }: Put): boolean => type === 'aws_sqs_queue';

function describe(puts: readonly Put[]): string {
  const names = puts.map((put) => `the ${isQueue(put) ? 'queue' : 'rule'} ${put.name}`);
  return listed(names, 'and', 6);
}

/** Two states that hold one queue each delete it from under the other. */
export async function reportTakenNames({ eks, terraform }: Session, { puts }: Proposal, report: Report): Promise<void> {
  const lookUp = (put: Put): Promise<boolean | KarpctlError> =>
    (isQueue(put) ? queueExists : ruleExists)(eks, put.name).catch((error: unknown) => {
      if (error instanceof KarpctlError) return error;
      throw error;
    });
  const answers = await Promise.all(puts.map(lookUp));
  const fault = answers.find((answer) => answer instanceof KarpctlError)?.diagnostics[0];
  if (fault) {
    const unseen = describe(puts.filter((_, index) => answers[index] instanceof KarpctlError));
    const message = `If AWS already has ${unseen}, the apply silently takes over what exists. ${fault.message}`;
    report(codes.nameTaken, { severity: 'warning', message, fix: fault.fix });
  }
  const taken = puts.filter((_, index) => answers[index] === true);
  const [first] = taken.toSorted((a, b) => Number(isQueue(b)) - Number(isQueue(a)));
  if (!first) return;
  const take = isQueue(first)
    ? `To take it over, set terraform.names.queue to "${first.name}", and apply with --adopt.`
    : `If no other state holds them, import each instead, as in: ${engineCommand(terraform, `import '${first.address}' ${first.name}`)}`;
  const share = isQueue(first)
    ? `To use the queue as it is, with the rules that feed it now, set terraform.queue to "${first.name}".`
    : "To use the queue that the existing rule targets, set terraform.queue to that queue's name.";
  report(codes.nameTaken, {
    message: `AWS already has ${describe(taken)}, which Terraform's state lacks. Terraform would silently take over what exists, instead of failing.`,
    fix: `${share}\n${take}`,
  });
}

export function reportStillNamed({ terraform }: Session, { stillNamed }: Proposal, report: Report): void {
  for (const { setting, name, addresses } of stillNamed) {
    const command = engineCommand(terraform, `state rm ${addresses.map((address) => `'${address}'`).join(' ')}`);
    report(codes.stillNamed, {
      message: `terraform.${setting} says that you manage ${name} yourself, but it or its related resources are still in Terraform's state, so the plan deletes them.`,
      fix: `To have karpctl go on managing it, remove that setting. To manage it yourself, first run: ${command}`,
    });
  }
}
