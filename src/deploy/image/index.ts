import { readFile } from 'node:fs/promises';
import { PROVISIONER_DEFAULTS, type ProvisionerSettings } from '../../compiler/config/provisioner-settings.js';
import { failure } from '../../base/diagnostics/diagnostic.js';
import { packagePath, packageVersion } from '../../base/package-files.js';
import { assembleImage, type Image } from './assemble.js';
import { readBase } from './base.js';
import { codes } from '../../clients/registry/codes.js';
import { push } from '../../clients/registry/layout.js';

export type { Image } from './assemble.js';
export { writeImage } from './layout.js';

async function readProgram(): Promise<Buffer> {
  const path = packagePath('dist', 'provisioner.mjs');
  try {
    return await readFile(path);
  } catch {
    throw failure(codes.bundleMissing, {
      message: `The bundled controller, ${path}, cannot be read.`,
      fix: 'Install karpctl again. In a checkout, run "npm run build".',
    });
  }
}

/** Works out the image and its digest. It downloads no layer, and writes and pushes nothing. */
export async function describeImage(settings: Pick<ProvisionerSettings, 'baseImage'>): Promise<Image> {
  const program = await readProgram();
  return assembleImage(await readBase(settings.baseImage ?? PROVISIONER_DEFAULTS.baseImage), program, packageVersion());
}

/** A tag that never needs to move, so it suits immutable repositories, and keeps clean-up rules for untagged images off. */
function contentTag({ digest }: Image): string {
  return `${packageVersion()}-${digest.replace('sha256:', '').slice(0, 12)}`;
}

/** Pushes the image unless the tag already names it, and returns `repository@digest`. */
export async function pushImage(image: Image, repository: string, tag: string = contentTag(image)): Promise<string> {
  await push(image, `${repository}:${tag}`);
  return `${repository}@${image.digest}`;
}
