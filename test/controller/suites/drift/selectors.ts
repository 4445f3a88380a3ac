import type { Json } from '../../../e2e/rig/kube-client.js';
import { DISCOVERY, RELEASES } from '../../../e2e/rig/living/world.js';
import type { Fields } from '../objects.js';
import { edited, ONE_NODE, THREE_NODES } from './edits.js';

export const ids = (...all: string[]) => all.map((id) => ({ id }));
export const tagged = (...all: Json[]) => all.map((tags) => ({ tags }));
const alias = (text: string) => [{ alias: text }];

/** Each takes the place of the plain class's terms. */
export const SELECTORS: Record<string, Record<string, Json[]>> = {
  subnetSelectorTerms: {
    'subnets-same-by-id': ids('subnet-0a1', 'subnet-0b1', 'subnet-0c1'),
    'subnets-same-by-tag': tagged({ tier: 'private' }),
    'subnets-added': tagged(DISCOVERY, { tier: 'spare' }),
    'subnets-any-value': tagged({ tier: '*' }),
    'subnets-fewer': tagged({ ...DISCOVERY, zone: 'a' }),
    'subnets-other-in-zone': ids('subnet-0a2', 'subnet-0b1', 'subnet-0c1'),
    'subnets-all-other': tagged({ tier: 'spare' }),
  },
  securityGroupSelectorTerms: {
    'groups-same-by-name': [{ name: 'nodes' }],
    'groups-same-by-id': ids('sg-01'),
    'groups-overlapping-terms': [...tagged(DISCOVERY), { name: 'node*' }],
    'groups-added': [...tagged(DISCOVERY), { name: 'databases' }],
    'groups-other': ids('sg-03'),
  },
  amiSelectorTerms: {
    'image-newer': alias(`al2023@${RELEASES.eks[2]}`),
    'image-older': alias(`al2023@${RELEASES.eks[0]}`),
    'image-to-latest': alias('al2023@latest'),
    'image-other-family': alias(`bottlerocket@v${RELEASES.bottlerocket[0]}`),
  },
};

function between(name: string, field: string, was: Json, is: Json, needs: Fields = {}, nodes = THREE_NODES) {
  return edited(name, { class: { ...needs, [field]: was } }, { class: { [field]: is } }, nodes);
}

const ofAlias = (name: string, was: string, is: string) =>
  between(`image-${name}`, 'amiSelectorTerms', alias(was), alias(is));
const ofImages = (name: string, was: Json[], is: Json[]) =>
  between(`image-${name}`, 'amiSelectorTerms', was, is, { amiFamily: 'AL2023' });
const FIRST_IMAGES = ids('ami-0a1', 'ami-0b1');

export const selectorScenarios = [
  ...Object.entries(SELECTORS).flatMap(([field, cases]) =>
    Object.entries(cases).map(([name, terms]) => edited(name, {}, { class: { [field]: terms } }, THREE_NODES)),
  ),
  between('groups-fewer', 'securityGroupSelectorTerms', ids('sg-01', 'sg-02'), ids('sg-01'), {}, ONE_NODE),
  between('groups-reordered', 'securityGroupSelectorTerms', ids('sg-01', 'sg-02'), ids('sg-02', 'sg-01'), {}, ONE_NODE),
  edited('subnets-none', {}, { class: { subnetSelectorTerms: tagged({ tier: 'none' }) } }),
  edited('groups-none', {}, { class: { securityGroupSelectorTerms: tagged({ use: 'none' }) } }),
  edited('image-none', {}, { class: { amiSelectorTerms: alias('al2023@v20200101') } }),
  ofAlias('pinned-to-latest', 'al2023@latest', `al2023@${RELEASES.eks[2]}`),
  ofAlias('without-v', `bottlerocket@v${RELEASES.bottlerocket[0]}`, `bottlerocket@${RELEASES.bottlerocket[0]}`),
  ofImages('same-by-name', FIRST_IMAGES, [{ name: 'team-1-*', owner: 'self' }]),
  ofImages('same-by-parameter', FIRST_IMAGES, [{ ssmParameter: '/team/image/1' }, { id: 'ami-0b1' }]),
  ofImages('newer-by-tag', tagged({ release: '1' }), tagged({ team: 'web' })),
  ofImages('newer-for-one-arch', FIRST_IMAGES, [...FIRST_IMAGES, { id: 'ami-0a2' }]),
  ofImages('older-added', ids('ami-0a2', 'ami-0b2'), ids('ami-0a2', 'ami-0b2', 'ami-0a1')),
  ofImages('deprecated-added', FIRST_IMAGES, [...FIRST_IMAGES, { id: 'ami-0a3' }]),
  ofImages('one-arch-dropped', FIRST_IMAGES, ids('ami-0a1')),
];
