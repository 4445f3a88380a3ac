import { describe, expect, it } from 'vitest';
import { formatTableFile } from '../../../src/catalog/table-format.js';
import { IRELAND } from '../../catalog/ireland.js';
import { withValues } from '../../support/render.js';
import { brief, entries, req, validate } from './support.js';

const TYPE = 'node.kubernetes.io/instance-type';
const FAMILY = 'karpenter.k8s.aws/instance-family';
const ZONE = 'topology.kubernetes.io/zone';
const ZONE_ID = 'topology.k8s.aws/zone-id';

/** The table offers m5.large in zones a and b, and c5.large only in a. */
const requiring = (list: string[], region = 'eu-west-1') =>
  validate({
    ...withValues(entries({ pool: `requirements:\n${list.join('\n')}` }), `region: ${region}`),
    '.karpctl/catalog/eu-west-1.json': formatTableFile(IRELAND),
  });

describe('with a refreshed table', () => {
  // The first requirement is the one to point at.
  it.each<[string[], string[], string[]]>([
    [['note instance-type-not-offered'], [req(TYPE, 'm5.large, r5.large')], [req(TYPE, 'm5.large, c5.large')]],
    [['note instance-type-not-offered'], [req(FAMILY, 'm5, r5')], [req(FAMILY, 'r5', 'NotIn')]],
    [['error no-instance-types', 'note instance-type-not-offered'], [req(FAMILY, 'r5')], [req(FAMILY, 'c5')]],
    [['note newer-instance-type'], [req(FAMILY, 'm5, m9i')], [req(FAMILY, 'm5')]],
    [['warning unknown-instance-type'], [req(TYPE, 'm5.large, r5.larg')], [req(TYPE, 'm5.large')]],
    [['warning unknown-zone'], [req(ZONE, 'eu-west-1a, eu-west-1c')], [req(ZONE, 'eu-west-1a, eu-west-1b')]],
    [
      ['error no-instance-types', 'warning unknown-zone'],
      [req(ZONE, 'eu-west-1c')],
      [req(ZONE, 'eu-west-1c', 'NotIn')],
    ],
    [['warning unknown-zone'], [req(ZONE_ID, 'euw1-az1, euw1-az3')], [req(ZONE_ID, 'euw1-az1, euw1-az2')]],
    [
      ['warning excluded-instance-type'],
      [req(TYPE, 'm5.large, c5.large'), req(ZONE, 'eu-west-1b')],
      [req(TYPE, 'm5.large, c5.large'), req(ZONE, 'eu-west-1a')],
    ],
    [
      ['error min-values-unmet'],
      [req(ZONE, '', 'Exists', ', minValues: 2'), req(TYPE, 'c5.large')],
      [req(ZONE, '', 'Exists', ', minValues: 2'), req(TYPE, 'm5.large')],
    ],
  ])('%j: %j', async (expected, wrong, right) => {
    expect(brief(await requiring(wrong))).toEqual(expected.map((each) => `${each} @ ${wrong[0]}`));
    expect(await requiring(right)).toEqual([]);
  });

  it('names the region and the types that it lacks', async () => {
    const [found] = await requiring([req(TYPE, 'm5.large, r5.large, t3.large')]);
    expect(found?.message).toContain('eu-west-1 did not offer r5.large or t3.large');
  });

  it("finds no type where a zone's name and an id disagree", async () => {
    const found = await requiring([req(ZONE, 'eu-west-1a'), req(ZONE_ID, 'euw1-az2')]);
    expect(found).toMatchObject([{ code: 'no-instance-types', message: expect.stringContaining('in eu-west-1') }]);
  });

  it("leaves another region's config to the shipped table", async () => {
    expect(await requiring([req(FAMILY, 'r5')], 'us-east-1')).toEqual([]);
  });
});
