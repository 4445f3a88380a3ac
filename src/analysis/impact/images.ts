import { amiAlias, effectiveAmiFamily } from '../../karpenter/ami.js';
import { LABEL } from '../../karpenter/labels.js';
import { requirementsOf, unmetLabels } from '../../karpenter/requirements.js';
import type { EC2NodeClassSpec, Requirement } from '../../karpenter/types.js';
import type { Verdict } from './finding.js';
import type { NodeClaim, ResolvedImage } from './types.js';

type Images = readonly ResolvedImage[] | undefined;

const SAME: Verdict = { impact: 'none', reason: 'The terms select the same images.' };
const OTHERS = 'None of the old images is still selected, so every node of the class drifts.';

/** Karpenter chooses the first image that suits a node's type, and the node drifts unless it runs just that one. */
function runsOtherImage(images: readonly ResolvedImage[], { metadata, status }: NodeClaim): boolean | undefined {
  const labels = metadata.labels ?? {};
  if (!status?.imageID) return undefined;
  if (!images.some(({ id }) => id === status.imageID)) return true;
  if (images.every(({ id }) => id === status.imageID)) return false;
  if (!labels[LABEL.arch] || images.some(({ requirements }) => !requirements)) return undefined;
  const suits = ({ requirements }: ResolvedImage): boolean =>
    unmetLabels(requirementsOf(requirements as Requirement[]), labels).length === 0;
  return images.find(suits)?.id !== status.imageID;
}

function idsOf({ amiSelectorTerms }: EC2NodeClassSpec, images: Images): string[] | undefined {
  const ids = (images ?? amiSelectorTerms).map(({ id }) => id);
  return ids.every((id): id is string => Boolean(id)) ? ids : undefined;
}

/** Two pinned releases of a family are different images. Bottlerocket's are named with or without a `v`. */
function pinnedVerdict(before: EC2NodeClassSpec, after: EC2NodeClassSpec): Verdict | undefined {
  const was = amiAlias(before);
  const is = amiAlias(after);
  if (!was || !is) return undefined;
  if (was.family !== is.family) return { impact: 'all', reason: OTHERS };
  if (was.version === 'latest' || is.version === 'latest') return undefined;
  const isSame = is.family === 'Bottlerocket' && was.version.replace(/^v+/, '') === is.version.replace(/^v+/, '');
  const reason =
    'The alias now selects a different image, so every node of the class drifts, provided that AWS has published this release.';
  return isSame ? SAME : { impact: 'all', reason };
}

function listedVerdict(was: string[] | undefined, is: string[] | undefined): Verdict {
  const reason = 'A node drifts if its image is no longer the newest that the terms select for its type.';
  if (!was || !is) return { impact: 'unknown', reason };
  const kept = was.filter((id) => is.includes(id));
  if (kept.length === 0) return { impact: 'all', reason: OTHERS };
  if (is.some((id) => !was.includes(id))) return { impact: 'unknown', reason };
  return kept.length === was.length ? SAME : { impact: 'some', reason };
}

/** What changed `amiSelectorTerms` do. */
export function imageVerdict(before: EC2NodeClassSpec, after: EC2NodeClassSpec, was: Images, is: Images): Verdict {
  if (effectiveAmiFamily(before) !== effectiveAmiFamily(after)) {
    return { impact: 'all', reason: 'Another AMI family drifts every node of the class.' };
  }
  if (is?.length === 0)
    return { impact: 'unknown', reason: 'The new terms match no image, so the class stops working.' };
  const verdict = pinnedVerdict(before, after) ?? listedVerdict(idsOf(before, was), idsOf(after, is));
  const images = is ?? idsOf(after, undefined)?.map((id) => ({ id }));
  return images && verdict !== SAME ? { ...verdict, hits: (claim) => runsOtherImage(images, claim) } : verdict;
}
