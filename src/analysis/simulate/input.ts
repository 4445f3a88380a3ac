import type { FleetLaunch } from '../../catalog/reach.js';
import type { Lowered } from '../../compiler/lower/fleet.js';

/** A lowered config with its catalog, which the caller has read: a simulation reads no disk. */
export interface SimulatedConfig extends Lowered {
  readonly launch: FleetLaunch;
}
