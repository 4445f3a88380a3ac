import type { Code } from '../../base/diagnostics/diagnostic.js';

export const codes = {
  craneMissing: {
    name: 'crane-missing',
    severity: 'error',
    summary: "`crane`, which reads the base image and pushes the provisioner's image, is not on PATH.",
  },
  registryFailed: {
    name: 'registry-failed',
    severity: 'error',
    summary: 'A registry could not be reached, refused the credentials, or lacks the image or repository.',
  },
  unusableBase: {
    name: 'unusable-base-image',
    severity: 'error',
    summary: 'The base image has no Linux variant for amd64 or arm64, or is not a container image.',
  },
  bundleMissing: {
    name: 'provisioner-not-built',
    severity: 'error',
    summary: 'This installation of karpctl lacks the bundled controller, `dist/provisioner.mjs`.',
  },
  imageNotWritten: {
    name: 'image-not-written',
    severity: 'error',
    summary: 'The folder for the image cannot be written, or holds files that are not an image.',
  },
} as const satisfies Record<string, Code>;
