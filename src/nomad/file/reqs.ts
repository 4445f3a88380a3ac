import * as z from 'zod/mini';
import { TYPE_LABELS } from '../../catalog/type-labels.js';
import type { Report } from '../../base/diagnostics/diagnostic.js';
import type { Locate } from '../../base/diagnostics/origin.js';
import { didYouMean } from '../../base/diagnostics/wording.js';
import { LABEL, normalizeLabel } from '../../karpenter/labels.js';
import { codes } from '../codes.js';
import { PODS_LABEL } from '../fit.js';
import type { PoolRequirement } from '../pool.js';

const operator = z.optional(z.enum(['In', 'NotIn', 'Exists', 'DoesNotExist', 'Gt', 'Lt']));

export const reqSchema = z.strictObject({
  Key: z.string(),
  Op: operator,
  OP: operator,
  Values: z.optional(z.union([z.array(z.string()), z.string(), z.number(), z.boolean()])),
});

type Req = z.infer<typeof reqSchema>;

const KEYS: readonly string[] = [
  ...TYPE_LABELS.keys(),
  ...[PODS_LABEL, LABEL.capacityType, LABEL.zone, LABEL.zoneId, LABEL.region, LABEL.os, LABEL.windowsBuild],
];

/** The scaler's manual lists this label without the end of its name. */
const MANUAL_SPELLING = 'karpenter.k8s.aws/instance-encryption-in-transit-support';

function readKey({ Key }: Req, locate: Locate, report: Report): string | undefined {
  const key = Key === MANUAL_SPELLING ? LABEL.encryptionInTransit : normalizeLabel(Key);
  if (KEYS.includes(key)) return key;
  const lastPart = (text: string): string => text.slice(text.lastIndexOf('/') + 1);
  const meant = KEYS.find((each) => lastPart(each) === lastPart(Key));
  report(codes.invalid, {
    ...locate(['Key']),
    message: `"${Key}" is not a key that instance types can be chosen by.`,
    fix: didYouMean(meant ?? Key, KEYS) ?? `Use one of Karpenter's labels, such as ${LABEL.family}.`,
  });
  return undefined;
}

function readOperator({ Op, OP }: Req, locate: Locate, report: Report): PoolRequirement['operator'] {
  if (OP !== undefined && OP !== (Op ?? 'In')) {
    report(Op === undefined ? codes.scalerDiffers : codes.invalid, {
      ...locate(['OP'], 'key'),
      message: `The scaler ignores "OP", so it runs this ${OP} as ${Op ?? 'In'}.`,
      fix: Op === undefined ? `Write Op: ${OP}.` : 'Keep only "Op".',
    });
  }
  return Op ?? OP ?? 'In';
}

/** The scaler splits a single text at its white space. */
function readValues({ Values = [] }: Req): string[] {
  return Array.isArray(Values) ? Values : String(Values).split(/\s+/).filter(Boolean);
}

/** One entry of `reqs`. Nothing where it is wrong, or asks for nothing. */
export function readRequirement(req: Req, locate: Locate, report: Report): PoolRequirement | undefined {
  const key = readKey(req, locate, report);
  const operator = readOperator(req, locate, report);
  const values = readValues(req);
  const takesValues = operator !== 'Exists' && operator !== 'DoesNotExist';
  if (req.Values === undefined) {
    report(codes.scalerDiffers, {
      ...locate(['Key']),
      message: `The scaler drops a requirement without "Values", ${takesValues ? 'and so does karpctl' : `so it ignores this ${operator}`}.`,
      fix: takesValues ? `Add the values for ${operator}, or remove the requirement.` : 'Add Values: [].',
    });
    if (takesValues) return undefined;
  } else if (!takesValues && values.length > 0) {
    const message = `${operator} does not look at its values.`;
    report(codes.noEffect, { ...locate(['Values']), message, fix: 'Write Values: [], or use In or NotIn.' });
  } else if ((operator === 'Gt' || operator === 'Lt') && (values.length !== 1 || !/^\d+$/.test(values[0] ?? ''))) {
    const message = `${operator} takes exactly one whole number, not [${values.join(', ')}].`;
    report(codes.invalid, { ...locate(['Values']), message, fix: 'Write it like Values: ["4"].' });
    return undefined;
  }
  if (key === undefined) return undefined;
  return { key, operator, values: takesValues ? values : [], locate };
}
