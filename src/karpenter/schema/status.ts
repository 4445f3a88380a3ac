// The fields of each kind's `status`. The API server refuses an unknown one there and then discards the rest, so
// their values are never checked.

import { anyText } from './build.js';
import { quantity } from './node-pool.js';
import type { Schema } from './schema.js';

const integer: Schema = { type: 'integer' };
const boolean: Schema = { type: 'boolean' };
const resources: Schema = { type: 'object', additionalProperties: quantity };

function fields(texts: readonly string[], others?: Record<string, Schema>): Schema {
  return { type: 'object', properties: { ...Object.fromEntries(texts.map((name) => [name, anyText])), ...others } };
}

function listOf(items: Schema): Schema {
  return { type: 'array', items };
}

function from(since: number, schema: Schema): Schema {
  return { ...schema, since };
}

const conditions = listOf(
  fields(['type', 'status', 'reason', 'message', 'lastTransitionTime'], { observedGeneration: integer }),
);

export const nodePoolStatus = fields([], {
  conditions,
  resources,
  nodeClassObservedGeneration: from(4, integer),
  nodes: from(8, integer),
});

const image = fields(['id', 'name'], {
  deprecated: from(1, boolean),
  requirements: listOf(fields(['key', 'operator'], { values: listOf(anyText) })),
});

const reservation = fields(['id', 'ownerID', 'availabilityZone', 'instanceType', 'instanceMatchCriteria', 'endTime'], {
  reservationType: from(6, anyText),
  state: from(6, anyText),
  interruptible: from(10, boolean),
});

export const nodeClassStatus = fields(['instanceProfile'], {
  conditions,
  amis: listOf(image),
  subnets: listOf(fields(['id', 'zone', 'zoneID'])),
  securityGroups: listOf(fields(['id', 'name'])),
  capacityReservations: from(3, listOf(reservation)),
});

export const nodeClaimStatus = fields(['nodeName', 'providerID', 'imageID', 'lastPodEventTime'], {
  conditions,
  capacity: resources,
  allocatable: resources,
});

export const nodeOverlayStatus = fields([], { conditions });

export const capacityBufferStatus = fields(['provisioningStrategy'], {
  conditions,
  replicas: integer,
  podTemplateRef: fields(['name']),
  podTemplateGeneration: integer,
});
