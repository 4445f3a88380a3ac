// What the views of a set of environments share.

import { whichEnvironments } from '../../actions/environments.js';
import { describeTurn, type Turn } from '../../actions/fleet/turn.js';
import type { Paint } from '../../base/diagnostics/text.js';

/** Each text once, under a heading with the environments that have it. Texts of the same environments stand together. */
export function sharedTexts(texts: ReadonlyMap<string, readonly string[]>, heading: (names: string) => string): string {
  const owners = new Map<string, string[]>();
  for (const [name, own] of texts)
    for (const text of new Set(own)) if (text !== '') owners.set(text, [...(owners.get(text) ?? []), name]);
  const sections = new Map<string, string>();
  for (const [text, names] of owners) {
    const title = heading(whichEnvironments(names, [...texts.keys()]));
    sections.set(title, (sections.get(title) ?? '') + text);
  }
  return [...sections].map(([title, text]) => `${title}\n${text}`).join('\n');
}

export function indented(text: string): string {
  return text.replace(/^(?=.)/gm, '  ');
}

export function turnHeading(turn: Turn, paint: Paint): string {
  return `${turn.place > 1 ? '\n' : ''}${paint('bold', `== ${describeTurn(turn)}`)}\n`;
}
