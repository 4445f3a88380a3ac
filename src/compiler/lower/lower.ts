import type { Report } from '../../base/diagnostics/diagnostic.js';
import type { Located } from '../../base/diagnostics/origin.js';
import { isNewerThanKnown } from '../../karpenter/features.js';
import type { ValueMap } from '../../base/tree.js';
import { concernsVolumes } from '../../karpenter/pods/volumes.js';
import { concernsPods } from '../../karpenter/pods/workload.js';
import { versionOfManifests } from '../../karpenter/schema/unstated-version.js';
import type { KubeObject } from '../../karpenter/types.js';
import type { LoweringContext, Lowered, Pass } from './fleet.js';
import { fleetFromManifests } from './manifests.js';
import { declareFleet } from './objects/declare.js';
import { placeClasses } from './placement/index.js';
import { checkProvisioner } from './provisioner-settings.js';
import { retirePools } from './retire.js';
import { stampRevisions } from './revision.js';
import { applySettings } from './settings/index.js';
import { editEntries } from './values/entries.js';
import { passUnknownKeys } from './values/newer-fields.js';
import { readValues } from './values/read.js';
import { valuesSchema } from './values/schema.js';
import { wireController } from './wiring.js';
import { addWorkloads } from './workloads/index.js';

/** From the pools and classes that users declare to those that are rendered, in this order. */
const PASSES: readonly Pass[] = [retirePools, applySettings, addWorkloads, wireController, stampRevisions];

export type Merged = Pick<LoweringContext, 'config' | 'version' | 'merged' | 'controller'>;

export function lower(input: Merged, repair: boolean, report: Report): Lowered {
  const { config, version } = input;
  checkProvisioner(config, report);
  const schema = valuesSchema(version.minor);
  const isNewer = isNewerThanKnown(version.release);
  const merged = isNewer ? editEntries(input.merged, passUnknownKeys(schema), report) : input.merged;
  const context: LoweringContext = { ...input, values: readValues(merged, config, schema, repair, report) };
  const declared = placeClasses(declareFleet(context.values, schema, config, version, report), context, report);
  return { ...context, declared, fleet: PASSES.reduce((fleet, pass) => pass(fleet, context, report), declared) };
}

/** Plain manifests are stock objects already, so no pass runs on them. Their workloads are kept for the rules. */
export function lowerManifests(input: Merged, documents: readonly Located<ValueMap>[], report: Report): Lowered {
  const workloads = documents.filter(
    ({ value }) => concernsPods(value) || concernsVolumes(value),
  ) as Located<KubeObject>[];
  const version = input.config.karpenterVersion === undefined ? versionOfManifests(documents, report) : input.version;
  const fleet = { ...fleetFromManifests(documents, version, report), workloads };
  return { ...input, version, values: input.merged, declared: fleet, fleet };
}
