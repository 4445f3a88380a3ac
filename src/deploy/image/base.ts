import { IMAGE_REFERENCE } from '../../compiler/config/provisioner-settings.js';
import { failure, type KarpctlError } from '../../base/diagnostics/diagnostic.js';
import { codes } from '../../clients/registry/codes.js';
import { crane } from '../../clients/registry/crane.js';
import {
  digestOf,
  type Descriptor,
  type ImageConfig,
  type Manifest,
  type Platform,
} from '../../clients/registry/oci.js';

const ARCHITECTURES = ['amd64', 'arm64'];

/** One platform of the base image. */
export interface BaseVariant {
  /** `repository@digest` of this platform's own manifest. */
  readonly reference: string;
  readonly layers: readonly Descriptor[];
  readonly config: ImageConfig;
}

export interface Base {
  /** `repository@digest`, which stays the same when the tag moves. */
  readonly reference: string;
  readonly variants: readonly BaseVariant[];
}

function unusable(reference: string, why: string): KarpctlError {
  return failure(codes.unusableBase, {
    message: `The base image ${reference} ${why}.`,
    fix: 'Use a Linux image for amd64 or arm64 that has Node 20.20 or newer.',
  });
}

function read(what: 'manifest' | 'config', reference: string): Promise<Buffer> {
  return crane([what, reference], 'read the base image', reference);
}

function parse<T>(bytes: Buffer, reference: string): T {
  try {
    return { ...JSON.parse(bytes.toString()) } as T;
  } catch {
    throw unusable(reference, 'is not a container image');
  }
}

function isFor(architecture: string, platform: Platform | undefined): boolean {
  return platform?.os === 'linux' && platform.architecture === architecture;
}

async function readVariant(reference: string, known?: Manifest): Promise<BaseVariant> {
  const { layers } = known ?? parse<Manifest>(await read('manifest', reference), reference);
  const config = parse<ImageConfig>(await read('config', reference), reference);
  if (!layers || !config.rootfs?.diff_ids) throw unusable(reference, 'is not a container image');
  return { reference, layers, config };
}

/** Reads the base's manifests and configs, and none of its layers. */
export async function readBase(name: string): Promise<Base> {
  const repository = IMAGE_REFERENCE.exec(name)?.[1];
  if (repository === undefined) throw unusable(JSON.stringify(name), 'is not the name of an image');
  const bytes = await read('manifest', name);
  const reference = `${repository}@${digestOf(bytes)}`;
  const top = parse<Manifest>(bytes, name);

  const candidates = top.manifests
    ? ARCHITECTURES.flatMap((arch) => top.manifests?.find(({ platform }) => isFor(arch, platform)) ?? []).map(
        ({ digest }) => readVariant(`${repository}@${digest}`),
      )
    : [readVariant(reference, top)];
  const variants = (await Promise.all(candidates)).filter(({ config }) =>
    ARCHITECTURES.some((arch) => isFor(arch, config)),
  );
  if (variants.length === 0) throw unusable(name, 'has no variant for linux/amd64 or linux/arm64');
  return { reference, variants };
}
