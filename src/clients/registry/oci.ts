// The parts of the OCI image format that karpctl reads and writes.

import { createHash } from 'node:crypto';

export const MEDIA_TYPES = {
  index: 'application/vnd.oci.image.index.v1+json',
  manifest: 'application/vnd.oci.image.manifest.v1+json',
  config: 'application/vnd.oci.image.config.v1+json',
  layer: 'application/vnd.oci.image.layer.v1.tar+gzip',
} as const;

export interface Platform {
  readonly os?: string;
  readonly architecture?: string;
  readonly variant?: string | undefined;
}

export interface Descriptor {
  readonly mediaType: string;
  readonly digest: string;
  readonly size: number;
  readonly platform?: Platform;
}

/** An index has `manifests`, and an image has `config` and `layers`. */
export interface Manifest {
  readonly manifests?: readonly Descriptor[];
  readonly config?: Descriptor;
  readonly layers?: readonly Descriptor[];
}

export interface ImageConfig extends Platform {
  readonly config?: { readonly Entrypoint?: readonly string[] | null; readonly Env?: readonly string[] | null };
  readonly rootfs?: { readonly diff_ids?: readonly string[] };
  readonly history?: readonly object[];
}

/** Some content, with the descriptor by which others refer to it. */
export interface Blob {
  readonly descriptor: Descriptor;
  readonly bytes: Buffer;
}

export function digestOf(bytes: Buffer): string {
  return `sha256:${createHash('sha256').update(bytes).digest('hex')}`;
}

export function blob(mediaType: string, bytes: Buffer): Blob {
  return { descriptor: { mediaType, digest: digestOf(bytes), size: bytes.length }, bytes };
}

export function jsonBlob(mediaType: string, content: object): Blob {
  return blob(mediaType, Buffer.from(JSON.stringify(content)));
}

/** The same layer under its OCI name. Docker's format differs only in what it calls them. */
export function ociLayer({ mediaType, digest, size }: Descriptor): Descriptor {
  return {
    mediaType: mediaType
      .replace('docker.image.rootfs.diff.tar.gzip', 'oci.image.layer.v1.tar+gzip')
      .replace('docker.image.rootfs.diff.tar', 'oci.image.layer.v1.tar'),
    digest,
    size,
  };
}
