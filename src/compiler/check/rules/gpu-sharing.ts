import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { getPath } from '../../../base/tree.js';
import { has } from '../../../karpenter/features.js';
import { isSwitchedOn, knowsController } from '../controller-switches.js';
import type { Rule } from '../rule.js';

export const codes = {
  invalidGpuSharing: {
    name: 'invalid-gpu-sharing',
    severity: 'error',
    summary:
      "A class's annotation nvidia-consumable-capacity has an unknown value, or its feature gate is off, so the class is not ready.",
  },
} as const satisfies Record<string, Code>;

const ANNOTATION = 'karpenter.k8s.aws/nvidia-consumable-capacity';

export const gpuSharing: Rule = {
  codes,
  nodeClass({ value, locate }, { version, config, controller }, report) {
    const mode = value.metadata.annotations?.[ANNOTATION];
    if (!mode || mode === 'disabled' || !has(version, 'draDrivers')) return;
    const site = locate(['metadata', 'annotations', ANNOTATION]);
    const isOn = isSwitchedOn(controller.value, 'draNVIDIAGPU') || getPath(controller.value, ['settings', 'enableDRA']);
    if (!/^(memory|unlimited|\+?0*[1-9]\d*)$/.test(mode)) {
      report(codes.invalidGpuSharing, {
        ...site,
        message: 'Karpenter does not know this way to share a GPU, so it marks the class as not ready.',
        fix: 'Use "disabled", "memory", "unlimited" or a number of shares, such as "4".',
      });
    } else if (!isOn && knowsController(config)) {
      report(codes.invalidGpuSharing, {
        ...site,
        message: "The class shares GPUs, but the controller's feature gate for that is off, so the class is not ready.",
        fix: "Set settings.awsFeatureGates.draNVIDIAGPU to true in the controller's values.",
      });
    }
  },
};
