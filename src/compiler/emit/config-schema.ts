import * as z from 'zod/mini';
import { configSchema } from '../config/schema.js';
import { NEWEST_MINOR } from '../../karpenter/version.js';
import { withPath, type ValueMap } from '../../base/tree.js';
import { valuesJsonSchema } from './values-schema.js';

const RESOURCES_VALUES = ['karpenter', 'karpenter_resources', 'values'].flatMap((key) => ['properties', key]);

/** `karpctl.yaml` as JSON Schema, with the chart's values inside it, so that an editor completes both. */
export function configJsonSchema(): ValueMap {
  const { $schema, ...values } = valuesJsonSchema(NEWEST_MINOR);
  const config = z.toJSONSchema(configSchema, { target: 'draft-7', io: 'input' }) as ValueMap;
  const item: ValueMap = { anyOf: [{ type: 'string' }, { $ref: '#/definitions/values' }] };
  const environment = ['properties', 'environments', 'additionalProperties', 'anyOf', 0];
  const linked = [[], environment].reduce(
    (each, at) => withPath(each, [...at, ...RESOURCES_VALUES, 'items'], item),
    config,
  );
  return { ...linked, title: 'karpctl config', definitions: { values } };
}
