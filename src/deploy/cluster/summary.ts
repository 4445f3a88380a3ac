// The part of `status` that comes from a cluster's state: Karpenter's reasons, the pending pods and the bill.

import { pendingPods, remarksOf } from '../../analysis/rehearse/condition.js';
import { grouped } from '../../analysis/rehearse/tenants.js';
import { costOf, offeringOf, type Prices } from '../../catalog/prices.js';
import { isLaunched, type ClusterNode, type ClusterState } from '../../karpenter/cluster-state.js';
import type { PoolSummary, Status } from '../status-report.js';

export function summaryOf(
  state: ClusterState,
  prices: Prices,
  hide: (text: string) => string,
): Pick<Status, 'pendingPods' | 'prices'> & { ofPool: (name: string) => PoolSummary } {
  const launched = (state.nodes ?? []).filter((node) => node.pool !== undefined && isLaunched(node));
  const offerings = grouped(launched, ({ pool }) => pool);
  const offeringsOf = (nodes: readonly ClusterNode[] = []): ReturnType<typeof offeringOf>[] =>
    nodes.map(({ labels }) => offeringOf(labels));
  const remarks = remarksOf(state);
  return {
    pendingPods: pendingPods(state)?.map(({ pod, reason }) => ({ pod, reason: reason ? hide(reason) : null })) ?? null,
    prices: [...costOf(prices, offeringsOf(launched)).sources],
    ofPool(name) {
      const own = offeringsOf(offerings.get(name));
      const { monthly = null, monthlyAtMost = null } = state.nodes ? costOf(prices, own) : {};
      const having = (wanted: string): number => own.filter(({ capacityType }) => capacityType === wanted).length;
      return {
        capacityTypes: { spot: having('spot'), 'on-demand': having('on-demand'), reserved: having('reserved') },
        monthlyCost: monthly,
        monthlyCostAtMost: monthlyAtMost,
        reasons: (remarks.get(name) ?? []).map((each) => ({
          ...each,
          message: hide(each.message),
          nodes: [...each.nodes],
        })),
      };
    },
  };
}
