import { randomBytes } from 'node:crypto';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { assembleImage } from '../../src/deploy/image/assemble.js';
import { storedGzip } from '../../src/deploy/image/gzip.js';

test.each([0, 1, 65_535, 65_536, 131_070, 200_000])('zlib reads back a stored gzip file of %i bytes', (size) => {
  const content = randomBytes(size);
  expect(gunzipSync(storedGzip(content)).equals(content)).toBe(true);
});

test("a Docker base gives an OCI image that keeps the base's variant and environment", async () => {
  const layers = [{ mediaType: 'application/vnd.docker.image.rootfs.diff.tar.gzip', digest: 'sha256:a', size: 1 }];
  const platform = { os: 'linux', architecture: 'arm64', variant: 'v8' };
  const config = {
    ...platform,
    config: { Entrypoint: ['docker-entrypoint.sh'], Env: ['PATH=/usr/local/bin'] },
    rootfs: { diff_ids: ['sha256:b'] },
  };
  const base = { reference: 'node@sha256:c', variants: [{ reference: 'node@sha256:d', layers, config }] };
  const image = await assembleImage(base, Buffer.from('1'), '1.0.0');
  const read = ({ digest }) => JSON.parse(image.blobs.find(({ descriptor }) => descriptor.digest === digest).bytes);

  const [entry] = read(image.index).manifests;
  expect(entry.platform).toEqual(platform);
  expect(read(entry).layers[0]).toEqual({ ...layers[0], mediaType: 'application/vnd.oci.image.layer.v1.tar+gzip' });
  const { Entrypoint, Env } = read(read(entry).config).config;
  expect([Entrypoint[0], Env]).toEqual(['node', config.config.Env]);
  expect((await assembleImage(base, Buffer.from('2'), '1.0.0')).digest).not.toBe(image.digest);
});
