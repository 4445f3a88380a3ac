// Which releases of an AMI family can exist for a Kubernetes version, as far as that is known without asking SSM.

import type { AmiAlias } from './ami.js';

/** By Kubernetes minor: the minor of Bottlerocket's first release with images for it, from Bottlerocket's changelog. */
const FIRST_BOTTLEROCKET = new Map([
  [27, 14],
  [28, 15],
  [29, 18],
  [30, 20],
  [31, 22],
  [32, 30],
  [33, 39],
  [34, 47],
  [35, 53],
]);

/** By Kubernetes minor: the minor of Bottlerocket's first release without them. */
const BOTTLEROCKET_DROPPED = new Map([
  [26, 41],
  [28, 52],
  [30, 64],
]);

/** The minor of the Bottlerocket release that brought bootstrap commands. */
const FIRST_WITH_COMMANDS = 22;

/** By Kubernetes minor: the month of its own release. An Amazon Linux release is named after the day of its build. */
const KUBERNETES_MONTH = new Map([
  [29, '2023-12'],
  [30, '2024-04'],
  [31, '2024-08'],
  [32, '2024-12'],
  [33, '2025-04'],
  [34, '2025-08'],
  [35, '2025-12'],
  [36, '2026-04'],
  [37, '2026-08'],
]);

/** Karpenter takes the `v` off a Bottlerocket release, and puts an Amazon Linux one into the parameter's name as it is. */
const BOTTLEROCKET_RELEASE = /^v*(\d+)\.(\d+)\.\d+(-[\da-f]+)?$/;
const DATED_RELEASE = /^v(\d{4})(\d\d)\d\d$/;

/** Whether a pin has the form of its family's releases. */
export function isReleaseName({ family, version }: AmiAlias): boolean {
  return (family === 'Bottlerocket' ? BOTTLEROCKET_RELEASE : DATED_RELEASE).test(version);
}

/** Whether a Bottlerocket pin is too old for the bootstrap command that RAID0 needs. */
export function predatesBootstrapCommands({ version }: AmiAlias): boolean {
  const [, major, minor] = BOTTLEROCKET_RELEASE.exec(version) ?? [];
  return major === '1' && Number(minor) < FIRST_WITH_COMMANDS;
}

/** A version that is newer than a table has images no earlier than the table's newest. */
function rowFor<T>(table: ReadonlyMap<number, T>, kubernetes: number): [number, T] | undefined {
  return [...table].findLast(([since]) => since <= kubernetes);
}

function whyNoBottlerocket(version: string, kubernetes: number): string | undefined {
  const [, major, minor] = BOTTLEROCKET_RELEASE.exec(version) ?? [];
  if (major !== '1') return undefined;
  const images = `Bottlerocket's images for Kubernetes 1.${kubernetes}`;
  const [known, first = 0] = rowFor(FIRST_BOTTLEROCKET, kubernetes) ?? [];
  if (known === kubernetes && Number(minor) < first) return `${images} begin with v1.${first}.0`;
  if (known !== kubernetes && Number(minor) <= first) return `${images} begin after v1.${first}`;
  const dropped = BOTTLEROCKET_DROPPED.get(kubernetes) ?? Infinity;
  return Number(minor) >= dropped ? `${images} end before v1.${dropped}.0` : undefined;
}

/** Why a pinned release surely has no image for a Kubernetes version. Nothing where it may have one. */
export function whyNoImage({ family, version }: AmiAlias, kubernetes: number): string | undefined {
  if (family === 'Bottlerocket') return whyNoBottlerocket(version, kubernetes);
  const [, year, month] = DATED_RELEASE.exec(version) ?? [];
  const [, released = ''] = rowFor(KUBERNETES_MONTH, kubernetes) ?? [];
  return year && `${year}-${month}` < released ? `This release is older than Kubernetes 1.${kubernetes}` : undefined;
}
