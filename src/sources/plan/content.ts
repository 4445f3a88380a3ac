// What one resource holds of Karpenter, on one side of a plan.

import { attempt } from '../../base/diagnostics/diagnostic.js';
import type { Located } from '../../base/diagnostics/origin.js';
import type { Path } from '../../base/diagnostics/path.js';
import { equal, getPath, isMap, type ValueMap } from '../../base/tree.js';
import { holdsUnknown, isUnknown } from '../../base/unknown.js';
import { readYaml } from '../../formats/helm-values/yaml/read.js';
import type { ControllerRelease } from '../form.js';
import { objectsIn } from '../manifests.js';
import { concernsNodes } from '../plain.js';
import { holdsObjects } from '../signs.js';
import { sentObject } from '../terraform/sent-object.js';
import { ignore } from '../tree.js';
import { textOf, type PlannedResource, type ResourceState } from './file.js';
import { isMarked, planned } from './secrecy.js';

export interface Content {
  readonly documents?: readonly Located<ValueMap>[];
  readonly controller?: ControllerRelease;
  /** It installs Karpenter's CRDs, whose removal deletes all their objects. */
  readonly hasCrds?: boolean;
  /** It surely makes pools or classes, but which is not known. Says why, as a whole sentence. */
  readonly opaque?: string;
  /** It may make some. */
  readonly doubt?: string;
  /** Where its chart's templates come from. If that differs between the sides, so may what they make. */
  readonly chart?: string;
  /** The folder of a chart that was rendered as it is on this machine. */
  readonly folder?: string;
}

const CRD = /^(nodepools\.karpenter\.sh|nodeclaims\.karpenter\.sh|ec2nodeclasses\.karpenter\.k8s\.aws)$/;
export const NAMES_KARPENTER = /karpenter|node_?-?(pool|class)/i;

export function objectsOfText(text: string): ValueMap[] | undefined {
  const read = (): ValueMap[] =>
    readYaml({ path: 'the plan', text, confidential: true }, { exactIntegers: true })
      .flatMap(objectsIn)
      .map(({ value }) => value);
  return attempt(ignore, read);
}

function contentOf(document: Located<ValueMap>): Content {
  const { value } = document;
  if (value.kind === 'CustomResourceDefinition') return { hasCrds: CRD.test(textOf(value, 'metadata', 'name')) };
  if (!concernsNodes(document)) return {};
  const isNamed = !holdsUnknown(getPath(value, ['metadata', 'name'])) && isMap(value.metadata);
  return isNamed ? { documents: [document] } : { opaque: 'The name of its object is known only after apply.' };
}

function unknownBody({ address }: PlannedResource): Content {
  const isOurs = NAMES_KARPENTER.test(address) && !/crd/i.test(address);
  return isOurs ? { doubt: 'Its manifest is known only after apply.' } : {};
}

/** The provider marks `yaml_body` sensitive, and shows `yaml_body_parsed` without the `sensitive_fields`. */
export function kubectlContent(resource: PlannedResource, { value, sensitive }: ResourceState): Content {
  const body = textOf(value, 'yaml_body');
  if (isUnknown(body)) return unknownBody(resource);
  if (!NAMES_KARPENTER.test(body)) return {};
  const [object] = objectsOfText(body) ?? [];
  if (!object) return holdsObjects(body) ? { opaque: 'Its yaml_body is not valid YAML.' } : {};
  const shownText = ['yaml_body_parsed', 'yaml_body'].find(
    (name) => textOf(value, name) && !isMarked(sensitive, [name]),
  );
  const [shown] = objectsOfText(textOf(value, shownText ?? '')) ?? [];
  const isSecret = (path: Path): boolean => !equal(getPath(shown, path), getPath(object, path));
  return contentOf(planned(resource.address, object, isSecret));
}

export function manifestContent(resource: PlannedResource, { value: { manifest }, sensitive }: ResourceState): Content {
  if (!isMap(manifest) || holdsUnknown([manifest.apiVersion, manifest.kind])) return unknownBody(resource);
  const isSecret = (path: Path): boolean => isMarked(sensitive, ['manifest', ...path]);
  return contentOf(planned(resource.address, sentObject(manifest), isSecret));
}
