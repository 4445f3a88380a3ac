import type { Code, Report } from '../../base/diagnostics/diagnostic.js';
import type { Located } from '../../base/diagnostics/origin.js';
import type { EC2NodeClass, NodePool } from '../../karpenter/types.js';
import type { Lowered } from '../lower/fleet.js';
import type { FleetView } from './view.js';

/** A fleet with the config that it came from. A rule gets the view of the fleet that its object belongs to. */
export interface RuleContext extends Lowered, FleetView {}

/** The `report` that a check gets fills in `object`. */
export type Check<T> = (object: Located<T>, context: RuleContext, report: Report) => void;

/** One kind of mistake. A rule has whichever of these checks it needs. */
export interface Rule {
  /** All that it reports. Users can silence these even where they are errors. */
  readonly codes: Readonly<Record<string, Code>>;
  /** Each finding rests only on what it points at, so an unknown value that the rule read elsewhere does not hide it. */
  readonly isLocal?: boolean;
  /** Runs once, with the view of the declared fleet. */
  readonly config?: (context: RuleContext, report: Report) => void;
  /** Runs on each pool as the user wrote it, before any is retired or split. */
  readonly pool?: Check<NodePool>;
  /** Runs on each class as the user wrote it. */
  readonly nodeClass?: Check<EC2NodeClass>;
  /** Runs on each class that is rendered, variants too. What several variants share is reported once. */
  readonly renderedClass?: Check<EC2NodeClass>;
}

/** The end of a `fix` for what karpctl cannot see offline, and the user may know to be fine. */
export function toSilence({ name }: Code): string {
  return `add ${name} to "ignore" in the config, or pass --ignore ${name}.`;
}
