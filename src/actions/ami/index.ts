import { hasErrors, reportTo, type Diagnostic, type Report } from '../../base/diagnostics/diagnostic.js';
import { describeOrigin } from '../../base/diagnostics/origin.js';
import { count } from '../../base/diagnostics/wording.js';
import { holdsUnknown } from '../../base/unknown.js';
import { regionOf, ssmClient } from '../../clients/aws/clients.js';
import { isIgnored } from '../../compiler/check/present.js';
import { analyze, compile, type Compiled, type CompileOptions } from '../../compiler/compile.js';
import { describeCluster } from '../../deploy/access.js';
import { LATEST } from '../../deploy/ami/pins.js';
import { AmiReleases } from '../../deploy/ami/releases.js';
import { targetOf } from '../../deploy/target.js';
import { misuse } from '../codes.js';
import { listEnvironments } from '../environments.js';
import { poolsUnder } from '../finding.js';
import type { Host } from '../host.js';
import type { AmiOptions } from '../options.js';
import type { AmiReport, PinReport } from '../results.js';
import { codes } from './codes.js';
import { classTerms, type ClassTerm } from './terms.js';
import { writePins, type OtherEnvironment, type WrittenPin } from './write.js';

const DAY = 24 * 3600 * 1000;

/** The flag's, the config's, or else the running cluster's. */
async function kubernetesOf({ kubernetesVersion, region }: AmiOptions, compilation: Compiled): Promise<string> {
  const { config } = compilation;
  const stated = kubernetesVersion ?? config.kubernetesVersion;
  if (stated === undefined && config.name !== undefined && !holdsUnknown(config.name)) {
    const target = targetOf(compilation, config.folder);
    return (await describeCluster({ ...target, region: region ?? target.region })).version;
  }
  const minor = /^v?(1\.\d+)(\.\d+)?$/.exec(stated ?? '')?.[1];
  if (minor !== undefined) return minor;
  throw misuse(
    stated === undefined
      ? "Each Kubernetes version has its own images, and nothing states the cluster's."
      : `"${stated}" is not a Kubernetes version.`,
    'Give it as in --kubernetes-version 1.34.',
  );
}

function nextVersion(kubernetes: string): string {
  return kubernetes.replace(/\d+$/, (minor) => String(Number(minor) + 1));
}

async function otherEnvironments(options: CompileOptions, { config }: Compiled): Promise<OtherEnvironment[]> {
  const others: OtherEnvironment[] = [];
  for (const env of [undefined, ...config.environments].filter((each) => each !== config.environment)) {
    const { compilation } = await analyze({ ...options, env, strict: false });
    // A base that does not compile is only there to be built on.
    if (env === undefined && !compilation) continue;
    const terms = compilation && classTerms(compilation);
    others.push({ name: env ?? null, kubernetes: compilation?.config.kubernetesVersion, terms });
  }
  return others;
}

interface Listing {
  readonly releases: AmiReleases;
  readonly kubernetes: string;
  readonly region: string;
  readonly written: readonly WrittenPin[];
}

async function describePin(term: ClassTerm, listing: Listing, report: Report): Promise<PinReport> {
  const { releases, region } = listing;
  const write = listing.written.find(({ terms }) => terms.includes(term));
  const origin = write?.origin ?? term.site.origin;
  const place = origin?.kind === 'file' ? { file: origin.file.path, line: origin.line } : { file: null, line: null };
  const row = {
    nodeClass: term.nodeClass,
    pin: write?.text ?? term.text,
    previous: write ? term.text : null,
    ...place,
  };
  const { pin } = term;
  if (!pin)
    return { ...row, release: null, published: null, ageDays: null, newest: null, exists: null, existsNext: null };

  const kubernetes = pin.kubernetes ?? listing.kubernetes;
  const release = write?.release ?? pin.release;
  const [newest, now, next] = await Promise.all([
    releases.newest(pin, kubernetes),
    releases.availability(pin, release, kubernetes),
    releases.availability(pin, release, nextVersion(listing.kubernetes)),
  ]);
  const published = await releases.published(pin, release === LATEST ? (newest ?? release) : release, kubernetes);
  if (!now.exists) {
    report(codes.missingAmi, {
      ...term.site,
      object: `EC2NodeClass/${term.nodeClass}`,
      severity: now.isPartial ? 'warning' : 'error',
      message: `${region} has no SSM parameter ${now.missing[0]}, so ${now.isPartial ? 'some instance types' : 'the nodes'} of the class "${term.nodeClass}" get no image from this term.`,
      fix: newest
        ? `Use ${pin.spell(newest)}. "karpctl ami --write" does that.`
        : `AWS has no ${pin.family} images for Kubernetes ${kubernetes} there. Check the version, or choose another family.`,
    });
  }
  return {
    ...row,
    release,
    published: published?.toISOString().slice(0, 10) ?? null,
    ageDays: published ? Math.max(0, Math.floor((Date.now() - published.getTime()) / DAY)) : null,
    newest: newest ?? null,
    exists: now.exists,
    existsNext: next.exists,
  };
}

function tellOf(written: readonly WrittenPin[], host: Host): void {
  for (const { terms, text, origin, environments } of written) {
    const also = environments.length > 0 ? ` It also applies in ${listEnvironments(environments)}.` : '';
    host.progress(`${describeOrigin(origin)}: ${terms[0]?.text} is now ${text}.${also}`);
  }
  host.progress(
    written.length === 0
      ? 'No file was changed.'
      : `Wrote ${count(written.length, 'pin')}. Once that is applied, Karpenter replaces the nodes that run another image.`,
  );
}

/** Lists each class's pin beside AWS's releases. With `write`, it lists them as they are afterwards. */
export async function ami(options: AmiOptions, host: Host): Promise<AmiReport & { failed: boolean }> {
  // The rules are off, because this command is the cure for some of them.
  const compiling = await poolsUnder({ ...options, checks: false }, host);
  const compilation = await compile(compiling);
  const { config } = compilation;
  const terms = classTerms(compilation);
  if (terms.length === 0)
    throw misuse('There is no EC2NodeClass to list.', 'Name a config, or manifests that hold one.');
  const kubernetes = await kubernetesOf(options, compilation);
  const ssm = await ssmClient({ region: options.region ?? config.region, identity: config.terraform });
  try {
    const region = await regionOf(ssm, 'ssm:GetParameter');
    const releases = new AmiReleases(ssm);
    const found: Diagnostic[] = [];
    const others = options.write ? await otherEnvironments(compiling, compilation) : [];
    const written = options.write
      ? await writePins(terms, { config, kubernetes, releases, others }, reportTo(found))
      : [];
    if (options.write) tellOf(written, host);
    const pins: PinReport[] = [];
    for (const term of terms)
      pins.push(await describePin(term, { releases, kubernetes, region, written }, reportTo(found)));
    const problems = found.filter((each) => !isIgnored(each, config));
    host.report(problems);
    const failed = options.strict ? problems.length > 0 : hasErrors(problems);
    return { region, kubernetesVersion: kubernetes, nextKubernetesVersion: nextVersion(kubernetes), pins, failed };
  } finally {
    ssm.destroy();
  }
}
