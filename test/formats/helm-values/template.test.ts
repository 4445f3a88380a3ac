import Handlebars from 'handlebars';
import { expect, test } from 'vitest';
import { reportTo } from '../../../src/base/diagnostics/diagnostic.js';
import { originAt } from '../../../src/base/diagnostics/origin.js';
import { renderTemplate } from '../../../src/formats/helm-values/template.js';

const VARS = { l: [...Array(300).keys()], few: ['a', 'b'], long: Array(2000).fill('x'.repeat(1000)), quote: '"' };

function run(text: string) {
  const found = [];
  const output = renderTemplate(
    { text, originAt: (at) => originAt({ path: 't.hbs', text }, at) },
    VARS,
    reportTo(found),
  );
  return { text: output?.text, found };
}

const loops = (body: string) => `${'{{#each @root.l}}'.repeat(4)}${body}${'{{/each}}'.repeat(4)}`;
const doubling = [...Array(40).keys()].map((n) => `{{#*inline "p${n + 1}"}}{{> p${n}}}{{> p${n}}}{{/inline}}`).join('');

test.each([
  ['loops within loops', loops('# x\n'), 'steps'],
  ['loops that print nothing', loops(''), 'steps'],
  ['sections as loops', `${'{{#@root.l}}'.repeat(4)}${'{{/@root.l}}'.repeat(4)}`, 'steps'],
  ['a long text in a loop', loops('x'.repeat(100_000)), 'too large'],
  ['a long list in a loop', loops('{{@root.long}}'), 'too large'],
  ['the same by lookup', loops('{{lookup @root "long"}}'), 'too large'],
  ['JSON of JSON', `{{json ${'(json '.repeat(40)}quote${')'.repeat(40)}}}`, 'too large'],
  ['partials that double', `{{#*inline "p0"}}{{/inline}}${doubling}{{> p40}}`, 'steps'],
  ['loops in a partial', `{{#*inline "p"}}${loops('')}{{/inline}}{{> p}}`, 'steps'],
  ['a partial that includes itself', '{{#*inline "p"}}{{> p}}{{/inline}}{{> p}}', 'nested too deeply'],
  [
    'a deeply indented partial',
    `{{#*inline "p"}}${'\n'.repeat(50_000)}{{/inline}}\n${' '.repeat(9000)}{{> p}}\n`,
    'too large',
  ],
  ['too many blocks', '{{#if l}}{{/if}}'.repeat(10_001), 'blocks'],
])('%s is refused', (_, template, said) => {
  expect(run(template)).toEqual({
    text: undefined,
    found: [expect.objectContaining({ code: 'limit-exceeded', message: expect.stringContaining(said) })],
  });
});

test.each([
  'a:\n  {{#each few}}\n  - {{this}}\n  {{else}}\n  none\n  {{/each}}\nb: {{~#if few~}} x {{~else if l~}} y {{~/if}}\n',
  '{{#*inline "p"}}\nx: {{this}}\ny: 1\n{{/inline}}\n{{#each few}}\n{{this}}:\n  {{> p}}\n{{/each}}\n',
  '{{#each l}}{{#each @root.l}}{{this}}{{/each}}{{/each}}',
])('counting the work of %j changes nothing', (template) => {
  expect(run(template)).toEqual({ text: Handlebars.compile(template, { noEscape: true })(VARS), found: [] });
});
