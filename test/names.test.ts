import { readdirSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';

const EXPORTED_TYPE = /^export (?:abstract )?(?:type|interface|class|enum) (\w+)/gm;

it('no two exported types in src/ share a name', () => {
  const homes = new Map<string, string[]>();
  for (const file of readdirSync('src', { recursive: true, encoding: 'utf8' }).filter((each) => each.endsWith('.ts'))) {
    for (const [, name = ''] of readFileSync(`src/${file}`, 'utf8').matchAll(EXPORTED_TYPE)) {
      homes.set(name, [...(homes.get(name) ?? []), file]);
    }
  }
  expect(homes.get('NodePool')).toHaveLength(1);
  expect([...homes].filter(([, files]) => files.length > 1)).toEqual([]);
});
