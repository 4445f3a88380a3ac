// Brings a release of Karpenter in from its Go module. docs/architecture.md says how to run it.

import { writeFileSync } from 'node:fs';
import { relative } from 'node:path';
import { Command } from 'commander';
import { isAtLeast, type KarpenterRelease } from '../../src/karpenter/features.js';
import { karpenterVersion, NEWEST_MINOR } from '../../src/karpenter/version.js';
import { newsSince, openDecisions, type Decisions } from './decisions.js';
import { committedFacts, factsFile, gatherFacts, minorOf, printFacts } from './facts.js';
import { listReleases } from './go.js';

function write(file: string, text: string): void {
  writeFileSync(file, text);
  console.log(`Wrote ${relative('.', file)}.`);
}

function print(heading: string, decisions: Decisions): void {
  console.log(`\n${heading}`);
  for (const [place, lines] of Object.entries(decisions)) console.log([`  ${place}`, ...lines].join('\n    '));
}

/** A minor version stands for the release that karpctl installs for it or, for a new one, its newest release. */
async function releaseFor(version: string): Promise<string> {
  const [, minor, patch] = /^v?1\.(\d+)(\.\d+)?$/.exec(version) ?? [];
  if (minor === undefined) throw new Error(`"${version}" is not a version such as 1.15 or 1.15.3.`);
  if (patch) return `1.${minor}${patch}`;
  if (Number(minor) <= NEWEST_MINOR) return karpenterVersion(Number(minor)).release;
  const newest = (await listReleases()).findLast((release) => release.startsWith(`1.${minor}.`));
  if (!newest) throw new Error(`Go's proxy lists no release of Karpenter 1.${minor}.`);
  return newest;
}

async function bringIn(version: string, build: string | undefined): Promise<void> {
  const release = await releaseFor(version);
  const minor = minorOf(release);
  const known = committedFacts();
  const built = build ? await releaseFor(build) : known.find((facts) => facts.release === release)?.built;
  if (built && minorOf(built) !== minor) throw new Error(`--build must name a release of 1.${minor}.`);
  const facts = await gatherFacts(release, built);
  write(factsFile(minor), printFacts(facts));

  const decisions = openDecisions(facts);
  const isSettled = Object.keys(decisions).length === 0;
  print(isSettled ? `karpctl's tables agree with Karpenter ${release}.` : 'Still to decide:', decisions);
  const earlier = known.findLast((each) => minorOf(each.release) < minor);
  if (earlier)
    print(`New since ${earlier.release}, to weigh with the release's upgrade guide:`, newsSince(earlier, facts));
}

/** Fails where a release is out that is newer than any that karpctl knows. */
async function check(): Promise<void> {
  const known = karpenterVersion(NEWEST_MINOR).release;
  const newest = (await listReleases()).at(-1) ?? known;
  if (isAtLeast(known, newest as KarpenterRelease)) return console.log(`Karpenter ${known} is the newest release.`);
  console.log(`Karpenter ${newest} is out, and karpctl knows ${known}. Run: npm run karpenter -- ${newest}`);
  process.exitCode = 2;
}

const program = new Command('npm run karpenter --')
  .argument('[version]', 'the release to bring in, such as 1.15 or 1.15.3; without it, exit 2 if a newer one is out')
  .option('--build <release>', 'run the code of this release of the same minor version, where the other does not build')
  .action((version: string | undefined, { build }: { build?: string }) =>
    version ? bringIn(version, build) : check(),
  );

await program.parseAsync().catch((error: Error) => program.error(error.message));
