import type { InstanceType } from '../../catalog/instance-type.js';
import { allocatableQuantities } from '../../catalog/resources.js';
import { typeLabels } from '../../catalog/type-labels.js';
import { formatQuantity, quantityOf } from '../../karpenter/quantity.js';
import type { StringMap } from '../../karpenter/types.js';
import { labelsOf, usableMemoryMiB } from '../../nomad/fit.js';
import type { InstancesReport } from '../results.js';
import type { Inventory } from './index.js';

function nomadAllocatable(type: InstanceType): StringMap {
  return { cpu: String(type.vcpus), memory: formatQuantity(quantityOf(usableMemoryMiB(type) * 2 ** 20, 'binary')) };
}

export function instancesJson({ listings, catalog, isNomad }: Inventory): InstancesReport {
  return {
    instances: listings.flatMap(({ pool, instances }) =>
      instances.map(({ type, settings, zones, variant, winners }) => ({
        name: type.name,
        pool: pool ?? null,
        variant: variant ?? pool ?? null,
        settings: { ...winners },
        labels: isNomad ? labelsOf(type) : typeLabels(type, settings),
        allocatable: isNomad ? nomadAllocatable(type) : allocatableQuantities(type, settings),
        zones: zones ? [...zones] : null,
      })),
    ),
    removals: listings.flatMap(({ pool, removals }) =>
      removals.map(({ filter, ...counts }) => ({ pool: pool ?? null, requirement: filter.description, ...counts })),
    ),
    catalog: { region: catalog.region ?? null, types: catalog.types.length },
  };
}
