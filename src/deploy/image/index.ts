import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PROVISIONER_DEFAULTS, type ProvisionerSettings } from '../../compiler/config/provisioner-settings.js';
import { failure } from '../../base/diagnostics/diagnostic.js';
import { packagePath, packageVersion } from '../../base/package-files.js';
import { assembleImage, type Image } from './assemble.js';
import { readBase } from './base.js';
import { codes } from '../../clients/registry/codes.js';
import { crane } from '../../clients/registry/crane.js';
import { fillLayout } from './layout.js';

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
  const target = `${repository}:${tag}`;
  // A failure here most often means "not there yet". Any other cause fails the push too, and is reported from there.
  const present = await crane(['digest', target], 'read', target).catch(() => '');
  if (present.toString().trim() !== image.digest) {
    const folder = await mkdtemp(join(tmpdir(), 'karpctl-image-'));
    try {
      await fillLayout(image, folder);
      await crane(['push', folder, target], 'push', target);
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  }
  return `${repository}@${image.digest}`;
}
