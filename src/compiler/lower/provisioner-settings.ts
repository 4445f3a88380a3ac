import type { Config } from '../config/config.js';
import type { Code, Report } from '../../base/diagnostics/diagnostic.js';
import { compareQuantities, parseQuantity } from '../../karpenter/quantity.js';

export const codes = {
  noImage: {
    name: 'provisioner-without-image',
    severity: 'error',
    summary: 'The provisioner is on, but has neither an `image` to run nor a `repository` to push one to.',
  },
  requestAboveLimit: {
    name: 'provisioner-request-above-limit',
    severity: 'error',
    summary: 'A request in `provisioner.resources` is above its limit, so the API server would refuse the Deployment.',
  },
  withoutHealing: {
    name: 'replacement-without-healing',
    severity: 'warning',
    summary: '`provisioner.allowNodeReplacement` has no effect unless `heal` is on.',
  },
} as const satisfies Record<string, Code>;

/** Reports the settings that do not fit together. */
export function checkProvisioner(config: Config, report: Report): void {
  if (!config.provisioner.enabled) return;
  const { image, repository, heal, allowNodeReplacement, resources } = config.provisioner;
  if (image === undefined && repository === undefined) {
    report(codes.noImage, {
      ...config.locate(['provisioner', 'enabled']),
      message: 'The provisioner is on, but there is no image to run.',
      fix: 'Set provisioner.repository, and "apply" builds and pushes one. Or set provisioner.image to one that you pushed.',
    });
  }
  for (const name of ['cpu', 'memory'] as const) {
    const [request, limit] = [resources?.requests, resources?.limits].map((side) => parseQuantity(side?.[name] ?? ''));
    if (!request || !limit || compareQuantities(request, limit) <= 0) continue;
    report(codes.requestAboveLimit, {
      ...config.locate(['provisioner', 'resources', 'requests', name]),
      message: `The provisioner's ${name} request is above its limit.`,
      fix: 'Lower the request, or raise the limit.',
    });
  }
  if (allowNodeReplacement && !heal) {
    report(codes.withoutHealing, {
      ...config.locate(['provisioner', 'allowNodeReplacement'], 'key'),
      message: 'allowNodeReplacement has no effect, because healing is off.',
      fix: 'Add "heal: true", or remove this key.',
    });
  }
}
