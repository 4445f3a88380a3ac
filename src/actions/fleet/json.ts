import { diagnosticJson } from '../../base/diagnostics/json.js';
import type { EnvironmentReport } from '../results.js';
import type { Outcome } from './survey.js';

export function outcomeJson<T, Json>(
  { environment, result, diagnostics }: Outcome<T>,
  toJson: (result: T) => Json,
  failed: boolean = result === undefined,
): EnvironmentReport<Json> {
  return {
    environment,
    failed,
    result: result === undefined ? null : toJson(result),
    diagnostics: diagnostics.map(diagnosticJson),
  };
}
