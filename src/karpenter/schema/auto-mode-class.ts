// EKS Auto Mode's NodeClass, as the EKS User Guide describes it. AWS adds fields without a version to tell by.

import type { Report } from '../../base/diagnostics/diagnostic.js';
import type { Located } from '../../base/diagnostics/origin.js';
import type { Path } from '../../base/diagnostics/path.js';
import { closest } from '../../base/diagnostics/wording.js';
import { getKey, type ValueMap } from '../../base/tree.js';
import { AUTO_MODE_CLASS_LABEL } from '../auto-mode.js';
import type { StringMap } from '../types.js';
import { anyText, choice, int64, list, mapOf, notEmpty, object, rule, text } from './build.js';
import { checkValue } from './check-value.js';
import { codes } from './codes.js';
import { needsOneOf, notBoth } from './field-rules.js';
import { metadata } from './metadata.js';
import type { Schema } from './schema.js';
import { securityGroupSelectorTerms, subnetSelectorTerms } from './selector-terms.js';

const LARGEST_SIZE: Readonly<Record<string, number>> = { Gi: 59_000, G: 64_000, Ti: 58, T: 64 };
const OWN_TAGS = [
  ...['provisioner-name', 'nodepool', 'nodeclaim', 'managed-by'].map((name) => `karpenter.sh/${name}`),
  AUTO_MODE_CLASS_LABEL,
];
/** The fields of an EC2NodeClass that AWS decides for its own nodes. */
const MANAGED = ['amiFamily', 'amiSelectorTerms', 'blockDeviceMappings', 'metadataOptions', 'userData'];

const diskSize = rule<string>('disk-size', (size) => {
  const [, amount, unit = ''] = /^([1-9]\d*)(\w+)$/.exec(size) ?? [];
  return (
    !(Number(amount) <= (getKey(LARGEST_SIZE, unit) ?? 0)) && {
      message: (shown) => `"size" must be a whole number of up to 59000Gi, 64000G, 58Ti or 64T, not ${shown}.`,
      fix: 'Write it like 80Gi.',
    }
  );
});

const ownTags = rule<StringMap>('own-tags', (tags) =>
  Object.keys(tags).map(
    (key) =>
      (OWN_TAGS.includes(key) || key.startsWith('kubernetes.io/cluster')) && {
        code: codes.reservedKey,
        at: [key],
        part: 'key' as const,
        message: `The tag "${key}" is reserved for those that EKS sets itself.`,
        fix: 'Remove it.',
      },
  ),
);

const spec = object(
  'How EKS sets up the nodes of a pool.',
  {
    role: text("The name of the nodes' IAM role.", { maxLength: 64, rules: [notEmpty] }),
    instanceProfile: text('The name of an existing instance profile, in place of "role".'),
    subnetSelectorTerms,
    securityGroupSelectorTerms,
    snatPolicy: choice("How pods' addresses are translated.", ['Random', 'Disabled'], { default: 'Random' }),
    networkPolicy: choice('What pods may reach at first.', ['DefaultAllow', 'DefaultDeny'], {
      default: 'DefaultAllow',
    }),
    networkPolicyEventLogs: choice('Whether verdicts are logged.', ['Enabled', 'Disabled'], { default: 'Disabled' }),
    ephemeralStorage: object(
      "The pods' disk.",
      {
        size: text('Its size.', { default: '80Gi', rules: [diskSize] }),
        iops: int64('Its operations a second.', { default: 3000, minimum: 3000, maximum: 16_000 }),
        throughput: int64('Its MiB a second.', { default: 125, minimum: 125, maximum: 1000 }),
        kmsKeyID: text('The key that encrypts it.'),
      },
      { default: {} },
    ),
    advancedNetworking: object('How nodes reach the network.', {
      httpsProxy: text('A forward proxy.', { maxLength: 255 }),
      noProxy: list('The hosts that bypass it.', text('A host.', { maxLength: 255 }), { maxItems: 50 }),
    }),
    certificateBundles: list('Certificates that nodes trust.', object('A bundle.', { name: anyText, data: anyText })),
    tags: mapOf('Tags for the instances.', anyText, { rules: [ownTags] }),
  },
  {
    required: ['subnetSelectorTerms', 'securityGroupSelectorTerms'],
    rules: [
      needsOneOf(
        'role-or-profile',
        'A NodeClass',
        ['role', 'instanceProfile'],
        'Set "role" to the name of the nodes\' IAM role.',
      ),
      notBoth('not-role-and-profile', 'role', 'instanceProfile'),
    ],
  },
);

export const autoModeClassSchema = object(
  "EKS Auto Mode's NodeClass.",
  { apiVersion: anyText, kind: anyText, metadata: metadata('cluster'), spec, status: { type: 'object' } },
  { required: ['spec'] },
);

function fieldsBeside(path: Path): string[] {
  const parent = path
    .slice(0, -1)
    .reduce<Schema | undefined>(
      (schema, step) => schema?.items ?? getKey(schema?.properties ?? {}, String(step)),
      autoModeClassSchema,
    );
  return Object.keys(parent?.properties ?? {});
}

/** AWS's own fields for pods are named after those for nodes, so only a slip of a letter or two counts as a typo. */
function adviceOn(path: Path): string | undefined {
  const key = String(path.at(-1));
  if (path.length === 2 && MANAGED.includes(key))
    return 'It belongs to an EC2NodeClass. Remove it: EKS decides this for its nodes.';
  const meant = closest(key, fieldsBeside(path));
  return meant !== undefined && Math.abs(meant.length - key.length) <= 1 ? `Did you mean "${meant}"?` : undefined;
}

/** A field that the schema lacks is no error. It gets a warning where it looks like a mistake. */
export function checkAutoModeClass({ value, locate }: Located<ValueMap>, report: Report): boolean {
  // A site's path is the user's, which may differ from the object's.
  let path: Path = [];
  const tracing: typeof locate = (at, part) => locate((path = at), part);
  const lenient: Report = (code, problem) => {
    if (code !== codes.unknownField) return report(code, problem);
    const fix = adviceOn(path);
    if (fix) report(code, { ...problem, message: `AWS documents no field "${path.at(-1)}" here in a NodeClass.`, fix });
  };
  return checkValue({ value, locate: tracing }, autoModeClassSchema, lenient, true);
}
