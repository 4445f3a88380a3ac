import { createHash } from 'node:crypto';
import type { Scenario } from '../../scenario.js';
import { LINUX, type Fields } from '../objects.js';
import { edited, ONE_NODE, THREE_NODES } from './edits.js';
import { FIELDS } from './fields.js';
import { NARROWINGS, REQUIREMENTS } from './requirements.js';
import { SELECTORS } from './selectors.js';

/** Each choice depends only on the seed and on what is asked, so a new field leaves the other choices as they are. */
function dice(seed: number) {
  const roll = (question: string) =>
    createHash('sha256').update(`${seed} ${question}`).digest().readUInt32BE() / 2 ** 32;
  const pick = <T>(question: string, items: T[]) => items[Math.floor(roll(question) * items.length)];
  return { roll, pick };
}

/** A pool and class with some of their fields set, and an edit of a few of them, of a requirement or of a selector. */
export function randomScenario(seed: number): Scenario {
  const { roll, pick } = dice(seed);
  const from: Record<string, Fields> = { pool: {}, class: {} };
  const edit: Record<string, Fields> = { pool: {}, class: {} };
  const chosen = FIELDS.filter(({ path }) => roll(`uses ${path}`) < 0.15);
  for (const { kind, needs } of chosen) Object.assign(from[kind], needs);
  for (const { kind, path, values, needs = {} } of chosen) {
    const isNeeded = chosen.some((other) => other.needs !== needs && path in (other.needs ?? {}));
    if (isNeeded) continue;
    from[kind][path] = pick(`was ${path}`, values);
    if (roll(`edits ${path}`) < 0.12) edit[kind][path] = pick(`is ${path}`, values);
  }
  if (roll('narrows') < 0.5) edit.pool[REQUIREMENTS] = [LINUX, pick('narrowing', Object.values(NARROWINGS))];
  for (const [field, cases] of Object.entries(SELECTORS)) {
    const isTiedToFamily = field === 'amiSelectorTerms' && ('amiFamily' in from.class || 'userData' in from.class);
    if (!isTiedToFamily && roll(`selects ${field}`) < 0.25) edit.class[field] = pick(field, Object.values(cases));
  }
  const isByNode = [REQUIREMENTS in edit.pool, 'subnetSelectorTerms' in edit.class].includes(true);
  const since = Math.max(0, ...chosen.map((field) => field.since ?? 0));
  return { ...edited(`random-${seed}`, from, edit, isByNode ? THREE_NODES : ONE_NODE), since };
}
