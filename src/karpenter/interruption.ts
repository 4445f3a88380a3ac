/** The events that Karpenter acts on: the rule's key, its name's prefix, the source, the type, and the feature. */
export const EVENTS = [
  ['health', 'KarpenterHealth', 'aws.health', 'AWS Health Event', 'v1'],
  ['spot_interruption', 'KarpenterSpot', 'aws.ec2', 'EC2 Spot Instance Interruption Warning', 'v1'],
  ['rebalance', 'KarpenterRebalance', 'aws.ec2', 'EC2 Instance Rebalance Recommendation', 'v1'],
  ['state_change', 'KarpenterStateChange', 'aws.ec2', 'EC2 Instance State-change Notification', 'v1'],
  [
    'reservation',
    'KarpenterReservation',
    'aws.ec2',
    'EC2 Capacity Reservation Instance Interruption Warning',
    'interruptibleReservations',
  ],
] as const;

export type EventKey = (typeof EVENTS)[number][0];
