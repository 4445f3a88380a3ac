import { expect, test } from 'vitest';
import { CLASS, diffOf, edited, nodeClass, requirement, requiring } from './support.js';

const parse = (texts: string) => requiring(...texts.split('; ').filter(Boolean));
const diff = (before: string, after: string) => diffOf([parse(before), CLASS], [parse(after), CLASS]);

test.each([
  // Widened or removed.
  ['category In c', 'category In c m', 'none'],
  ['category In c; arch In amd64', 'arch In amd64', 'none'],
  ['generation Gt 5', 'generation Gt 4', 'none'],
  ['category NotIn t g', 'category NotIn t', 'none'],
  ['type In m5.large', 'type Exists', 'none'],
  // Narrowed.
  ['category In c m', 'category In c', 'some'],
  ['generation Gt 4', 'generation Gt 5', 'some'],
  ['generation Gte 5', 'generation Gte 6', 'some'],
  ['', 'cpu Lt 9', 'some'],
  ['capacity In spot on-demand', 'capacity In spot', 'some'],
  ['', 'capacity In on-demand', 'some'],
  ['', 'zone In eu-west-1a', 'some'],
  ['zone In eu-west-1a eu-west-1b', 'zone NotIn eu-west-1b', 'some'],
  ['arch In amd64', 'arch In arm64', 'all'],
  ['capacity In spot', 'capacity In on-demand', 'all'],
  ['zone In eu-west-1a', 'zone In eu-west-1b', 'all'],
  // What real types have decides, where the labels alone cannot.
  ['family In m5 c5', 'family In m5 c5; arch In amd64', 'none'],
  ['family In m5 c5', 'generation Gt 4', 'none'],
  ['family In m7g', 'arch In amd64', 'all'],
  ['type In m4.large m5.large; hypervisor In nitro', 'type In m5.large; hypervisor In nitro', 'none'],
  ['type In m5.large c5.xlarge', 'category In m; size In xlarge', 'all'],
  ['', 'capacity In spot on-demand', 'none'],
  ['', 'kubernetes.io/os In linux', 'none'],
  ['', 'zone Exists', 'none'],
  // A type that is newer than the table may be running, and a misspelt one cannot be.
  ['type In m5.large m10i.large', 'type In m5.large', 'some'],
  ['type In m5.large m5.lrage', 'type In m5.large', 'none'],
  // A missing label.
  ...['In 1', 'Exists', 'Gt 0', 'Lt 9', 'Gte 0', 'Lte 9'].flatMap((rule) => [
    ['', `example.com/tier ${rule}`, 'all'],
    ['family In m5', `family In m5; gpu-count ${rule}`, 'all'],
  ]),
  ...['NotIn 1', 'DoesNotExist'].flatMap((rule) => [
    ['', `example.com/tier ${rule}`, 'none'],
    ['family In m5', `family In m5; gpu-count ${rule}`, 'none'],
    ['family In m5 g5', `family In m5 g5; gpu-count ${rule}`, 'some'],
  ]),
  ['example.com/tier In a b', 'example.com/tier In a', 'some'],
  ['example.com/tier In a', 'example.com/tier DoesNotExist', 'all'],
])('[%s] to [%s] is %s', async (before, after, impact) => {
  expect(await diff(before, after)).toMatchObject({ impact, changed: true });
});

test.each([
  ['category In c m; arch In amd64', 'arch In amd64; category In m c'],
  ['generation Gt 4', 'generation Gte 5'],
  ['arch In amd64', 'beta.kubernetes.io/arch In amd64'],
  ['category In c m r; category NotIn r', 'category In c m'],
])('[%s] and [%s] are the same', async (before, after) => {
  expect(await diff(before, after)).toMatchObject({ impact: 'none', changed: false });
});

test('minValues replaces nothing', async () => {
  const flexible = edited(requiring(), {
    'spec.template.spec.requirements': [{ ...requirement('family Exists'), minValues: 5 }],
  });
  expect(await diffOf([requiring('family Exists'), CLASS], [flexible, CLASS])).toMatchObject({
    impact: 'none',
    changed: true,
  });
});

test("a requirement is held against the template's own labels", async () => {
  const labelled = (...texts: string[]) =>
    edited(requiring(...texts), { 'spec.template.metadata.labels': { 'example.com/tier': 'a' } });
  expect((await diffOf([labelled()], [labelled('example.com/tier In a b')])).impact).toBe('none');
  expect((await diffOf([labelled()], [labelled('example.com/tier NotIn a')])).impact).toBe('all');
});

test('a class with capacity reservations may have reserved nodes', async () => {
  const reserving = nodeClass({ 'spec.capacityReservationSelectorTerms': [{ id: 'cr-1' }] });
  const { impact } = await diffOf([requiring(), reserving], [requiring('capacity In spot on-demand'), reserving]);
  expect(impact).toBe('some');
});

test('the cause names the requirement and the types that go', async () => {
  const { pools } = await diff('arch In amd64; type In m5.large c5.large', 'arch In amd64; type In m5.large');
  expect(pools[0].causes).toMatchObject([
    {
      field: 'spec.template.spec.requirements[1]',
      old: requirement('type In m5.large c5.large'),
      new: requirement('type In m5.large'),
      reason: 'It excludes 1 instance type of 2, whose nodes drift: c5.large.',
    },
  ]);
});
