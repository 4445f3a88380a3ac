import { describe, expect, it } from 'vitest';
import { formatStatus } from '../../src/cli/views/status.js';
import { fleetStatus, healthOf } from '../../src/deploy/status.js';
import { painter } from '../../src/base/diagnostics/text.js';
import { loadPrices, shippedCatalog } from '../../src/catalog/store.js';
import { stateWith } from '../support/cluster.js';
import { claim, edited, live, NODE_CLASS, pool, release, target } from './fixtures.js';

const is = (type: string, status = 'True', message?: string) => ({ type, status, message });

describe('status', () => {
  it('shows readiness, use against limits, and whose change each difference is', () => {
    const applied = edited(pool(), 'spec.limits', { cpu: 100, memory: '400Gi' });
    const running = {
      ...edited(applied, 'spec.weight', 5),
      status: { conditions: [is('Ready')], resources: { cpu: '12', memory: '104857600Ki' } },
    };
    const failing = [is('Ready', 'False', 'SubnetsReady=False'), is('SubnetsReady', 'False', 'No subnet matched')];
    const nodeClass = { ...edited(NODE_CLASS, 'spec.userData', 'old-secret'), status: { conditions: failing } };
    const config = target([NODE_CLASS, edited(applied, 'spec.limits.cpu', 200), pool('new'), pool('gone')]);
    const claims = [claim('a', 'web', { conditions: [is('Ready'), is('Drifted')] }), claim('b')];
    const values = [{ chart: { userData: '(sensitive value)' }, user: { userData: 'old-secret' } }];
    const releases = [release('karpenter-resources', [nodeClass, applied, pool('gone')], { values })];
    const fleet = live([running, nodeClass, pool('theirs')] as never, config, { claims });
    const status = {
      cluster: { name: 'demo', region: 'eu-west-1', version: '1.34', arn: '' },
      releases: null,
      controller: null,
      provisioner: healthOf(undefined),
      ...fleetStatus(config, {
        ...fleet,
        releases,
        existing: [...fleet.pools, ...fleet.classes],
        state: stateWith(claims),
        prices: loadPrices(shippedCatalog(), 'eu-west-1'),
      }),
      snapshot: null,
    };
    expect(formatStatus(status, painter(false))).toBe(`Cluster: demo (eu-west-1, Kubernetes 1.34)
Provisioner: unhealthy, 0 of 0 pods ready. It is not installed.

POOL    CLASS    READY    NODES  DRIFTED  DELETING  SPOT  ON-DEMAND  CPU           MEMORY             COST/MONTH
theirs  default  unknown  0/0    0        0         0     0          0/10 (0%)     0                  $0.00       not in the config
web     default  yes      1/2    1        0         0     0          12/100 (12%)  100Gi/400Gi (25%)  unknown

The class "default" is not ready: No subnet matched
web: 1 node drifted (Drifted)

Differences (- live, + config):
  EC2NodeClass/default spec.userData: not applied yet
    - (sensitive value)
    + (absent)
  NodePool/web spec.limits.cpu: not applied yet
    - 100
    + 200
  NodePool/web spec.weight: changed outside karpctl
    - 5
    + (absent)
  NodePool/new: not in the cluster
  NodePool/gone: deleted outside karpctl
`);
  });
});
