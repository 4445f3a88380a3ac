// What the API server asks of the metadata of any new object.

import { equal } from '../../base/tree.js';
import type { StringMap } from '../types.js';
import { anyText, flag, int64, list, mapOf, object, rule, text } from './build.js';
import { codes } from './codes.js';
import { isDnsLabel, isDnsSubdomain, isQualifiedName } from './names.js';
import { labelKey, labelValue } from './patterns.js';
import type { Breach, Schema, RuleResult } from './schema.js';
import { isTimestamp, TIME_IN_WORDS } from './times.js';

type Names = { name?: string; generateName?: string };
type Owner = { apiVersion: string; kind: string; controller?: boolean };

const MAX_ANNOTATION_BYTES = 256 * 1024;
const MAX_GENERATED_PREFIX = 58;
const NAME_FIX = 'Use at most 253 lower-case letters, digits, "-" and ".", with a letter or digit at each end.';
const KEY_FIX = `Use ${labelKey.expects}. The name has at most 63 characters.`;

function isNamePrefix(prefix: string): boolean {
  // Kubernetes allows for a final dash by replacing the last two characters, not just the dash.
  return isDnsSubdomain(prefix.length > 1 && prefix.endsWith('-') ? `${prefix.slice(0, -2)}a` : prefix);
}

function checkNames({ name, generateName }: Names): RuleResult {
  if (!name && !generateName) {
    return { code: codes.missingField, at: ['name'], message: 'The object has no name.', fix: 'Set metadata.name.' };
  }
  const generated = `${generateName?.slice(0, MAX_GENERATED_PREFIX)}x`;
  const badPrefix = !!generateName && !(isNamePrefix(generateName) && (name || isDnsSubdomain(generated)));
  return [
    !!name &&
      !isDnsSubdomain(name) && {
        at: ['name'],
        message: (shown) => `${shown} is not a valid name for a Kubernetes object.`,
        fix: NAME_FIX,
      },
    badPrefix && { at: ['generateName'], message: (shown) => `${shown} cannot start a name.`, fix: NAME_FIX },
  ];
}

function badKey(key: string, of: string): Breach {
  return { at: [key], part: 'key', message: `${JSON.stringify(key)} is not a valid ${of} key.`, fix: KEY_FIX };
}

function checkAnnotations(annotations: StringMap): RuleResult {
  const entries = Object.entries(annotations);
  const bytes = entries.reduce((sum, [key, value]) => sum + Buffer.byteLength(key) + Buffer.byteLength(value), 0);
  return [
    entries.map(([key]) => !isQualifiedName(key.toLowerCase()) && badKey(key, 'annotation')),
    bytes > MAX_ANNOTATION_BYTES && {
      part: 'key',
      message: `The annotations take ${bytes} bytes, and Kubernetes allows ${MAX_ANNOTATION_BYTES}.`,
      fix: 'Shorten or remove the largest.',
    },
  ];
}

function checkFinalizers(finalizers: string[]): RuleResult {
  return [
    finalizers.map(
      (name, index) =>
        !isQualifiedName(name) && {
          at: [index],
          message: (shown: string) => `${shown} is not a valid finalizer.`,
          fix: KEY_FIX,
        },
    ),
    finalizers.includes('orphan') &&
      finalizers.includes('foregroundDeletion') && {
        code: codes.conflictingFields,
        message: 'The finalizers "orphan" and "foregroundDeletion" contradict each other.',
        fix: 'Keep one of them.',
      },
  ];
}

function checkOwners(owners: Owner[]): RuleResult {
  // The API server drops an entry that repeats an earlier one before it looks at them.
  const [controller, ...others] = owners.filter((owner) => owner.controller);
  return [
    owners.map(
      ({ apiVersion, kind }, index) =>
        kind === 'Event' && /^\/?v1$/.test(apiVersion) && { at: [index], message: 'An Event cannot own an object.' },
    ),
    others.some((other) => !equal(other, controller)) && {
      code: codes.conflictingFields,
      message: 'Only one owner can be the controller.',
      fix: 'Keep "controller: true" on one of them.',
    },
  ];
}

const timestamp = text('Set by the API server.', {
  rules: [
    rule<string>(
      'timestamp',
      (value) => !isTimestamp(value) && { message: (shown) => `${shown} is not ${TIME_IN_WORDS}.` },
    ),
  ],
});

const owner = object(
  'An object whose deletion deletes this one.',
  {
    apiVersion: text("The owner's API version.", { pattern: '^([^/]*/)?[^/]+$', expects: 'such as "apps/v1"' }),
    kind: text("The owner's kind.", { minLength: 1 }),
    name: text("The owner's name.", { minLength: 1 }),
    uid: text("The owner's UID.", { minLength: 1 }),
    controller: flag('Whether this owner manages the object.'),
    blockOwnerDeletion: flag("Whether the owner's deletion waits for this object's."),
  },
  { required: ['apiVersion', 'kind', 'name', 'uid'] },
);

const fieldManager = object(
  'The fields that one client owns.',
  {
    manager: anyText,
    operation: anyText,
    apiVersion: anyText,
    time: timestamp,
    fieldsType: anyText,
    fieldsV1: { type: 'object', discarded: true },
    subresource: anyText,
  },
  { default: {} },
);

const inNamespace = rule<string>(
  'namespace',
  (name) =>
    name !== '' &&
    !isDnsLabel(name) && {
      message: (shown) => `${shown} is not a valid namespace.`,
      fix: 'Use at most 63 lower-case letters, digits and "-", with a letter or digit at each end.',
    },
);

/** A null in `labels` or `annotations` is read as an empty text. A cluster-wide object's namespace is ignored. */
export function metadata(scope: 'cluster' | 'namespace'): Schema {
  return object(
    "The object's name, labels and annotations.",
    {
      name: text("The object's name."),
      generateName: text('The start of a name that the API server completes.'),
      namespace: text("The object's namespace.", { rules: scope === 'namespace' ? [inNamespace] : [] }),
      labels: mapOf("The object's own labels.", text('A value.', { ...labelValue, maxLength: 63, default: '' }), {
        rules: [
          rule<StringMap>('label-keys', (labels) =>
            Object.keys(labels).map((key) => !isQualifiedName(key) && badKey(key, 'label')),
          ),
        ],
      }),
      annotations: mapOf("The object's own annotations.", text('A value.', { default: '' }), {
        rules: [rule('annotations', checkAnnotations)],
      }),
      finalizers: list('What must finish before a deletion.', anyText, {
        rules: [rule('finalizers', checkFinalizers)],
      }),
      ownerReferences: list("The object's owners.", owner, { rules: [rule('owners', checkOwners)] }),
      managedFields: list('Set by the API server.', fieldManager),
      uid: anyText,
      selfLink: anyText,
      resourceVersion: anyText,
      generation: int64('Set by the API server.'),
      creationTimestamp: timestamp,
      deletionTimestamp: timestamp,
      deletionGracePeriodSeconds: int64('Set by the API server.'),
    },
    { default: {}, rules: [rule('names', checkNames, { reads: ['name', 'generateName'] })] },
  );
}
