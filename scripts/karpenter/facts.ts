import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../src/base/package-files.js';
import type { ValueMap } from '../../src/base/tree.js';
import { readCrd, schemaFacts } from './crds.js';
import { KUBELETS } from './edits.js';
import { downloadRelease, probe } from './go.js';
import { editQuestions, fieldQuestions, type HashCase } from './hashes.js';
import { bottlerocketSettings, chartValues, featureGates, iamActions, kubernetesVersions } from './source.js';

/** What karpctl must agree with in one minor version of Karpenter. */
export interface ReleaseFacts {
  readonly release: string;
  /** The release whose code gave the labels, the hashes and the kubelet's fields. */
  readonly built: string;
  readonly kubernetesVersions: string[];
  readonly chartValues: string[];
  readonly featureGates: string[];
  readonly iamActions: string[];
  readonly bottlerocketSettings: string[];
  readonly labels: string[];
  readonly schema: Record<string, ValueMap>;
  readonly hashVersions: string[];
  /** The fields that are part of the hash by which the controller finds drift. */
  readonly hashedFields: string[];
  readonly hashCases: (HashCase & { drifts: boolean })[];
  /** The Go type at each path of `kubelet`, where the controller checks that field itself. */
  readonly kubeletTypes: Record<string, string>;
  readonly kubeletCases: { kubelet: ValueMap; valid: boolean }[];
}

export async function gatherFacts(release: string, built = release, go = 'go'): Promise<ReleaseFacts> {
  const module = await downloadRelease(release, go);
  const folder = join(module, 'pkg', 'apis', 'crds');
  const crds = readdirSync(folder).map((name) => readCrd(join(folder, name)));
  const edits = editQuestions(crds);
  const fields = fieldQuestions(crds);
  const objects = [...edits, ...fields].flatMap((question) => question.objects);
  const answer = await probe(built, { objects, kubelets: KUBELETS }, go);
  const differs = (pair: number): boolean => answer.hashes[2 * pair] !== answer.hashes[2 * pair + 1];
  return {
    release,
    built,
    kubernetesVersions: kubernetesVersions(module),
    chartValues: chartValues(module),
    featureGates: featureGates(module),
    iamActions: iamActions(module),
    bottlerocketSettings: bottlerocketSettings(module),
    labels: answer.labels,
    schema: schemaFacts(crds),
    hashVersions: answer.hashVersions,
    hashedFields: fields.filter((_, index) => differs(edits.length + index)).map(({ about }) => about),
    hashCases: edits.map(({ about }, index) => ({ ...about, drifts: differs(index) })),
    kubeletTypes: answer.kubeletTypes ?? {},
    kubeletCases: (answer.validKubelets ?? []).map((valid, index) => ({ kubelet: KUBELETS[index] ?? {}, valid })),
  };
}

export const minorOf = (release: string): number => Number(release.split('.')[1]);

const FOLDER = packagePath('test', 'fixtures', 'karpenter');

export const factsFile = (minor: number): string => join(FOLDER, `1.${minor}.json`);

/** The facts of each minor version that has been brought in, oldest first. */
export function committedFacts(): ReleaseFacts[] {
  const names = existsSync(FOLDER) ? readdirSync(FOLDER).filter((name) => /^1\.\d+\.json$/.test(name)) : [];
  const all = names.map((name) => JSON.parse(readFileSync(join(FOLDER, name), 'utf8')) as ReleaseFacts);
  return all.sort((first, second) => minorOf(first.release) - minorOf(second.release));
}

/** The entries of a list or a map as lines of JSON. */
export function linesOf(value: object): string[] {
  if (Array.isArray(value)) return value.map((item) => JSON.stringify(item));
  return Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}: ${JSON.stringify(item)}`);
}

/** JSON with one fact a line, so that two releases can be compared with any diff. */
export function printFacts(facts: object): string {
  const parts = Object.entries(facts).map(([name, value]: [string, string | object]) => {
    if (typeof value === 'string' || Object.keys(value).length === 0) return ` "${name}": ${JSON.stringify(value)}`;
    const [open, close] = Array.isArray(value) ? '[]' : '{}';
    return ` "${name}": ${open}\n  ${linesOf(value).join(',\n  ')}\n ${close}`;
  });
  return `{\n${parts.join(',\n')}\n}\n`;
}
