import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Flaw } from '../../../src/karpenter/user-data/flaw.js';
import { readMime, SCRIPT_TYPE, writeMime } from '../../../src/karpenter/user-data/mime.js';
import { readUserData } from '../../../src/karpenter/user-data/read.js';

const PIECES = ['--BOUNDARY', '--', '\n', '\r\n', ' ', 'a: ', 'b = ', '"', '[', ']', '#', 'MIME-Version: 1.0\n'];
const text = fc.array(fc.constantFrom(...PIECES)).map((pieces) => pieces.join(''));

it('reads back the parts that it writes', () => {
  const property = fc.property(fc.array(text), (contents) => {
    const parts = contents.map((content) => ({ headers: [['Content-Type', SCRIPT_TYPE] as const], content }));
    expect(readMime(writeMime(parts))).toMatchObject(parts);
  });
  fc.assert(property, { seed: 1 });
});

it('puts every flaw inside the text', () => {
  const property = fc.property(fc.constantFrom('AL2', 'AL2023', 'Bottlerocket'), text, (family, each) => {
    const reading = readUserData(family, each);
    expect(reading instanceof Flaw ? reading.offset : 0).toBeLessThanOrEqual(each.length);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
