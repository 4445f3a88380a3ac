// The notes that apply to most classes. Only `validate` gives them, and each only once.

import type { Diagnostic } from '../../base/diagnostics/diagnostic.js';
import { count, listed } from '../../base/diagnostics/wording.js';
import { codes } from './rules/latest-ami.js';

const COMMON: readonly string[] = [codes.unpinnedAmi.name];

export function isCommonNote({ code }: Diagnostic): boolean {
  return COMMON.includes(code);
}

/** Keeps the first note of each such code, which then names the other classes. */
export function withCommonNotesOnce(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const notes = diagnostics.filter(isCommonNote);
  return diagnostics.flatMap((each) => {
    if (!isCommonNote(each)) return each;
    if (notes.find(({ code }) => code === each.code) !== each) return [];
    const objects = notes.flatMap(({ code, object }) => (code === each.code && object !== each.object && object) || []);
    const names = [...new Set(objects)].map((id) => `"${id.slice(id.indexOf('/') + 1)}"`);
    if (names.length === 0) return each;
    const others = `${count(names.length, 'other class', 'other classes')}: ${listed(names, 'and', 5)}`;
    return { ...each, message: `${each.message} The same holds for ${others}.` };
  });
}
