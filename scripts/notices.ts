import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

interface Manifest {
  readonly name: string;
  readonly version: string;
  readonly license?: string;
}

/** The folder of the package that a bundled file belongs to. */
function packageFolder(file: string): string | undefined {
  return /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0];
}

function notice(folder: string): string {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) as Manifest;
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|notice|copying)/i.test(file))
    .sort()
    .map((file) => readFileSync(join(folder, file), 'utf8').trim());
  const source = `Source: https://www.npmjs.com/package/${name}/v/${version}`;
  return [`${name} ${version}${license ? ` (${license})` : ''}\n${source}`, ...texts].join('\n\n');
}

/** The licences of the packages that these files come from. Paths have `/`, as esbuild gives them on every system. */
export function thirdPartyNotices(files: Iterable<string>): string {
  const folders = new Set([...files].flatMap((file) => packageFolder(file) ?? []));
  const notices = [...new Set([...folders].map(notice))].sort();
  return `${['karpctl bundles code from these packages.', ...notices].join(`\n\n${'-'.repeat(79)}\n\n`)}\n`;
}
