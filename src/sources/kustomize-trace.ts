// Finds the line of a value that Kustomize built: in the first object that has it, or in the patch that spells it out.

import { originAt, type Locate, type Located, type SourceFile } from '../base/diagnostics/origin.js';
import { displayPath } from '../base/files/read.js';
import { equal, getPath, type ValueMap } from '../base/tree.js';
import type { SourceOptions } from './form.js';
import { isKustomization } from './kustomization.js';
import { textAt } from './manifests.js';
import { readManifestFile } from './plain.js';
import { findScalar, followKeys } from './trace.js';
import { textOf } from './tree.js';

/** `files` has overlays before their bases. They are read at once, since a revision's copy does not last. */
export function kustomizeTracer(
  files: readonly string[],
  options: SourceOptions,
): (object: Located<ValueMap>) => Locate {
  const texts = new Map(
    files.map((file): [string, SourceFile] => [file, { path: displayPath(file), text: textOf(file) }]),
  );
  const isManifest = (file: string): boolean =>
    !isKustomization(file) && /\bkind["']?:/.test(texts.get(file)?.text ?? '');
  const documents = files.filter(isManifest).flatMap((file) => readManifestFile(file, options).documents);
  const patches = [...texts].flatMap(([file, text]) => (isManifest(file) ? [] : text));
  const nameOf = (document: Located<ValueMap>): string => textAt(document, ['metadata', 'name'])?.value ?? '';

  return (object) => (path, part) => {
    // A prefix or a suffix may have been added to the name.
    const versions = documents.filter(
      (each) => each.value.kind === object.value.kind && nameOf(object).includes(nameOf(each)),
    );
    const named = versions.filter((each) => nameOf(each) === nameOf(object));
    const own = named.length > 0 ? named : versions;
    const wanted = getPath(object.value, path);
    const written = own.find(({ value }) => wanted !== undefined && equal(getPath(value, path), wanted));
    if (written) return written.locate(path, part);
    const key = path.findLast((step) => typeof step === 'string') ?? '';
    for (const patch of patches.filter(({ text }) => wanted !== undefined && key !== '' && text.includes(key))) {
      const origin = findScalar(patch, wanted, patch.text.indexOf(key));
      if (origin) return { origin, path };
      const byKeys = followKeys(patch, path);
      if (byKeys.missing === 0 && path.length > 1) return { origin: byKeys.origin, path };
    }
    const nearest = own.find(({ value }) => path.length > 1 && getPath(value, path) !== undefined) ?? own.at(-1);
    return nearest?.locate(path, part) ?? { origin: patches[0] && originAt(patches[0], 0), path };
  };
}
