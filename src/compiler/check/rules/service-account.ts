import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { getPath, isMap } from '../../../base/tree.js';
import { knowsController } from '../controller-switches.js';
import { toSilence, type Rule } from '../rule.js';

export const codes = {
  unannotatedServiceAccount: {
    name: 'service-account-not-created',
    severity: 'warning',
    summary: "The chart does not create the controller's ServiceAccount, so IRSA's annotation goes nowhere.",
  },
} as const satisfies Record<string, Code>;

const CREATE = ['serviceAccount', 'create'];
const ROLE_ARN = 'eks.amazonaws.com/role-arn';

export const serviceAccount: Rule = {
  codes,
  config({ config, controller }, report) {
    const create = getPath(controller.supplied, CREATE);
    if (create !== false && create !== null) return;
    const { identity, controllerRole } = config.terraform;
    const annotations = getPath(controller.supplied, ['serviceAccount', 'annotations']);
    const isWired = knowsController(config) && identity === 'irsa' && controllerRole !== false;
    if (!isWired && !(isMap(annotations) && annotations[ROLE_ARN])) return;
    report(codes.unannotatedServiceAccount, {
      ...controller.locate(CREATE),
      message: `With IRSA the controller gets its role from the annotation ${ROLE_ARN}, which the chart puts only on a ServiceAccount that it creates.`,
      fix: `Remove serviceAccount.create. Or annotate your own ServiceAccount with the ARN of the controller's role, and ${toSilence(codes.unannotatedServiceAccount)}`,
    });
  },
};
