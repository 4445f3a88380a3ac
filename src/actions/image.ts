import { join } from 'node:path';
import { listed } from '../base/diagnostics/wording.js';
import { displayPath } from '../base/files/read.js';
import { packageVersion } from '../base/package-files.js';
import type { Config } from '../compiler/config/config.js';
import { findConfig } from '../compiler/config/find.js';
import type { Image } from '../deploy/image/index.js';
import { misuse } from './codes.js';
import { readConfig } from './compiling.js';
import type { Host } from './host.js';
import type { ProjectOptions } from './options.js';

export interface ImageOptions extends ProjectOptions {
  readonly baseImage?: string;
  readonly output?: string;
  readonly repository?: string;
  readonly tag?: string;
}

type Facts = Pick<Image, 'digest' | 'platforms' | 'base' | 'addedBytes'>;

/** The image does not depend on the pools, so the config is only read, and there need not be one. */
async function readSettings(options: ImageOptions): Promise<Pick<Config, 'folder' | 'provisioner'>> {
  // The .tf files of a folder that was not named may be anything.
  const isAbsent = options.config === undefined && options.env === undefined && findConfig()?.syntax !== 'yaml';
  return isAbsent ? { folder: '.', provisioner: {} } : readConfig(options);
}

function factsOf({ digest, platforms, base, addedBytes }: Image): Facts {
  return { digest, platforms, base, addedBytes };
}

function summary({ platforms, addedBytes, base }: Image): string {
  return `the image for ${listed(platforms)}, which adds ${(addedBytes / 1e6).toFixed(1)} MB to ${base}`;
}

export async function buildImage(options: ImageOptions, host: Host): Promise<Facts & { folder: string }> {
  const config = await readSettings(options);
  const { describeImage, writeImage } = await import('../deploy/image/index.js');
  const folder = options.output ?? displayPath(join(config.folder, 'karpctl.out', 'image'));
  const image = await describeImage({ baseImage: options.baseImage ?? config.provisioner.baseImage });
  await writeImage(image, folder);
  host.progress(`Wrote ${folder}: ${summary(image)}`);
  return { ...factsOf(image), folder };
}

export async function publishImage(options: ImageOptions, host: Host): Promise<Facts & { image: string; tag: string }> {
  const { provisioner } = await readSettings(options);
  const { repository = provisioner.repository, baseImage = provisioner.baseImage, tag = packageVersion() } = options;
  if (repository === undefined)
    throw misuse(
      'There is no repository to push to.',
      'Pass --repository, or set provisioner.repository in the config.',
    );
  const { describeImage, pushImage } = await import('../deploy/image/index.js');
  const image = await describeImage({ baseImage });
  const name = await pushImage(image, repository, tag);
  host.progress(`Pushed ${repository}:${tag}: ${summary(image)}`);
  return { ...factsOf(image), image: name, tag };
}
