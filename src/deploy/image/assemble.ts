import { buffer } from 'node:stream/consumers';
import { pack } from 'tar-stream';
import type { Base, BaseVariant } from './base.js';
import type { LayeredImage } from '../../clients/registry/layout.js';
import { storedGzip } from './gzip.js';
import {
  blob,
  digestOf,
  jsonBlob,
  MEDIA_TYPES,
  ociLayer,
  type Blob,
  type ImageConfig,
} from '../../clients/registry/oci.js';

/** The Dockerfile runs the same program in the same way; a test compares the two. */
const PROGRAM = 'app/provisioner.mjs';
const USER = '65532:65532';
/** By default V8 trades memory for speed, and a burst of 500 new classes would come close to the limit. */
const NODE_FLAGS = ['--optimize-for-size'];

const EPOCH = new Date(0);

/** The provisioner's image, without the base's layers, which only `writeImage` downloads. */
export interface Image extends LayeredImage {
  /** Of the index over all platforms. */
  readonly digest: string;
  /** Such as `linux/arm64`. */
  readonly platforms: readonly string[];
  /** The base as `repository@digest`. Building on it again gives this image again. */
  readonly base: string;
  /** The size of the one layer that it adds to the base. */
  readonly addedBytes: number;
}

/** `diffId` is the digest of the archive inside the gzip file. */
interface Layer extends Blob {
  readonly diffId: string;
}

async function programLayer(program: Buffer): Promise<Layer> {
  const archive = pack();
  const fixed = { mtime: EPOCH, uid: 0, gid: 0 };
  archive.entry({ ...fixed, name: 'app/', type: 'directory', mode: 0o755 });
  archive.entry({ ...fixed, name: PROGRAM, mode: 0o644 }, program);
  archive.finalize();
  const tar = await buffer(archive);
  return { ...blob(MEDIA_TYPES.layer, storedGzip(tar)), diffId: digestOf(tar) };
}

/** A distroless base has Node as its entry point and not on PATH. */
function nodeOf({ config }: ImageConfig): string {
  const first = config?.Entrypoint?.[0];
  return first?.endsWith('/node') ? first : 'node';
}

function imageConfig(base: ImageConfig, layer: Layer, version: string): object {
  const created = EPOCH.toISOString();
  return {
    created,
    architecture: base.architecture,
    os: base.os,
    variant: base.variant,
    config: {
      User: USER,
      Env: base.config?.Env ?? [],
      Entrypoint: [nodeOf(base), ...NODE_FLAGS, `/${PROGRAM}`],
      ExposedPorts: { '8080/tcp': {} },
      Labels: { 'org.opencontainers.image.title': 'karpctl-provisioner', 'org.opencontainers.image.version': version },
    },
    rootfs: { type: 'layers', diff_ids: [...(base.rootfs?.diff_ids ?? []), layer.diffId] },
    history: base.history && [...base.history, { created, created_by: 'karpctl image build' }],
  };
}

function variantBlobs(base: BaseVariant, layer: Layer, version: string): { config: Blob; manifest: Blob } {
  const config = jsonBlob(MEDIA_TYPES.config, imageConfig(base.config, layer, version));
  const { descriptor, bytes } = jsonBlob(MEDIA_TYPES.manifest, {
    schemaVersion: 2,
    mediaType: MEDIA_TYPES.manifest,
    config: config.descriptor,
    layers: [...base.layers.map(ociLayer), layer.descriptor],
  });
  const { architecture, os, variant } = base.config;
  return { config, manifest: { descriptor: { ...descriptor, platform: { architecture, os, variant } }, bytes } };
}

/** Puts the program on each platform of the base. Nothing but the three arguments goes into the digest. */
export async function assembleImage(base: Base, program: Buffer, version: string): Promise<Image> {
  const layer = await programLayer(program);
  const variants = base.variants.map((variant) => variantBlobs(variant, layer, version));
  const index = jsonBlob(MEDIA_TYPES.index, {
    schemaVersion: 2,
    mediaType: MEDIA_TYPES.index,
    manifests: variants.map(({ manifest }) => manifest.descriptor),
  });
  return {
    digest: index.descriptor.digest,
    platforms: base.variants.map(({ config }) => `${config.os}/${config.architecture}`),
    base: base.reference,
    addedBytes: layer.descriptor.size,
    index: index.descriptor,
    blobs: [layer, ...variants.flatMap(({ config, manifest }) => [config, manifest]), index],
    baseVariants: base.variants.map(({ reference }) => reference),
  };
}
