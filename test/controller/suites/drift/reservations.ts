import type { Json } from '../../../e2e/rig/kube-client.js';
import { LINUX, requirement } from '../objects.js';
import { CAPACITY, edited, ONE_NODE, TYPE, ZONE, type State } from './edits.js';
import { REQUIREMENTS } from './requirements.js';
import { ids, tagged } from './selectors.js';

const NODES = [
  { [TYPE]: 'm5.large', [ZONE]: 'eu-west-1a', [CAPACITY]: 'reserved' },
  { [TYPE]: 'c5.xlarge', [ZONE]: 'eu-west-1b', [CAPACITY]: 'reserved' },
  { [TYPE]: 'r5.large', [ZONE]: 'eu-west-1c', [CAPACITY]: 'on-demand' },
];
const WEB = tagged({ team: 'web' });

const capacity = (...types: string[]) => requirement(CAPACITY, 'In', ...types);
const EITHER = capacity('reserved', 'on-demand');
const terms = (list: Json[] | undefined): State => ({ class: { capacityReservationSelectorTerms: list } });
const requiring = (...all: Json[]): State => ({ pool: { [REQUIREMENTS]: all } });
const label = (name: string) => `karpenter.k8s.aws/capacity-reservation-${name}`;

function of(name: string, edit: State, from: State = {}, nodes: Json[] = NODES) {
  return edited(`reservations-${name}`, { ...requiring(EITHER), ...terms(WEB), ...from }, edit, nodes);
}

/** Whether a pool can have a node in a reservation at all. */
const BY_CAPACITY_TYPE = [
  of('any-type-removed', terms(undefined), requiring(LINUX), NODES.slice(1)),
  of('not-spot-removed', terms(undefined), requiring(requirement(CAPACITY, 'NotIn', 'spot')), NODES.slice(1)),
  of(
    'none-to-exclude',
    requiring(capacity('spot', 'on-demand')),
    { ...requiring(LINUX), ...terms(undefined) },
    ONE_NODE,
  ),
].map((scenario) => ({ ...scenario, since: 15 }));

export const reservationScenarios = [
  ...BY_CAPACITY_TYPE,
  of('same-by-id', terms(ids('cr-0a', 'cr-0b'))),
  of('same-by-owner', terms([{ tags: { team: 'web' }, ownerID: '123456789012' }])),
  of('added', terms(tagged({ team: '*' }))),
  of('fewer', terms(tagged({ lot: 'a' }))),
  of('only-open', terms([{ instanceMatchCriteria: 'open' }])),
  of('removed', terms(undefined)),
  of('no-match', terms(tagged({ team: 'none' })), {}, NODES.slice(0, 1)),
  of('first', terms(WEB), terms(undefined), ONE_NODE),
  of('unused-removed', terms(undefined), requiring(capacity('on-demand')), ONE_NODE),
  of('to-on-demand', requiring(capacity('on-demand')), {}, NODES.slice(1)),
  of('to-reserved', requiring(capacity('reserved')), {}, NODES.slice(1)),
  of('require-id', requiring(EITHER, requirement(label('id'), 'In', 'cr-0a'))),
  of('require-type', requiring(EITHER, requirement(label('type'), 'In', 'default')), {}, NODES.slice(1)),
  of('require-no-id', requiring(EITHER, requirement(label('id'), 'DoesNotExist')), {}, NODES.slice(1)),
];
