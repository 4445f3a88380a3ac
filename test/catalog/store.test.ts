import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { loadCatalog, savedTablePath, saveTable, shippedCatalog } from '../../src/catalog/store.js';
import { formatTableFile } from '../../src/catalog/table-format.js';
import { project, ROOT } from '../support/cli.js';
import { IRELAND } from './ireland.js';

const TEXT = formatTableFile(IRELAND);
const load = (text: string) => loadCatalog(project({ '.karpctl/catalog/eu-west-1.json': text }), 'eu-west-1');

test('the shipped table is as the formatter writes it', () => {
  expect(formatTableFile(shippedCatalog())).toBe(readFileSync(join(ROOT, 'data', 'instance-types.json'), 'utf8'));
});

test('a saved table serves its own region only', () => {
  const folder = project();
  saveTable(savedTablePath(folder, 'eu-west-1'), IRELAND);
  expect(loadCatalog(folder, 'eu-west-1')).toMatchObject(IRELAND);
  for (const region of ['us-east-1', undefined, '../catalog/eu-west-1'])
    expect(loadCatalog(folder, region)).toBe(shippedCatalog());
});

test('a table survives an editor and a formatter', () => {
  expect(load(`\uFEFF${JSON.stringify(JSON.parse(TEXT), null, 2).replaceAll('\n', '\r\n')}`).types).toEqual(
    IRELAND.types,
  );
});

test.each([
  ['is not valid JSON', TEXT.slice(0, 300)],
  ['is not a table of instance types', '[]'],
  ['has format 2', TEXT.replace('"format": 1', '"format": 2')],
  ['is not a table of eu-west-1', TEXT.replace('"eu-west-1"', '"us-east-1"')],
  ['is damaged at type number 2', TEXT.replace('8192', '"8192"')],
  ['is damaged at type number 1', TEXT.replace('null],', '{"gpus":[1]}],')],
  ['has no instance types', formatTableFile({ ...IRELAND, types: [] })],
])('refuses a file that %s', (fault, text) => {
  expect(() => load(text)).toThrow(`eu-west-1.json ${fault}`);
});

test('a failed save leaves no file behind', () => {
  const file = savedTablePath(project(), 'eu-west-1');
  mkdirSync(file, { recursive: true });
  expect(() => saveTable(file, IRELAND)).toThrow('cannot be written');
  expect(readdirSync(dirname(file))).toEqual(['eu-west-1.json']);
});
