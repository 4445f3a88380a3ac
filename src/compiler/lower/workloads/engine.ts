import type { Report } from '../../../base/diagnostics/diagnostic.js';
import { locateUnder, type Located } from '../../../base/diagnostics/origin.js';
import type { KubeObject } from '../../../karpenter/types.js';
import type { LoweringContext } from '../fleet.js';
import { admissionPolicy } from './admission-policy.js';
import { codes } from './codes.js';
import { kyvernoPolicy } from './kyverno.js';
import type { Policy } from './policy.js';
import { reportUnknownZones } from './spread.js';

/** The minor versions of Kubernetes that bring MutatingAdmissionPolicy's API versions. */
const BETA = 34;
const STABLE = 36;

/** The policy's objects, for the engine that the user names or the cluster's version implies. */
export function policyObjects(
  policy: Policy,
  { config, values }: LoweringContext,
  report: Report,
): Located<KubeObject>[] {
  const entry = { value: policy.entry, locate: locateUnder(values.locate, ['topologySpread']) };
  if (policy.lacksZones) reportUnknownZones(entry.locate(['spread', 'zones']), report);
  const version = config.kubernetesVersion;
  const kubernetes = version === undefined ? undefined : Number(version.split('.')[1]);
  const { engine } = policy.entry;
  if (engine === undefined && kubernetes === undefined) {
    report(codes.noEngine, {
      ...entry.locate([], 'key'),
      message: `The policy's engine depends on the Kubernetes version, which the config does not give.`,
      fix: 'Add "kubernetesVersion" at the top of the config, or set engine to admission-policy or kyverno.',
    });
    return [];
  }
  if (engine === 'kyverno' || (engine === undefined && (kubernetes ?? 0) < STABLE)) return kyvernoPolicy(policy, entry);
  if (kubernetes !== undefined && kubernetes < BETA) {
    report(codes.noEngine, {
      ...entry.locate(['engine']),
      message: `Kubernetes ${version} has no beta or stable MutatingAdmissionPolicy.`,
      fix: `Use the engine kyverno, or upgrade to 1.${STABLE}.`,
    });
    return [];
  }
  const isBeta = kubernetes !== undefined && kubernetes < STABLE;
  if (isBeta || kubernetes === undefined) {
    report(codes.engineMayBeOff, {
      ...entry.locate(['engine']),
      message: isBeta
        ? `On Kubernetes ${version}, MutatingAdmissionPolicy is v1beta1 and off by default. A managed cluster may not offer it.`
        : `The policy is written as v1, which needs Kubernetes 1.${STABLE}, and the config does not give the version.`,
      fix: `${isBeta ? 'Use the engine kyverno to be safe' : 'Add "kubernetesVersion"'}. "karpctl plan" checks that the cluster serves it.`,
    });
  }
  return admissionPolicy(policy, isBeta ? 'v1beta1' : 'v1', entry);
}
