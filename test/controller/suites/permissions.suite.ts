// Every kind of call that the controller makes to AWS, with its parameters, and then a teardown.

import { QUEUE, RELEASES } from '../../e2e/rig/living/world.js';
import type { Scenario, Suite } from '../scenario.js';
import { deployment, LINUX, nodeClass, nodePool, requirement, type Fields } from './objects.js';

const ROLE = { instanceProfile: undefined, role: 'nodes' };
const capacity = (type: string) => ({
  'template.spec.requirements': [LINUX, requirement('karpenter.sh/capacity-type', 'In', type)],
});

function launch(name: string, classFields: Fields, poolFields: Fields = {}): Scenario {
  return {
    name,
    config: { documents: [nodeClass(name, classFields), nodePool(name, poolFields)] },
    workloads: [deployment('app', 1, { 'karpenter.sh/nodepool': name })],
  };
}

const REPLACES = { 'disruption.budgets': [{ nodes: '100%' }] };
const IMAGE_PARAMETER = { amiFamily: 'AL2023', amiSelectorTerms: [{ ssmParameter: '/team/image/1' }] };

export const suite: Suite = {
  name: 'permissions',
  runs: ['1.15.0'],
  living: { instanceTypes: ['m5.large', 'c5.xlarge', 'm6g.large'] },
  controllerValues: { settings: { interruptionQueue: QUEUE } },
  keepsRequests: true,
  tearsDown: true,
  scenarios: [
    launch('own-profile', { instanceProfile: 'other-nodes' }, capacity('on-demand')),
    launch('spot-with-tags', { ...ROLE, tags: { team: 'web', Name: 'web' } }, capacity('spot')),
    launch('bottlerocket-image', {
      ...ROLE,
      amiSelectorTerms: [{ alias: `bottlerocket@v${RELEASES.bottlerocket[0]}` }],
    }),
    launch('own-parameter', IMAGE_PARAMETER),
    launch('in-reservation', { capacityReservationSelectorTerms: [{ id: 'cr-0a' }] }, capacity('reserved')),
    launch('in-group', { placementGroupSelector: { name: 'racks' } }),
    launch('from-snapshot', {
      associatePublicIPAddress: false,
      blockDeviceMappings: [{ deviceName: '/dev/xvda', ebs: { snapshotID: 'snap-01', volumeSize: '40Gi' } }],
    }),
    {
      ...launch('new-role', ROLE, REPLACES),
      edit: launch('new-role', { ...ROLE, role: 'other-nodes' }, REPLACES).config,
      untilReplaced: true,
    },
  ],
};
