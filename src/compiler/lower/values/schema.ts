import { CLASS, POOL, type EntryKind } from '../../../karpenter/fields.js';
import { flag, mapOf, object, text } from '../../../karpenter/schema/build.js';
import { specSchema, type Schema } from '../../../karpenter/schema/index.js';
import { ADDITIONS } from './additions.js';

const ANY_MAP: Schema = { type: 'object' };

export function mapValues<A, B>(
  map: Readonly<Record<string, A>>,
  change: (value: A, key: string) => B,
): Record<string, B> {
  return Object.fromEntries(Object.entries(map).map(([key, value]) => [key, change(value, key)]));
}

/** Drops what holds only of a whole object, since a layer, a default or `spec` can supply the rest. */
function partial(schema: Schema): Schema {
  const {
    required,
    rules,
    minItems,
    minLength,
    default: unused,
    properties,
    additionalProperties,
    items,
    ...rest
  } = schema;
  return {
    ...rest,
    ...(properties && { properties: mapValues(properties, partial) }),
    ...(additionalProperties && { additionalProperties: partial(additionalProperties) }),
    ...(items && { items: partial(items) }),
  };
}

/** Empty text leaves an ordinary key out, and a taint's value. */
export function orEmpty(schema: Schema): Schema {
  const { enum: choices, pattern } = schema;
  return { ...schema, ...(choices && { enum: [...choices, ''] }), ...(pattern && { pattern: `^$|${pattern}` }) };
}

function entrySchema(kind: EntryKind, minor: number, own: Record<string, Schema>): Schema {
  const spec = specSchema(kind.kind, minor);
  const fields: Record<string, Schema> = {};
  for (const [key, path] of kind.fields) {
    const field = path.reduce((parent: Schema | undefined, step) => parent?.properties?.[step], spec);
    if (field) fields[key] = orEmpty(partial(field));
    // The chart's defaults hold this list, empty, and they must fit every version.
    else if (key === 'capacityReservationSelectorTerms') fields[key] = { type: 'array', maxItems: 0 };
  }
  const texts = (description: string): Schema => mapOf(description, { type: 'string' });
  return object(
    `Becomes the ${kind.kind} of this name.`,
    {
      enabled: flag('An entry is on unless this is false. The entries named default start off.'),
      ...fields,
      ...own,
      ...ADDITIONS[kind.section],
      metadata: object("The object's own metadata, which never affects nodes.", {
        labels: texts("The object's own labels."),
        annotations: texts("The object's own annotations."),
      }),
      spec: {
        ...ANY_MAP,
        description: "Merged into the object's spec last and as written, empty and false values included.",
      },
    },
    {
      laterFields: spec.laterFields,
      hints: {
        ...spec.hints,
        ...spec.properties?.template?.properties?.spec?.hints,
        template: 'Write its keys directly in the entry, or put it under "spec".',
      },
    },
  );
}

function globalSchema(): Schema {
  const tags = (what: string): Schema =>
    mapOf(`The tags of the ${what}. An empty karpenter.sh/discovery stands for clusterName.`, { type: 'string' });
  return object('What all classes share.', {
    role: text("The nodes' IAM role, for each class that names no role and no instance profile."),
    eksDiscovery: object('Finds subnets and security groups by tag.', {
      enabled: flag("Whether discovery takes the place of each class's own selector terms."),
      clusterName: text('The value of the karpenter.sh/discovery tag.'),
      tags: object('The tags to look for.', { subnets: tags('subnets'), securityGroups: tags('security groups') }),
    }),
  });
}

const schemas: Schema[] = [];

/** The values of `karpenter-resources` in their standard spelling, for one minor version of Karpenter. */
export function valuesSchema(minor: number): Schema {
  return (schemas[minor] ??= buildSchema(minor));
}

function buildSchema(minor: number): Schema {
  const eksDiscovery = flag("false keeps the class's own subnet and security group terms.");
  return object('The values of the karpenter-resources chart.', {
    nameOverride: text("The value of each object's app.kubernetes.io/name label."),
    fullnameOverride: text('Accepted and unused: an object is named after its key.'),
    global: globalSchema(),
    nodePools: mapOf('The NodePools, by name.', entrySchema(POOL, minor, {})),
    ec2NodeClasses: mapOf('The EC2NodeClasses, by name.', entrySchema(CLASS, minor, { eksDiscovery })),
    extraObjects: mapOf("Other objects of Karpenter's, such as NodeOverlays, rendered as written.", ANY_MAP),
    ...ADDITIONS.top,
  });
}
