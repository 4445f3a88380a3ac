// Seeded valid manifests: a plain object, edited field by field wherever the API server's verdict allows.

import { checkObject, specSchema, type Schema } from '../../../src/karpenter/schema/index.js';
import { karpenterVersion } from '../../../src/karpenter/version.js';
import { getPath, withPath, type Value, type ValueMap } from '../../../src/base/tree.js';
import { nodeClass, overlay, pool } from '../../karpenter/schema/objects.js';
import { oddText, type Random } from '../../formats/helm-values/generate.js';

const NAMES = ['default', 'default', 'web', 'a.b', 'null', '012', 'no', '1e3', 'constructor'];
const KEYS = ['team', 'a.b/c', 'cpu', 'memory', 'on', '010', '<<', '__proto__', 'app.kubernetes.io/name'];
const TEXTS = [
  '',
  'n',
  'true',
  '012345678901',
  '1.10',
  '5',
  '10%',
  '1h',
  'Never',
  '20Gi',
  'nodes',
  '/dev/xvda',
  '["t"]',
];
const DISCOVERY = [{ tags: { 'karpenter.sh/discovery': 'demo' } }];

function isValid(value: ValueMap) {
  return checkObject({ value, locate: () => ({}) }, karpenterVersion(), () => undefined);
}

function valueOf(random: Random, schema: Schema): Value {
  const { type, items, properties, additionalProperties, required } = schema;
  if (type === 'boolean') return random.chance(30);
  if (type === 'integer' || (type === 'int-or-string' && random.chance(50))) return random.pick([0, 1, 2, 64, 2 ** 40]);
  if (items) return random.some(0, 2, () => valueOf(random, items));
  if (additionalProperties)
    return Object.fromEntries(random.some(0, 2, () => [random.pick(KEYS), valueOf(random, additionalProperties)]));
  if (properties) {
    const fields = Object.entries(properties).filter(([key]) => required?.includes(key) || random.chance(25));
    return Object.fromEntries(fields.map(([key, field]) => [key, valueOf(random, field)]));
  }
  if (schema.enum) return random.pick(schema.enum);
  // Half of a surrogate pair is no text that a file or the API server could hold.
  return random.chance(50) ? random.pick(TEXTS) : oddText(random).replace(/\p{Cs}/gu, '');
}

function edit(random: Random, object: ValueMap): ValueMap {
  const texts: Schema = { type: 'object', additionalProperties: { type: 'string' } };
  if (random.chance(10))
    return withPath(object, ['metadata', random.pick(['labels', 'annotations'])], valueOf(random, texts));
  let schema = specSchema(object.kind as 'NodePool', karpenterVersion().minor);
  const path = ['spec'];
  do {
    const fields = Object.entries(schema.properties ?? {});
    // Most of a pool lies in its template.
    const [key, field] = fields.find(([each]) => each === 'template' && random.chance(50)) ?? random.pick(fields);
    path.push(key);
    schema = field;
  } while (schema.properties && random.chance(75));
  return withPath(object, path, valueOf(random, schema));
}

function varied(random: Random, plain: ValueMap, name: string) {
  let object = withPath(plain, ['metadata', 'name'], name);
  for (let tries = random.below(40); tries > 0; tries--) {
    const next = edit(random, object);
    if (isValid(next)) object = next;
  }
  return object;
}

export function manifests(random: Random): ValueMap[] {
  const names = () => [...new Set(random.some(1, 3, () => random.pick(NAMES)))];
  const plainClass = () =>
    nodeClass({
      ...(random.chance(25) && { 'spec.role': undefined, 'spec.instanceProfile': 'profile' }),
      ...(random.chance(60) && { 'spec.subnetSelectorTerms': DISCOVERY }),
      ...(random.chance(80) && { 'spec.securityGroupSelectorTerms': DISCOVERY }),
    });
  const classes = names().map((name) => varied(random, plainClass(), name));
  const className = () => getPath(random.pick(classes), ['metadata', 'name']);
  const pools = names().map((name) => varied(random, pool({ 'T.nodeClassRef.name': className() }), name));
  const extras = random.chance(20) ? [varied(random, overlay(), 'cheap')] : [];
  return [
    ...random.pick([[...pools, ...classes], [...classes, ...pools], [...pools, ...classes], pools, classes]),
    ...extras,
  ];
}
