import { formatPath, type Path } from '../../base/diagnostics/path.js';
import { effectiveAmiFamily } from '../../karpenter/ami.js';
import { CLASS, entryPath, POOL, type EntryKind, type FieldEffect } from '../../karpenter/fields.js';
import { RETIRED_ANNOTATION } from '../../karpenter/marks.js';
import type { EC2NodeClass, NodePool } from '../../karpenter/types.js';
import type { Value, ValueMap } from '../../base/tree.js';
import { differences, isCertain, type Difference } from './differences.js';
import {
  BEHIND_PLACEHOLDER,
  cautious,
  differenceAt,
  finding,
  harmless,
  type Finding,
  type Pair,
  type Verdict,
} from './finding.js';
import { metadataFindings } from './metadata.js';
import { hasPlaceholder } from './spelling.js';

function isRemovedOrAdded({ before, after }: Difference): boolean {
  return before.value === undefined || after.value === undefined;
}

function isEmpty(value: Value | undefined): boolean {
  return value === '' || value === false || (typeof value === 'object' && Object.keys(value ?? {}).length === 0);
}

/** A field that is part of the hash by which Karpenter tells that a node is out of date. */
function hashed(difference: Difference, kind: EntryKind): Verdict {
  const { before, after } = difference;
  if (kind === POOL && after.path.at(-1) === RETIRED_ANNOTATION && before.value === undefined) {
    return { impact: 'all', reason: 'The pool is retired: its nodes drift, and their pods move to other pools.' };
  }
  const whose = kind === POOL ? 'of the pool' : 'of the class';
  if (isRemovedOrAdded(difference) && isEmpty(before.value ?? after.value)) {
    return {
      impact: 'all',
      reason: `Karpenter hashes an empty value here differently from an absent one, so every node ${whose} drifts.`,
    };
  }
  if (!isRemovedOrAdded(difference) && hasPlaceholder([before.value, after.value])) return BEHIND_PLACEHOLDER;
  return { impact: 'all', reason: `Any change to this field drifts every node ${whose}.` };
}

function replicasVerdict(difference: Difference): Verdict {
  if (isRemovedOrAdded(difference)) {
    return {
      impact: 'unknown',
      reason: 'The API server refuses this edit. Deleting the pool to create it again would delete its nodes.',
    };
  }
  const keeps = Number(difference.after.value);
  if (keeps >= Number(difference.before.value)) return harmless('More nodes are launched, and the running ones stay.');
  const reason =
    'The surplus nodes are removed at once: disruption budgets do not apply, and no replacement is launched first.';
  return { impact: keeps === 0 ? 'all' : 'some', reason, keeps };
}

function disruptionVerdict({ before, after }: Difference): Verdict {
  const field = formatPath(after.path);
  const isKeener = field.endsWith('.consolidationPolicy')
    ? after.value !== 'WhenEmpty'
    : field.endsWith('.consolidateAfter') && before.value === 'Never';
  return isKeener
    ? cautious('No node drifts, but consolidation may now remove or replace nodes that it left alone.')
    : harmless('Disruption settings drift no node.');
}

/** Nothing for the fields that are judged as a whole: in requirements.ts, in selectors.ts, and the AMI family below. */
const JUDGES: Record<FieldEffect, ((difference: Difference, kind: EntryKind) => Verdict) | undefined> = {
  hashed,
  newNodesOnly: () => harmless('It applies only to new nodes.'),
  disruption: disruptionVerdict,
  replicas: replicasVerdict,
  requirements: undefined,
  selects: undefined,
  amiFamily: undefined,
};

function verdictOn(difference: Difference, kind: EntryKind): Verdict | undefined {
  const effect = kind.effects.get(String(entryPath(kind, difference.after.path.slice(1))?.[0]));
  if (!effect) return { impact: 'unknown', reason: 'karpctl does not know this field, nor what it does to nodes.' };
  return JUDGES[effect]?.(difference, kind);
}

function differencesAt(pair: Pair<ValueMap>, path: Path): Difference[] {
  const { before, after } = differenceAt(pair, path);
  return differences(before, after);
}

function fieldFindings(pair: Pair<ValueMap>, kind: EntryKind): Finding[] {
  const inSpec = differencesAt(pair, ['spec']).flatMap((difference) => {
    const verdict = verdictOn(difference, kind);
    if (!verdict) return [];
    return verdict.impact === 'none' && !isCertain(difference) ? [] : [finding(pair, difference, verdict)];
  });
  return [...inSpec, ...metadataFindings(pair)];
}

/** Every edit of a pool but those of its requirements. */
export function poolFieldFindings(pair: Pair<NodePool>): Finding[] {
  return fieldFindings(pair, POOL);
}

/** Every edit of a class but those of its selector terms. */
export function classFieldFindings(pair: Pair<EC2NodeClass>): Finding[] {
  const written = differenceAt(pair, ['spec', 'amiFamily']);
  const was = effectiveAmiFamily(pair.before.value.spec);
  const is = effectiveAmiFamily(pair.after.value.spec);
  // Where only an alias tells the family, the alias's own finding says it all.
  const isNewFamily = (was !== is && isCertain(written)) || hasPlaceholder([was, is]);
  const verdict = hasPlaceholder([was, is])
    ? BEHIND_PLACEHOLDER
    : ({ impact: 'all', reason: 'Another AMI family drifts every node of the class.' } as const);
  return [...(isNewFamily ? [finding(pair, written, verdict)] : []), ...fieldFindings(pair, CLASS)];
}
