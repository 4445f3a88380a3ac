import { createHash } from 'node:crypto';
import { fitName } from '../../../base/aws-names.js';
import type { Code, Report } from '../../../base/diagnostics/diagnostic.js';
import type { Located, Site } from '../../../base/diagnostics/origin.js';
import { startsWith } from '../../../base/diagnostics/path.js';
import { firstMinor, has } from '../../../karpenter/features.js';
import { PLACEMENT_ANNOTATION, type PlacementGroup } from '../../../karpenter/placement.js';
import { codes as schemaCodes } from '../../../karpenter/schema/codes.js';
import { objectId, type EC2NodeClass } from '../../../karpenter/types.js';
import { getPath, isMap, withPath } from '../../../base/tree.js';
import type { LoweringContext, Pass } from '../fleet.js';
import { reportOn } from '../values/entries.js';
import { GROUP_ARN, readPlacement, type GroupShape } from './strategies.js';

export const codes = {
  oddArn: {
    name: 'placement-arn',
    severity: 'warning',
    summary:
      "An existing placement group's ARN has an account that is not 12 digits, or another region than the config's.",
  },
  needsCluster: {
    name: 'placement-needs-cluster',
    severity: 'error',
    summary: 'A placement group is named after its cluster, and no cluster is named.',
  },
} as const satisfies Record<string, Code>;

const LONGEST_NAME = 255;
const SELECTOR = ['spec', 'placementGroupSelector'];
const ANNOTATION = ['metadata', 'annotations', PLACEMENT_ANNOTATION];

/** A group cannot be edited, so another strategy gives another name. Clusters store this name: it must never change. */
function groupName(cluster: string, nodeClass: string, { strategy, spreadLevel, partitionCount }: GroupShape): string {
  const hash = createHash('sha256')
    .update(`${strategy}/${spreadLevel ?? partitionCount ?? ''}`)
    .digest('hex')
    .slice(0, 8);
  return `${fitName(`${cluster}-${nodeClass}`, LONGEST_NAME - hash.length - 1)}-${hash}`;
}

function existingSelector(
  arn: string,
  site: Site,
  { config }: LoweringContext,
  report: Report,
): { id: string } | { name: string } {
  const { region = '', account = '', group = '' } = GROUP_ARN.exec(arn)?.groups ?? {};
  const fix = 'Check the ARN. Karpenter looks the group up by its last segment alone.';
  if (!/^\d{12}$/.test(account)) {
    report(codes.oddArn, { ...site, message: `The account "${account}" of this ARN is not 12 digits.`, fix });
  }
  if (config.region !== undefined && region !== config.region) {
    report(codes.oddArn, {
      ...site,
      message: `This group is in ${region}, but the cluster is in ${config.region}.`,
      fix,
    });
  }
  return /^pg-[0-9a-f]+$/.test(group) ? { id: group } : { name: group };
}

/** Reports why a class cannot take a strategy, and says whether it can. */
function canPlace(nodeClass: Located<EC2NodeClass>, site: Site, { version }: LoweringContext, report: Report): boolean {
  if (!has(version, 'placementGroups')) {
    const since = firstMinor('placementGroups');
    report(schemaCodes.needsNewerKarpenter, {
      ...site,
      message: `A placement strategy needs Karpenter 1.${since} or later, and this is ${version.release}.`,
      fix: `Set karpenter.version to 1.${since} or later, or remove placementStrategy.`,
    });
    return false;
  }
  if (nodeClass.value.spec.placementGroupSelector) {
    report(schemaCodes.conflictingFields, {
      ...nodeClass.locate(SELECTOR, 'key'),
      message: 'placementGroupSelector and placementStrategy both choose the placement group.',
      fix: 'Remove one of them.',
    });
    return false;
  }
  return true;
}

function place(
  nodeClass: Located<EC2NodeClass>,
  context: LoweringContext,
  groups: PlacementGroup[],
  report: Report,
): Located<EC2NodeClass> {
  const { name } = nodeClass.value.metadata;
  const path = ['ec2NodeClasses', name, 'placementStrategy'];
  const written = getPath(context.values.value, path);
  const { key, placement } = (isMap(written) && readPlacement(written)) || {};
  if (key === undefined || !placement) return nodeClass;
  const site = context.values.locate([...path, key], 'key');
  if (!canPlace(nodeClass, site, context, report)) return nodeClass;

  const located = (value: EC2NodeClass, from: Site): Located<EC2NodeClass> => ({
    value,
    locate: (at, part) => (startsWith(at, SELECTOR) || startsWith(at, ANNOTATION) ? from : nodeClass.locate(at, part)),
  });
  if ('arn' in placement) {
    const arnSite = context.values.locate([...path, key, 'arn']);
    return located(
      withPath(nodeClass.value, SELECTOR, existingSelector(placement.arn, arnSite, context, report)),
      arnSite,
    );
  }
  if (context.config.name === undefined) {
    const message = 'A placement group is named after its cluster, and no cluster is named.';
    report(codes.needsCluster, {
      ...site,
      message,
      fix: 'Pass --name CLUSTER, or set global.eksDiscovery.clusterName.',
    });
    return nodeClass;
  }
  const group = { name: groupName(context.config.name, name, placement.create), nodeClass: name, ...placement.create };
  groups.push(group);
  return located(
    withPath(withPath(nodeClass.value, SELECTOR, { name: group.name }), ANNOTATION, JSON.stringify(group)),
    site,
  );
}

/** Lowers `ec2NodeClasses.NAME.placementStrategy` to a group to create and the class's `placementGroupSelector`. */
export const placeClasses: Pass = (fleet, context, report) => {
  const placementGroups: PlacementGroup[] = [];
  const nodeClasses = fleet.nodeClasses.map((each) =>
    place(each, context, placementGroups, reportOn(objectId(each.value), report)),
  );
  return { ...fleet, nodeClasses, placementGroups };
};
