import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { failure, KarpctlError } from '../../base/diagnostics/diagnostic.js';
import { writeFolder } from '../../base/files/write.js';
import type { Image } from './assemble.js';
import { codes } from '../../clients/registry/codes.js';
import { fillLayout } from '../../clients/registry/layout.js';

const LAYOUT_FILES = ['blobs', 'index.json', 'oci-layout'];
const TITLE = { 'org.opencontainers.image.title': 'karpctl-provisioner' };

/** Whether a folder can be replaced without loss: it is absent, empty, or holds only an earlier build. */
async function isReplaceable(folder: string): Promise<boolean> {
  const names = existsSync(folder) ? await readdir(folder) : [];
  if (names.length === 0) return true;
  if (!names.includes('index.json') || names.some((name) => !LAYOUT_FILES.includes(name))) return false;
  return (await readFile(join(folder, 'index.json'), 'utf8')).includes(`"annotations":${JSON.stringify(TITLE)}`);
}

/** Writes the image to a folder as an OCI layout. An earlier build there stays until the new one is complete. */
export async function writeImage(image: Image, folder: string): Promise<void> {
  const fix = 'Choose a new or empty folder with --output.';
  try {
    if (await isReplaceable(folder))
      return await writeFolder(resolve(folder), (staging) => fillLayout(image, staging, TITLE));
  } catch (error) {
    if (error instanceof KarpctlError) throw error;
    throw failure(codes.imageNotWritten, { message: `Could not write ${folder}: ${(error as Error).message}`, fix });
  }
  throw failure(codes.imageNotWritten, { message: `${folder} holds files that "image build" did not write.`, fix });
}
