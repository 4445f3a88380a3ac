import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { karpctl, project, ROOT } from '../support/cli.js';
import { example } from './examples.js';
import { FIXTURES, keysOf, lost, readFacts } from './facts.js';
import type { Subject } from './subject.js';
import { SURFACES } from './surfaces.js';

function today(): Subject {
  const examples = project();
  cpSync(join(FIXTURES, 'examples'), examples, { recursive: true });
  return { root: ROOT, examples, karpctl, load: (file) => import(join(ROOT, 'src', `${file}.ts`)) };
}

describe('nothing of the release is lost or changed', () => {
  test.each(Object.keys(SURFACES))('in %s', async (name) => {
    expect(lost(readFacts(name), await SURFACES[name](today()))).toEqual([]);
  });

  test.each(Object.entries(readFacts('examples')))('in the example %s', async (line, recorded) => {
    expect(lost(recorded, await example(today(), line))).toEqual([]);
  });
});

describe('the comparison', () => {
  test.each([
    ['a new key', { a: 1 }, { a: 1, b: 2 }],
    ['a new member', { a: ['x'] }, { a: ['w', 'x'] }],
    ['a null that now has a value', keysOf({ a: null }), keysOf({ a: 1 })],
  ])('allows %s', (_, recorded, now) => expect(lost(recorded, now)).toEqual([]));

  test.each([
    ['a is gone', { a: [] }, {}],
    ['a > x is gone', { a: ['x'] }, { a: ['y'] }],
    ['exit was 2, and is 1', { exit: 2 }, { exit: 1 }],
    ['spec > a > c is new', { spec: { a: { b: 1 } } }, { spec: { a: { b: 1, c: 2 } } }],
    ['spec > a was ["x"], and is ["x","y"]', { spec: { a: ['x'] } }, { spec: { a: ['x', 'y'] } }],
    ['$.a[] > number is gone', keysOf({ a: [{ b: 1 }] }), keysOf({ a: [{ b: '1' }] })],
  ])('reports that %s', (message, recorded, now) => expect(lost(recorded, now)).toEqual([message]));
});
