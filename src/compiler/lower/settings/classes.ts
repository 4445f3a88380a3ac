import type { Report } from '../../../base/diagnostics/diagnostic.js';
import type { Located, Site } from '../../../base/diagnostics/origin.js';
import { objectId, type EC2NodeClass } from '../../../karpenter/types.js';
import type { LoweringContext, Fleet } from '../fleet.js';
import { reportOn } from '../values/entries.js';
import { codes } from './codes.js';
import type { SettingTarget } from './scope.js';
import { winnersFor, type Setting } from './setting.js';
import { variantName } from './split.js';
import { tunedClass } from './tuned-class.js';

/** A target that needs variants. One that only retired settings select keeps them until they are empty. */
export interface Wanted extends SettingTarget {
  readonly retired: Site | undefined;
}

export function reportTaken(what: 'pool' | 'class', name: string, site: Site, report: Report): void {
  report(codes.cannotSplit, {
    ...site,
    message: `A variant for this value must be named "${name}", but another ${what} has that name.`,
    fix: `Keep the value out of the selector or out of the pool, or give the other ${what} a new name. "karpctl diff" shows what that does to its nodes.`,
  });
}

/** The classes of the result. Pools that share a class share its variants too. */
export class Classes {
  readonly byName = new Map<string, Located<EC2NodeClass>>();
  readonly winners = new Map<string, Record<string, string>>();
  private readonly declared: ReadonlyMap<string, Located<EC2NodeClass>>;
  private readonly variants = new Map<string, string>();

  constructor(
    fleet: Fleet,
    private readonly settings: readonly Setting[],
    private readonly context: LoweringContext,
    private readonly report: Report,
  ) {
    this.declared = new Map(fleet.nodeClasses.map((each) => [each.value.metadata.name, each]));
    const used = new Set(fleet.nodePools.map(({ value }) => value.spec.template.spec.nodeClassRef.name));
    for (const [name, nodeClass] of this.declared) {
      if (used.has(name)) this.add(name, nodeClass, undefined);
      else this.byName.set(name, nodeClass);
    }
  }

  /** The name of a class's variant for a target. Nothing where the class is missing, which a rule reports. */
  variantOf(original: string, target: Wanted): string | undefined {
    const id = `${original}/${target.value}`;
    const nodeClass = this.declared.get(original);
    if (!nodeClass || this.variants.has(id)) return this.variants.get(id);
    const name = variantName(original, target);
    if (this.byName.has(name)) reportTaken('class', name, target.site, this.report);
    this.variants.set(id, name);
    this.add(name, nodeClass, target);
    return name;
  }

  private add(name: string, nodeClass: Located<EC2NodeClass>, target: Wanted | undefined): void {
    // A retired variant's class stays as it was.
    const settings = this.settings.filter(({ retired, scope }) => !retired || (target?.retired && scope !== 'all'));
    const winners = winnersFor(target?.value, settings, this.report);
    const about = reportOn(objectId(nodeClass.value), this.report);
    this.winners.set(name, Object.fromEntries([...winners].map(([field, { setting }]) => [field, setting])));
    this.byName.set(
      name,
      winners.size > 0 || target
        ? tunedClass(nodeClass, name, [...winners.values()], this.context.version, about)
        : nodeClass,
    );
  }
}
