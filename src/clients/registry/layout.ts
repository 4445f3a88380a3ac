// Pulls and pushes go through a folder in the OCI layout.

import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { crane } from './crane.js';
import type { Blob, Descriptor } from './oci.js';

/** An image that adds its own blobs to those of a base. */
export interface LayeredImage {
  readonly index: Descriptor;
  readonly blobs: readonly Blob[];
  /** The base's image for each platform, by digest. */
  readonly baseVariants: readonly string[];
}

/** Fills an empty folder with the image as an OCI layout, downloading the base's layers. */
export async function fillLayout(image: LayeredImage, folder: string, annotations?: object): Promise<void> {
  for (const reference of image.baseVariants) {
    await crane(['pull', '--format=oci', reference, folder], 'pull the base image', reference);
  }
  for (const { descriptor, bytes } of image.blobs) {
    await writeFile(join(folder, 'blobs', ...descriptor.digest.split(':')), bytes);
  }
  const index = { schemaVersion: 2, manifests: [image.index], annotations };
  await writeFile(join(folder, 'index.json'), JSON.stringify(index));
}

/** Pushes the image, unless the tag of `target` already names it. */
export async function push(image: LayeredImage, target: string): Promise<void> {
  // A failure here most often means "not there yet". Any other cause fails the push too, and is reported from there.
  const present = await crane(['digest', target], 'read', target).catch(() => '');
  if (present.toString().trim() === image.index.digest) return;
  const folder = await mkdtemp(join(tmpdir(), 'karpctl-image-'));
  try {
    await fillLayout(image, folder);
    await crane(['push', folder, target], 'push', target);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
