// What differs between two revisions of a folder, outside of what is compared.

import { existsSync, statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { attempt } from '../base/diagnostics/diagnostic.js';
import type { Located } from '../base/diagnostics/origin.js';
import { isFolder, readBytes, readFolder } from '../base/files/read.js';
import { equal, type ValueMap } from '../base/tree.js';
import type { Found } from './find.js';
import type { Source, Unread } from './form.js';
import { concernsNodes, identityOf } from './plain.js';
import { ignore } from './tree.js';

/** Its `file` is the path on the new side, whether or not that has it. */
export interface ChangedUnread extends Unread {
  /** Whether the old side could not read it, and so may have held more pools than it seems. */
  readonly wasUnread: boolean;
}

/** The same for either kind of line end. A folder stands for its own files. Nothing where it cannot be read. */
function contentOf(path: string): string | undefined {
  if (!existsSync(path)) return path === '-' ? undefined : '';
  if (!statSync(path).isFile() && !isFolder(path)) return undefined;
  const files = (): string[] =>
    isFolder(path) ? readFolder(path).flatMap((entry) => (entry.isFile() ? join(path, entry.name) : [])) : [path];
  return attempt(ignore, () =>
    files()
      .map((file) => readBytes(file).toString('latin1').replaceAll('\r\n', '\n'))
      .join('\0'),
  );
}

/** Two named files are each other's counterparts, whatever their names. */
function counterpart(path: string, from: Found, to: Found): string {
  if (from.file !== undefined && to.file !== undefined && path === from.file) return to.file;
  return path === '-' ? path : resolve(to.root, relative(from.root, path));
}

export function changedUnread(before: Found, after: Found): ChangedUnread[] {
  const filesDiffer = ({ file, inputs = [], lines }: Unread, own: Found, other: Found): boolean =>
    [file, ...inputs].some((path) => {
      const content = contentOf(path);
      const counted = (text: string | undefined): string | undefined => (lines ? text?.match(lines)?.join('\n') : text);
      return content === undefined || counted(content) !== counted(contentOf(counterpart(path, own, other)));
    });
  const differs = (unread: Unread, own: Found, other: Found): boolean => {
    const { file, digest } = unread;
    if (digest === undefined) return filesDiffer(unread, own, other);
    return !other.unread.some((each) => each.digest === digest && each.file === counterpart(file, own, other));
  };
  const changed = new Map<string, ChangedUnread>();
  for (const { errors, ...each } of before.unread.filter((unread) => differs(unread, before, after))) {
    const file = counterpart(each.file, before, after);
    changed.set(file, { ...each, file, reason: `On the old side: ${each.reason}`, wasUnread: !each.onlyIfChanged });
  }
  for (const each of after.unread) {
    const wasUnread = changed.get(each.file)?.wasUnread;
    const isNews = (): boolean => differs(each, after, before) && (wasUnread !== undefined || !each.isHarmlessIfNew);
    // One file may have several parts that were not read, and the reason must be that of one that changed.
    if ((wasUnread !== undefined && !each.lines) || isNews())
      changed.set(each.file, { ...each, wasUnread: wasUnread ?? false });
  }
  return [...changed.values()];
}

/** An object or a controller that is not the same on both sides. */
export interface ChangedObject {
  /** `Kind/name`, or nothing for the controller. */
  readonly id: string | undefined;
  /** On the new side. */
  readonly file: string;
}

interface Part {
  readonly id: string | undefined;
  readonly file: string;
  readonly value: unknown;
}

function partsOf(found: Found): Map<string, Part> {
  const fileOf = (located: Pick<Located<ValueMap>, 'locate'> | undefined, source: Source): string => {
    const origin = located?.locate([]).origin;
    return origin?.kind === 'file' ? resolve(origin.file.path) : source.path;
  };
  const entries = found.sources.flatMap((source) => {
    const { documents, controller } = source;
    const parts: Part[] = documents
      .filter(concernsNodes)
      .map((each) => ({ id: identityOf(each), file: fileOf(each, source), value: each.value }));
    if (controller) {
      const value = [controller.version?.value, controller.values?.value];
      parts.push({ id: undefined, file: fileOf(controller.version, source), value });
    }
    return parts.map(
      (part) => [[relative(found.root, source.path), source.variant, part.id].join('\n'), part] as const,
    );
  });
  return new Map(entries);
}

export function changedObjects(before: Found, after: Found): ChangedObject[] {
  const was = partsOf(before);
  const is = partsOf(after);
  return [
    ...[...is].flatMap(([key, { id, file, value }]) => (equal(value, was.get(key)?.value) ? [] : { id, file })),
    ...[...was].flatMap(([key, { id, file }]) => (is.has(key) ? [] : { id, file: counterpart(file, before, after) })),
  ];
}

/** The objects, as `Kind/name`, that the new side lacks only because it can no longer read the file that held them. */
export function lostToUnread(before: Found, after: Found, changed: readonly ChangedUnread[]): Set<string | undefined> {
  const files = changed.flatMap(({ file, inputs = [], wasUnread, onlyIfChanged }) =>
    wasUnread || onlyIfChanged ? [] : [file, ...inputs],
  );
  const is = partsOf(after);
  const gone = [...partsOf(before)].flatMap(([key, part]) => (is.has(key) ? [] : part));
  const isLost = ({ file }: Part): boolean => {
    const path = counterpart(file, before, after);
    return files.includes(path) && existsSync(path);
  };
  return new Set(gone.map(({ id }) => id).filter((id) => gone.every((each) => each.id !== id || isLost(each))));
}
