import type { Config } from '../../config/config.js';
import { isNewerThanKnown } from '../../../karpenter/features.js';
import { ENTRY_KINDS } from '../../../karpenter/fields.js';
import type { Report } from '../../../base/diagnostics/diagnostic.js';
import { locateUnder, type Located } from '../../../base/diagnostics/origin.js';
import { formatPath } from '../../../base/diagnostics/path.js';
import { checkObject, checkValue, type Schema } from '../../../karpenter/schema/index.js';
import { objectId, type KubeObject } from '../../../karpenter/types.js';
import type { KarpenterVersion } from '../../../karpenter/version.js';
import { byText, isMap, type ValueMap } from '../../../base/tree.js';
import { codes } from '../codes.js';
import type { Fleet } from '../fleet.js';
import { fleetOf, withoutNulls } from '../manifests.js';
import { entriesOf, isEnabled, objectAt } from '../values/entries.js';
import { forNewerVersion } from '../values/newer-fields.js';
import { asMap, buildObject, globalsOf } from './build.js';
import { checkDiscovery } from './discovery.js';
import { objectLocator } from './locate.js';

function extraObjects(
  { value, locate }: Located<ValueMap>,
  version: KarpenterVersion,
  report: Report,
): Located<ValueMap>[] {
  return Object.entries(asMap(value.extraObjects)).flatMap(([key, item]) => {
    if (!isMap(item)) return [];
    const object = { value: withoutNulls(item), locate: locateUnder(locate, ['extraObjects', key]) };
    if (!checkObject(object, version, report)) return [];
    const section = ENTRY_KINDS.find(({ kind }) => kind === item.kind)?.section;
    if (section === undefined) return [object];
    report(codes.invalidExtra, {
      ...object.locate(['kind']),
      message: 'extraObjects cannot hold a pool or a class.',
      fix: `Move it to ${section}, or to a file under "resources".`,
    });
    return [];
  });
}

/** Reports what the values' schema refuses, and returns the entries that it concerns, as `Kind/name`. */
function checkValues(values: Located<ValueMap>, schema: Schema, isNewer: boolean, report: Report): Set<string> {
  const faulty = new Set<string>();
  checkValue(values, schema, (code, found) => {
    const problem = isNewer ? forNewerVersion(code, found) : found;
    if (!problem) return;
    const object = objectAt(problem.path ?? []);
    faulty.add(object ?? String(problem.path?.[0]));
    report(code, { ...problem, object });
  });
  return faulty;
}

/** The values and the objects built from them are both checked, so one fault can be found twice at one path. */
function oncePerPath(report: Report): [first: Report, second: Report] {
  const seen = new Set<string>();
  return [
    (code, problem) => {
      seen.add(formatPath(problem.path ?? []));
      report(code, problem);
    },
    (code, problem) => {
      if (!seen.has(formatPath(problem.path ?? []))) report(code, problem);
    },
  ];
}

/** Builds each enabled entry's object, and keeps those that the API server would accept. */
export function declareFleet(
  values: Located<ValueMap>,
  schema: Schema,
  config: Config,
  version: KarpenterVersion,
  report: Report,
): Fleet {
  const globals = globalsOf(values.value);
  const documents = new Map(config.documents.map(({ value }) => [objectId(value), withoutNulls(asMap(value.spec))]));
  const [reportVerdict, reportShape] = oncePerPath(report);
  const accepted = new Set<string>();
  const entries = entriesOf(values)
    .filter(isEnabled)
    .sort((a, b) => byText(a.name, b.name));
  const objects = entries.map((named): Located<KubeObject> => {
    const document = documents.get(named.id);
    const value = buildObject(named.kind, named.name, named.entry.value, globals, document);
    const object = { value, locate: objectLocator(named, values, globals, document !== undefined) };
    const hasTerms =
      value.kind !== 'EC2NodeClass' || checkDiscovery(named, values, globals, document !== undefined, report);
    if (hasTerms && checkObject(object, version, reportVerdict)) accepted.add(named.id);
    return object;
  });
  const faulty = checkValues(values, schema, isNewerThanKnown(version.release), reportShape);
  const isSound = (id: string): boolean => accepted.has(id) && !faulty.has(id);
  const fleet = fleetOf(objects, ({ value }) => isSound(objectId(value as KubeObject)));
  const extras = extraObjects(values, version, report) as Located<KubeObject>[];
  return { ...fleet, extras, refused: new Set([...fleet.refused, ...faulty]) };
}
