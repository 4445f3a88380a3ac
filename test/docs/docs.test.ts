import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { allCodes, codesPage } from '../../scripts/codes.js';
import { createProgram } from '../../src/cli/program.js';
import { processIo } from '../../src/cli/io.js';
import { karpctl, project, ROOT } from '../support/cli.js';

const inDocs = readdirSync(join(ROOT, 'docs'), { recursive: true, encoding: 'utf8' }).map((name) => `docs/${name}`);
const PAGES = ['README.md', 'CONTRIBUTING.md', 'examples/README.md', ...inDocs.filter((name) => name.endsWith('.md'))];
const textOf = (page: string) => readFileSync(join(ROOT, page), 'utf8');

const EDIT = /[Ii]n\s`([^`]+)`,\sreplace\s`([^`]+)`\swith\s`([^`]+)`/g;

/** The `$ …` lines of a page's console blocks, each with the output that follows it and the edits that the text asks for first. */
function sessionsIn(page: string) {
  return [...textOf(page).matchAll(/([^]*?)^```console\n([^]*?)^```/gm)].flatMap(([, prose, block]) =>
    block
      .split(/^\$ /m)
      .slice(1)
      .map((session, index) => ({
        edits: index === 0 ? [...prose.matchAll(EDIT)] : [],
        command: session.slice(0, session.indexOf('\n')),
        output: session.slice(session.indexOf('\n') + 1),
      })),
  );
}

function words(command: string) {
  return (command.match(/(?:[^\s'"]|'[^']*'|"[^"]*")+/g) ?? []).map((word) =>
    word.replace(/'([^']*)'|"([^"]*)"/g, '$1$2'),
  );
}

/** The real output, with `...` in place of the lines that the page leaves out, if the rest fits. */
function abridged(actual: string, shown: string) {
  const pieces = shown.split(/^ *\.\.\.\n/m).map((piece) => piece.replace(/[^\w\s]/g, '\\$&'));
  return new RegExp(`^${pieces.join('(?:.*\\n)*')}$`).test(`${actual}\n`) ? shown : `${actual}\n`;
}

describe('the manual', () => {
  it.each(PAGES.filter((page) => sessionsIn(page).length > 0))(
    'shows the real output of the commands in %s',
    async (page) => {
      const folder = project();
      cpSync(join(ROOT, 'examples'), join(folder, 'examples'), {
        recursive: true,
        filter: (path) => !path.includes('karpctl.out'),
      });
      for (const { edits, command, output } of sessionsIn(page)) {
        for (const [, file, from, to] of edits)
          writeFileSync(join(folder, file), readFileSync(join(folder, file), 'utf8').replace(from, to));
        const [program, ...args] = words(command.replace(/^npx /, ''));
        if (program === 'cp') {
          cpSync(join(folder, args[1]), join(folder, args[2]), { recursive: true });
          continue;
        }
        expect(program).toBe('karpctl');
        const { stderr, stdout } = await karpctl(folder, args);
        const shown = `${output.trimEnd()}\n`;
        expect(abridged((stderr + stdout).trimEnd(), shown), command).toBe(shown);
      }
    },
  );

  it.each(PAGES)('links from %s only to files and headings that exist', (page) => {
    const anchorsOf = (text: string) =>
      [...text.matchAll(/^#+ (.*)/gm)].map(([, title]) =>
        title
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-'),
      );
    const broken = [...textOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].filter(([, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page;
      return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(textOf(target)).includes(anchor));
    });
    expect(broken.map(([link]) => link)).toEqual([]);
  });

  it('lists every page in the README', () => {
    expect(PAGES.slice(1).filter((page) => !textOf('README.md').includes(`(${page})`))).toEqual([]);
  });

  it('lists every example in their index', () => {
    const names = readdirSync(join(ROOT, 'examples')).filter((name) => name !== 'README.md');
    expect(names.filter((name) => !textOf('examples/README.md').includes(`(${name})`))).toEqual([]);
  });

  it('has a current reference of codes, each with one meaning', async () => {
    const names = (await allCodes()).map(({ name }) => name);
    expect(names.filter((name, index) => names.indexOf(name) !== index)).toEqual([]);
    expect(textOf('docs/codes.md'), 'Run "npm run docs".').toBe(await codesPage());
  });

  it("has an example in each command's help", async () => {
    const { commands } = await createProgram(processIo(), () => true);
    const paths = commands.flatMap((command) => [
      [command.name()],
      ...command.commands.map((sub) => [command.name(), sub.name()]),
    ]);
    for (const path of paths) {
      expect((await karpctl(ROOT, [...path, '--help'])).stdout, path.join(' ')).toMatch(
        new RegExp(`Examples:[^]*karpctl ${path.join(' ')}`),
      );
    }
  });
});
