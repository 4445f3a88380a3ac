// A saved plan of the first format knew resources only by their addresses, so Terraform's own file is judged anew.

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CA_BUNDLE, nodeFacing } from '../../analysis/impact/controller-env.js';
import { failure } from '../../base/diagnostics/diagnostic.js';
import { OUTPUT_RECORD } from '../../base/files/output-folder.js';
import { readSource } from '../../base/files/read.js';
import { getPath, isMap, withPath, type Value } from '../../base/tree.js';
import { codes } from '../../clients/terraform/codes.js';
import { RELEASES, VARIABLES } from '../../compiler/emit/terraform/addresses.js';
import { readYaml } from '../../formats/helm-values/yaml/read.js';
import { readState, type Session } from '../session.js';
import type { Target } from '../target.js';
import { putsOf } from './account/handover.js';
import { unaccounted } from './account/index.js';
import { effectsOf, type Proposal } from './propose.js';
import { PUBLISHED, type Rendered } from './rendered.js';

/** Such a plan names no rendered file, but the folder is as it was then, and its record does. */
function recordedFiles(folder: string): Map<string, string> {
  const read = (path: string): string => readFileSync(join(folder, path), 'utf8');
  try {
    const files = getPath(JSON.parse(read(OUTPUT_RECORD)), ['files']);
    return new Map(Object.keys(isMap(files) ? files : {}).map((path) => [path, read(path)]));
  } catch {
    throw failure(codes.stalePlan, {
      message: `The output folder's ${OUTPUT_RECORD} cannot be read.`,
      fix: 'Make a new plan.',
    });
  }
}

/** Its target has only the CA bundle of the controller's values. The rest is in the file that the folder has of them. */
export function withControllerValues(target: Target & { caBundle?: Value }, folder: string): Target {
  const path = join(folder, 'terraform', 'controller-values.yaml');
  const written = existsSync(path) ? readYaml(readSource(path))[0]?.value : undefined;
  return {
    ...target,
    controllerValues: nodeFacing(withPath(isMap(written) ? written : {}, CA_BUNDLE, target.caBundle ?? '')),
  };
}

/** The plan holds no chart source and no secret's path, so an override beside either is a doubt. */
export async function withEffects(session: Session, proposal: Proposal, file: Buffer): Promise<Proposal> {
  const { target, folder, terraform } = session;
  await readState(session);
  const plan = await terraform.show(file);
  const published = (key: keyof Rendered['charts']): Rendered['charts']['crds'] => ({
    repository: PUBLISHED,
    chart: RELEASES[key].name,
    version: target.version.release,
  });
  const charts = { crds: published('crds'), controller: published('controller') };
  const rendered = { files: recordedFiles(folder), secrets: [], own: {}, charts };
  const foreign = Object.keys(proposal.files).filter((path) => !rendered.files.has(path));
  const variables = { ...(proposal.image && { [VARIABLES.provisionerImage]: proposal.image.reference }) };
  const doubts = unaccounted(plan, { target, rendered, folder, foreign, variables });
  return {
    ...proposal,
    ...(await effectsOf(plan, folder)),
    puts: putsOf(plan.changes),
    stillNamed: [],
    alterations: [...new Set([...proposal.alterations, ...doubts])],
  };
}
