import { isRegionName, regionOfZone } from '../../../catalog/regions.js';
import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { listed } from '../../../base/diagnostics/wording.js';
import { allows } from '../../../karpenter/constraint.js';
import { LABEL, normalizeLabel } from '../../../karpenter/labels.js';
import { LABELS, listedValues, REQUIREMENTS, wastedEffect } from '../conditions.js';
import type { Rule, RuleContext } from '../rule.js';

export const codes = {
  unknownZone: {
    name: 'unknown-zone',
    severity: 'warning',
    summary:
      "A zone or region is not the cluster's, by the config's region and zones or by a refreshed table. It is an error where it leaves a pool no zone.",
  },
} as const satisfies Record<string, Code>;

const ZONE_ID = /^[a-z]+\d+(-[a-z\d]+)*-(az|wlz)\d+$/;
/** The largest region's zones end at f, so this leaves room for a few more. */
const LETTER_TOO_LATE = /^[a-z-]+\d+[j-z]$/;
const PLACES: readonly string[] = [LABEL.zone, LABEL.zoneId, LABEL.region];

function regionOf({ config }: RuleContext): string | undefined {
  return config.region ?? regionOfZone(config.zones?.[0] ?? '');
}

/** How a region's zone ids start: `apse2` for `ap-southeast-2`. Nothing for a region whose name has another form. */
function idPrefixOf(region: string | undefined): string | undefined {
  const words = /^([a-z]{2})-(north|south|central)?(east|west)?-(\d+)$/.exec(region ?? '');
  return words ? [words[1], words[2]?.[0], words[3]?.[0], words[4]].join('') : undefined;
}

/** Why no node of the cluster can be in a zone, as the rest of a sentence. */
function zoneFault(zone: string, context: RuleContext): string | undefined {
  const { config, catalog } = context;
  const own = regionOfZone(zone);
  const region = regionOf(context);
  if (own === undefined) return ZONE_ID.test(zone) ? `is a zone's id, for ${LABEL.zoneId}` : "is not a zone's name";
  if (region !== undefined && own !== region) return `is outside ${region}`;
  if (catalog.zones && !catalog.zones.has(zone)) return `is not a zone of your account in ${own}`;
  if (!catalog.zones && LETTER_TOO_LATE.test(zone)) return 'ends in a letter that no zone has';
  return config.zones && !config.zones.includes(zone) ? "is not among the config's zones" : undefined;
}

function faultOf(key: string, value: string, context: RuleContext): string | undefined {
  if (key === LABEL.zone) return zoneFault(value, context);
  if (key === LABEL.region) {
    const region = regionOf(context);
    if (!isRegionName(value)) return "is not a region's name";
    return region === undefined || value === region ? undefined : `is not the cluster's region, ${region}`;
  }
  if (!ZONE_ID.test(value)) return "is not a zone's id, such as euw1-az1";
  const prefix = idPrefixOf(regionOf(context));
  if (prefix && !value.startsWith(`${prefix}-`))
    return `is outside ${regionOf(context)}, whose ids start with ${prefix}`;
  const ids = [...(context.catalog.zones?.values() ?? [undefined])];
  return ids.includes(value) || ids.includes(undefined) ? undefined : "is not the id of one of the region's zones";
}

export const zones: Rule = {
  codes,
  config(context, report) {
    context.config.zones?.forEach((zone, index) => {
      const fault = zoneFault(zone, context);
      if (!fault) return;
      const fix = "List the zones of the cluster's subnets.";
      report(codes.unknownZone, { ...context.config.locate(['zones', index]), message: `"${zone}" ${fault}.`, fix });
    });
  },
  pool(pool, context, report) {
    const { requirements, types } = context.launchOf(pool.value);
    const known = context.config.zones;
    const lost = `The pool "${pool.value.metadata.name}" is left with no zone, so its pods stay pending.`;
    const reported = new Set<string>();
    for (const each of listedValues(pool, (key) => PLACES.includes(key))) {
      const { key, value, operator } = each;
      // To keep out a real zone that this cluster lacks does no harm.
      if (
        operator === 'NotIn' &&
        (key === LABEL.zone ? regionOfZone(value) : ZONE_ID.test(value) || isRegionName(value))
      )
        continue;
      const fault = faultOf(key, value, context);
      if (!fault) continue;
      const left = requirements.get(key)?.values ?? [];
      const isFatal = operator === 'In' && types !== 0n && [...left].every((one) => faultOf(key, one, context));
      reported.add(key);
      report(codes.unknownZone, {
        ...each.site(),
        severity: isFatal ? 'error' : 'warning',
        message: isFatal ? `"${value}" ${fault}. ${lost}` : `"${value}" ${fault}, ${wastedEffect(each)}.`,
        fix: key === LABEL.zone && known ? `Use ${listed(known, 'or')}.` : 'Correct it, or remove it.',
      });
    }
    const region = regionOf(context);
    const places = [
      { key: LABEL.zone, own: known ?? [], what: "all of the config's zones" },
      { key: LABEL.region, own: region === undefined ? [] : [region], what: "the cluster's region" },
    ];
    for (const { key, own, what } of places) {
      const constraint = requirements.get(key);
      if (own.length === 0 || !constraint || types === 0n || reported.has(key)) continue;
      if (own.some((place) => allows(constraint, place))) continue;
      const index = pool.value.spec.template.spec.requirements.findIndex((each) => normalizeLabel(each.key) === key);
      report(codes.unknownZone, {
        ...pool.locate(index < 0 ? [...LABELS, key] : [...REQUIREMENTS, index]),
        severity: 'error',
        message: `This excludes ${what}. ${lost}`,
        fix: `Allow ${listed(own, 'or')}.`,
      });
    }
  },
};
