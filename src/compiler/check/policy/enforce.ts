import type { Report } from '../../../base/diagnostics/diagnostic.js';
import type { PolicySource } from '../../config/config.js';
import type { CompileOptions } from '../../config/options.js';
import type { Lowered } from '../../lower/fleet.js';

/** A config's policies count wherever its checks do, and a flag's always. CEL is loaded only where there is one. */
export async function enforcePolicies(lowered: Lowered, options: CompileOptions, report: Report): Promise<void> {
  const { checks = true, schemaOnly, policies = [], policiesWarn, cache } = options;
  const sources: PolicySource[] = [
    ...(policiesWarn || (checks && !schemaOnly) ? lowered.config.policies : []),
    ...policies.map((path): PolicySource => ({
      path,
      namedAt: { origin: { kind: 'flag', flag: `--policy ${path}` } },
    })),
  ];
  if (sources.length === 0) return;
  const warn: Report = (code, problem) =>
    report(code, { ...problem, severity: (problem.severity ?? code.severity) === 'note' ? 'note' : 'warning' });
  const { checkPolicies } = await import('./check.js');
  await checkPolicies(sources, lowered, policiesWarn ? warn : report, cache);
}
